#pragma once

#include "render/samples.h"
#include "render/stage.h"
#include "trace/rays.h"

namespace lambent {

/// The rays through one block of samples of the tile at `corner`. A sample outside the image gets none.
void make_camera_rays(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Rays& rays);

}  // namespace lambent
