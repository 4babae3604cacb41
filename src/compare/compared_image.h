#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/lists.h"
#include "image/image.h"

namespace lambent {

/// Pixels as they are compared: stored values on a scale of 0 to 1, with the colour multiplied by alpha.
struct ComparedImage {
  int width = 0;
  int height = 0;
  bool is_float = false;  ///< the values are linear light and may exceed 1
  std::vector<Vec4f> pixels;
};

/// Unless `keep_alpha`, it is opaque with the colours as stored.
ComparedImage as_compared(const Image& image, bool keep_alpha);

inline bool is_grey(const ComparedImage& picture) {
  return std::ranges::none_of(picture.pixels,
                              [](const Vec4f& pixel) { return pixel.x != pixel.y || pixel.x != pixel.z; });
}

enum class AlphaUse : std::uint8_t { keep, ignore, over_black };

/// One way to turn an image into a ComparedImage.
struct PixelReading {
  AlphaUse alpha = AlphaUse::keep;
  std::optional<Encoding> encoding;  ///< for floats that are to face integers
};

/// One pixel of a ComparedImage, from the `stored_values` of an image of that format.
Vec4f as_compared(Vec4 stored, const PixelFormat& format, const PixelReading& reading);

/// Two images brought to one scale, and what had to be assumed for that.
struct Pairing {
  ComparedImage reference;
  ComparedImage test;
  std::vector<std::string> notes;
  PixelReading reading;
};

/// The sum of the differences that are finite, by which the closer of two readings is chosen.
double total_difference(const Pairing& pairing);

/// Floats that face integers are clamped, and encoded by `encoding` or else as whichever of linear and sRGB is closer.
/// Alpha that only one image has is ignored or laid over black, whichever is closer. Throws InputError if the sizes
/// differ.
Pairing pair_up(const Image& reference, const Image& test, std::optional<Encoding> encoding = std::nullopt);

/// Which pixels count. Empty stands for all.
using PixelMask = std::vector<bool>;

inline bool counts(const PixelMask& mask, std::size_t pixel) { return mask.empty() || mask[pixel]; }

/// The pixels of `mask` that are at least half white and opaque. Throws InputError if there are none, or if it is not
/// the size of `masked`.
PixelMask mask_of(const Image& mask, const Image& masked);

enum class Brush : std::uint8_t { disc, square };

/// The pixels within `radius` of one of `marked`.
PixelMask dilated(const PixelMask& marked, const Pixel& size, double radius, Brush brush);

inline Pixel pixel_number(int width, std::size_t index) {
  return {index % static_cast<std::size_t>(width), index / static_cast<std::size_t>(width)};
}

inline std::vector<Pixel> pixel_numbers(int width, std::span<const std::size_t> indices) {
  return list_of(indices, [width](std::size_t index) { return pixel_number(width, index); });
}

/// Whether `test` holds for the `stored_values` of every pixel.
template <typename Test>
bool all_pixels(const Image& image, const Test& test) {
  for (std::size_t i = 0; i < pixel_count(image); ++i) {
    if (!test(stored_values(image, pixel_number(image.width, i)))) return false;
  }
  return true;
}

/// An image whose `stored_values` are what `values_at` gives for each pixel, row by row.
template <typename Values>
Image painted_image(int width, int height, const PixelFormat& format, const Values& values_at) {
  Image image = make_image(width, height, format);
  for (std::size_t i = 0; i < pixel_count(image); ++i)
    store_values(image, pixel_number(width, i), values_at(pixel_number(width, i)));
  return image;
}

/// JPEG's luma and its two chromas.
inline Vec3 luma_chroma(const Vec3& color) {
  const double luma = glm::dot(color, Vec3{0.299, 0.587, 0.114});
  return {luma, (color.z - luma) / 1.772, (color.x - luma) / 1.402};
}

/// Calls `visit` with the index of each of the 3 x 3 pixels around one; at the border, some twice.
template <typename Visit>
void for_each_neighbour(const Pixel& size, const Pixel& pixel, const Visit& visit) {
  for (int i = 0; i < 9; ++i)
    visit(pixel_index(size.x, glm::clamp(pixel + Pixel{i % 3 - 1, i / 3 - 1}, Pixel{0}, size - 1)));
}

}  // namespace lambent
