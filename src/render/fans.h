#pragma once

#include "render/samples.h"
#include "render/shadows.h"
#include "shading/lighting.h"
#include "trace/trace.h"

namespace lambent {

// Visibility that takes a fan of rays from each point.

/// Two numbers from 0 up to 1 that look random.
Vec2f hash_of(const Vec3f& point);

/// Whether some light or ambient occlusion takes several rays from a point.
bool has_fans(const Scene& scene);

/// Chooses how each point's fans are turned. The samples of a pixel fill each other's gaps, a triangle's corner is the
/// same for all of them, and nothing depends on the thread or the frame.
void scatter_fans(const Stage& stage, const Pixel& corner, const SampleBlock& samples, const Hits& hits,
                  SurfacePoints& points);

/// Multiplies `visibility` by the share of the light's ball, by solid angle, that is in sight.
void find_soft_shadows(const Stage& stage, const LightConstants& light, int samples, const Culling& culling,
                       const SurfacePoints& points, Floats& visibility);

/// Gathers the light of each environment into the points, and fills their visibility of it. One that casts no rays is
/// darkened by the occlusion map and by ambient occlusion instead, as in a rasterizer.
void gather_environments(const Stage& stage, const Lighting& lighting, const Culling& culling, SurfacePoints& points,
                         std::span<LightTally> tallies);

/// Finds the points' openness, the cosine-weighted share of their sky in which nothing is near, and multiplies their
/// ambient tint by it.
void occlude_ambient(const Stage& stage, const Culling& culling, SurfacePoints& points);

}  // namespace lambent
