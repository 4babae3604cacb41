#pragma once

#include <algorithm>

#include "trace/hulls.h"

namespace lambent {

/// Holds a block of rays. At t they lie in the box from start.low + t * low_slope to start.high + t * high_slope.
struct Envelope {
  Bounds start;
  Vec3 per_low_slope;  ///< the reciprocals of the slopes
  Vec3 per_high_slope;
  double end;
};

/// No component of a direction, or of what it was computed from, is greater than `longest`.
inline Envelope make_envelope(const Bounds& start, const Vec3& low_slope, const Vec3& high_slope, double longest,
                              double end) {
  // Far more than the rounding of a ray's direction, and of its test against a triangle, can turn it by.
  const double spread = longest * 0x1p-17;
  return {start, 1.0 / (low_slope - spread), 1.0 / (high_slope + spread), end};
}

/// Errs on the side of yes.
[[gnu::always_inline]] inline bool meets(const Envelope& envelope, const BoxNode& node) {
  double first = 0;
  double last = envelope.end;
  const auto require_at_most = [&](double per_slope, double room) {  // t * slope <= room
    if (per_slope > 0) {
      last = std::min(last, room * per_slope);
    } else {
      first = std::max(first, room * per_slope);
    }
  };
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    require_at_most(envelope.per_low_slope[axis], node.high[axis] - envelope.start.low[axis]);
    require_at_most(-envelope.per_high_slope[axis], envelope.start.high[axis] - node.low[axis]);
  }
  return first <= last;
}

}  // namespace lambent
