#pragma once

#include <functional>
#include <vector>

#include "image/image.h"
#include "render/shadows.h"
#include "render/stage.h"

namespace lambent {

/// What happened on the way to a picture.
struct Tally {
  std::uint64_t camera_rays = 0;
  bool hit = false;      ///< some sample hit a surface
  bool colored = false;  ///< some surface came out other than black
  std::vector<LightTally> lights;
};

std::uint64_t shadow_ray_count(const Tally& tally);

struct Frame {
  Image image;
  Tally tally;
};

/// Told the share of the work that is done, from any thread but from one at a time.
using Progress = std::function<void(double)>;

/// Renders on all threads. The pixels depend on the scene, the format and the CPU's instruction set alone.
Frame render(const Stage& stage, const PixelFormat& format, const Progress& progress = {},
             const Shortcuts& shortcuts = {});

}  // namespace lambent
