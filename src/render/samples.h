#pragma once

#include <vector>

#include "core/block.h"

namespace lambent {

/// The image is cut into square tiles from its top left corner. A tile has as many pixels as a block has samples, so
/// with n samples a pixel it takes n blocks.
inline constexpr int tile_side = 16;
static_assert(tile_side * tile_side == block_size);

/// A pixel's column and row.
using Pixel = glm::ivec2;

/// The pixels of a tile are taken along a Z curve, so that any 4, 8 or 16 in a row form a compact packet of rays.
constexpr Pixel pixel_in_tile(std::size_t index) {
  const auto even_bits = [](std::size_t bits) {
    return static_cast<int>((bits & 1U) | (bits >> 1U & 2U) | (bits >> 2U & 4U) | (bits >> 3U & 8U));
  };
  return {even_bits(index), even_bits(index >> 1U)};
}

/// Positions in a pixel, from (0, 0) at its top left to (1, 1). For 1, 2, 4, 8 and 16 they are the standard positions
/// of Direct3D and Vulkan.
std::vector<Vec2> sample_positions(int count);

/// Where the samples of one block lie, in pixels from the top left corner of their tile.
struct SampleBlock {
  Floats x;
  Floats y;
};

/// The blocks of any tile: pixel after pixel, each with all of its samples.
std::vector<SampleBlock> tile_samples(int count);

}  // namespace lambent
