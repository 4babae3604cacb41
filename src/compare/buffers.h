#pragma once

#include "compare/leeway.h"

// Holding a rasterizer's buffer of depths, normals or uvs against the scene's AOV.
namespace lambent {

struct BufferPairing {
  Pairing pictures;  ///< in the AOV's own units
  DrawPixels draw;
  double tolerance;  ///< what suits this AOV in this kind of image
  double relative_tolerance;
};

/// `aov` is as `resolve_aovs` returns it. `depth_scale` is the distance for which one level of an integer image of
/// depths stands. `stage` must outlive the result. Throws InputError if integers cannot hold this AOV.
BufferPairing pair_with_aov(const Stage& stage, const std::string& aov, const Image& buffer, double depth_scale);

}  // namespace lambent
