#pragma once

#include <deque>

#include "trace/bvh.h"
#include "trace/embree.h"
#include "trace/sphere.h"

namespace lambent {

/// Private to this folder. A shape's index is its geometry's id in both scenes.
struct Bvh {
  std::vector<Shape> shapes;
  std::deque<Ellipsoid> ellipsoids;  ///< Embree holds their addresses
  embree::Scene visible;
  embree::Scene casters;
  std::size_t instance_count = 0;
  bool has_wide_packets = false;  ///< the CPU traces 16 rays at once
};

}  // namespace lambent
