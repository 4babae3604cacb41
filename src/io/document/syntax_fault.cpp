#include <algorithm>
#include <cctype>
#include <optional>

#include "io/document/json.h"

namespace lambent {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

/// Slips that show in the characters of the token itself.
std::optional<SyntaxFault> explain_token(std::string_view text, std::size_t token) {
  const std::string_view rest = text.substr(token);
  if (starts_with_any(rest, {"“", "”", "„", "‘", "’", "\x93", "\x94"})) {
    return SyntaxFault{token, "a curly quote, as word processors write", "use the straight quote \""};
  }
  if (rest.starts_with('\'')) return SyntaxFault{token, "a single quote", "JSON strings are in double quotes"};
  if (rest.starts_with('#'))
    return SyntaxFault{token, "unexpected #", "a comment starts with //, and \"#rrggbb\" needs quotes"};
  if (starts_with_any(rest, {"\u00A0", "\u202F", "\u200B", "\uFEFF", "\u3000"})) {
    return SyntaxFault{token, "a non-breaking or invisible space", "type an ordinary space in its place"};
  }
  if (starts_with_any(rest, {"−", "–"})) return SyntaxFault{token, "a typographic minus sign or dash", "use -"};
  if (starts_with_any(rest, {"NaN", "nan", "Infinity", "-Infinity", "inf", "-inf"})) {
    return SyntaxFault{token, "a number that is not finite", ""};
  }
  if (starts_with_any(rest, {"True", "False", "TRUE", "FALSE"})) {
    return SyntaxFault{token, "true and false are in lower case in JSON", ""};
  }
  if (starts_with_any(rest, {".", "-.", "+"})) {
    return SyntaxFault{token, "a number must start with a digit or -", "write 0.5, not .5 or +0.5"};
  }
  if (rest.starts_with("/*")) return SyntaxFault{token, "this comment never ends", "close it with */"};
  if (!rest.empty() && std::isalpha(static_cast<unsigned char>(rest[0])) != 0) {
    return SyntaxFault{token, "a word without quotes", "put keys and words in double quotes"};
  }
  return std::nullopt;
}

/// The parser's own words, without its numbering and its echo of the input.
std::string plain_complaint(std::string_view complaint) {
  const std::size_t dash = complaint.find(" - ");
  complaint.remove_prefix(dash != none ? dash + 3 : complaint.find(']') + 2);
  return std::string{complaint.substr(0, std::min(complaint.find("; last read"), std::size_t{200}))};
}

}  // namespace

std::size_t skip_separators(std::string_view text, std::size_t offset) {
  while (true) {
    offset = std::min(text.find_first_not_of(" \t\r\n,:", offset), text.size());
    const std::string_view rest = text.substr(offset);
    if (rest.starts_with("//")) {
      offset = text.find_first_of("\r\n", offset);
    } else if (const std::size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : none; end != none) {
      offset += end + 2;
    } else {
      return offset;
    }
  }
}

SyntaxFault explain_syntax(std::string_view text, std::size_t last_end, std::size_t token, std::size_t stop,
                           std::string_view complaint) {
  const auto says = [&](std::string_view words) { return complaint.find(words) != none; };
  stop = std::min(stop, text.size());
  if (stop < last_end) return {stop, "a malformed number or word", "a number has no leading zero, unit or suffix"};
  if (stop < token) return {stop, plain_complaint(complaint), ""};  // a comma or colon too many
  if (token == text.size()) {
    if ((says("parsing value") || says("empty input")) && skip_separators(text, 0) == token)
      return {0, "there is no JSON value here: it is empty", ""};
    return {last_end, "the text ends too early: it is cut off, or a } or ] is missing", ""};
  }
  if (says("UTF-8")) return {stop, "this is not UTF-8 text", "save the file with the encoding UTF-8"};
  if (says("backslash") || says("'\\u'"))
    return {stop, "a backslash starts an escape in JSON", "in a path, write / or \\\\"};
  if (says("control character") || says("missing closing quote")) {
    return {token, "this string is not closed on its line, or holds a tab", "end it with a straight quote \""};
  }
  if (const auto fault = explain_token(text, token)) return *fault;
  const std::size_t comma = text.substr(0, token).find(',', last_end);
  if (comma != none && (text[token] == ']' || text[token] == '}') && !says("; expected ']'") &&
      !says("; expected '}'")) {
    return {comma, "a trailing comma", "remove it"};
  }
  if (comma == last_end && token == comma + 1 && comma > 0 && is_digit(text[comma - 1]) && is_digit(text[token])) {
    return {comma, "a decimal comma", "write numbers with a point, as in 0.5"};
  }
  const bool starts_value = text[token] != ']' && text[token] != '}';
  const bool wants_comma = comma == none && starts_value && (says("; expected ']'") || says("; expected '}'"));
  return {token, plain_complaint(complaint), wants_comma ? "is a comma missing before this?" : ""};
}

}  // namespace lambent
