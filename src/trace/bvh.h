#pragma once

#include <memory>
#include <vector>

#include "trace/shape.h"

namespace lambent {

/// Shapes made ready for rays. It never changes, and any number of threads may trace it at once.
struct Bvh;

const std::vector<Shape>& shapes_of(const Bvh& bvh);

/// A bound on how far, in render space, rounding moves a shape against a ray that starts near the origin.
double rounding_distance(const Bvh& bvh, std::size_t shape);

/// Builds BVHs, and keeps what the next frame may use again: each large mesh's own tree for as long as the mesh
/// lives, and the whole of the last BVH. What it returns does not depend on what it holds. For one thread at a time.
class BvhCache {
 public:
  BvhCache();
  ~BvhCache();
  BvhCache(const BvhCache&) = delete;
  BvhCache& operator=(const BvhCache&) = delete;

  std::shared_ptr<const Bvh> build(std::vector<Shape> shapes);

  /// How many trees it has built so far: one for each large mesh, and one for each arrangement of shapes.
  [[nodiscard]] std::size_t trees_built() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lambent
