#pragma once

#include <memory>

#include "scene/mesh.h"

namespace lambent {

/// One copy of a mesh or of the unit sphere: what rays need to know of an object.
struct Shape {
  std::shared_ptr<const Mesh> mesh;  ///< null for the sphere
  glm::dmat4x3 to_render;            ///< from the mesh's stored space or the sphere's
  bool visible = true;
  bool casts_shadows = true;
  bool in_mirrors = true;

  bool operator==(const Shape&) const = default;
};

inline Bounds local_bounds(const Shape& shape) { return shape.mesh ? shape.mesh->bounds : Bounds{Vec3{-1}, Vec3{1}}; }

inline bool is_mirrored(const Shape& shape) { return glm::determinant(Mat3{shape.to_render}) < 0; }

}  // namespace lambent
