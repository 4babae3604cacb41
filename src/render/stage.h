#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "core/error.h"
#include "scene/scene.h"
#include "shading/lighting.h"
#include "trace/bvh.h"
#include "trace/rays.h"

namespace lambent {

/// One copy of an object, as the shading of a hit reads it.
struct Surface {
  std::size_t object;  ///< an index into the scene's
  glm::mat3 linear;    ///< with `offset`, to render space from the mesh's stored space or the sphere's
  Vec3f offset;
  glm::mat3 normal_matrix;
};

struct GroundShadow;

/// A scene made ready for rays, in render space. It points into the Scene, which must outlive it.
struct Stage {
  const Scene* scene;
  RenderSpace space;
  View view;  ///< in render space; rays start at depth 0 or later, which need not be at the eye
  Vec3 eye;   ///< in render space
  std::shared_ptr<const std::vector<Surface>> surfaces;  ///< by `Hits::shape`
  std::shared_ptr<const Bvh> bvh;
  std::shared_ptr<const GroundShadow> ground;  ///< null if there is no shadow on one
  double start;                                ///< the view depth of render space's origin, in scene units
  bool has_glass;
  bool has_bounces;
  bool has_holes;               ///< some surface may let all light through in places
  bool has_spheres_with_holes;  ///< which `hole_filter` does not see
  bool has_layers;              ///< a shadow ray must stop at each surface
  bool has_mipmaps;
  bool has_spheres;  ///< exact ones
  bool culls;        ///< the back faces of some material
  bool may_have_doubled_faces;
  std::stop_token stop;  ///< once it is set, all rendering on this stage throws Cancelled at its next block
};

Stage build_stage(const Scene& scene, BvhCache& cache, std::stop_token stop = {});

/// The same stage for another scene with the same shapes in the same places, seen from the same eye the same way but
/// for the lens. It builds nothing, and does not read the objects' placements.
Stage restage(Stage stage, const Scene& scene);

bool may_have_holes(const Material& material);

inline void throw_if_stopped(const Stage& stage) {
  if (stage.stop.stop_requested()) throw Cancelled{};
}

inline const Surface& surface_at(const Stage& stage, std::int32_t shape) {
  return (*stage.surfaces)[static_cast<std::size_t>(shape)];
}

inline const Object& object_of(const Stage& stage, const Surface& surface) {
  return stage.scene->objects[surface.object];
}

inline bool is_on_sphere(const Stage& stage, std::int32_t shape) {
  return stage.has_spheres && shape != no_shape && !object_of(stage, surface_at(stage, shape)).mesh;
}

inline const Material& material_of(const Stage& stage, const Object& object, std::size_t triangle) {
  const bool has_slots = object.mesh && !object.mesh->material_slots.empty();
  const auto slot = static_cast<std::size_t>(has_slots ? object.mesh->material_slots[triangle] : 0);
  return stage.scene->materials[static_cast<std::size_t>(object.materials[slot])];
}

inline BackFaces back_faces_of(const Scene& scene, const Material& material) {
  return material.back_faces.value_or(scene.shading.back_faces);
}

inline Vec3 to_world(const Stage& stage, const Vec3& point) { return stage.space.origin + point / stage.space.scale; }

}  // namespace lambent
