#include "core/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace lambent {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_character));
}

}  // namespace

Place place_in(std::string file, std::string_view text, std::size_t offset) {
  constexpr std::size_t context = 60;  // bytes shown on each side of the column
  offset = std::min(offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.find_last_of("\r\n") + 1;  // npos wraps to 0
  const std::size_t line_end = std::min(text.find_first_of("\r\n", offset), text.size());
  std::size_t from = offset - std::min(offset - line_start, context);
  std::size_t to = std::min(line_end, offset + context);
  while (from < offset && !starts_character(text[from])) ++from;
  while (to < line_end && !starts_character(text[to])) ++to;
  const auto line_breaks = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  return {.file = std::move(file),
          .line = static_cast<std::size_t>(line_breaks) + 1,
          .column = count_characters(before.substr(line_start)) + 1,
          .excerpt = std::string{text.substr(from, to - from)},
          .caret = count_characters(before.substr(from))};
}

std::string describe(const Diagnostic& diagnostic, std::string_view severity) {
  const Place& place = diagnostic.place;
  std::string heading = place.file.empty() ? "lambent" : place.file;
  if (place.line > 0) heading += fmt::format(":{}:{}", place.line, place.column);
  heading += fmt::format(": {}: ", severity);
  if (!diagnostic.key.empty()) heading += diagnostic.key + ": ";
  std::string text = printable(heading + diagnostic.message) + '\n';
  if (place.line > 0) {
    const std::string number = fmt::format("{:>5}", place.line);
    text += fmt::format("{} | {}\n{:{}} | {:>{}}\n", number, printable(place.excerpt), "", number.size(), "^",
                        place.caret + 1);
  }
  if (!diagnostic.fix.empty()) text += fmt::format("  {}\n", printable(diagnostic.fix));
  return text;
}

InputError::InputError(Diagnostic diagnostic)
    : std::runtime_error{describe(diagnostic, "error")}, diagnostic_{std::move(diagnostic)} {}

InputError::InputError(std::string message, std::string fix)
    : InputError{Diagnostic{.message = std::move(message), .fix = std::move(fix)}} {}

}  // namespace lambent
