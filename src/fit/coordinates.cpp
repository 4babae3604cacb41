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

Range bounds_of_coordinate(const FreeValue& value, const Coordinate& coordinate) {
  constexpr double most_factors_of_e = 12;
  const Range& range = value.parameter.range;
  if (value.parameter.kind == ParameterKind::direction) return any_number;
  const double low = coordinate_at(value, coordinate, range.low);
  const double high = coordinate_at(value, coordinate, range.high);
  if (coordinate.is_logarithmic) return {std::max(low, -most_factors_of_e), std::min(high, most_factors_of_e)};
  return range.open ? Range{0.99 * low, 0.99 * high} : Range{low, high};
}

/// `direction`, turned towards `turn` by as many radians as that is long.
Vec3 turned_towards(const Vec3& direction, const Vec3& turn) {
  const double angle = glm::length(turn);
  return direction * std::cos(angle) + unit_or_zero(turn) * (glm::length(direction) * std::sin(angle));
}

}  // namespace

std::vector<Coordinate> coordinates_of(std::span<const FreeValue> free, const Scene& start) {
  Bounds bounds;
  for (const Object& object : start.objects) extend(bounds, loose_bounds(object));
  const Vec3 eye{camera_to_world(start.camera)[3]};
  std::vector<Coordinate> coordinates;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const Key& row = free[i].parameter;
    const bool is_amount =
        row.kind == ParameterKind::number && row.range.low == 0 && row.range.high == limits::magnitude;
    const bool is_shading = row.stale == Stale::shading || row.kind == ParameterKind::color;
    for (const Vec3& axis : free[i].axes) {
      coordinates.push_back({i, axis, scale_of_value(free[i], bounds, eye), is_amount, is_shading});
      coordinates.back().bounds = bounds_of_coordinate(free[i], coordinates.back());
    }
  }
  return coordinates;
}

std::vector<Vec3> values_at(std::span<const FreeValue> free, std::span<const Coordinate> coordinates,
                            const Unknowns& at) {
  std::vector moves(free.size(), Vec3{0});
  for (std::size_t k = 0; k < at.size(); ++k) {
    const Coordinate& coordinate = coordinates[k];
    moves[coordinate.value] +=
        coordinate.axis * coordinate.scale * (coordinate.is_logarithmic ? std::expm1(at[k]) : at[k]);
  }
  std::vector<Vec3> values;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const Key& row = free[i].parameter;
    values.push_back(row.kind == ParameterKind::direction
                         ? turned_towards(free[i].start, moves[i])
                         : glm::clamp(free[i].start + moves[i], row.range.low, row.range.high));
  }
  return values;
}

double coordinate_at(const FreeValue& value, const Coordinate& coordinate, double number) {
  const double move = (number - value.start[largest_axis(coordinate.axis)]) / coordinate.scale;
  return coordinate.is_logarithmic ? std::log1p(move) : move;
}

}  // namespace lambent
