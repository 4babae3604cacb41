#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/image/image_file.h"

namespace lambent {

/// What the image module offers. It is apart from the program because OpenImageIO takes a large part of a second to
/// load. The functions throw std::runtime_error with the reason.
struct Codec {
  /// Any colour layout becomes RGB, or RGB with straight alpha. `aov` is as for `read_any_image`. A photo is turned
  /// upright unless it is a texture.
  DecodedImage (*decode)(std::string_view bytes, std::string_view aov, bool is_texture);
  /// Any format but PNG, GIF and WebP. Only an EXR takes `planes`; with them, the image may have a size alone.
  std::string (*encode)(const Image& image, const FileFormat& format, Encoding encoding, std::span<const Plane> planes);
  std::string (*encode_frames)(std::span<const Image> frames, FileType type, double fps);
  /// One line, white on black in 8 bits, `height` pixels high and as wide as it needs.
  Image (*draw_text)(const std::string& text, int height);
};

/// Outside the module, so that most jobs never load it: a sound PNG of up to 8 bits, or a JPEG in RGB or grey, as it is
/// stored. It is empty for all else.
std::optional<Image> decode_common_format(std::string_view bytes);

/// Inside the module. OpenImageIO 2.4 animates no WebP, and its GIF has no transparency.
std::string encode_animation(std::span<const Image> frames, FileType type, double fps);

}  // namespace lambent

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const lambent::Codec lambent_codec;
