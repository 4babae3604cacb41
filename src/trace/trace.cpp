#include "trace/trace.h"

#include <algorithm>
#include <utility>

#include "trace/packets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/trace.cpp"
#include <hwy/foreach_target.h>

#include "trace/hulls-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// Rays gathered from all over a block into full packets.
struct Queue {
  Rays rays;
  Ints samples;  ///< where each came from
  std::size_t size = 0;
};

/// A queue never holds more rays than have been offered to it, so there is room for all lanes.
HWY_INLINE void enqueue(Queue& queue, const Group& group, const LocalRay& ray, const Descent& descent) {
  const Int lanes = packed_lanes(group.lanes);
  const auto order = hn::IndicesFromVec(float_tag, lanes);
  const std::size_t size = queue.size;
  const auto append = [&](Floats& column, Float values)
                          HWY_ATTR { hn::StoreU(hn::TableLookupLanes(values, order), float_tag, &column[size]); };
  append(queue.rays.origin.x, ray.origin.x);
  append(queue.rays.origin.y, ray.origin.y);
  append(queue.rays.origin.z, ray.origin.z);
  append(queue.rays.direction.x, ray.direction.x);
  append(queue.rays.direction.y, ray.direction.y);
  append(queue.rays.direction.z, ray.direction.z);
  append(queue.rays.near, load(descent.rays.near, group.i));
  append(queue.rays.far, load(descent.far, group.i));
  hn::StoreU(lanes + all(static_cast<std::int32_t>(group.i)), int_tag, &queue.samples[size]);
  queue.size = size + count(group.lanes);
}

/// Pads the queue to whole packets and empties it. Returns how many rays it held.
std::size_t close(Queue& queue) {
  std::fill_n(queue.rays.far.begin() + queue.size, (16 - queue.size % 16) % 16, -1.0F);
  return std::exchange(queue.size, 0);
}

/// Calls `trace(batch)` for each instance, with the queue holding the rays that reach it, in its own space.
/// Embree's instancing would take each packet in with whatever few of its rays got there; these go in together.
template <typename Trace>
void for_each_instance(const Bvh& bvh, const ShapeSet& set, Descent& descent, const Culling& culling, Queue& queue,
                       const Trace& trace) {
  descend(set.instances, descent, [&](std::size_t shape, const Bundle& inside) HWY_ATTR {
    const Hull& hull = bvh.hulls[shape];
    for (const auto& [lanes, i] : groups_of(inside)) {
      const LocalRay ray = local_ray(hull, descent.rays, i);
      const Mask meets = culling.hulls ? hn::And(lanes, meets_hull(hull, ray, descent.rays, i)) : lanes;
      if (any(meets)) enqueue(queue, {meets, i}, ray, descent);
    }
    // A shape that takes in only a part of the block is small on screen, and its rays soon part ways.
    const bool coherent = queue.size > block_size * 3 / 4;
    if (queue.size > 0) trace(Batch{bvh, bvh.own_trees[shape]->get(), true, coherent, close(queue), shape});
  });
}

/// The rays that meet the hull of a shape in the tree.
Bundle near_shapes(const Bvh& bvh, const BoxTree& tree, Descent& descent) {
  descend(tree, descent, [&](std::size_t shape, const Bundle& inside) HWY_ATTR {
    const Hull& hull = bvh.hulls[shape];
    for (const auto& [lanes, i] : groups_of(inside)) {
      const Mask meets = hn::And(lanes, meets_hull(hull, local_ray(hull, descent.rays, i), descent.rays, i));
      store(descent.far, i, select(meets, all(-1.0F), load(descent.far, i)));
    }
  });
  Bundle near;
  for (const auto& [lanes, i] : groups_of(descent.bundle)) {
    add(near, hn::And(lanes, load(descent.far, i) < zero()), i);
    store(descent.far, i, load(descent.rays.far, i));
  }
  return near;
}

