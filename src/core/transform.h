#pragma once

#include <glm/ext/matrix_transform.hpp>

#include "core/math.h"

namespace lambent {

inline Mat4 translation(const Vec3& offset) { return glm::translate(Mat4{1}, offset); }
inline Mat4 scaling(const Vec3& factors) { return glm::scale(Mat4{1}, factors); }

/// Counter-clockwise about the unit vector `axis`. Quarter turns are exact, so that a floor stays level.
Mat4 rotation(const Vec3& axis, double degrees);

inline Vec3 transform_point(const Mat4& transform, const Vec3& point) { return {transform * Vec4{point, 1}}; }

/// Unit vectors at right angles, in a right-handed order, of which the third is `axis`.
inline Mat3 axes_around(const Vec3& axis) {
  const Vec3 across = unit_or_zero(glm::cross(axis, std::abs(axis.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  return {across, glm::cross(axis, across), axis};
}

/// The box around a transformed box.
Bounds transform_bounds(const Mat4& transform, const Bounds& bounds);

/// The inverse transpose up to a positive factor, with 1 as its largest entry. It also exists for a transform that
/// flattens space to a plane, and is zero for one that leaves only a line or a point.
Mat3 normal_matrix(const Mat4& transform);

/// The factor by which the transform changes lengths, on average; 1 for one that flattens space.
double mean_scale(const Mat4& transform);

/// Whether every entry is a finite number within the limit on magnitudes.
bool is_within_limits(const Mat4& transform);

/// The power of two that brings `magnitude` into [0.5, 1), or 1 for zero. Scaling by it rounds nothing.
double normalizing_scale(double magnitude);

}  // namespace lambent
