#pragma once

#include <vector>

#include "trace/shape.h"

namespace lambent {

/// A box and a ball in a shape's own space that both hold it. A ray that misses either cannot meet the shape.
struct Hull {
  Vec3f offset;        ///< render space to the shape's is to_local * (point - offset)
  glm::mat3 to_local;  ///< zero, as is `slack`, for a shape so squashed that it has no hull to speak of
  Vec3f low;
  Vec3f high;
  float radius;
  float size;   ///< a bound on the shape's coordinates in render space
  float slack;  ///< times a coordinate in render space, far more than its rounding amounts to in the shape's
};

Hull hull_of(const Shape& shape);

/// A box in render space. A leaf holds one shape or triangle; any other node has its two children side by side.
struct BoxNode {
  Vec3f low;
  Vec3f high;
  bool is_leaf;
  std::uint32_t index;  ///< of what it holds, or of the first child
};

/// A tree that a block of rays descends together. The root, if there is one, is node 0.
using BoxTree = std::vector<BoxNode>;

/// A leaf whose box has room for rounding.
BoxNode leaf_for(const Shape& shape, std::size_t index);
BoxNode leaf_for(const Bounds& bounds, std::size_t index);

BoxTree build_box_tree(std::vector<BoxNode> leaves);

/// Whether single precision can undo the transform well.
bool is_well_conditioned(const Mat3& transform);

}  // namespace lambent
