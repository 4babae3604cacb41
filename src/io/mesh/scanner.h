#pragma once

#include <string>
#include <string_view>

#include "core/error.h"
#include "io/files.h"

namespace lambent {

/// Reads text as lines of words, as OBJ, MTL and PLY are written. A line ends in LF, CRLF or CR, a backslash at its end
/// joins it to the next, and # starts a comment. The text must outlive the scanner and the words that it returns.
class Scanner {
 public:
  Scanner(std::string_view text, const Path& file);

  /// Throws InputError if the text from here on holds a zero byte.
  void require_text() const { lambent::require_text(file_, text_, at_); }

  /// Skips the rest of the current line, and goes to the next one that has a word. Returns false at the end.
  bool next_line();

  /// The next word of the line, or an empty one at its end.
  std::string_view word();

  /// The line from its next word to the end of its last.
  std::string_view words();

  /// The next word, which must be a finite number within the limits.
  double number() { return to_number(word()); }

  /// The next word, which must be a number, but may be NaN or infinite.
  double any_number();

  /// The number that a word of this text is.
  [[nodiscard]] double to_number(std::string_view word) const;

  /// The rest of the line as one name, which may hold spaces, and a # that no space precedes or that a digit follows.
  std::string_view name();

  /// Whether the line has another word.
  bool has_word();

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  void rewind(std::size_t offset) { at_ = offset; }

  /// `word` is a part of the text.
  [[nodiscard]] Place place(std::string_view word) const;
  [[nodiscard]] Diagnostic diagnostic(std::string_view word, std::string message, std::string fix = {}) const;
  [[noreturn]] void fail(std::string_view word, std::string message, std::string fix = {}) const;

 private:
  /// The length of the backslash and line break at `at`, or 0 if there is none.
  [[nodiscard]] std::size_t continuation_at(std::size_t at) const;
  void skip_blanks();

  std::string_view text_;
  std::string file_;
  std::size_t at_ = 0;
  bool started_ = false;
};

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }
inline bool is_line_break(char c) { return c == '\n' || c == '\r'; }

// These three run for every word of a file, so they stand here to be inlined.

inline void Scanner::skip_blanks() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    const std::size_t step = c == '\\' ? continuation_at(at_) : static_cast<std::size_t>(is_blank(c));
    if (step == 0) return;
    at_ += step;
  }
}

inline bool Scanner::has_word() {
  skip_blanks();
  return at_ < text_.size() && !is_line_break(text_[at_]) && text_[at_] != '#';
}

inline std::string_view Scanner::word() {
  const bool found = has_word();
  const std::size_t start = at_;
  std::size_t end = start;
  for (; found && end < text_.size(); ++end) {
    const char c = text_[end];
    if (c > '#' && c != '\\') continue;
    if (is_blank(c) || is_line_break(c) || c == '#' || continuation_at(end) > 0) break;
  }
  at_ = end;
  return {text_.data() + start, end - start};
}

}  // namespace lambent
