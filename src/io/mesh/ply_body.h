#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/limits.h"
#include "io/mesh/model.h"
#include "io/mesh/ply_header.h"

namespace lambent {

// Two sources of a PLY file's numbers with one interface. `next` gives a finite number within the limits; `skip`
// passes over any, such as the NaN that scanners write for an unknown quality.

class AsciiPlyBody {
 public:
  explicit AsciiPlyBody(Scanner& scanner) : scanner_{scanner} { scanner_.require_text(); }

  void begin_row(const PlyElement& element, std::size_t row) {
    if (scanner_.next_line()) return;
    scanner_.fail(scanner_.word(),
                  fmt::format("the file is cut off after {} of its {} of {}", row, element.count, element.name));
  }

  double next(PlyType /*type*/) { return scanner_.to_number(last_ = scanner_.word()); }

  void skip(PlyType type) {
    if (!scanner_.has_word()) next(type);
    scanner_.word();
  }

  void end_row() {
    if (scanner_.has_word())
      scanner_.fail(scanner_.word(), "this line has more values than the header declares", wrong_count);
  }

  void end() {
    if (scanner_.next_line())
      scanner_.fail(scanner_.word(), "the file has more lines than the header declares", wrong_count);
  }

  [[noreturn]] void fail(std::string message) const { scanner_.fail(last_, std::move(message), wrong_count); }

 private:
  static constexpr const char* wrong_count = "check the header's counts and properties";

  Scanner& scanner_;
  std::string_view last_;
};

class BinaryPlyBody {
 public:
  BinaryPlyBody(std::string_view bytes, const PlyHeader& header, const Path& file)
      : bytes_{bytes},
        at_{header.body_offset},
        swapped_{(header.format == PlyFormat::big_endian) != (std::endian::native == std::endian::big)},
        file_{file} {}

  void begin_row(const PlyElement& element, std::size_t row) {
    element_ = &element;
    row_ = row;
  }

  double next(PlyType type) {
    switch (type) {
      case PlyType::int8: return take<std::int8_t>();
      case PlyType::uint8: return take<std::uint8_t>();
      case PlyType::int16: return take<std::int16_t>();
      case PlyType::uint16: return take<std::uint16_t>();
      case PlyType::int32: return take<std::int32_t>();
      case PlyType::uint32: return take<std::uint32_t>();
      case PlyType::int64: return static_cast<double>(take<std::int64_t>());
      case PlyType::uint64: return static_cast<double>(take<std::uint64_t>());
      case PlyType::float32: return checked(take<float>());
      case PlyType::float64: break;
    }
    return checked(take<double>());
  }

  /// Offers up to `count` rows of one size to `take`, until it declines one. Returns how many it took: none unless they
  /// are in this machine's byte order.
  template <typename Take>
  std::size_t take_rows(std::size_t count, std::size_t size, const Take& take) {
    const std::size_t most = swapped_ ? 0 : std::min(count, (bytes_.size() - at_) / size);
    std::size_t taken = 0;
    while (taken < most && take(bytes_.data() + at_ + taken * size)) ++taken;
    at_ += taken * size;
    return taken;
  }

  void skip(PlyType type) { advance(size_of(type)); }
  void end_row() {}

  void end() {
    element_ = nullptr;
    if (bytes_.find_first_not_of(std::string_view{"\0\r\n ", 4}, at_) == std::string_view::npos) return;
    fail(
        fmt::format("{} bytes follow the last element: a count or a type in the header is wrong", bytes_.size() - at_));
  }

  [[noreturn]] void fail(std::string_view message) const {
    const std::string row = element_ != nullptr ? fmt::format("{} {}, ", element_->name, row_) : "";
    fail_in(file_, fmt::format("{}byte {}: {}", row, at_, message));
  }

 private:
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

  [[nodiscard]] double checked(double number) const {
    if (!(std::abs(number) <= limits::magnitude)) refuse(number);
    return number;
  }

  [[noreturn]] void refuse(double number) const {
    fail(fmt::format("{} is not a finite number up to {}", number, limits::magnitude));
  }

  std::string_view bytes_;
  std::size_t at_;
  bool swapped_;
  const Path& file_;
  const PlyElement* element_ = nullptr;
  std::size_t row_ = 0;
};

}  // namespace lambent
