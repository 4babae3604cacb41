#pragma once

#include "trace/bvh_data.h"
#include "trace/rays.h"

namespace lambent {

/// Rays for Embree to trace in packets. Those after the first `count`, up to a multiple of 16, have a negative `far`.
struct Batch {
  const Bvh& bvh;
  RTCScene scene;  ///< of moved shapes, or a mesh's own tree
  bool is_own_tree;
  bool coherent;  ///< neighbouring rays stay together down to the triangles
  std::size_t count;
  std::size_t instance = 0;  ///< the shape, in a mesh's own tree
  const HitFilter* filter = nullptr;
};

/// The nearest hit of each ray. In a mesh's own tree, the shape of any hit is 0.
void intersect_batch(const Batch& batch, const Rays& rays, Hits& hits);

/// Makes `far` negative for each ray that meets something.
void occlude_batch(const Batch& batch, Rays& rays);

}  // namespace lambent
