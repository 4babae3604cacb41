#include "io/mesh/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/limits.h"
#include "core/text.h"

namespace lambent {

Scanner::Scanner(std::string_view text, const Path& file) : text_{text}, file_{file.string()} {}

std::size_t Scanner::continuation_at(std::size_t at) const {
  if (text_[at] != '\\') return 0;
  const std::size_t end = text_.find_first_not_of(" \t", at + 1);
  if (end == std::string_view::npos || !is_line_break(text_[end])) return 0;
  return end - at + (text_.substr(end).starts_with("\r\n") ? 2 : 1);
}

std::string_view Scanner::words() {
  const std::string_view first = word();
  std::string_view last = first;
  while (has_word()) last = word();
  return {first.data(), last.data() + last.size()};
}

bool Scanner::next_line() {
  if (std::exchange(started_, true)) words();
  while (at_ < text_.size()) {
    at_ += byte_order_mark_size(text_.substr(at_));  // files that were joined have one at each seam
    if (has_word()) return true;
    while (at_ < text_.size() && !is_line_break(text_[at_])) ++at_;
    if (at_ < text_.size()) ++at_;
  }
  return false;
}

double Scanner::to_number(std::string_view word) const {
  const std::optional<double> number = parse_number<double>(word);
  if (number && std::abs(*number) <= limits::magnitude) return *number;
  if (word.empty())
    fail(word, at_ == text_.size() ? "the file is cut off: a number is missing" : "a number is missing");
  if (number && std::isfinite(*number))
    fail(word, fmt::format("{:.40} is past the limit of {}", word, limits::magnitude));
  if (number) fail(word, fmt::format("{:.40} is not a finite number", word));
  std::string pointed{word};
  std::ranges::replace(pointed, ',', '.');
  if (parse_number<double>(pointed)) fail(word, "a decimal comma", "write numbers with a point, as in " + pointed);
  fail(word, fmt::format("expected a number, found \"{:.40}\"", word));
}

double Scanner::any_number() {
  // Most numbers are plain and end at a space or a line break, and need no search for the end of their word.
  skip_blanks();
  const char* const end = text_.data() + text_.size();
  double value = 0;
  const auto [next, error] = std::from_chars(text_.data() + at_, end, value);
  if (error == std::errc{} && next != end && (*next == ' ' || is_line_break(*next))) {
    at_ = static_cast<std::size_t>(next - text_.data());
    return value;
  }
  const std::string_view written = word();
  // Microsoft's C library writes 1.#QNAN, -1.#IND and 1.#INF.
  if (written.ends_with("1.") && (rest().starts_with("#IN") || rest().substr(0, 5).ends_with("NAN"))) {
    at_ = std::min(text_.find_first_of(" \t\r\n", at_), text_.size());
    return NAN;
  }
  const std::optional<double> number = parse_number<double>(written);
  return number ? *number : to_number(written);
}

std::string_view Scanner::name() {
  skip_blanks();
  const std::size_t start = at_;
  std::size_t end = start;
  for (; at_ < text_.size() && !is_line_break(text_[at_]); ++at_) {
    const bool before_digit = at_ + 1 < text_.size() && text_[at_ + 1] >= '0' && text_[at_ + 1] <= '9';
    if (text_[at_] == '#' && at_ > start && is_blank(text_[at_ - 1]) && !before_digit) break;
    if (!is_blank(text_[at_])) end = at_ + 1;
  }
  return text_.substr(start, end - start);
}

Place Scanner::place(std::string_view word) const {
  const std::size_t mark = byte_order_mark_size(text_);
  const std::size_t offset = std::max(static_cast<std::size_t>(word.data() - text_.data()), mark);
  return place_in(file_, text_.substr(mark), offset - mark);
}

Diagnostic Scanner::diagnostic(std::string_view word, std::string message, std::string fix) const {
  return {place(word), "", std::move(message), std::move(fix)};
}

void Scanner::fail(std::string_view word, std::string message, std::string fix) const {
  throw InputError{diagnostic(word, std::move(message), std::move(fix))};
}

}  // namespace lambent
