#pragma once

#include <span>

#include "render/surface_points.h"
#include "trace/trace.h"

namespace lambent {

/// Ways to answer a ray without tracing it. They change no answer; tests and benchmarks turn them off.
struct Shortcuts {
  bool tile_lists = true;  ///< a camera ray is held against the triangles that lie over its tile
  bool shafts = true;      ///< a shadow ray is held against the triangles between its block and the light
  bool hulls = true;       ///< a shadow ray that misses a shape's hull misses the shape
  bool repeats = true;     ///< samples share the shadow rays of a corner, or all the shading of a fragment
};

inline constexpr Shortcuts no_shortcuts{false, false, false, false};

/// What one light did for some points.
struct LightTally {
  std::uint64_t shadow_rays = 0;
  bool faced = false;  ///< it would add to some point but for shadows
  bool seen = false;   ///< it adds to some point
};

/// The visibility that a light would have if nothing cast a shadow: 1 where it would add something, else 0.
void find_reach(const LightConstants& light, bool facing, const ShadingPoints& points, Floats& visibility);

/// A ray to the light from each point that receives shadows and has some `visibility`.
void make_shadow_rays(const LightConstants& light, const SurfacePoints& points, const Floats& visibility, Rays& rays);

/// Fills the points' visibility of each light, and adds to its tally. No ray is cast from a point that faces away from
/// a light or is out of its reach. `rays` is working space.
void find_visibility(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts, const Casters* casters,
                     SurfacePoints& points, Rays& rays, std::span<LightTally> tallies);

}  // namespace lambent
