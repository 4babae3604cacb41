#pragma once

#include <cmath>
#include <cstdint>

#include "core/math.h"

namespace lambent {

/// Linear red, green and blue: not negative, and possibly above 1.
using Color = Vec3;

/// How the integers of an image file stand for linear values. Floating-point files are always linear.
struct Encoding {
  bool is_srgb = false;
  double gamma = 1;  ///< unless it is sRGB: linear = stored ^ gamma

  bool operator==(const Encoding&) const = default;
  static const Encoding linear, srgb;
};

inline constexpr Encoding Encoding::linear{};
inline constexpr Encoding Encoding::srgb{.is_srgb = true};

/// The linear value of a stored one in [0, 1].
inline double decode(double stored, Encoding encoding) {
  if (!encoding.is_srgb) return encoding.gamma == 1 ? stored : std::pow(stored, encoding.gamma);
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
}

/// The stored value of a linear one in [0, 1].
inline double encode(double linear, Encoding encoding) {
  if (!encoding.is_srgb) return encoding.gamma == 1 ? linear : std::pow(linear, 1 / encoding.gamma);
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

inline Color decode(const Vec3& stored, Encoding encoding) {
  return {decode(stored.x, encoding), decode(stored.y, encoding), decode(stored.z, encoding)};
}

inline Vec3 encode(const Color& linear, Encoding encoding) {
  return {encode(linear.x, encoding), encode(linear.y, encoding), encode(linear.z, encoding)};
}

}  // namespace lambent
