#pragma once

#include <optional>

#include "trace/bvh.h"
#include "trace/hulls.h"
#include "trace/rays.h"

namespace lambent {

/// The triangles of the small meshes that cast shadows, in render space.
struct Casters {
  std::vector<std::array<Vec3f, 3>> triangles;
  BoxTree tree;  ///< a leaf whose index lies past the triangles is an exact sphere
};

/// Empty if a frame of so many camera rays would not repay it.
std::optional<Casters> gather_casters(const Bvh& bvh, std::size_t rays);

/// All the shadow rays from anywhere in a box to one light, which is at `light / w`. A directional light has w = 0.
struct Shaft {
  Bounds origins;
  Vec3 light;
  double w;
};

/// Whether a ray of the shaft may meet the box of a leaf.
bool reaches_leaf(const Shaft& shaft, const BoxTree& tree);

/// For each ray of the shaft: above 1 if it surely meets one of the casters, and below -1 if it surely meets none.
/// Returns false, and rates nothing, if the shaft holds a sphere or so many triangles that tracing is quicker.
bool rate_rays(const Casters& casters, const Shaft& shaft, const Floats3& origins, Floats& ratings);

}  // namespace lambent
