#pragma once

#include <optional>

#include "image/image.h"
#include "io/files.h"

namespace lambent {

enum class FileType : std::uint8_t { png, exr, tiff, jpeg, ppm };

/// How an image goes into a file.
struct FileFormat {
  FileType type = FileType::png;
  PixelFormat pixels;
  bool half = false;  ///< float pixels are stored in 16 bits
};

/// The format that the extension of `file` names, with `bits` a channel or else its usual number. It has alpha if
/// that is wanted and the type can hold it. Throws InputError.
FileFormat format_for(const Path& file, std::optional<int> bits, bool wants_alpha);

}  // namespace lambent
