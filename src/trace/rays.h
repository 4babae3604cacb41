#pragma once

#include <functional>

#include "core/block.h"

namespace lambent {

/// Ray i covers origin + t * direction for t from `near` (not negative) to `far`. A negative `far` means no ray.
/// Rays are traced fastest when neighbours in the block are neighbours in space.
struct Rays {
  Floats3 origin;
  Floats3 direction;
  Floats near;
  Floats far;
};

/// A shadow ray stops at this share of the way, so that a surface through the light does not block it.
inline constexpr float shadow_ray_end = 0.9999F;

/// In `Hits::shape`, a ray that met nothing.
inline constexpr std::int32_t no_shape = -1;

struct Hits {
  Ints shape;  ///< an index into the tracer's shapes
  Floats t;
  Ints triangle;
  Floats u;           ///< the weight of the triangle's second corner
  Floats v;           ///< the weight of its third
  Floats facing;      ///< for a triangle: above 0 if the ray met its back
  Floats3 on_sphere;  ///< for a sphere: the point on the unit sphere
};

/// Copies hit `i` to hit `k`.
inline void copy_hit(const Hits& from, std::size_t i, Hits& to, std::size_t k) {
  to.shape[k] = from.shape[i];
  to.t[k] = from.t[i];
  to.triangle[k] = from.triangle[i];
  to.u[k] = from.u[i];
  to.v[k] = from.v[i];
  to.facing[k] = from.facing[i];
  put(to.on_sphere, k, get(from.on_sphere, i));
}

/// Whether rays pass through the back of a shape's triangle, or the inside of a sphere. If it is empty, none does.
using BackFaceTest = std::function<bool(std::size_t shape, std::size_t triangle)>;

/// Whether rays pass through a triangle where its second and third corners have those weights.
using HoleTest = std::function<bool(std::size_t shape, std::size_t triangle, const Vec2f& weights)>;

/// The hits that do not count. Embree asks during its traversal, so a ray need not start again after each.
struct HitFilter {
  BackFaceTest is_culled;
  HoleTest is_hole;
};

}  // namespace lambent
