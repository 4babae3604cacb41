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
Value load_unaligned(const char* bytes) {
  Value value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline double number_at(const char* bytes, NumberType type) {
  switch (type) {
    case NumberType::int8: return load_unaligned<std::int8_t>(bytes);
    case NumberType::uint8: return load_unaligned<std::uint8_t>(bytes);
    case NumberType::int16: return load_unaligned<std::int16_t>(bytes);
    case NumberType::uint16: return load_unaligned<std::uint16_t>(bytes);
    case NumberType::int32: return load_unaligned<std::int32_t>(bytes);
    case NumberType::uint32: return load_unaligned<std::uint32_t>(bytes);
    case NumberType::int64: return static_cast<double>(load_unaligned<std::int64_t>(bytes));
    case NumberType::uint64: return static_cast<double>(load_unaligned<std::uint64_t>(bytes));
    case NumberType::float32: return load_unaligned<float>(bytes);
    default: return load_unaligned<double>(bytes);
  }
}

}  // namespace lambent
