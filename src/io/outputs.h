#pragma once

#include <functional>
#include <map>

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

/// Frames, and what they change in the scene.
struct Sequence {
  FrameRange frames;
  std::vector<Override> sets;
};

/// On a turntable the camera goes once round in the frames, or in a usual number if none are named. It ends a step
/// short of where it began, so that the frames loop. Throws InputError, also for a camera without an orbit or a
/// position.
Sequence plan_sequence(const SceneDocument& document, const std::optional<std::string>& frames, bool turntable);

/// The words that may stand in braces in a file's name, and their values.
using Placeholders = std::map<std::string, std::string, std::less<>>;

/// `pattern` with each {name} replaced. {name:04} pads a number with zeros, and {{} is one {. Throws InputError for an
/// unknown name. With `keep_others` that stays as it is, unless it is a misspelling of a known one.
std::string fill_placeholders(std::string_view pattern, const Placeholders& values, bool keep_others = false);

/// The pattern that gives this very name.
std::string pattern_for(std::string_view name);

/// A value as --set takes it, made fit for a file's name: [1, 0.5, 0] becomes 1_0.5_0, and a path its stem.
std::string for_file_name(std::string_view value);

// These fill in {frame} or {shard}, and keep the others.
std::string fill_frame(std::string_view pattern, int frame);
std::string fill_shard(std::string_view pattern, int shard);

/// The first of STEM, STEM-2, STEM-3 and so on, with the extension, that `is_free` accepts.
Path first_free_name(const std::string& stem, std::string_view extension,
                     const std::function<bool(const Path&)>& is_free);

/// X,Y,W,H, inside the image.
Region parse_region(std::string_view text, const ImageSettings& image);

}  // namespace lambent
