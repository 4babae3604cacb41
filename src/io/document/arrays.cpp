#include <fmt/core.h>

#include "io/document/numbers.h"

namespace lambent {
namespace {

void add_numbers(const Value& value, std::span<const std::size_t> shape, std::vector<double>& numbers) {
  if (shape.empty()) return numbers.push_back(read_number(value));
  const List* list = value.get_if<List>();
  if (list == nullptr || list->size() != shape[0])
    value.fail_expecting(fmt::format("a list of {}, like the first", shape[0]));
  for (const Node& element : *list) add_numbers(value.at(element), shape.subspan(1), numbers);
}

bool holds_lists(const Value& value) {
  const List* list = value.get_if<List>();
  const auto is_list = [](const Node& element) { return std::holds_alternative<List>(element.value); };
  return list != nullptr && std::ranges::any_of(*list, is_list);
}

[[noreturn]] void fail_beyond_limit(const Value& value, std::size_t row, double number) {
  fail_at_row(value, row, fmt::format("{} is not a finite number within the limit of {}", number, limits::magnitude));
}

}  // namespace

SharedArray read_array(const Value& value) {
  if (const auto* array = value.get_if<SharedArray>()) return *array;
  std::vector<std::size_t> shape;
  for (const List* list = &value.get<List>("a list in [ ]"); list != nullptr;
       list = list->empty() ? nullptr : std::get_if<List>(&list->front().value))
    shape.push_back(list->size());
  std::vector<double> numbers;
  add_numbers(value.without_scope(), shape, numbers);
  return std::make_shared<const Array>(Array{std::move(shape), std::move(numbers)});
}

std::vector<Vec3> read_rows(const Value& value, std::size_t width) {
  const auto read_row = [&](const Value& row) { return read_vector(row, static_cast<int>(width)); };
  if (!value || holds_lists(value)) return list_of(value.without_scope().elements(), read_row);
  const SharedArray array = read_array(value);
  const std::size_t size = size_of(*array);
  if (array->shape.size() == 1 ? size % width != 0 : array->shape != std::vector{size / width, width})
    value.fail_expecting(fmt::format("rows of {0} numbers, or a flat list with {0} for each row", width));
  std::vector<Vec3> rows(size / width);
  const auto add_rows = [&](const auto& numbers) {
    const auto checked = [&](std::size_t i) {
      const double number = numbers[i];
      if (!(std::abs(number) <= limits::magnitude)) fail_beyond_limit(value, i / width, number);
      return number;
    };
    for (std::size_t row = 0, i = 0; i < size; ++row, i += width)
      rows[row] = {checked(i), width > 1 ? checked(i + 1) : 0, width > 2 ? checked(i + 2) : 0};
  };
  std::visit(add_rows, array->numbers);
  return rows;
}

void fail_at_row(const Value& value, std::size_t row, const std::string& message, std::string fix) {
  if (holds_lists(value)) value.elements()[row].fail(message, std::move(fix));
  value.fail(fmt::format("in row {}: {}", row, message), std::move(fix));
}

}  // namespace lambent
