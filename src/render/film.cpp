#include "render/film.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/film.cpp"
#include <hwy/foreach_target.h>

#include "core/power-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// Replaces linear values with levels from 0 to `top`, ready to be truncated. A value that is on the
/// border between two on paper, such as 0.7 * 255, may be a few units in the last place short here; it still goes up.
void to_levels(Floats& column, float top, Encoding encoding, Rounding rounding) {
  const Float bias = all(rounding == Rounding::nearest ? 0.5F : 0.0F);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float value = load(column, i);
    const Float clamped = select(value > zero(), hn::Min(value, all(1.0F)), zero());
    store(column, i, encoded(clamped, encoding) * all(top * (1 + 0x1p-21F)) + bias);
  }
}

template <typename Channel>
void write_tile(SampleColors& means, const ImageSettings& settings, const Pixel& corner, Image& image) {
  const bool has_alpha = image.format.alpha != Alpha::none;
  if constexpr (std::is_integral_v<Channel>) {
    constexpr float top = std::numeric_limits<Channel>::max();
    for (Floats* column : {&means.color.x, &means.color.y, &means.color.z})
      to_levels(*column, top, settings.encoding, settings.rounding);
    if (has_alpha) to_levels(means.coverage, top, Encoding::linear, settings.rounding);
  }
  const Pixel first = glm::max(-corner, 0);
  const Pixel end = glm::min(Pixel{image.width, image.height} - corner, tile_side);
  for (int y = first.y; y < end.y; ++y) {
    auto* channel = pixel_at<Channel>(image, corner.x + first.x, corner.y + y);
    for (int x = first.x; x < end.x; ++x) {
      const std::size_t i = tile_indices[pixel_index(tile_side, {x, y})];
      *channel++ = static_cast<Channel>(means.color.x[i]);
      *channel++ = static_cast<Channel>(means.color.y[i]);
      *channel++ = static_cast<Channel>(means.color.z[i]);
      if (has_alpha) *channel++ = static_cast<Channel>(means.coverage[i]);
    }
  }
}

}  // namespace

void clamp_samples_lanes(const Vec3f& background, SampleColors& samples) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 room = thrice(all(1.0F)) - all(background) * (all(1.0F) - load(samples.coverage, i));
    store(samples.color, i, min(max(load(samples.color, i), thrice(zero())), room));
  }
}

HWY_FLATTEN void write_pixels_lanes(SampleColors& means, const ImageSettings& settings, const Lighting& lighting,
                                    const Pixel& corner, Image& image) {
  const Encoding blend_encoding = lighting.finish.blend_encoding;
  const Float3 background =
      encoded(all(lighting.clamp ? glm::min(settings.background, 1.0) : settings.background), blend_encoding);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float coverage = load(means.coverage, i);
    const Float3 color = load(means.color, i);
    if (image.format.alpha == Alpha::none) {
      store(means.color, i, decoded(color + background * (all(1.0F) - coverage), blend_encoding));
    } else if (image.format.alpha == Alpha::straight || blend_encoding != Encoding::linear) {
      const Float3 straight = decoded(color * select(coverage > zero(), all(1.0F) / coverage, zero()), blend_encoding);
      store(means.color, i, image.format.alpha == Alpha::straight ? straight : straight * coverage);
    }
  }
  switch (image.format.type) {
    case ChannelType::uint8: return write_tile<std::uint8_t>(means, settings, corner, image);
    case ChannelType::uint16: return write_tile<std::uint16_t>(means, settings, corner, image);
    case ChannelType::float32: return write_tile<float>(means, settings, corner, image);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(clamp_samples_lanes);
HWY_EXPORT(write_pixels_lanes);

void clamp_samples(const ImageSettings& image, const Finish& finish, SampleColors& samples) {
  Vec3f background{0};
  for (int c = 0; c < 3 && !image.transparent; ++c)
    background[c] = static_cast<float>(encode(std::min(image.background[c], 1.0), finish.blend_encoding));
  HWY_DYNAMIC_DISPATCH(clamp_samples_lanes)(background, samples);
}

void write_pixels(SampleColors& means, const ImageSettings& settings, const Lighting& lighting, const Pixel& corner,
                  Image& image) {
  HWY_DYNAMIC_DISPATCH(write_pixels_lanes)(means, settings, lighting, corner, image);
}

void accumulate(const SampleColors& colors, std::size_t block, std::size_t samples, TileSums& sums) {
  const std::size_t first = block * block_size;
  for (std::size_t i = 0, pixel = first / samples; i < block_size; ++pixel) {
    Vec4 sum = sums.pixels[pixel];
    for (const std::size_t end = std::min(block_size, (pixel + 1) * samples - first); i < end; ++i) {
      sum += Vec4{get(colors.color, i), colors.coverage[i]};
    }
    sums.pixels[pixel] = sum;
  }
}

void accumulate(const SampleColors& colors, const Fragments& fragments, TileSums& sums) {
  for (std::size_t i = 0; i < fragments.size; ++i)
    sums.pixels[fragments.pixel[i]] += Vec4{get(colors.color, i), 1} * static_cast<double>(fragments.samples[i]);
}

void take_means(const TileSums& sums, std::size_t samples, SampleColors& means) {
  const double share = 1 / static_cast<double>(samples);
  for (std::size_t i = 0; i < block_size; ++i) {
    const glm::vec4 mean{sums.pixels[i] * share};
    put(means.color, i, mean);
    means.coverage[i] = mean.w;
  }
}

}  // namespace lambent
#endif
