#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/math.h"

namespace lambent {

/// The stages of the renderer pass each other this many samples at a time, as one plain array for each quantity.
inline constexpr std::size_t block_size = 256;

/// One value for each sample of a block, aligned for any vector width.
template <typename T>
struct alignas(64) Column : std::array<T, block_size> {};

using Floats = Column<float>;
using Ints = Column<std::int32_t>;

/// A vector or a colour for each sample of a block.
struct Floats3 {
  Floats x, y, z;
};

inline Vec3f get(const Floats3& column, std::size_t i) { return {column.x[i], column.y[i], column.z[i]}; }

inline void put(Floats3& column, std::size_t i, const Vec3f& value) {
  column.x[i] = value.x;
  column.y[i] = value.y;
  column.z[i] = value.z;
}

}  // namespace lambent
