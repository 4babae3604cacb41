#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/transform.h"
#include "scene/mesh.h"

namespace lambent {

/// Where the lighting equation is evaluated.
enum class Frequency : std::uint8_t { pixel, vertex, flat, first_vertex, last_vertex };

/// As files write them.
inline constexpr std::array<std::string_view, 5> frequency_words{"pixel", "vertex", "flat", "first-vertex",
                                                                 "last-vertex"};

inline bool is_at_corners(Frequency frequency) { return frequency != Frequency::pixel && frequency != Frequency::flat; }

/// One shape and its copies. Groups have been multiplied out.
struct Object {
  std::string name;                     ///< how messages call it
  std::shared_ptr<const Mesh> mesh;     ///< null for the exact sphere of radius 1
  std::vector<Mat4> placements;         ///< to the world, from the mesh's stored space or the sphere's
  std::vector<std::int32_t> materials;  ///< for each material slot, an index into the scene's materials
  Frequency frequency = Frequency::pixel;
  bool visible = true;  ///< to the camera
  bool casts_shadows = true;
  bool receives_shadows = true;
  bool may_have_doubled_faces = false;  ///< so where a back and a front lie in one place, the front must show

  bool operator==(const Object&) const = default;
};

inline bool is_shaded_at_corners(const Object& object) { return object.mesh && is_at_corners(object.frequency); }

/// Whether a placement shrinks its copy to a line or a point, which no ray can meet.
inline bool is_collapsed(const Mat4& placement) { return normal_matrix(placement) == Mat3{0}; }

/// The smallest box around all that is drawn of the copies. It is looser if they have millions of vertices in all.
Bounds world_bounds(const Object& object, bool with_strays = true);

/// The same without stray points, for all objects with that flag, in the coordinates of other axes.
Bounds framing_bounds(const Mat3& axes, std::span<const Object> objects, bool Object::*flag);

/// A box around the boxes of all copies. It reads no vertex.
Bounds loose_bounds(const Object& object);

/// Calls `visit` with points of the world whose hull holds what is drawn of a mesh's copies.
template <typename Visit>
void for_each_hull_point(const Object& object, bool with_strays, const Visit& visit) {
  constexpr std::size_t most_vertices = 5'000'000;  // past this, the corners of each copy's box stand for it
  const Mesh& mesh = *object.mesh;
  const Bounds& core = is_empty(mesh.core) || (with_strays && mesh.has_strays) ? mesh.bounds : mesh.core;
  const bool by_vertices =
      object.placements.size() == 1 || object.placements.size() * mesh.positions.size() <= most_vertices;
  for (const Mat4& placement : object.placements) {
    if (is_collapsed(placement)) continue;
    if (by_vertices) {
      for (const Vec3f& position : mesh.positions) {
        if (contains(core, position)) visit(transform_point(placement, position));
      }
      continue;
    }
    for (int i = 0; i < 8; ++i)
      visit(transform_point(placement, glm::mix(core.low, core.high, Vec3{i % 2, i / 2 % 2, i / 4})));
  }
}

}  // namespace lambent
