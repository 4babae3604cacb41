#pragma once

#include <vector>

#include "core/block.h"
#include "scene/scene.h"

namespace lambent {

/// The image is cut into square tiles from its top left corner. A tile has as many pixels as a block has samples, so
/// with n samples a pixel it takes n blocks.
inline constexpr int tile_side = 16;
static_assert(std::size_t{tile_side} * tile_side == block_size);

/// The tiles that a region meets, counted in tiles.
inline Region tiles_under(const Region& region) {
  const Pixel first = region.corner / tile_side;
  return {first, (region.corner + region.size + (tile_side - 1)) / tile_side - first};
}

/// The pixels of a tile are taken along a Z curve, so that any 4, 8 or 16 in a row form a compact packet of rays.
constexpr Pixel pixel_in_tile(std::size_t index) {
  const auto even_bits = [](std::size_t bits) {
    return static_cast<int>((bits & 1U) | (bits >> 1U & 2U) | (bits >> 2U & 4U) | (bits >> 3U & 8U));
  };
  return {even_bits(index), even_bits(index >> 1U)};
}

/// The inverse of `pixel_in_tile`.
constexpr std::size_t index_in_tile(const Pixel& pixel) {
  const auto spread = [](int number) {
    const auto bits = static_cast<std::size_t>(number);
    return (bits & 1U) | (bits & 2U) << 1U | (bits & 4U) << 2U | (bits & 8U) << 3U;
  };
  return spread(pixel.x) | spread(pixel.y) << 1U;
}

/// `index_in_tile` of each pixel, row by row.
inline constexpr auto tile_indices = [] {
  std::array<std::uint8_t, block_size> table{};
  for (std::size_t i = 0; i < block_size; ++i)
    table[i] = static_cast<std::uint8_t>(index_in_tile({i % tile_side, i / tile_side}));
  return table;
}();

/// Positions in a pixel, from (0, 0) at its top left to (1, 1). For 1, 2, 4, 8 and 16 they are the standard positions
/// of Direct3D and Vulkan.
std::vector<Vec2> sample_positions(int count);

/// A block's samples form 32 groups of this many in a row.
inline constexpr std::size_t group_size = block_size / 32;

/// Where the samples of one block lie, in pixels from the top left corner of their tile.
struct SampleBlock {
  Floats x;
  Floats y;
  std::array<std::uint8_t, block_size> pixel;  ///< which of the tile's each lies in

  /// For each column and row of a tile, a bit for each group that has a sample from there on, or up to there.
  struct Groups {
    std::array<std::uint32_t, tile_side + 1> from_x, to_x, from_y, to_y;
  } groups{};  ///< filled only by `tile_samples`
};

/// Under multisampling, the samples of a pixel that meet one triangle have one colour, and may be shaded as one.
struct Fragments {
  std::array<std::uint8_t, block_size> pixel;  ///< as in `SampleBlock`
  Ints samples;                                ///< how many each has
  std::size_t size = 0;
};

/// As many pixels as a tile has, by their offsets from a corner.
using TilePixels = std::array<Pixel, block_size>;

/// The blocks of some pixels: pixel after pixel, each with all of its samples.
std::vector<SampleBlock> sample_blocks(const ImageSettings& image, const TilePixels& pixels);

/// The blocks of any tile.
std::vector<SampleBlock> tile_samples(const ImageSettings& image);

}  // namespace lambent
