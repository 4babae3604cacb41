#pragma once

#include "render/samples.h"
#include "render/stage.h"
#include "trace/rays.h"

namespace lambent {

/// Leaves one hit for each fragment at the front of the block, and in `places` a sample of each. Of a hit on a
/// triangle it keeps only the shape and the triangle.
void merge_samples(const Stage& stage, const SampleBlock& samples, Hits& hits, Fragments& fragments,
                   SampleBlock& places);

}  // namespace lambent
