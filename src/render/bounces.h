#pragma once

#include "render/samples.h"
#include "render/surface_points.h"

namespace lambent {

/// A block of weighted rays. What ray i meets adds to sample i.
struct Branch {
  Rays rays;
  Floats3 weight;
  std::array<bool, block_size> bent;  ///< it no longer comes straight from the camera
  int depth;
  bool in_mirror;                              ///< all of its rays have been reflected on their way
  bool behind_glass = false;                   ///< or have come through GGX glass
  bool sees_background = true;                 ///< else an environment light has already given what its misses would
  std::vector<RayDifferential> differentials;  ///< only if the scene has mipmaps
  std::vector<const Pbr*> volumes;             ///< the glass that each ray is inside of, if any; only behind glass
  int blended_hits = 0;            ///< the steps of its depth that went through a blended surface, and do not count
  bool is_past_max_depth = false;  ///< so it meets nothing
};

Branch camera_branch(const Rays& rays);

/// Adds the rays that the hits of a branch reflect and let through to `branches`, and leaves in the branch's weights
/// the share that its hits themselves have.
void branch_out(const Stage& stage, const TracedRays& traced, Branch& branch, std::vector<Branch>& branches);

/// Gives the points at a branch's hits its weights, and its rays as their view.
void weigh_points(const Branch& branch, ShadingPoints& points);

/// A ray that met nothing uncovers its share of the background. In a mirror, through coloured glass and before a
/// skybox or a backdrop it makes a point of the background instead; returns whether there is one. A shadow on the
/// ground takes its share first.
bool take_misses(const Stage& stage, const Lighting& lighting, const Pixel& corner, const SampleBlock& samples,
                 const Branch& branch, const Hits& hits, ShadingPoints& points, Floats& coverage);

}  // namespace lambent
