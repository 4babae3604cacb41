#pragma once

#include <future>
#include <span>
#include <string>
#include <string_view>

#include "io/image/format.h"
#include "io/writing.h"

namespace lambent {

/// Starts to load the image module, on a thread that gives way to rendering. The functions below load it themselves if
/// need be; writing a PNG does not need it. The future throws SystemError.
std::future<void> load_image_module_in_background();

/// The pixels as stored, as RGB or RGB with straight alpha. Throws InputError, which calls the image `name`.
Image decode_image(std::string_view bytes, const std::string& name);

Image read_image(const Path& file);

struct DecodedImage {
  Image image;
  bool half = false;         ///< the file held half floats
  int further_channels = 0;  ///< of an EXR, beside its colours
};

/// As `read_image`, but NaN and infinity are let through. With the name of an `aov`, an EXR gives that AOV's channels.
/// It is refused if it lacks them, unless it holds a single buffer.
DecodedImage read_any_image(const Path& file, std::string_view aov = {});

/// `encoding` is that of the pixels, for the file's colour tag. An EXR takes `planes` as further channels; with them,
/// the image may have a size alone. Throws SystemError.
void write_image(const Destination& file, const Image& image, const FileFormat& format, Encoding encoding,
                 std::span<const Plane> planes = {});

/// The bytes of a file of that format.
std::string encode_image(const Image& image, const FileFormat& format, Encoding encoding);

/// One line of text, white on black in 8 bits, as wide as it needs.
Image draw_text(const std::string& text, int height);

/// Writes an 8-bit picture that is only to be looked at, in whatever format its name asks for.
void write_picture(const Destination& file, const Image& picture, Encoding encoding);

}  // namespace lambent
