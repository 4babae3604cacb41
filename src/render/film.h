#pragma once

#include "image/image.h"
#include "render/samples.h"
#include "shading/lighting.h"

namespace lambent {

/// Colours for a block of samples, or their means for the pixels of a tile. What hit nothing is black.
struct SampleColors {
  Floats3 color;
  Floats coverage;  ///< the share that hit something
};

/// Points that were each clamped can still leave [0, 1]: several surfaces add up, and a blend of corners may be carried
/// past its triangle. Room is left for the background, which `write_pixels` adds.
void clamp_samples(const ImageSettings& image, const Finish& finish, SampleColors& samples);

/// Adds up the blocks of a tile in double precision, so that equal samples have exactly their value as their mean.
struct TileSums {
  std::array<Vec4, block_size> pixels;  ///< colour and coverage
};

/// Adds the samples of block number `block` of a tile with `samples` samples a pixel.
void accumulate(const SampleColors& colors, std::size_t block, std::size_t samples, TileSums& sums);

/// Adds colour i for each sample of fragment i.
void accumulate(const SampleColors& colors, const Fragments& fragments, TileSums& sums);

void take_means(const TileSums& sums, std::size_t samples, SampleColors& means);

/// Puts the background or alpha to a tile's means, encodes them and writes those that lie inside the image.
/// `lighting` is what shaded them. `corner` is where the tile lies in `image`, and may be outside it. `means` is used
/// up.
void write_pixels(SampleColors& means, const ImageSettings& settings, const Lighting& lighting, const Pixel& corner,
                  Image& image);

}  // namespace lambent
