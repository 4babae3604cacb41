#pragma once

#include <span>

#include "io/image/format.h"
#include "render/aovs.h"

namespace lambent {

/// The files of one frame: `image`, and unless that is an EXR, STEM.NAME.exr beside it for each AOV.
std::vector<Path> frame_files(const Path& image, std::span<const std::string> aovs);

/// Writes them, the image last. Throws SystemError.
void write_frame(const Path& file, const Image& image, const FileFormat& format, Encoding encoding,
                 std::vector<Aov> aovs);

}  // namespace lambent
