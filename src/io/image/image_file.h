#pragma once

#include <future>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "image/image.h"
#include "io/writing.h"

namespace lambent {

enum class FileType : std::uint8_t { png, exr, tiff, jpeg, ppm, gif, webp };

inline bool can_animate(FileType type) { return type == FileType::gif || type == FileType::webp; }

/// How an image goes into a file.
struct FileFormat {
  FileType type = FileType::png;
  PixelFormat pixels;
  bool half = false;  ///< float pixels are stored in 16 bits
};

/// The format that the extension of `file` names, with `bits` a channel or else its usual number. It has alpha if
/// that is wanted and the type can hold it. Throws InputError.
FileFormat format_for(const Path& file, std::optional<int> bits, bool wants_alpha);

/// Starts to load the image module, on a thread that gives way to rendering. The functions below load it themselves if
/// need be; writing a PNG does not need it. The future throws SystemError.
std::future<void> load_image_module_in_background();

/// A texture's pixels, as RGB or RGB with straight alpha. Its Exif orientation does not count, since the programs that
/// lay out uvs pass over it. Throws InputError, which calls the image `name`.
Image decode_image(std::string_view bytes, const std::string& name);

/// As `decode_image`, for a picture: a photo is turned upright, as a viewer shows it.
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

/// Writes a GIF or WebP file that loops. The frames have one size and 8 bits. Throws SystemError.
void write_animation(const Destination& file, std::span<const Image> frames, FileType type, double fps);

/// The bytes of a file of that format, which is not GIF or WebP.
std::string encode_image(const Image& image, const FileFormat& format, Encoding encoding);

/// That of a PNG of integers, which needs no module. Throws SystemError.
std::string encode_png(const Image& image, Encoding encoding);

/// As `encode_png`, for one channel of 8 or 16 bits, with no colour tag.
std::string encode_grey_png(const Pixel& size, int bits, std::span<const std::uint16_t> levels);

/// One line of text, white on black in 8 bits, as wide as it needs.
Image draw_text(const std::string& text, int height);

/// Writes an 8-bit picture that is only to be looked at, in whatever format its name asks for.
void write_picture(const Destination& file, const Image& picture, Encoding encoding);

}  // namespace lambent
