#pragma once

#include <cstdint>
#include <span>

#include "core/math.h"

namespace lambent {

enum class Interpolation : std::uint8_t { linear, step, smooth };

struct Keyframe {
  double seconds;
  Vec3 value;
};

/// The value at a time, from one or more keys in rising order. Outside them the nearest holds. The smooth curve
/// starts and ends at rest and never overshoots, so a value stays within whatever range its keys keep to.
Vec3 value_at(std::span<const Keyframe> keys, Interpolation interpolation, double seconds);

}  // namespace lambent
