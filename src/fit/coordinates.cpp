#include "fit/coordinates.h"

namespace lambent {
namespace {

constexpr double quarter_turn = 90;

/// What counts as a large change of a value. `bounds` hold the scene's objects.
double scale_of_value(const FreeValue& value, const Bounds& bounds, const Vec3& eye) {
  const Range& range = value.parameter.range;
  const double size = max_component(glm::abs(value.start));
  switch (value.parameter.kind) {
    case ParameterKind::direction: return 1;
    case ParameterKind::color: return std::max(size, 0.5);
    case ParameterKind::vector:
      if (range.low >= 0 || is_empty(bounds)) break;
      return std::max({glm::distance(eye, center(bounds)), glm::length(half_size(bounds)),
                       value.parameter.required ? glm::distance(value.start, center(bounds)) : 0});
    case ParameterKind::number:
      if (range.low <= -quarter_turn) return quarter_turn;
      if (range.high < limits::magnitude) return std::max(size, std::min(range.high / 10, 1.0));
      break;
    default: break;
  }
  return size > 0 ? size : 1;
}

/// Keeps the coordinate where its value is within its range.
void set_limits(const FreeValue& value, Coordinate& coordinate) {
  const Range& range = value.parameter.range;
  if (coordinate.is_logarithmic) {
    constexpr double most_factors_of_e = 12;
    coordinate.low = -most_factors_of_e;
    coordinate.high = std::min(most_factors_of_e, std::log(range.high / value.start.x));
  } else if (value.parameter.kind != ParameterKind::direction) {
    const double start = value.start[largest_axis(coordinate.axis)];
    const double share = range.open ? 0.99 : 1;
    coordinate.low = share * (range.low - start) / coordinate.scale;
    coordinate.high = share * (range.high - start) / coordinate.scale;
  }
}

/// `direction`, turned towards `turn` by as many radians as that is long.
Vec3 turned_towards(const Vec3& direction, const Vec3& turn) {
  const double angle = glm::length(turn);
  return direction * std::cos(angle) + unit_or_zero(turn) * (glm::length(direction) * std::sin(angle));
}

}  // namespace

std::vector<Coordinate> coordinates_of(const FreeScene& free, const Scene& start) {
  Bounds bounds;
  for (const Object& object : start.objects) extend(bounds, loose_bounds(object));
  const Vec3 eye{camera_to_world(start.camera)[3]};
  std::vector<Coordinate> coordinates;
  for (std::size_t i = 0; i < free.values.size(); ++i) {
    const FreeValue& value = free.values[i];
    const Parameter& row = value.parameter;
    const bool is_amount = row.kind == ParameterKind::number && row.range.low == 0 &&
                           row.range.high == limits::magnitude && value.start.x > 0;
    const bool is_shading = row.stale == Stale::shading || row.kind == ParameterKind::color;
    for (const Vec3& axis : value.axes) {
      coordinates.push_back({i, axis, is_amount ? 1 : scale_of_value(value, bounds, eye), is_amount, is_shading});
      set_limits(value, coordinates.back());
    }
  }
  return coordinates;
}

std::vector<Vec3> values_at(const FreeScene& free, std::span<const Coordinate> coordinates, const Offsets& offsets) {
  std::vector moves(free.values.size(), Vec3{0});
  std::vector<Vec3> values = starting_values(free);
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    const Coordinate& coordinate = coordinates[k];
    if (coordinate.is_logarithmic) {
      values[coordinate.value] *= std::exp(offsets[k]);
    } else {
      moves[coordinate.value] += coordinate.axis * (offsets[k] * coordinate.scale);
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& row = free.values[i].parameter;
    values[i] = row.kind == ParameterKind::direction ? turned_towards(values[i], moves[i])
                                                     : glm::clamp(values[i] + moves[i], row.range.low, row.range.high);
  }
  return values;
}

}  // namespace lambent
