#include <fmt/core.h>

#include "core/memory.h"
#include "core/text.h"
#include "io/mesh/binary.h"
#include "io/mesh/formats.h"
#include "io/mesh/scanner.h"

namespace lambent {
namespace {

constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = 84;  // the title and the number of facets
constexpr std::size_t stl_facet_bytes = 50;   // a normal, three corners and a word of attributes

/// The next word, on whatever line; empty at the end.
std::string_view next_stl_word(Scanner& scanner) {
  return scanner.has_word() || scanner.next_line() ? scanner.word() : "";
}

/// Reads on from "facet normal". The normal itself adds nothing, and is often no number.
void read_text_facet(Scanner& scanner, std::string_view start, std::vector<Vec3>& corners) {
  const auto number = [&] {
    if (!scanner.has_word()) scanner.next_line();
    return scanner.any_number();
  };
  std::size_t count = 0;
  for (std::string_view word = next_stl_word(scanner);
       !equal_ignoring_case(word, "endloop") && !equal_ignoring_case(word, "endfacet"); word = next_stl_word(scanner)) {
    if (word.empty()) scanner.fail(start, "the file is cut off in this facet");
    if (equal_ignoring_case(word, "facet")) scanner.fail(start, "this facet has no end");
    if (!equal_ignoring_case(word, "vertex")) continue;
    const Vec3 corner{number(), number(), number()};  // braces keep the order
    corners.push_back(corner);
    ++count;
  }
  if (count != 3) scanner.fail(start, fmt::format("a facet needs 3 vertices, not {}", count));
}

/// The corners of the facets, three by three.
std::vector<Vec3> read_text_stl(std::string_view text, const Path& file) {
  Scanner scanner{text, file};
  scanner.next_line();
  if (!lower_case(scanner.word()).starts_with("solid"))
    fail_in(file, "this is not an STL file: it is text that does not start with solid");
  std::vector<Vec3> corners;
  bool is_open = true;
  bool in_name = true;  // of a solid, which may hold any word
  for (std::string_view previous;;) {
    in_name = in_name && scanner.has_word();
    const std::string_view word = next_stl_word(scanner);
    if (word.empty()) break;
    const std::string keyword = lower_case(word);
    if (keyword == "normal" && equal_ignoring_case(previous, "facet")) {
      read_text_facet(scanner, previous, corners);
      is_open = true;
    } else if (keyword.starts_with("endsolid") || (keyword == "solid" && !in_name)) {
      is_open = keyword == "solid";
      in_name = true;
    } else if (keyword == "vertex" && !in_name) {
      scanner.fail(word, "this vertex belongs to no facet");
    }
    previous = word;
  }
  if (is_open) fail_in(file, "the file is cut off: it has no endsolid");
  return corners;
}

/// Materialise's files have COLOR= and the whole model's colour in their title. There, a facet's word holds red,
/// green and blue from its low bits up, unless its top bit is set. In VisCAM's and SolidView's files it holds blue,
/// green and red, if its top bit is set.
std::vector<Vec3f> facet_colors(std::string_view title, std::span<const std::uint16_t> words) {
  constexpr unsigned top_bit = 0x8000;
  constexpr std::string_view mark = "COLOR=";
  const std::size_t found = title.substr(0, title.size() - 3).find(mark);
  const bool is_materialise = found != std::string_view::npos;
  // A file whose colours would all be black has none: its exporter left the bits at 0.
  const bool has_own = std::ranges::any_of(
      words, [&](unsigned word) { return ((word & top_bit) == 0) == is_materialise && (word & ~top_bit) != 0; });
  const Vec3f common =
      is_materialise ? Vec3f{load_unaligned<glm::u8vec3>(&title[found + mark.size()])} / 255.0F : Vec3f{1};
  if (!has_own && (common == Vec3f{1} || common == Vec3f{0})) return {};
  return list_of(words, [&](unsigned word) {
    const Vec3f bits = Vec3f{word & 31U, word >> 5U & 31U, word >> 10U & 31U} / 31.0F;
    const Vec3f own = is_materialise ? bits : Vec3f{bits.z, bits.y, bits.x};
    return has_own && ((word & top_bit) == 0) == is_materialise ? own : common;
  });
}

/// The corners of the facets, from text or binary. It gives a colour for each facet, or none at all.
std::vector<Vec3> read_facets(std::string_view bytes, const Path& file, std::vector<Vec3f>& colors) {
  const std::size_t count =
      bytes.size() < stl_header_bytes ? 0 : load_unaligned<std::uint32_t>(&bytes[stl_title_bytes]);
  const std::size_t binary_size = stl_header_bytes + stl_facet_bytes * count;
  if (bytes.find('\0') == std::string_view::npos && bytes.size() != binary_size) return read_text_stl(bytes, file);
  if (bytes.size() < binary_size || bytes.size() >= binary_size + stl_facet_bytes) {  // some exporters add a few bytes
    fail_in(
        file,
        fmt::format("the file is cut off, in UTF-16, or its count is wrong: {} triangles take {} bytes, and it has {}",
                    count, binary_size, bytes.size()));
  }
  check_count(count, limits::triangles, "triangles", file);
  std::vector<Vec3> corners;
  reserve_large(corners, 3 * count);
  std::vector<std::uint16_t> words(count);
  for (std::size_t i = 0; i < count; ++i) {
    const char* facet = &bytes[stl_header_bytes + i * stl_facet_bytes];
    const auto own = load_unaligned<std::array<Vec3f, 3>>(facet + sizeof(Vec3f));
    words[i] = load_unaligned<std::uint16_t>(facet + sizeof(Vec3f) + sizeof own);
    corners.insert(corners.end(), own.begin(), own.end());
  }
  colors = facet_colors(bytes.substr(0, stl_title_bytes), words);
  return corners;
}

}  // namespace

Model parse_stl(std::string_view bytes, const Path& file) {
  Mesh mesh;
  const std::vector<Vec3> corners = read_facets(bytes, file, mesh.colors.values);
  check_count(corners.size() / 3, limits::triangles, "triangles", file);
  for (std::uint32_t i = 0; i < corners.size() / 3; ++i) {
    mesh.triangles.push_back(Triangle{0, 1, 2} + 3 * i);
    if (!mesh.colors.values.empty()) mesh.colors.indices.emplace_back(i);
  }
  store_positions(mesh, corners);
  Model model{.has_byte_colors = true};
  add_only_part(std::move(mesh), model);
  return model;
}

}  // namespace lambent
