#include "core/transform.h"

#include <cmath>

#include "core/limits.h"

namespace lambent {

Mat4 rotation(const Vec3& axis, double degrees) {
  const double angle = glm::radians(std::fmod(degrees, 360));
  Vec2 cos_sin{std::cos(angle), std::sin(angle)};
  if (std::fmod(degrees, 90) == 0) cos_sin = glm::round(cos_sin);
  Mat3 turned{1};
  for (int column = 0; column < 3; ++column) {
    const Vec3 along = axis * axis[column];
    turned[column] = along + (turned[column] - along) * cos_sin.x + glm::cross(axis, turned[column]) * cos_sin.y;
  }
  return Mat4{turned};
}

Bounds transform_bounds(const Mat4& transform, const Bounds& bounds) {
  if (is_empty(bounds)) return {};
  const Vec3 middle = transform_point(transform, center(bounds));
  Vec3 reach{0};
  for (int axis = 0; axis < 3; ++axis) reach += glm::abs(Vec3{transform[axis]}) * half_size(bounds)[axis];
  return {middle - reach, middle + reach};
}

Mat3 normal_matrix(const Mat4& transform) {
  const Mat3 m{transform};
  const Mat3 cofactors{glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1])};
  const double largest =
      max_component(glm::max(glm::abs(cofactors[0]), glm::max(glm::abs(cofactors[1]), glm::abs(cofactors[2]))));
  if (largest == 0) return cofactors;
  return cofactors / (glm::determinant(m) < 0 ? -largest : largest);
}

double mean_scale(const Mat4& transform) {
  const double volume = std::abs(glm::determinant(Mat3{transform}));
  return volume > 0 ? std::cbrt(volume) : 1;
}

bool is_within_limits(const Mat4& transform) {
  for (int i = 0; i < 16; ++i) {
    if (!(std::abs(transform[i / 4][i % 4]) <= limits::magnitude)) return false;
  }
  return true;
}

double normalizing_scale(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  return std::ldexp(1.0, -exponent);
}

}  // namespace lambent
