#pragma once

#include <glm/glm.hpp>

#include <limits>
#include <numbers>

namespace lambent {

// Scenes are described in double precision. Meshes and rays are in single precision.
using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
using Vec4 = glm::dvec4;
using Mat3 = glm::dmat3;
using Mat4 = glm::dmat4;
using Vec2f = glm::vec2;
using Vec3f = glm::vec3;
using Vec4f = glm::vec4;

/// A pixel's column and row, from the top left.
using Pixel = glm::ivec2;

inline constexpr double pi = std::numbers::pi;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double max_component(const Vec3& v) { return glm::max(v.x, glm::max(v.y, v.z)); }

inline int largest_axis(const Vec3& v) {
  if (v.x >= v.y && v.x >= v.z) return 0;
  return v.y >= v.z ? 1 : 2;
}

/// An axis-aligned box, empty until it is extended.
struct Bounds {
  Vec3 low{infinity};
  Vec3 high{-infinity};
};

inline bool is_empty(const Bounds& bounds) { return bounds.low.x > bounds.high.x; }
inline Vec3 center(const Bounds& bounds) { return (bounds.low + bounds.high) / 2.0; }
inline Vec3 half_size(const Bounds& bounds) { return (bounds.high - bounds.low) / 2.0; }

inline bool contains(const Bounds& bounds, const Vec3& point) {
  return glm::min(bounds.low, point) == bounds.low && glm::max(bounds.high, point) == bounds.high;
}

inline void extend(Bounds& bounds, const Vec3& point) {
  bounds.low = glm::min(bounds.low, point);
  bounds.high = glm::max(bounds.high, point);
}

inline void extend(Bounds& bounds, const Bounds& other) {
  bounds.low = glm::min(bounds.low, other.low);
  bounds.high = glm::max(bounds.high, other.high);
}

/// `v` at unit length, or zero if it is zero. Its length may be anything that a double holds.
inline Vec3 unit_or_zero(const Vec3& v) {
  const double largest = max_component(glm::abs(v));
  return largest > 0 ? glm::normalize(v / largest) : Vec3{0};
}

}  // namespace lambent
