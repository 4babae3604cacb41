#pragma once

#include "image/lookups.h"
#include "render/surface_points.h"

namespace lambent {

/// How one set of uvs lies on the surfaces at a block's points.
struct UvFrames {
  UvBlock uvs;      ///< with slopes if the stage `has_mipmaps`
  Floats3 along_u;  ///< as in `Tangents`
  Floats3 along_v;
};

/// `uv_for`, `uv_slopes` and, if it `wants_axes`, `tangents_at` for each point.
void find_uv_frames(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t uv_set,
                    bool wants_axes, UvFrames& frames);

}  // namespace lambent
