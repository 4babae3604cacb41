#pragma once

#include "fit/least_squares.h"
#include "scene/scene_keys.h"

namespace lambent {

/// A value that a fit may change. A single number fills all three components, as in the table of parameters.
struct FreeValue {
  Key parameter;  ///< its row of the table, bound to no field
  Vec3 start;
  std::vector<Vec3> axes;  ///< the directions in which it may move; (1, 1, 1) for a single number
};

/// A scene as a function of some of its values.
struct ParametricScene {
  std::vector<FreeValue> values;
  /// Takes one entry for each of `values`, and a target's `view`. The scene lasts until the next call. It may throw
  /// InputError for values that make none.
  std::function<const Scene&(std::span<const Vec3>, std::optional<int>)> scene_with;
};

/// One of the solver's unknowns: how far a free value is from its start along one of its axes. It has no unit, and
/// 1 is a large change: a radian for a direction, a factor of e for an amount, and `scale` for anything else.
struct Coordinate {
  std::size_t value;  ///< an index into the free values
  Vec3 axis;
  double scale = 1;  ///< of an amount, its start, or 1 if that is 0
  bool is_logarithmic = false;
  bool is_shading = false;  ///< it moves no edge
  Range bounds;             ///< keep the value within its range
};

std::vector<Coordinate> coordinates_of(std::span<const FreeValue> free, const Scene& start);

/// The free values at these coordinates.
std::vector<Vec3> values_at(std::span<const FreeValue> free, std::span<const Coordinate> coordinates,
                            const Unknowns& at);

/// Where a coordinate gives its component of a value this `number`. Not for a direction.
double coordinate_at(const FreeValue& value, const Coordinate& coordinate, double number);

}  // namespace lambent
