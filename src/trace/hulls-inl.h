// Taking a block of rays down a tree of hulls. Highway compiles this file once for each instruction set.
#if defined(LAMBENT_TRACE_HULLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_TRACE_HULLS_INL_H
#undef LAMBENT_TRACE_HULLS_INL_H
#else
#define LAMBENT_TRACE_HULLS_INL_H
#endif

#include "core/lanes-inl.h"
#include "trace/envelope.h"
#include "trace/rays.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// Some of the rays that start at sample `i`.
struct Group {
  Mask lanes;
  std::size_t i;
};

/// Some of a block's rays.
struct Bundle {
  std::array<Group, block_size / lane_count> groups;
  std::size_t size = 0;
};

HWY_INLINE void add(Bundle& bundle, Mask lanes, std::size_t i) {
  bundle.groups[bundle.size] = {lanes, i};
  bundle.size += any(lanes) ? 1U : 0U;
}

HWY_INLINE std::span<const Group> groups_of(const Bundle& bundle) { return {bundle.groups.data(), bundle.size}; }

HWY_INLINE Float3 reciprocal(const Float3& v) {
  const auto of = [](Float x) HWY_ATTR { return all(1.0F) / select(hn::Abs(x) < all(1e-24F), all(1e-24F), x); };
  return {of(v.x), of(v.y), of(v.z)};
}

/// Errs on the side of yes. The box is given relative to the ray's origin.
HWY_INLINE Mask meets_box(const Float3& low, const Float3& high, const Float3& inverse, Float far) {
  const Float3 at_low = low * inverse;
  const Float3 at_high = high * inverse;
  const Float3 exits = max(at_low, at_high);
  const Float entry = hn::Max(max_component(min(at_low, at_high)), zero());
  return entry <= hn::Min(hn::Min(exits.x, exits.y), hn::Min(exits.z, far)) * all(1 + 0x1p-17F);
}

struct LocalRay {
  Float3 origin;
  Float3 direction;
};

HWY_INLINE LocalRay local_ray(const Hull& hull, const Rays& rays, std::size_t i) {
  return {hull.to_local * (load(rays.origin, i) - all(hull.offset)), hull.to_local * load(rays.direction, i)};
}

/// Errs on the side of yes.
HWY_INLINE Mask meets_hull(const Hull& hull, const LocalRay& ray, const Rays& rays, std::size_t i) {
  if (hull.slack == 0) return every_lane();
  const Float margin = (max_component(abs(load(rays.origin, i))) + all(hull.size)) * all(hull.slack);
  const Float3 to_center = all((hull.low + hull.high) / 2.0F) - ray.origin;
  const Float3 way = ray.direction * (all(1.0F) / max_component(abs(ray.direction)));
  const Float3 miss = to_center - way * (hn::Max(dot(to_center, way), zero()) / dot(way, way));
  const Float reach = all(hull.radius) + margin;
  return hn::AndNot(dot(miss, miss) > reach * reach,
                    meets_box(all(hull.low) - ray.origin - thrice(margin), all(hull.high) - ray.origin + thrice(margin),
                              reciprocal(ray.direction), load(rays.far, i)));
}

/// A block of rays on its way down a tree.
struct Descent {
  explicit Descent(const Rays& all_rays) : rays{all_rays} {
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      add(bundle, load(rays.far, i) >= zero(), i);
      store(far, i, load(rays.far, i));
    }
  }

  const Rays& rays;
  Bundle bundle;  ///< those that exist
  Floats far;     ///< how far each still has to look; negative if it is done

  // `descend` fills these.
  Floats3 inverse;  ///< of the directions
  Envelope envelope;
};

HWY_INLINE Mask meets_node(const BoxNode& node, const Descent& descent, const Group& group) {
  const Float3 origin = load(descent.rays.origin, group.i);
  return hn::And(group.lanes, meets_box(all(node.low) - origin, all(node.high) - origin, load(descent.inverse, group.i),
                                        load(descent.far, group.i)));
}

template <typename Visit>
void descend_from(const BoxTree& tree, std::size_t index, const Bundle& arriving, const Descent& descent,
                  const Visit& visit) {
  const BoxNode& node = tree[index];
  if (!meets(descent.envelope, node)) return;
  // If the rays at both ends of the bundle get in, so will most, and the leaves can sort out the rest.
  const bool all_pass = !node.is_leaf && any(meets_node(node, descent, groups_of(arriving).front())) &&
                        any(meets_node(node, descent, groups_of(arriving).back()));
  Bundle inside;
  if (!all_pass) {
    for (const Group& group : groups_of(arriving)) add(inside, meets_node(node, descent, group), group.i);
    if (inside.size == 0) return;
    if (node.is_leaf) return visit(node.index, inside);
  }
  const Bundle& passing = all_pass ? arriving : inside;
  const Vec3f first_to_second = tree[node.index + 1].low - tree[node.index].low;
  // The order decides between coincident shapes, so it must not go by an idle lane, which may hold any old ray.
  const std::size_t first_ray = passing.groups[0].i + first_lane(passing.groups[0].lanes);
  const std::size_t nearer = glm::dot(first_to_second, get(descent.rays.direction, first_ray)) < 0 ? 1 : 0;
  descend_from(tree, node.index + nearer, passing, descent, visit);
  descend_from(tree, node.index + 1 - nearer, passing, descent, visit);
}

/// Calls `visit(shape, bundle)` for each leaf with the rays that meet its box, the nearer leaves mostly first.
template <typename Visit>
void descend(const BoxTree& tree, Descent& descent, const Visit& visit) {
  if (descent.bundle.size == 0 || tree.empty()) return;
  BoundsLanes origins;
  BoundsLanes directions;
  for (const auto& [lanes, i] : groups_of(descent.bundle)) {
    store(descent.inverse, i, reciprocal(load(descent.rays.direction, i)));
    extend(origins, lanes, load(descent.rays.origin, i));
    extend(directions, lanes, load(descent.rays.direction, i));
  }
  const auto [low, high] = merged(directions);
  descent.envelope = make_envelope(merged(origins), low, high, lambent::max_component(glm::max(-low, high)), infinity);
  descend_from(tree, 0, descent.bundle, descent, visit);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
