#include "trace/hulls.h"

#include <algorithm>
#include <span>

#include "core/transform.h"

namespace lambent {
namespace {

constexpr double generous_rounding = 0x1p-17;  // 64 units in the last place

double size_of(const Mat3& m) { return glm::length(m[0]) + glm::length(m[1]) + glm::length(m[2]); }

double local_radius(const Shape& shape) { return shape.mesh ? shape.mesh->radius : 1; }

void build_node(std::size_t index, std::span<BoxNode> leaves, BoxTree& nodes) {
  const auto middle = [](const BoxNode& leaf) { return leaf.low + leaf.high; };
  nodes[index] = leaves[0];
  if (leaves.size() == 1) return;
  Vec3f low = leaves[0].low;
  Vec3f high = leaves[0].high;
  Vec3f least_middle = middle(leaves[0]);
  Vec3f most_middle = least_middle;
  for (const BoxNode& leaf : leaves) {
    low = glm::min(low, leaf.low);
    high = glm::max(high, leaf.high);
    least_middle = glm::min(least_middle, middle(leaf));
    most_middle = glm::max(most_middle, middle(leaf));
  }
  const auto children = static_cast<std::uint32_t>(nodes.size());
  nodes[index] = {low, high, false, children};

  // Leaves nearly as large as the node, such as a floor, go apart from the rest; else it is halved along its length.
  const double large = 0.9 * max_component(Vec3{high - low});
  const auto is_large = [&](const BoxNode& leaf) { return max_component(Vec3{leaf.high - leaf.low}) > large; };
  auto split = static_cast<std::size_t>(std::partition(leaves.begin(), leaves.end(), is_large) - leaves.begin());
  if (split == 0 || split == leaves.size()) {
    const int axis = largest_axis(Vec3{most_middle - least_middle});
    split = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(split), {},
                             [axis](const BoxNode& leaf) { return leaf.low[axis] + leaf.high[axis]; });
  }
  nodes.resize(children + 2);
  build_node(children, leaves.first(split), nodes);
  build_node(children + 1, leaves.subspan(split), nodes);
}

}  // namespace

bool is_well_conditioned(const Mat3& transform) {
  constexpr double worst = 1e4;
  return std::abs(glm::determinant(transform)) > 1e-30 && size_of(transform) * size_of(glm::inverse(transform)) < worst;
}

Hull hull_of(const Shape& shape) {
  const Mat3 linear{shape.to_render};
  const Mat3 to_local = is_well_conditioned(linear) ? glm::inverse(linear) : Mat3{0};
  return {.offset = shape.to_render[3],
          .to_local = to_local,
          .low = local_bounds(shape).low,
          .high = local_bounds(shape).high,
          .radius = static_cast<float>(local_radius(shape)),
          .size = static_cast<float>(max_component(glm::abs(shape.to_render[3])) + size_of(linear)),
          .slack = static_cast<float>(size_of(to_local) * generous_rounding)};
}

BoxNode leaf_for(const Shape& shape, std::size_t index) {
  const Bounds box = transform_bounds(Mat4{shape.to_render}, local_bounds(shape));
  const Mat3 rows = glm::transpose(Mat3{shape.to_render});
  const Vec3 reach = glm::min(
      half_size(box), Vec3{glm::length(rows[0]), glm::length(rows[1]), glm::length(rows[2])} * local_radius(shape));
  return leaf_for(Bounds{center(box) - reach, center(box) + reach}, index);
}

// The padding is by axis, and where the box has no thickness it is less than the clearance of a ray that leaves it.
// So the rays from a level floor all miss the floor's own box.
BoxNode leaf_for(const Bounds& bounds, std::size_t index) {
  const Vec3 middle = center(bounds);
  const Vec3 reach = half_size(bounds);
  const Vec3 padded =
      reach * (1 + generous_rounding) + glm::abs(middle) * 0x1p-23 +
      glm::min(reach * 0x1p20, (max_component(reach) + max_component(glm::abs(middle))) * generous_rounding);
  return {middle - padded, middle + padded, true, static_cast<std::uint32_t>(index)};
}

BoxTree build_box_tree(std::vector<BoxNode> leaves) {
  if (leaves.empty()) return {};
  BoxTree tree(1);
  tree.reserve(2 * leaves.size());
  build_node(0, leaves, tree);
  return tree;
}

}  // namespace lambent
