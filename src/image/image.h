#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/color.h"
#include "core/memory.h"

namespace lambent {

/// Integers span [0, 1].
enum class ChannelType : std::uint8_t { uint8, uint16, float32 };

/// Calls `visit` with a zero of the C++ type of such a channel.
template <typename Visit>
auto visit_channel_type(ChannelType type, const Visit& visit) {
  if (type == ChannelType::uint8) return visit(std::uint8_t{});
  return type == ChannelType::uint16 ? visit(std::uint16_t{}) : visit(float{});
}

/// The stored number that stands for 1.
inline double top_level(ChannelType type) {
  if (type == ChannelType::float32) return 1;
  return type == ChannelType::uint8 ? 255 : 65535;
}

enum class Alpha : std::uint8_t { none, straight, premultiplied };

/// A pixel is red, green, blue and, unless `alpha` is none, alpha.
struct PixelFormat {
  ChannelType type = ChannelType::uint8;
  Alpha alpha = Alpha::none;

  bool operator==(const PixelFormat&) const = default;
};

inline std::size_t channel_count(const PixelFormat& format) { return format.alpha == Alpha::none ? 3 : 4; }

inline std::size_t pixel_bytes(const PixelFormat& format) {
  const std::size_t integer_bytes = format.type == ChannelType::uint8 ? 1 : 2;
  return channel_count(format) * (format.type == ChannelType::float32 ? sizeof(float) : integer_bytes);
}

/// Pixels as a file stores them, row by row from the top left.
struct Image {
  int width = 0;
  int height = 0;
  PixelFormat format;
  std::unique_ptr<std::byte[]> bytes;  // NOLINT(*-avoid-c-arrays): a vector would zero every page on one thread
  bool is_from_jpeg = false;           ///< so other decoders may give other values
};

inline std::size_t pixel_count(const Image& image) {
  return static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height);
}

/// An image whose pixels are yet to be written.
inline Image make_image(int width, int height, const PixelFormat& format) {
  Image image{width, height, format, nullptr};
  // A lookup reads an RGB pixel as four floats. NOLINTNEXTLINE(*-avoid-c-arrays)
  image.bytes = std::make_unique_for_overwrite<std::byte[]>(pixel_count(image) * pixel_bytes(format) + sizeof(float));
  ask_for_huge_pages(image.bytes.get(), pixel_count(image) * pixel_bytes(format));
  return image;
}

/// Where a pixel comes when rows of `width` are counted through.
inline std::size_t pixel_index(int width, const Pixel& pixel) {
  return static_cast<std::size_t>(pixel.y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(pixel.x);
}

inline std::size_t byte_offset(const Image& image, int x, int y) {
  return pixel_index(image.width, {x, y}) * pixel_bytes(image.format);
}

inline std::string_view pixel_data(const Image& image) {
  return {reinterpret_cast<const char*>(image.bytes.get()), byte_offset(image, 0, image.height)};
}

/// The channels of one pixel. `Channel` is the C++ type of `image.format.type`.
template <typename Channel>
Channel* pixel_at(Image& image, int x, int y) {
  return reinterpret_cast<Channel*>(&image.bytes[byte_offset(image, x, y)]);
}

template <typename Channel>
const Channel* pixel_at(const Image& image, int x, int y) {
  return reinterpret_cast<const Channel*>(&image.bytes[byte_offset(image, x, y)]);
}

/// A pixel's channels on a scale of 0 to 1. Without alpha, the fourth is 1.
inline Vec4 stored_values(const Image& image, const Pixel& pixel) {
  return visit_channel_type(image.format.type, [&]<typename Channel>(Channel) {
    const auto* rgb = pixel_at<Channel>(image, pixel.x, pixel.y);
    const double top = top_level(image.format.type);
    return Vec4{rgb[0], rgb[1], rgb[2], image.format.alpha == Alpha::none ? top : rgb[3]} / top;
  });
}

/// The inverse of `stored_values`. For an image of integers they must be from 0 to 1.
inline void store_values(Image& image, const Pixel& pixel, const Vec4& values) {
  visit_channel_type(image.format.type, [&]<typename Channel>(Channel) {
    const Vec4 levels = std::is_integral_v<Channel> ? glm::round(values * top_level(image.format.type)) : values;
    for (std::size_t c = 0; c < channel_count(image.format); ++c) {
      pixel_at<Channel>(image, pixel.x, pixel.y)[c] = static_cast<Channel>(levels[static_cast<int>(c)]);
    }
  });
}

/// One number for each pixel of an image, beside its colours.
struct Plane {
  std::string name;
  bool exact = false;  ///< never stored as half floats
  std::vector<float> values;
};

/// A rectangle of pixels.
struct Region {
  Pixel corner{0};
  Pixel size{0};
};

inline std::size_t pixel_count(const Region& region) { return pixel_index(region.size.x, {0, region.size.y}); }

inline bool contains(const Region& region, const Pixel& pixel) {
  const Pixel offset = pixel - region.corner;
  return offset.x >= 0 && offset.y >= 0 && offset.x < region.size.x && offset.y < region.size.y;
}

}  // namespace lambent
