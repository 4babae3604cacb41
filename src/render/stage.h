#pragma once

#include <memory>
#include <vector>

#include "scene/scene.h"
#include "shading/lighting.h"
#include "trace/bvh.h"

namespace lambent {

/// One copy of an object, as the shading of a hit reads it.
struct Surface {
  const Object* object;
  glm::mat3 linear;  ///< with `offset`, to render space from the mesh's stored space or the sphere's
  Vec3f offset;
  glm::mat3 normal_matrix;
};

/// A scene made ready for rays, in render space. It points into the Scene, which must outlive it.
struct Stage {
  const Scene* scene;
  RenderSpace space;
  View view;                      ///< in render space; rays start at depth 0 or later, which need not be at the eye
  Vec3 eye;                       ///< in render space
  std::vector<Surface> surfaces;  ///< by `Hits::shape`
  std::shared_ptr<const Bvh> bvh;
};

Stage build_stage(const Scene& scene, BvhCache& cache);

}  // namespace lambent
