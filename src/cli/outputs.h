#pragma once

#include <optional>
#include <set>

#include "io/scene/document.h"
#include "scene/scene.h"

namespace lambent {

/// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;
};

/// A:B, where a missing A is 0 and a missing B the animation's last frame; one number; or "all".
FrameRange parse_frame_range(std::string_view text, const Animation& animation);

/// `pattern` with the number in place of each {frame} and {frame:04}. Throws InputError for a misspelled one.
std::string fill_frame(std::string_view pattern, int frame);

/// The one of `inputs` that is the same file as `output`, through any link.
std::optional<Path> find_same_file(const Path& output, const std::set<Path>& inputs);

/// Throws InputError if `output` is one of `inputs`, and SystemError if it cannot be written.
void refuse_to_replace(const Path& output, const std::set<Path>& inputs, std::string_view option);

/// X,Y,W,H, inside the image.
Region parse_region(std::string_view text, const ImageSettings& image);

}  // namespace lambent
