#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/color.h"

namespace lambent {

/// Integers span [0, 1].
enum class ChannelType : std::uint8_t { uint8, uint16, float32 };

enum class Alpha : std::uint8_t { none, straight, premultiplied };

/// A pixel is red, green, blue and, unless `alpha` is none, alpha.
struct PixelFormat {
  ChannelType type = ChannelType::uint8;
  Alpha alpha = Alpha::none;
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
};

inline std::size_t pixel_count(const Image& image) {
  return static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height);
}

/// An image whose pixels are yet to be written.
inline Image make_image(int width, int height, const PixelFormat& format) {
  Image image{width, height, format, nullptr};
  // NOLINTNEXTLINE(*-avoid-c-arrays)
  image.bytes = std::make_unique_for_overwrite<std::byte[]>(pixel_count(image) * pixel_bytes(format));
  return image;
}

inline std::size_t byte_offset(const Image& image, int x, int y) {
  const std::size_t row = static_cast<std::size_t>(y) * static_cast<std::size_t>(image.width);
  return (row + static_cast<std::size_t>(x)) * pixel_bytes(image.format);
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

}  // namespace lambent
