#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/image/image_file.h"

namespace lambent {

/// What the image module offers. It is apart from the program because OpenImageIO takes a large part of a second to
/// load. The functions throw std::runtime_error with the reason.
struct Codec {
  /// Any colour layout becomes RGB, or RGB with straight alpha. `aov` is as for `read_any_image`.
  DecodedImage (*decode)(std::string_view bytes, std::string_view aov);
  /// Any format but PNG. Only an EXR takes `planes`; with them, the image may have a size alone.
  std::string (*encode)(const Image& image, const FileFormat& format, Encoding encoding, std::span<const Plane> planes);
  /// One line, white on black in 8 bits, `height` pixels high and as wide as it needs.
  Image (*draw_text)(const std::string& text, int height);
};

}  // namespace lambent

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const lambent::Codec lambent_codec;
