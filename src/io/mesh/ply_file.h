#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "io/mesh/model.h"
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

/// A PLY file's numbers, as text or binary. They may be NaN or infinite.
class PlyBody {
 public:
  /// The scanner has read the header of `bytes`.
  PlyBody(Scanner& scanner, std::string_view bytes, const PlyHeader& header, const Path& file)
      : scanner_{scanner},
        bytes_{bytes},
        at_{header.body_offset},
        is_text_{header.format == PlyFormat::ascii},
        swapped_{(header.format == PlyFormat::big_endian) != (std::endian::native == std::endian::big)},
        file_{file} {
    if (is_text_) scanner_.require_text();
  }

  void begin_row(const PlyElement& element, std::size_t row) {
    element_ = &element;
    row_ = row;
    if (!is_text_ || scanner_.next_line()) return;
    scanner_.fail(scanner_.word(),
                  fmt::format("the file is cut off after {} of its {} of {}", row, element.count, element.name));
  }

  double next(PlyType type) {
    if (is_text_) {
      last_ = scanner_.has_word() ? scanner_.rest() : scanner_.word();
      return scanner_.any_number();
    }
    switch (type) {
      case PlyType::int8: return take<std::int8_t>();
      case PlyType::uint8: return take<std::uint8_t>();
      case PlyType::int16: return take<std::int16_t>();
      case PlyType::uint16: return take<std::uint16_t>();
      case PlyType::int32: return take<std::int32_t>();
      case PlyType::uint32: return take<std::uint32_t>();
      case PlyType::int64: return static_cast<double>(take<std::int64_t>());
      case PlyType::uint64: return static_cast<double>(take<std::uint64_t>());
      case PlyType::float32: return take<float>();
      case PlyType::float64: break;
    }
    return take<double>();
  }

  /// Offers up to `count` rows of one size to `take`, until it declines one. Returns how many it took: none unless they
  /// are binary, in this machine's byte order.
  template <typename Take>
  std::size_t take_rows(std::size_t count, std::size_t size, const Take& take) {
    const std::size_t most = is_text_ || swapped_ ? 0 : std::min(count, (bytes_.size() - at_) / size);
    std::size_t taken = 0;
    while (taken < most && take(bytes_.data() + at_ + taken * size)) ++taken;
    at_ += taken * size;
    return taken;
  }

  void skip(PlyType type) {
    if (!is_text_) {
      advance(size_of(type));
    } else if (scanner_.word().empty()) {
      next(type);
    }
  }

  void end_row() {
    if (is_text_ && scanner_.has_word()) fail_at_next_word("this line has more values than the header declares");
  }

  void end() {
    element_ = nullptr;
    if (is_text_ && scanner_.next_line()) fail_at_next_word("the file has more lines than the header declares");
    if (is_text_ || bytes_.find_first_not_of(std::string_view{"\0\r\n ", 4}, at_) == std::string_view::npos) return;
    fail(
        fmt::format("{} bytes follow the last element: a count or a type in the header is wrong", bytes_.size() - at_));
  }

  [[noreturn]] void fail(const std::string& message) const {
    if (is_text_) scanner_.fail(last_, message, "check the header's counts and properties");
    const std::string row = element_ != nullptr ? fmt::format("{} {}, ", element_->name, row_) : "";
    fail_in(file_, fmt::format("{}byte {}: {}", row, at_, message));
  }

 private:
  [[noreturn]] void fail_at_next_word(const std::string& message) {
    last_ = scanner_.word();
    fail(message);
  }

  const char* advance(std::size_t size) {
    if (bytes_.size() - at_ < size) fail("the file is cut off");
    at_ += size;
    return bytes_.data() + at_ - size;
  }

  template <typename Number>
  Number take() {
    std::array<char, sizeof(Number)> raw{};
    std::memcpy(raw.data(), advance(raw.size()), raw.size());
    if (swapped_) std::ranges::reverse(raw);
    return std::bit_cast<Number>(raw);
  }

  Scanner& scanner_;
  std::string_view last_;  ///< starts at the word that was read last
  std::string_view bytes_;
  std::size_t at_;
  bool is_text_;
  bool swapped_;
  const Path& file_;
  const PlyElement* element_ = nullptr;
  std::size_t row_ = 0;
};

}  // namespace lambent
