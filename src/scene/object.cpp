#include "scene/object.h"

namespace lambent {

Bounds world_bounds(const Object& object, bool with_strays) {
  Bounds bounds;
  if (object.mesh) {
    for_each_hull_point(object, with_strays, [&](const Vec3& point) { extend(bounds, point); });
    return bounds;
  }
  for (const Mat4& placement : object.placements) {
    if (is_collapsed(placement)) continue;
    const Mat3 rows = glm::transpose(Mat3{placement});
    const Vec3 reach{glm::length(rows[0]), glm::length(rows[1]), glm::length(rows[2])};
    extend(bounds, Bounds{Vec3{placement[3]} - reach, Vec3{placement[3]} + reach});
  }
  return bounds;
}

Bounds framing_bounds(const Mat3& axes, std::span<const Object> objects, bool Object::*flag) {
  Bounds bounds;
  for (Object object : objects) {
    for (Mat4& placement : object.placements) placement = Mat4{glm::transpose(axes)} * placement;
    if (object.*flag) extend(bounds, world_bounds(object, false));
  }
  return bounds;
}

Bounds loose_bounds(const Object& object) {
  const Bounds local = object.mesh ? object.mesh->bounds : Bounds{Vec3{-1}, Vec3{1}};
  Bounds bounds;
  for (const Mat4& placement : object.placements) extend(bounds, transform_bounds(placement, local));
  return bounds;
}

}  // namespace lambent
