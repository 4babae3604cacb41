#pragma once

#include "io/image/frame_files.h"
#include "library/open_scene.h"
#include "scene/calibration.h"

namespace lambent {

/// A frame for a program. It needs nothing of its scene any more.
struct MemoryFrame {
  Image pixels;  ///< what a PNG holds
  Image linear;  ///< what an EXR holds
  std::vector<Aov> aovs;
  ImageSettings settings;
  Calibration camera;
  Guard guard;  ///< of its scene's files
};

/// `options.bit_depth` is that of the pixels, 8 or 16. It reads and writes no image file of its own.
MemoryFrame render_to_memory(const OpenScene& scene, const OutputOptions& options, const Monitor& monitor);

/// Writes the files that rendering to that name would, AOVs included. It reads only the options on the AOVs' format.
void save_frame(const MemoryFrame& frame, const Path& file, OutputOptions options = {}, const Monitor& monitor = {});

}  // namespace lambent
