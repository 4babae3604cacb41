#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "io/mesh/scanner.h"

namespace lambent {

enum class PlyFormat : std::uint8_t { ascii, little_endian, big_endian };
enum class PlyType : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

inline std::size_t size_of(PlyType type) {
  constexpr std::array<std::uint8_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

struct PlyProperty {
  std::string name;  ///< in lower case
  PlyType type;
  std::optional<PlyType> count_type;  ///< for a list
};

struct PlyElement {
  std::string name;  ///< in lower case
  std::size_t count;
  std::string_view count_word;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  PlyFormat format = PlyFormat::ascii;
  std::vector<PlyElement> elements;
  std::vector<std::string_view> textures;  ///< from MeshLab's comment TextureFile
  std::size_t body_offset = 0;
};

/// Reads up to end_header from a scanner over `bytes`. Refuses counts that the rest of the file cannot hold.
PlyHeader parse_ply_header(Scanner& scanner, std::string_view bytes);

}  // namespace lambent
