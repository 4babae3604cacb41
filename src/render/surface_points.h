#pragma once

#include "render/stage.h"
#include "shading/points.h"
#include "trace/rays.h"

namespace lambent {

/// How a ray differs from the one that left the camera half a pixel further on.
struct RayStep {
  Vec3 origin;
  Vec3 direction;
};

/// Across the screen, and up. Igehy, "Tracing Ray Differentials", 1999.
using RayDifferential = std::array<RayStep, 2>;

/// A block of camera rays, and what they met.
struct TracedRays {
  Rays rays;
  Hits hits;
  std::vector<RayDifferential> differentials;  ///< for mipmaps behind bounces; if empty, the camera's hold
};

/// Shading points, with what their shadow rays and texture lookups need.
struct SurfacePoints {
  ShadingPoints shading;
  Floats3 shadow_origin;
  Floats receives_shadows;  ///< 1 or 0
  Floats turn;              ///< with `jitter`, from 0 to 1: the pattern of its fans of rays, if the scene has any
  Floats jitter;
  // The rest is filled only if `shading.tinted`.
  Floats3 outward;         ///< the geometric normal, towards the front
  Floats openness;         ///< what ambient occlusion leaves, if it is on
  Floats mapped_openness;  ///< what the occlusion map leaves
  Floats u;                ///< of the sample; on an exact sphere, only if its material has maps
  Floats v;
  // And these only for points `at_the_hit`.
  Floats3 return_origin;  ///< for rays that leave on the side from which this one came
  Floats clearance;       ///< the distance off the surface at which a ray no longer meets it
};

/// The corner of its triangle at which a point of `layer` lies, for a frequency that shades at corners.
inline int corner_of(Frequency frequency, int layer) { return frequency == Frequency::last_vertex ? 2 : layer; }

/// In place of a layer: one point at each hit itself, wherever its object is shaded.
inline constexpr int at_the_hit = -1;

/// Turns hits into shading points, all but their visibility and their maps. A hit that is shaded per sample has one
/// point, in layer 0. One that is shaded per vertex has a point in each of layers 0 to 2: a corner of its triangle,
/// weighted by the hit's nearness to it. Returns how many layers the block has: 0, 1 or 3.
int make_points(const Stage& stage, const TracedRays& traced, int layer, SurfacePoints& points);

}  // namespace lambent
