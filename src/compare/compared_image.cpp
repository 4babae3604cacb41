#include "compare/compared_image.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"

namespace lambent {
namespace {

ComparedImage read_as(const Image& image, const PixelReading& reading) {
  const bool is_float = image.format.type == ChannelType::float32;
  const auto read = [&](std::size_t i) {
    return as_compared(stored_values(image, pixel_number(image.width, i)), image.format, reading);
  };
  return {image.width, image.height, is_float && !reading.encoding, tabulated(pixel_count(image), read)};
}

bool is_opaque(const Image& image) {
  return image.format.alpha == Alpha::none || all_pixels(image, [](const Vec4& stored) { return !(stored.w < 1); });
}

std::vector<std::string> notes_on(AlphaUse use, std::optional<Encoding> inferred) {
  std::vector<std::string> notes;
  if (inferred) {
    notes.push_back(
        fmt::format("the float image is clamped and compared as {}, which is the closer; --encoding decides it",
                    inferred->is_srgb ? "sRGB" : "linear"));
  }
  if (use == AlphaUse::ignore) notes.emplace_back("only one image has alpha; it is ignored");
  if (use == AlphaUse::over_black) notes.emplace_back("only one image has alpha; it is laid over black");
  return notes;
}

}  // namespace

Vec4f as_compared(Vec4 stored, const PixelFormat& format, const PixelReading& reading) {
  const double alpha = stored.w;
  if (std::isnan(alpha)) return Vec4{alpha};
  if (format.alpha == Alpha::premultiplied && alpha > 0) stored /= alpha;
  Vec3 color{stored};
  if (format.type == ChannelType::float32 && reading.encoding)
    color = encode(glm::clamp(color, 0.0, 1.0), *reading.encoding);
  return {color * (reading.alpha == AlphaUse::ignore ? 1 : alpha), reading.alpha == AlphaUse::keep ? alpha : 1};
}

ComparedImage as_compared(const Image& image, bool keep_alpha) {
  return read_as(image, {keep_alpha ? AlphaUse::keep : AlphaUse::ignore});
}

double total_difference(const Pairing& pairing) {
  double sum = 0;
  for (std::size_t i = 0; i < pairing.test.pixels.size(); ++i) {
    const float difference = glm::dot(glm::abs(pairing.test.pixels[i] - pairing.reference.pixels[i]), Vec4f{1});
    if (std::isfinite(difference)) sum += difference;
  }
  return sum;
}

Pairing pair_up(const Image& reference, const Image& test, std::optional<Encoding> encoding) {
  if (reference.width != test.width || reference.height != test.height) {
    throw InputError{fmt::format("the sizes differ: the reference is {}x{} and the test image {}x{}", reference.width,
                                 reference.height, test.width, test.height)};
  }
  const bool mixed = (reference.format.type == ChannelType::float32) != (test.format.type == ChannelType::float32);
  std::vector<std::optional<Encoding>> encodings{mixed ? encoding : std::nullopt};
  if (mixed && !encoding) encodings = {Encoding::linear, Encoding::srgb};
  std::vector uses{AlphaUse::keep};
  if ((reference.format.alpha == Alpha::none) != (test.format.alpha == Alpha::none) &&
      !(is_opaque(reference) && is_opaque(test))) {
    uses = {AlphaUse::ignore, AlphaUse::over_black};
  }
  std::optional<Pairing> closest;
  for (const std::optional<Encoding>& tried : encodings) {
    for (const AlphaUse use : uses) {
      Pairing pairing{read_as(reference, {use, tried}),
                      read_as(test, {use, tried}),
                      notes_on(use, encoding ? std::nullopt : tried),
                      {use, tried}};
      if (!closest || total_difference(pairing) < total_difference(*closest)) closest = std::move(pairing);
    }
  }
  return std::move(*closest);
}

PixelMask mask_of(const Image& mask, const Image& masked) {
  if (mask.width != masked.width || mask.height != masked.height) {
    throw InputError{fmt::format("the sizes differ: the mask is {}x{} and the image {}x{}", mask.width, mask.height,
                                 masked.width, masked.height)};
  }
  PixelMask white;
  for (const Vec4f& value : as_compared(mask, true).pixels) white.push_back(max_component(value) >= 0.5);
  if (std::ranges::count(white, true) == 0)
    throw InputError{"the mask leaves no pixel", "white marks the pixels that count"};
  return white;
}

PixelMask dilated(const PixelMask& marked, const Pixel& size, double radius, Brush brush) {
  PixelMask band(marked.size());
  const int reach = static_cast<int>(radius);
  for (std::size_t i = 0; i < marked.size(); ++i) {
    const Pixel center = pixel_number(size.x, i);
    for (int y = std::max(center.y - reach, 0); marked[i] && y <= std::min(center.y + reach, size.y - 1); ++y) {
      const int half = brush == Brush::square
                           ? reach
                           : static_cast<int>(std::sqrt(radius * radius - (y - center.y) * (y - center.y)));
      const auto at = [&](int x) { return band.begin() + static_cast<std::ptrdiff_t>(pixel_index(size.x, {x, y})); };
      std::fill(at(std::max(center.x - half, 0)), at(std::min(center.x + half + 1, size.x)), true);
    }
  }
  return band;
}

}  // namespace lambent
