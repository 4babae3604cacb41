#pragma once

#include <string>
#include <string_view>

#include "io/image/format.h"

namespace lambent {

/// Loads the image module if it is not loaded yet. The functions below do that too; this one lets it overlap other
/// work. Throws SystemError.
void load_image_module();

/// The pixels as stored, as RGB or RGB with straight alpha. Throws InputError, which calls the image `name`.
Image decode_image(std::string_view bytes, const std::string& name);

Image read_image(const Path& file);

/// `encoding` is that of the pixels, for the file's colour tag. Throws SystemError.
void write_image(const Path& file, const Image& image, const FileFormat& format, Encoding encoding);

}  // namespace lambent
