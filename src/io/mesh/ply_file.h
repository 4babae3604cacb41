#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "io/mesh/binary.h"
#include "io/mesh/model.h"
#include "io/mesh/scanner.h"

namespace lambent {

enum class PlyFormat : std::uint8_t { ascii, little_endian, big_endian };

struct PlyProperty {
  std::string name;  ///< in lower case
  NumberType type;
  std::optional<NumberType> count_type;  ///< for a list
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

  double next(NumberType type) {
    if (is_text_) {
      last_ = scanner_.has_word() ? scanner_.rest() : scanner_.word();
      return scanner_.any_number();
    }
    const char* bytes = advance(size_of(type));
    std::array<char, sizeof(double)> reversed{};
    if (swapped_) std::reverse_copy(bytes, bytes + size_of(type), reversed.begin());
    return number_at(swapped_ ? reversed.data() : bytes, type);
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

  void skip(NumberType type) {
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
