#pragma once

#include <cmath>
#include <cstdint>

#include "core/math.h"

namespace lambent {

/// Linear red, green and blue: not negative, and possibly above 1.
using Color = Vec3;

/// How the integers of an image file stand for linear values. Floating-point files are always linear.
enum class Encoding : std::uint8_t { linear, srgb };

/// The linear value of a stored one in [0, 1].
inline double decode(double stored, Encoding encoding) {
  if (encoding == Encoding::linear) return stored;
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
}

}  // namespace lambent
