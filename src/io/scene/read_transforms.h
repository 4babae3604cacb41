#pragma once

#include <functional>

#include "core/math.h"
#include "io/document/value.h"

namespace lambent {

/// Up to four rows of four; the rest are the identity's. `expected` describes a row for the message.
Mat4 read_matrix_rows(std::span<const Value> rows, std::string_view expected);

/// Four rows of four, or 16 numbers column by column.
Mat4 read_matrix(const Value& value);

/// As above, with 0 0 0 1 as its last row.
Mat4 read_affine_matrix(const Value& value);

/// Gives the tight box that an object has under a transform.
using MeasureBounds = std::function<Bounds(const Mat4&)>;

/// `transform`, followed by a list of steps from first to last. A list that was left out changes nothing.
Mat4 read_transform(const Value& value, Mat4 transform, const MeasureBounds& measure, const Vec3& up);

}  // namespace lambent
