#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/lists.h"
#include "core/math.h"

namespace lambent {

/// Letter case is that of ASCII.
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// `text` with a space for each control character, so that text from a file cannot steer a terminal.
std::string printable(std::string_view text);

/// One word for a POSIX shell, in quotes if it needs them.
std::string shell_quoted(std::string_view word);

/// `text` without the blanks and line breaks at its ends.
std::string_view trimmed(std::string_view text);

/// "1 frame" or "2 frames".
std::string counted(std::size_t count, std::string_view noun);

/// "[1, 0.5, 2]", to so many significant digits.
std::string vector_text(const Vec3& vector, int digits = 4);

/// `value` rounded to so many significant decimal digits.
double to_digits(double value, int digits);

/// "a, b or c", with `last` before the last word. A long list is cut short.
std::string list_words(std::span<const std::string_view> words, std::string_view last);

/// Indented lines, with their columns aligned.
std::string table_text(std::span<const std::vector<std::string>> rows);

/// The known word of which `word` is a likely misspelling.
std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> known);

/// A fix for an unknown word: "shinyness: did you mean shininess?", or else the choices.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

/// The number that is the whole of `text`, in any locale.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace lambent
