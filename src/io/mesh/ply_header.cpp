#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "io/mesh/ply_file.h"

namespace lambent {
namespace {

/// The index of a word in any letter case.
std::size_t choose(const Scanner& scanner, std::string_view word, std::span<const std::string_view> known,
                   std::string_view what) {
  const auto found = std::ranges::find(known, lower_case(word));
  if (found == known.end()) scanner.fail(word, fmt::format("unknown {} \"{:.40}\"", what, word), suggest(word, known));
  return static_cast<std::size_t>(found - known.begin());
}

NumberType type_named(const Scanner& scanner, std::string_view word) {
  static constexpr std::array<std::string_view, 20> names{
      "char", "uchar", "short", "ushort", "int",   "uint",   "long",  "ulong",  "float",   "double",
      "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"};
  return static_cast<NumberType>(choose(scanner, word, names, "type") % (names.size() / 2));
}

PlyProperty read_property(Scanner& scanner) {
  PlyProperty property{};
  std::string_view word = scanner.word();
  if (equal_ignoring_case(word, "list")) {
    property.count_type = type_named(scanner, scanner.word());
    word = scanner.word();
  }
  property.type = type_named(scanner, word);
  property.name = lower_case(scanner.name());
  if (property.name.empty()) scanner.fail(word, "this property has no name");
  return property;
}

PlyElement read_element(Scanner& scanner, const PlyHeader& header) {
  const std::string_view name = scanner.word();
  const std::string_view word = scanner.word();
  const auto count = parse_number<std::size_t>(word);
  if (!count) scanner.fail(word, "expected the number of these elements");
  if (std::ranges::count(header.elements, lower_case(name), &PlyElement::name) > 0)
    scanner.fail(name, "this element is declared twice");
  return {lower_case(name), *count, word, {}};
}

void check_counts(const Scanner& scanner, const PlyHeader& header, std::size_t body_bytes) {
  std::size_t left = body_bytes + (header.format == PlyFormat::ascii ? 1 : 0);  // the last line may lack its break
  for (const PlyElement& element : header.elements) {
    std::size_t least_each = 0;
    for (const PlyProperty& property : element.properties) {
      least_each += header.format == PlyFormat::ascii ? 2 : size_of(property.count_type.value_or(property.type));
    }
    if (least_each > 0 && element.count > left / least_each) {
      scanner.fail(element.count_word,
                   fmt::format("the file is too short for {} of {}: it is cut off, or this count is wrong",
                               element.count, element.name));
    }
    if (element.count > 3 * limits::triangles) {
      scanner.fail(element.count_word, fmt::format("this count is past the limit of {}", 3 * limits::triangles));
    }
    left -= element.count * least_each;
  }
}

/// The header's first line shows which line break precedes the body, whose first byte may look like one too.
std::size_t find_body(std::string_view bytes, std::size_t after_end_header) {
  const bool lone_cr =
      !bytes.substr(bytes.find_first_of("\r\n")).starts_with("\r\n") && bytes[bytes.find_first_of("\r\n")] == '\r';
  const std::size_t line_break = bytes.find(lone_cr ? '\r' : '\n', after_end_header);
  return line_break == std::string_view::npos ? bytes.size() : line_break + 1;
}

}  // namespace

PlyHeader parse_ply_header(Scanner& scanner, std::string_view bytes) {
  if (!scanner.next_line() || !equal_ignoring_case(scanner.word(), "ply")) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) scanner.require_text();
    scanner.fail(bytes, "this is not a PLY file: it does not start with ply");
  }
  static constexpr std::array<std::string_view, 3> formats{"ascii", "binary_little_endian", "binary_big_endian"};
  PlyHeader header;
  bool has_format = false;
  while (scanner.next_line()) {
    const std::string_view word = scanner.word();
    const std::string keyword = lower_case(word);
    if (keyword == "format") {
      header.format = static_cast<PlyFormat>(choose(scanner, scanner.word(), formats, "format"));
      has_format = true;
    } else if (keyword == "element") {
      header.elements.push_back(read_element(scanner, header));
    } else if (keyword == "property") {
      if (header.elements.empty()) scanner.fail(word, "this property belongs to no element");
      header.elements.back().properties.push_back(read_property(scanner));
    } else if (keyword == "end_header") {
      if (!has_format) scanner.fail(word, "the header has no format line");
      header.body_offset = find_body(bytes, scanner.offset());
      check_counts(scanner, header, bytes.size() - header.body_offset);
      return header;
    } else if (keyword == "comment" && equal_ignoring_case(scanner.word(), "TextureFile")) {
      header.textures.push_back(scanner.name());
    } else if (const auto meant =
                   likely_meant(keyword, std::array<std::string_view, 3>{"element", "property", "end_header"});
               meant && keyword != "comment") {
      scanner.fail(word, "unknown header line", fmt::format("{}: did you mean {}?", word, *meant));
    } else {
      scanner.name();  // a remark, with or without the word comment; it may end in a backslash
    }
  }
  scanner.fail(bytes.substr(bytes.size()), "the header has no end_header: the file is cut off");
}

}  // namespace lambent
