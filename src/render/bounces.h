#pragma once

#include "render/surface_points.h"

namespace lambent {

/// A block of weighted rays. What ray i meets adds to sample i.
struct Branch {
  Rays rays;
  Floats3 weight;
  std::array<bool, block_size> bent;  ///< it no longer comes straight from the camera
  int depth;
  bool in_mirror;                              ///< all of its rays have been reflected on their way
  std::vector<RayDifferential> differentials;  ///< only if the scene has mipmaps
};

Branch camera_branch(const Rays& rays);

/// Adds the rays that the hits of a branch reflect and let through to `branches`, and leaves in the branch's weights
/// the share that its hits themselves have.
void branch_out(const Stage& stage, const TracedRays& traced, Branch& branch, std::vector<Branch>& branches);

/// Gives the points at a branch's hits its weights, and its rays as their view.
void weigh_points(const Branch& branch, ShadingPoints& points);

/// A ray that met nothing uncovers its share of the background. In a mirror it makes a point of the
/// background instead; returns whether there is one.
bool take_misses(const Branch& branch, const Hits& hits, ShadingPoints& points, Floats& coverage);

}  // namespace lambent
