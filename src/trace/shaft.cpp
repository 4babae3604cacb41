#include "trace/shaft.h"

#include <algorithm>

#include "trace/bvh_data.h"

namespace lambent {
namespace {

/// At t along the rays, the shaft lies within the box from low + t * low_slope to high + t * high_slope.
struct Envelope {
  Bounds start;
  Vec3 low_slope;
  Vec3 high_slope;
  double end;
};

bool meets(const Envelope& envelope, const HullNode& node) {
  double first = 0;
  double last = envelope.end;
  const auto require_at_most = [&](double slope, double room) {  // t * slope <= room
    if (slope > 0) last = std::min(last, room / slope);
    if (slope < 0) first = std::max(first, room / slope);
    if (slope == 0 && room < 0) last = -1;
  };
  for (int axis = 0; axis < 3; ++axis) {
    require_at_most(envelope.low_slope[axis], node.high[axis] - envelope.start.low[axis]);
    require_at_most(-envelope.high_slope[axis], envelope.start.high[axis] - node.low[axis]);
  }
  return first <= last;
}

bool reaches_leaf(const Envelope& envelope, const HullTree& tree, std::size_t index) {
  if (tree.nodes.empty() || !meets(envelope, tree.nodes[index])) return false;
  const HullNode& node = tree.nodes[index];
  return node.is_leaf || reaches_leaf(envelope, tree, node.index) || reaches_leaf(envelope, tree, node.index + 1);
}

}  // namespace

bool is_clear(const Bvh& bvh, const Shaft& shaft) {
  const ShapeSet& set = *bvh.casters;
  if (!set.moved_hulls) return false;
  const Vec3 from_low = shaft.light - shaft.origins.low * shaft.w;
  const Vec3 from_high = shaft.light - shaft.origins.high * shaft.w;
  // Far more than the rounding of a ray's direction, and of its test against a triangle, can turn it by.
  const double spread =
      max_component(glm::abs(shaft.light) + glm::max(glm::abs(from_low), glm::abs(from_high))) * 0x1p-17;
  const Envelope envelope{shaft.origins, from_low - spread, from_high + spread, shaft.w > 0 ? 1 / shaft.w : infinity};
  return !reaches_leaf(envelope, *set.moved_hulls, 0) && !reaches_leaf(envelope, set.instances, 0);
}

}  // namespace lambent
