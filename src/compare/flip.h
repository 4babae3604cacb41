#pragma once

#include "compare/picture.h"

namespace lambent {

/// The mean of LDR-FLIP (Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020) at 67 pixels a
/// degree: 0 for equal pictures, up to 1. Stored integers are read as sRGB, and floats are clamped.
double mean_flip(const Picture& reference, const Picture& test, const PixelMask& mask = {});

}  // namespace lambent
