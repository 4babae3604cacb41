#pragma once

#include "trace/bvh.h"
#include "trace/rays.h"

namespace lambent {

/// The surfaces that a ray can meet.
enum class Targets : std::uint8_t { visible, visible_fronts, casters, in_mirrors };

/// The nearest hit of each ray. Where two surfaces tie, the answer may depend on the other rays of the block.
void find_nearest(const Bvh& bvh, const Rays& rays, Targets targets, Hits& hits);

/// Sets `visibility` to 0 for each ray that meets a surface that casts shadows, and leaves the rest. With `use_hulls`,
/// a ray is not traced against a shape whose hull it misses.
void find_blocked(const Bvh& bvh, const Rays& rays, bool use_hulls, Floats& visibility);

}  // namespace lambent
