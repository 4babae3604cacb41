#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace lambent {

/// In Draco's order, which is also glTF's up to `uint32`.
enum class NumberType : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

inline std::size_t size_of(NumberType type) {
  constexpr std::array<std::uint8_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// The bytes are in this machine's order, and need not be aligned.
template <typename Value>
Value value_at(const char* bytes) {
  Value value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline double number_at(const char* bytes, NumberType type) {
  switch (type) {
    case NumberType::int8: return value_at<std::int8_t>(bytes);
    case NumberType::uint8: return value_at<std::uint8_t>(bytes);
    case NumberType::int16: return value_at<std::int16_t>(bytes);
    case NumberType::uint16: return value_at<std::uint16_t>(bytes);
    case NumberType::int32: return value_at<std::int32_t>(bytes);
    case NumberType::uint32: return value_at<std::uint32_t>(bytes);
    case NumberType::int64: return static_cast<double>(value_at<std::int64_t>(bytes));
    case NumberType::uint64: return static_cast<double>(value_at<std::uint64_t>(bytes));
    case NumberType::float32: return value_at<float>(bytes);
    default: return value_at<double>(bytes);
  }
}

}  // namespace lambent
