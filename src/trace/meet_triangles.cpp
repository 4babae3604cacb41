#include "trace/bvh_data.h"
#include "trace/trace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/meet_triangles.cpp"
#include <hwy/foreach_target.h>

#include "trace/hulls-inl.h"
#include "trace/triangles-inl.h"

// The arithmetic here rounds as that of Embree's robust test does, step for step, so that a hit is the same to the
// last bit whichever of the two finds it. Nothing relies on that but the last bit.

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

HWY_INLINE Float fused_dot(const Float3& a, const Float3& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

/// The products that a cross product subtracts.
HWY_INLINE Float3 subtrahends(const Float3& a, const Float3& b) { return {a.z * b.y, a.x * b.z, a.y * b.x}; }

HWY_INLINE Float3 fused_cross(const Float3& a, const Float3& b) {
  const Float3 less = subtrahends(a, b);
  return {hn::MulSub(a.y, b.z, less.x), hn::MulSub(a.z, b.x, less.y), hn::MulSub(a.x, b.y, less.z)};
}

/// From a triangle's three edges. Each component comes from the pair in which less cancels.
HWY_INLINE Float3 normal_between(const Float3& a, const Float3& b, const Float3& c) {
  const Float3 first = abs(subtrahends(a, b));
  const Float3 second = abs(subtrahends(b, c));
  const Float3 ab = fused_cross(a, b);
  const Float3 bc = fused_cross(b, c);
  return {select(first.x < second.x, ab.x, bc.x), select(first.y < second.y, ab.y, bc.y),
          select(first.z < second.z, ab.z, bc.z)};
}

HWY_INLINE Float refined_reciprocal(Float x) {
  const Float estimate = hn::ApproximateReciprocal(x);
  return hn::MulAdd(estimate, hn::NegMulAdd(x, estimate, all(1.0F)), estimate);
}

/// A corner's weight is the volume that the ray spans with the opposite edge, over the sum of the three. Returns
/// whether all rays met their planes.
HWY_INLINE bool meet(const Corners& corners, const LocalRay& ray, float side, const Group& group, Hits& hits) {
  const Float3 a = corners.a - ray.origin;
  const Float3 b = corners.b - ray.origin;
  const Float3 c = corners.c - ray.origin;
  const Float of_b = fused_dot(fused_cross(c - a, c + a), ray.direction);
  const Float of_c = fused_dot(fused_cross(a - b, a + b), ray.direction);
  const Float of_a = fused_dot(fused_cross(b - c, b + c), ray.direction);
  const Float share = refined_reciprocal(of_b + of_c + of_a);
  const Float3 normal = normal_between(c - a, a - b, b - c);
  const Float facing = fused_dot(normal, ray.direction);
  const Float t = refined_reciprocal(facing) * fused_dot(a, normal);
  const Float u = of_b * share;
  const Float v = of_c * share;
  const Mask met = hn::And(group.lanes, hn::Abs(t) + hn::Abs(u) + hn::Abs(v) < all(0x1p40F));
  const auto keep = [&](Floats& column, Float value)
                        HWY_ATTR { store(column, group.i, select(met, value, load(column, group.i))); };
  keep(hits.t, t);
  keep(hits.u, u);
  keep(hits.v, v);
  keep(hits.facing, facing * all(side));
  return !any(hn::AndNot(met, group.lanes));
}

}  // namespace

HWY_FLATTEN bool meet_triangles_lanes(const Bvh& bvh, const Rays& rays, Hits& hits) {
  bool all_met = true;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask hit = hn::Not(equals(load(hits.shape, i), no_shape));
    for_each_id(hits.shape, i, hit, [&](std::size_t index, Mask lanes) HWY_ATTR {
      const Shape& shape = bvh.shapes[index];
      if (!shape.mesh) return;
      const bool is_instance = bvh.own_trees[index] != nullptr;
      all_met &= meet(
          fetch(is_instance ? shape.mesh->positions : bvh.moved_positions[index], shape.mesh->triangles,
                triangle_lanes(hits.triangle, i, lanes)),
          is_instance ? local_ray(bvh.hulls[index], rays, i) : LocalRay{load(rays.origin, i), load(rays.direction, i)},
          !is_instance && bvh.has_mirrored && is_mirrored(shape) ? -1 : 1, {lanes, i}, hits);
    });
  }
  return all_met;
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(meet_triangles_lanes);

bool meet_triangles(const Bvh& bvh, const Rays& rays, Hits& hits) {
  return HWY_DYNAMIC_DISPATCH(meet_triangles_lanes)(bvh, rays, hits);
}

}  // namespace lambent
#endif
