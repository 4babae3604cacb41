#pragma once

#include <span>

#include "render/surface_points.h"

namespace lambent {

/// Ways to answer a shadow ray without tracing it. They change no answer; tests and benchmarks turn them off.
struct Shortcuts {
  bool shafts = true;   ///< if no shape's box lies between a block and a light, all of it sees the light
  bool hulls = true;    ///< a ray that misses a shape's hull misses the shape
  bool repeats = true;  ///< rays from one vertex share an answer
};

inline constexpr Shortcuts no_shortcuts{false, false, false};

/// What one light did for some points.
struct LightTally {
  std::uint64_t shadow_rays = 0;
  bool faced = false;  ///< it would add to some point but for shadows
  bool seen = false;   ///< it adds to some point
};

/// Fills the points' visibility of each light, and adds to its tally. No ray is cast from a point that faces away from
/// a light or is out of its reach. `rays` is working space.
void find_visibility(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts, SurfacePoints& points,
                     Rays& rays, std::span<LightTally> tallies);

}  // namespace lambent
