#pragma once

#include "io/image/frame_files.h"
#include "io/open_scene.h"

namespace lambent {

struct RenderOptions {
  std::optional<std::string> output;  ///< may hold {frame}; by default the scene's stem with .png
  std::optional<std::string> frames;  ///< A:B or "all", in place of the scene's moment
  bool turntable = false;
  std::optional<std::string> stats;  ///< a file for the result
  OutputOptions image;
};

/// The output's name, and which frames go into it.
Options file_options(RenderOptions& options);

/// Renders frames to files, and tells `written` of each image. Returns the figures that docs/command-line.md lists.
/// Each file that it reads, or tries to, is added to `inputs`, even if it throws.
Json render_files(OpenScene scene, const RenderOptions& options, const Monitor& monitor,
                  const std::function<void(const Path&)>& written, std::set<Path>& inputs);

struct CheckResult {
  Json json;  ///< docs/command-line.md lists the fields
  std::string text;
  std::vector<Diagnostic> warnings;
};

/// Loads a scene without rendering it, and tells what it holds.
CheckResult check_scene(const OpenScene& scene);

/// A frame for a program. It needs nothing of its scene any more.
struct MemoryFrame {
  Output output;
  Image pixels;  ///< what a PNG holds, in the options' `bit_depth`
  Image linear;  ///< what an EXR holds
  std::vector<Aov> aovs;
  Guard guard;  ///< of its scene's files
};

/// It reads and writes no image file of its own.
MemoryFrame render_to_memory(const OpenScene& scene, const OutputOptions& options, const Monitor& monitor);

/// Writes the files that rendering to that name would, AOVs included. Of the options, those on the AOVs' format may
/// differ from the frame's own.
void save_frame(const MemoryFrame& frame, const Path& file, const OutputOptions& options, const Monitor& monitor);

}  // namespace lambent
