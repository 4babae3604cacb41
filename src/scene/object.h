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

  bool operator==(const Object&) const = default;
};

inline bool is_shaded_at_corners(const Object& object) { return object.mesh && is_at_corners(object.frequency); }

/// A box around all copies.
inline Bounds world_bounds(const Object& object) {
  const Bounds local = object.mesh ? object.mesh->bounds : Bounds{Vec3{-1}, Vec3{1}};
  Bounds bounds;
  for (const Mat4& placement : object.placements) extend(bounds, transform_bounds(placement, local));
  return bounds;
}

}  // namespace lambent
