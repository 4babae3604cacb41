#pragma once

#include <optional>

#include "render/surface_points.h"

namespace lambent {

/// The triangle that one ray hit.
struct TriangleHit {
  const Surface& surface;
  const Mesh& mesh;
  std::size_t triangle;
  Mat3 corners;  ///< a column each, in render space
  Vec3 weights;  ///< the share of each corner in the hit
};

/// Empty for a ray that met a sphere or nothing.
std::optional<TriangleHit> triangle_hit(const Stage& stage, const Hits& hits, std::size_t i);

/// A value at each of the triangle's corners, as the columns of a matrix. The mesh must have that attribute.
template <glm::length_t size>
glm::mat<3, size, double> corner_values(const TriangleHit& hit, const Attribute<glm::vec<size, float>>& attribute) {
  const Triangle& corner = indices_of(attribute, hit.mesh)[hit.triangle];
  return {attribute.values[corner.x], attribute.values[corner.y], attribute.values[corner.z]};
}

/// The directions in which u and v rise along a surface. Only the ratio of their lengths has a meaning.
struct Tangents {
  Vec3 u{0};
  Vec3 v{0};
};

/// At hit `i`; zero where there are no uvs of that set.
Tangents tangents_at(const Stage& stage, const Hits& hits, std::size_t i, std::size_t uv_set);

RayDifferential differential_of(const Stage& stage, const TracedRays& traced, std::size_t i);

/// A ray beside ray `i`, where it meets the plane that touches the surface at that hit.
struct Neighbour {
  Vec3 direction;
  Vec3 position;
  Vec3 local;  ///< the weights of the triangle's corners, or the point on the unit sphere
};

/// The one that is `side` times the step away.
Neighbour neighbour_of(const Stage& stage, const TracedRays& traced, std::size_t i, const RayStep& step, double side);

/// The unit normal that the surface of hit `i` has at a neighbour, without its maps and towards its front. It is zero
/// all over a flat triangle.
Vec3 smooth_normal(const Stage& stage, const Hits& hits, std::size_t i, const Neighbour& neighbour);

/// How uv changes over the screen at hit `i`.
UvSlopes uv_slopes(const Stage& stage, const TracedRays& traced, std::size_t i, std::size_t uv_set);

}  // namespace lambent