/// Answers the rays of which the shaft's triangles leave no doubt, and returns the rest.
std::optional<Bundle> doubtful_in_shaft(const Culling& culling, Descent& descent, Floats& visibility) {
  Floats ratings;
  if (culling.casters == nullptr || !rate_rays(*culling.casters, culling.shaft, descent.rays.origin, ratings))
    return std::nullopt;
  Bundle doubtful;
  for (const auto& [lanes, i] : groups_of(descent.bundle)) {
    const Mask is_blocked = hn::And(lanes, load(ratings, i) > all(1.0F));
    store(visibility, i, select(is_blocked, zero(), load(visibility, i)));
    store(descent.far, i, select(is_blocked, all(-1.0F), load(descent.far, i)));
    add(doubtful, hn::AndNot(hn::Abs(load(ratings, i)) > all(1.0F), lanes), i);
  }
  return doubtful;
}

}  // namespace

void find_nearest_lanes(const Bvh& bvh, const Rays& rays, Targets targets, Hits& hits, const HitFilter& filter) {
  const std::array sets{&bvh.visible, &bvh.casters, &bvh.in_mirrors};
  const ShapeSet& set = **sets.at(static_cast<std::size_t>(targets));
  intersect_batch({bvh, set.moved.get(), false, true, block_size, 0, &filter}, rays, hits);
  if (set.instances.empty()) return;

  Descent descent{rays};
  for (const Group& group : groups_of(descent.bundle)) store(descent.far, group.i, load(hits.t, group.i));
  Queue queue;
  Hits found;
  for_each_instance(bvh, set, descent, {}, queue, [&](Batch batch) {
    batch.filter = &filter;
    intersect_batch(batch, queue.rays, found);
    for (std::size_t k = 0; k < batch.count; ++k) {
      if (found.shape[k] == no_shape) continue;
      const auto sample = static_cast<std::size_t>(queue.samples[k]);
      hits.shape[sample] = static_cast<std::int32_t>(batch.instance);
      hits.t[sample] = found.t[k];
      descent.far[sample] = found.t[k];
      hits.facing[sample] = found.facing[k];
      hits.triangle[sample] = found.triangle[k];
      hits.u[sample] = found.u[k];
      hits.v[sample] = found.v[k];
    }
  });
}

void find_blocked_lanes(const Bvh& bvh, const Rays& rays, const Culling& culling, Floats& visibility,
                        const HitFilter& filter) {
  const ShapeSet& set = *bvh.casters;
  Descent descent{rays};
  Queue queue;
  const auto trace = [&](Batch batch) {
    batch.filter = &filter;
    occlude_batch(batch, queue.rays);
    for (std::size_t k = 0; k < batch.count; ++k) {
      if (queue.rays.far[k] >= 0) continue;
      const auto sample = static_cast<std::size_t>(queue.samples[k]);
      visibility[sample] = 0;
      descent.far[sample] = -1;
    }
  };
  const auto trace_moved = [&](const Bundle& bundle) HWY_ATTR {
    for (const Group& group : groups_of(bundle))
      enqueue(queue, group, {load(rays.origin, group.i), load(rays.direction, group.i)}, descent);
    if (queue.size > 0) trace({bvh, set.moved.get(), false, true, close(queue)});
  };
  if (const auto doubtful = filter.is_hole ? std::nullopt : doubtful_in_shaft(culling, descent, visibility)) {
    trace_moved(*doubtful);
  } else {
    trace_moved(culling.hulls && set.moved_hulls ? near_shapes(bvh, *set.moved_hulls, descent) : descent.bundle);
  }
  if (culling.casters == nullptr || reaches_leaf(culling.shaft, set.instances))
    for_each_instance(bvh, set, descent, culling, queue, trace);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(find_nearest_lanes);
HWY_EXPORT(find_blocked_lanes);

void find_nearest(const Bvh& bvh, const Rays& rays, Targets targets, Hits& hits, const HitFilter& filter) {
  HWY_DYNAMIC_DISPATCH(find_nearest_lanes)(bvh, rays, targets, hits, filter);
}

void find_blocked(const Bvh& bvh, const Rays& rays, const Culling& culling, Floats& visibility,
                  const HitFilter& filter) {
  HWY_DYNAMIC_DISPATCH(find_blocked_lanes)(bvh, rays, culling, visibility, filter);
}

}  // namespace lambent
#endif
