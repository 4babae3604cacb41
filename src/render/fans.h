#pragma once

#include "render/surface_points.h"
#include "shading/lighting.h"

namespace lambent {

// Visibility that takes a fan of rays from each point. A fan's pattern follows from the point's position alone, so the
// bytes repeat.

/// Multiplies `visibility` by the share of the light's ball, by solid angle, that is in sight.
void find_soft_shadows(const Stage& stage, const LightConstants& light, int samples, bool use_hulls,
                       const SurfacePoints& points, Floats& visibility);

/// Finds the points' openness, the cosine-weighted share of their sky in which nothing is near, and multiplies their
/// ambient tint by it.
void occlude_ambient(const Stage& stage, bool use_hulls, SurfacePoints& points);

}  // namespace lambent
