#include "trace/hulls.h"

#include <algorithm>

#include "core/transform.h"

namespace lambent {
namespace {

constexpr double generous_rounding = 0x1p-17;  // 64 units in the last place

double size_of(const Mat3& m) { return glm::length(m[0]) + glm::length(m[1]) + glm::length(m[2]); }

struct Leaf {
  Bounds bounds;
  std::uint32_t hull;
};

/// The padding is by axis, and where the shape has no thickness it is less than the clearance of a ray that leaves
/// it. So the rays from a level floor all miss the floor's own box.
Bounds render_bounds(const Shape& shape, const Bounds& local, double radius) {
  const Bounds box = transform_bounds(Mat4{shape.to_render}, local);
  const Mat3 rows = glm::transpose(Mat3{shape.to_render});
  const Vec3 reach =
      glm::min(half_size(box), Vec3{glm::length(rows[0]), glm::length(rows[1]), glm::length(rows[2])} * radius);
  const Vec3 padded =
      reach * (1 + generous_rounding) + glm::abs(center(box)) * 0x1p-23 +
      glm::min(reach * 0x1p20, (max_component(reach) + max_component(glm::abs(center(box)))) * generous_rounding);
  return {center(box) - padded, center(box) + padded};
}

void build_node(std::size_t index, std::span<Leaf> leaves, std::vector<HullNode>& nodes) {
  Bounds bounds;
  Bounds centers;
  for (const Leaf& leaf : leaves) {
    extend(bounds, leaf.bounds);
    extend(centers, center(leaf.bounds));
  }
  const auto children = static_cast<std::uint32_t>(nodes.size());
  nodes[index] = {bounds.low, bounds.high, leaves.size() == 1, leaves.size() == 1 ? leaves[0].hull : children};
  if (leaves.size() == 1) return;

  // Shapes nearly as large as the node, such as a floor, go apart from the rest; else it is halved along its length.
  const auto is_large = [&](const Leaf& leaf) {
    return max_component(half_size(leaf.bounds)) > 0.9 * max_component(half_size(bounds));
  };
  auto split = static_cast<std::size_t>(std::partition(leaves.begin(), leaves.end(), is_large) - leaves.begin());
  if (split == 0 || split == leaves.size() || leaves.size() > 1024) {
    const int axis = largest_axis(half_size(centers));
    split = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(split), {},
                             [axis](const Leaf& leaf) { return leaf.bounds.low[axis] + leaf.bounds.high[axis]; });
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

HullTree build_hull_tree(std::span<const Shape> shapes, std::span<const std::size_t> chosen) {
  HullTree tree;
  std::vector<Leaf> leaves;
  for (const std::size_t index : chosen) {
    const Shape& shape = shapes[index];
    const Bounds local = shape.mesh ? shape.mesh->bounds : Bounds{Vec3{-1}, Vec3{1}};
    const double radius = shape.mesh ? shape.mesh->radius : 1;
    const Bounds bounds = render_bounds(shape, local, radius);
    const bool invertible = is_well_conditioned(Mat3{shape.to_render});
    const Mat3 to_local = invertible ? glm::inverse(Mat3{shape.to_render}) : Mat3{0};
    leaves.push_back({bounds, static_cast<std::uint32_t>(tree.hulls.size())});
    tree.hulls.push_back(
        {.offset = shape.to_render[3],
         .to_local = to_local,
         .low = local.low,
         .high = local.high,
         .radius = static_cast<float>(radius),
         .size = static_cast<float>(max_component(glm::abs(shape.to_render[3])) + size_of(Mat3{shape.to_render})),
         .slack = static_cast<float>(size_of(to_local) * generous_rounding),
         .shape = index});
  }
  if (leaves.empty()) return tree;
  tree.nodes.resize(1);
  build_node(0, leaves, tree.nodes);
  return tree;
}

}  // namespace lambent
