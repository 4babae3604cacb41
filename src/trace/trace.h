#pragma once

#include "trace/bvh.h"
#include "trace/rays.h"
#include "trace/shaft.h"

namespace lambent {

/// The surfaces that a ray can meet.
enum class Targets : std::uint8_t { visible, casters, in_mirrors };

/// The nearest hit of each ray. Where two surfaces tie, the answer may depend on the other rays of the block.
void find_nearest(const Bvh& bvh, const Rays& rays, Targets targets, Hits& hits, const HitFilter& filter = {});

/// For each ray whose hit names a triangle, sets the rest of the hit to where the ray meets that triangle's plane. A
/// hit stays as it is if the ray runs along the plane, and then this returns false.
bool meet_triangles(const Bvh& bvh, const Rays& rays, Hits& hits);

/// What may spare a shadow ray from being traced.
struct Culling {
  bool hulls = true;                 ///< it is not traced against a shape whose hull it misses
  const Casters* casters = nullptr;  ///< with `shaft`: it is first held against the triangles in that
  Shaft shaft{};
};

/// Sets `visibility` to 0 for each ray that meets a surface that casts shadows, and leaves the rest.
void find_blocked(const Bvh& bvh, const Rays& rays, const Culling& culling, Floats& visibility,
                  const HitFilter& filter = {});

}  // namespace lambent
