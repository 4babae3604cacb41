#include "fit/texel_system.h"

#include <numeric>
#include <utility>

#include "core/parallel.h"

namespace lambent {
namespace {

/// Calls `visit(texel, parent, share)` for each texel of a level, with the one above it and its share in that.
template <typename Visit>
void for_each_parent(const Pyramid& pyramid, std::size_t level, const Visit& visit) {
  const Pixel size = pyramid.sizes[level];
  const Pixel half = pyramid.sizes[level + 1];
  const float share = static_cast<float>(half.x * half.y) / static_cast<float>(size.x * size.y);
  std::size_t texel = pyramid.starts[level];
  for (Pixel at{0}; at.y < size.y; ++at.y) {
    for (at.x = 0; at.x < size.x; ++at.x)
      visit(texel++, pyramid.starts[level + 1] + pixel_index(half.x, glm::min(at / 2, half - 1)), share);
  }
}

/// J' W² times the residuals if `texels` is empty, and else J' W² J times those.
Texels through_pixels(std::span<const TexelEquations> equations, const Pyramid& pyramid, Texels texels) {
  const std::size_t levels = pyramid.sizes.size();
  const bool takes_residuals = texels.empty();
  texels.resize(pyramid.starts.back(), Vec3f{0});
  for (std::size_t level = 0; level + 1 < levels; ++level)
    for_each_parent(pyramid, level, [&](auto own, auto parent, float share) { texels[parent] += share * texels[own]; });
  std::array<Texels, 4> parts;  // as many on any machine, so that the sums repeat
  parallel_for(parts.size(), [&](std::size_t part) {
    Texels& sums = parts.at(part) = Texels(texels.size(), Vec3f{0});
    for (std::size_t k = part * equations.size() / parts.size(); k < (part + 1) * equations.size() / parts.size();
         ++k) {
      std::size_t first = 0;
      for (const TexelEquation& pixel : equations[k].pixels) {
        const std::span own = std::span{equations[k].slopes}.subspan(first, pixel.end - first);
        Vec3f change = takes_residuals ? pixel.residual : Vec3f{0};
        for (const auto& [texel, slope] : own) change += slope * texels[texel];
        change *= pixel.weight * pixel.weight;
        for (const auto& [texel, slope] : own) sums[texel] += slope * change;
        first = pixel.end;
      }
    }
  });
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = parts[0][i] + parts[1][i] + parts[2][i] + parts[3][i];
  for (std::size_t level = levels - 1; level-- > 0;)
    for_each_parent(pyramid, level, [&](auto own, auto parent, float share) { texels[own] += share * texels[parent]; });
  texels.resize(pyramid.starts[1]);
  return texels;
}

/// Adds `factor` times the sum of each texel's differences from its four neighbours.
void add_laplacian(const Pyramid& pyramid, const Texels& texels, float factor, Texels& sums) {
  const Pixel size = pyramid.sizes[0];
  const auto beside = [&](int axis, int at) {
    if (at >= 0 && at < size[axis]) return at;
    return (at < 0) == pyramid.repeats[axis] ? size[axis] - 1 : 0;
  };
  parallel_for(static_cast<std::size_t>(size.y), [&](std::size_t row) {
    const auto texel = [&](int x, int y) { return texels[pixel_index(size.x, {beside(0, x), beside(1, y)})]; };
    for (int x = 0, y = static_cast<int>(row); x < size.x; ++x) {
      sums[pixel_index(size.x, {x, y})] +=
          factor * (4.0F * texel(x, y) - texel(x - 1, y) - texel(x + 1, y) - texel(x, y - 1) - texel(x, y + 1));
    }
  });
}

/// For each channel.
Vec3 dot_of_texels(const Texels& a, const Texels& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Vec3{1e-30}, std::plus{},
                            [](const Vec3f& x, const Vec3f& y) { return Vec3{x * y}; });
}

}  // namespace

Pyramid pyramid_of(const Texture& map) {
  Pyramid pyramid{{}, {0}, {map.sampler.wrap_u == Wrap::repeat, map.sampler.wrap_v == Wrap::repeat}};
  const auto add = [&](const Image& level) {
    pyramid.sizes.emplace_back(level.width, level.height);
    pyramid.starts.push_back(pyramid.starts.back() + pixel_count(level));
  };
  add(*map.image);
  if (map.mipmaps) std::ranges::for_each(*map.mipmaps, add);
  return pyramid;
}

Texels solve_texels(std::span<const TexelEquations> equations, const Pyramid& pyramid, float smoothing,
                    Texels& texels) {
  constexpr int steps = 16;
  const float stiffness = smoothing * smoothing;
  Texels support = through_pixels(equations, pyramid, Texels(texels.size(), Vec3f{1}));
  Texels left = through_pixels(equations, pyramid, {});
  add_laplacian(pyramid, texels, -stiffness, left);
  Texels scaled(texels.size());
  Texels direction(texels.size(), Vec3f{0});
  Vec3 last_size{1};
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < texels.size(); ++i) scaled[i] = left[i] / (support[i] + 4 * stiffness);
    const Vec3 size = dot_of_texels(left, scaled);
    const Vec3f kept{size / std::exchange(last_size, size)};
    for (std::size_t i = 0; i < texels.size(); ++i) direction[i] = scaled[i] + kept * direction[i];
    Texels effect = through_pixels(equations, pyramid, direction);
    add_laplacian(pyramid, direction, stiffness, effect);
    const Vec3f length{size / dot_of_texels(direction, effect)};
    for (std::size_t i = 0; i < texels.size(); ++i) {
      texels[i] += length * direction[i];
      left[i] -= length * effect[i];
    }
  }
  return support;
}

}  // namespace lambent
