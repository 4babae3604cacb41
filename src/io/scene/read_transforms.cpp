#include "io/scene/read_transforms.h"

#include <fmt/core.h>

#include "core/text.h"
#include "core/transform.h"
#include "io/document/numbers.h"

namespace lambent {
namespace {

/// Centres `bounds` on the origin and scales its longest side to `length`.
Mat4 normalizing(const Value& value, double length, const Bounds& bounds) {
  if (is_empty(bounds)) return Mat4{1};
  const double longest = max_component(bounds.high - bounds.low);
  if (longest == 0) value.fail("the object is a single point, so it cannot be given a size");
  return scaling(Vec3{length / longest}) * translation(-center(bounds));
}

/// `before` is the product of the earlier steps.
Mat4 read_step(const Value& step, const Mat4& before, const MeasureBounds& measure, const Vec3& up) {
  Vec3 numbers{step["scale"] ? 1.0 : 0.0};
  const Keys keys = transform_step_keys(numbers);
  const Words kinds = names_of(keys);
  step.expect_keys(kinds);
  const std::vector<Entry> entries = step.entries();
  if (entries.size() != 1) {
    step.fail("a step has exactly one of " + list_words(kinds, "or"),
              R"(give each its own { }, in the order of use: [{"scale": 2}, {"translate": [0, 1, 0]}])");
  }
  const std::string_view kind = entries[0].name;
  const Value& value = entries[0].value;
  read_keys(step, {&*std::ranges::find(keys, kind, &Key::name), 1});
  if (kind == "scale") return scaling(numbers);
  if (kind == "translate") return translation(numbers);
  if (kind == "matrix") return read_affine_matrix(value);
  if (kind == "normalize") return normalizing(value, numbers.x, measure(before));
  if (kind == "stand_on") {
    const Bounds bounds = measure(Mat4{glm::transpose(axes_around(up))} * before);
    return translation(up * (is_empty(bounds) ? 0 : numbers.x - bounds.low.z));
  }
  if (kind != "rotate") return rotation(Mat3{1}[kind.back() - 'x'], numbers.x);
  double angle = 0;
  read_object(value, rotation_keys(numbers, angle));
  return rotation(numbers, angle);
}

}  // namespace

Mat4 read_matrix_rows(std::span<const Value> rows, std::string_view expected) {
  Mat4 transposed{1};
  for (int i = 0; const Value& row : rows) {
    const std::vector<Value> numbers = row.elements();
    if (numbers.size() != 4) row.fail_expecting(expected);
    transposed[i++] = {read_number(numbers[0]), read_number(numbers[1]), read_number(numbers[2]),
                       read_number(numbers[3])};
  }
  return glm::transpose(transposed);
}

Mat4 read_matrix(const Value& value) {
  const std::vector<Value> elements = value.get_if<List>() != nullptr ? value.elements() : std::vector<Value>{};
  if (elements.size() == 4) return read_matrix_rows(elements, "a row of 4 numbers");
  if (elements.size() != 16) value.fail_expecting("a matrix: four rows of four, or 16 numbers");
  Mat4 matrix;
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = read_number(elements[static_cast<std::size_t>(i)]);
  return matrix;
}

Mat4 read_affine_matrix(const Value& value) {
  constexpr double rounding = 1e-6;  // what inverting a matrix in single precision leaves
  const Mat4 matrix = read_matrix(value);
  const Vec4 last = glm::transpose(matrix)[3];
  if (glm::length(last - Vec4{0, 0, 0, 1}) > rounding) {
    value.fail(fmt::format("the last row must be 0 0 0 1, not {} {} {} {}", last.x, last.y, last.z, last.w),
               "is it transposed? Four rows have the translation at their ends, and 16 numbers have it at 12, 13, 14");
  }
  return Mat4{glm::dmat4x3{matrix}};
}

Mat4 read_transform(const Value& value, Mat4 transform, const MeasureBounds& measure, const Vec3& up) {
  if (value && value.get_if<List>() == nullptr) value.fail_expecting(R"(a list of steps such as [{"rotate_y": 30}])");
  for (const Value& step : value.elements()) transform = read_step(step, transform, measure, up) * transform;
  return transform;
}

}  // namespace lambent
