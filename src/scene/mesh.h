#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/limits.h"
#include "core/math.h"

namespace lambent {

/// Three indices, counter-clockwise as seen from the front.
using Triangle = glm::uvec3;

/// A quantity that triangles interpolate between their corners.
template <typename Value>
struct Attribute {
  std::vector<Value> values;      ///< empty if the mesh lacks it
  std::vector<Triangle> indices;  ///< for each triangle; empty if there is one value for each position
};

/// Once built, a mesh is shared between objects, frames and threads and never changes.
struct Mesh {
  std::vector<Vec3f> positions;  ///< in stored space; one that no triangle uses repeats one that is used
  Mat4 from_stored{1};           ///< to the space in which the mesh was written: a power of two and an offset
  Bounds bounds;                 ///< of the triangles, in stored space
  Bounds core;                   ///< the same without stray points and faces that have no area; empty if that is all
  bool has_strays = false;
  double radius = 0;  ///< of the ball around the centre of `bounds` that holds them
  std::vector<Triangle> triangles;
  Attribute<Vec3f> normals;  ///< unit length, or zero where the triangle's own normal stands in
  Attribute<Vec2f> uvs;
  Attribute<Vec3f> colors;
  std::vector<std::int32_t> material_slots;  ///< for each triangle; empty if all use slot 0
  bool is_cloud = false;  ///< each triangle is one point, three times; `point_mesh` makes it drawable

  // Each of these is empty, or has a value for each position.
  std::vector<Attribute<Vec2f>> further_uvs;  ///< the sets from 1 on
  Attribute<Vec4f> tangents;                  ///< towards a normal map's right; its top is w * cross(normal, tangent)
  std::vector<float> alphas;                  ///< of the vertex colours
};

/// Null if the mesh lacks that set. Set 0 is `uvs`.
inline const Attribute<Vec2f>* find_uvs(const Mesh& mesh, std::size_t set) {
  if (set > mesh.further_uvs.size()) return nullptr;
  const Attribute<Vec2f>& uvs = set == 0 ? mesh.uvs : mesh.further_uvs[set - 1];
  return uvs.values.empty() ? nullptr : &uvs;
}

template <typename Value>
const std::vector<Triangle>& indices_of(const Attribute<Value>& attribute, const Mesh& mesh) {
  return attribute.indices.empty() ? mesh.triangles : attribute.indices;
}

/// The lists that go corner by corner, and so must be rearranged together. All but the first may be empty.
inline std::array<std::vector<Triangle>*, 4> corner_lists(Mesh& mesh) {
  return {&mesh.triangles, &mesh.normals.indices, &mesh.uvs.indices, &mesh.colors.indices};
}

/// Whether its numbers are finite and within the limit.
template <typename Vector>
bool is_sound(const Vector& vector) {
  const Vector limit{static_cast<decltype(vector.x)>(limits::magnitude)};
  return glm::all(glm::lessThanEqual(glm::abs(vector), limit));
}

/// Whether the two copies of a doubled face can look different.
inline bool sides_may_differ(const Mesh& mesh) { return !mesh.material_slots.empty() || !mesh.colors.values.empty(); }

/// Gives a mesh that has its triangles their positions, in a stored space where single precision serves them well
/// at any size and any distance from the origin. One that is not sound becomes NaN, for `mend_damage`.
void store_positions(Mesh& mesh, std::span<const Vec3> positions);

/// Gives a mesh without triangles so many points, which makes it a cloud.
void make_cloud(Mesh& mesh, std::size_t count);

/// An octahedron for each point of a cloud, `size` from tip to tip. It is lit by the point's normal, or else as a ball.
/// At a size of 0, neighbouring points about close the gaps between them.
Mesh point_mesh(const Mesh& cloud, double size);

}  // namespace lambent
