#include "render/samples.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <initializer_list>
#include <numeric>

namespace lambent {
namespace {

/// From offsets to the pixel's centre in sixteenths, with y downwards.
std::vector<Vec2> from_sixteenths(std::initializer_list<Vec2> offsets) {
  std::vector<Vec2> positions;
  for (const Vec2& offset : offsets) positions.push_back(0.5 + offset / 16.0);
  return positions;
}

/// A Hammersley set, spread so that each of `count` rows and columns has one sample at its middle.
std::vector<Vec2> hammersley(unsigned count) {
  const unsigned span = std::bit_ceil(count);
  std::vector<Vec2> positions;
  for (unsigned i = 0; i < span; ++i) {
    unsigned reversed = 0;
    for (unsigned bit = 1; bit < span; bit *= 2) reversed = 2 * reversed + ((i & bit) != 0 ? 1 : 0);
    if (reversed < count) positions.push_back((Vec2{reversed, positions.size()} + 0.5) / static_cast<double>(count));
  }
  return positions;
}

}  // namespace

std::vector<Vec2> sample_positions(int count) {
  switch (count) {
    case 2: return from_sixteenths({{4, 4}, {-4, -4}});
    case 4: return from_sixteenths({{-2, -6}, {6, -2}, {-6, 2}, {2, 6}});
    case 8: return from_sixteenths({{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}});
    case 16:
      // clang-format off
      return from_sixteenths({{1, 1}, {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3}, {3, -5},
                              {-2, 6}, {0, -7}, {-4, -6}, {-6, 4}, {-8, 0}, {7, -4}, {6, 7}, {-7, -8}});
      // clang-format on
    default: return hammersley(static_cast<unsigned>(count));
  }
}

std::vector<SampleBlock> sample_blocks(const ImageSettings& image, const TilePixels& pixels) {
  std::vector<Vec2> positions = sample_positions(image.samples);
  for (Vec2& position : positions) {
    if (image.sample_y_up) position.y = std::min(1 - position.y, 1 - 0x1p-12);  // still inside its own pixel
  }
  std::vector<SampleBlock> blocks(positions.size());
  for (std::size_t i = 0; i < block_size * positions.size(); ++i) {
    const Vec2f at{Vec2{pixels[i / positions.size()]} + positions[i % positions.size()]};
    blocks[i / block_size].x[i % block_size] = at.x;
    blocks[i / block_size].y[i % block_size] = at.y;
    blocks[i / block_size].pixel[i % block_size] = static_cast<std::uint8_t>(i / positions.size());
  }
  return blocks;
}

std::vector<SampleBlock> tile_samples(const ImageSettings& image) {
  TilePixels pixels;
  for (std::size_t i = 0; i < block_size; ++i) pixels[i] = pixel_in_tile(i);
  std::vector<SampleBlock> blocks = sample_blocks(image, pixels);
  for (std::size_t i = 0; i < block_size * blocks.size(); ++i) {
    SampleBlock::Groups& groups = blocks[i / block_size].groups;
    const glm::uvec2 pixel = pixels[i / blocks.size()];
    const std::uint32_t group = 1U << (i % block_size / group_size);
    for (auto* columns : {&groups.from_x, &groups.to_x}) columns->at(pixel.x) |= group;
    for (auto* rows : {&groups.from_y, &groups.to_y}) rows->at(pixel.y) |= group;
  }
  for (SampleBlock& block : blocks) {
    auto& [from_x, to_x, from_y, to_y] = block.groups;
    for (auto* from : {&from_x, &from_y}) std::partial_sum(from->rbegin(), from->rend(), from->rbegin(), std::bit_or{});
    for (auto* to : {&to_x, &to_y}) std::partial_sum(to->begin(), to->end(), to->begin(), std::bit_or{});
  }
  return blocks;
}

}  // namespace lambent
