#include "io/document/keys.h"

#include <algorithm>

namespace lambent {
namespace {

/// The slope at a key of a monotone cubic: the weighted harmonic mean of the chords on both sides, or 0 at a peak.
Vec3 slope_at(std::span<const Keyframe> keys, std::size_t i) {
  Vec3 slope{0};
  if (i == 0 || i + 1 == keys.size()) return slope;
  const double before = keys[i].seconds - keys[i - 1].seconds;
  const double after = keys[i + 1].seconds - keys[i].seconds;
  const Vec3 in = (keys[i].value - keys[i - 1].value) / before;
  const Vec3 out = (keys[i + 1].value - keys[i].value) / after;
  for (int c = 0; c < 3; ++c) {
    if (in[c] * out[c] <= 0) continue;
    slope[c] = 3 * (before + after) / ((before + 2 * after) / in[c] + (2 * before + after) / out[c]);
  }
  return slope;
}

}  // namespace

Vec3 value_at(std::span<const Keyframe> keys, Interpolation interpolation, double seconds) {
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(keys, seconds, {}, &Keyframe::seconds) - keys.begin());
  if (next == 0) return keys.front().value;
  const Keyframe& from = keys[next - 1];
  if (next == keys.size() || interpolation == Interpolation::step) return from.value;
  const Keyframe& to = keys[next];
  const double span = to.seconds - from.seconds;
  const double s = (seconds - from.seconds) / span;
  const Vec3 change = interpolation == Interpolation::linear
                          ? (to.value - from.value) * s
                          : (to.value - from.value) * (s * s * (3 - 2 * s)) +
                                (slope_at(keys, next - 1) * (1 - s) - slope_at(keys, next) * s) * (s * (1 - s) * span);
  return glm::clamp(from.value + change, glm::min(from.value, to.value), glm::max(from.value, to.value));
}

}  // namespace lambent
