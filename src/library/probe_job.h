#pragma once

#include "io/open_scene.h"

namespace lambent {

inline Options probe_options(Pixel& pixel, std::optional<int>& sample) {
  return {required({"X", pixel.x, "N", "The pixel's column, from 0 at the left", {0, limits::image_side}}),
          required({"Y", pixel.y, "N", "Its row, from 0 at the top", {0, limits::image_side}}),
          {"sample", sample, "N", "The sample to print in full; 0 by default", {0, limits::samples}}};
}

/// Traces the pixel among the same neighbours as `render` does, and reads the same numbers. docs/rasterizers.md lists
/// the fields. Throws InputError for a pixel outside the image.
Json probe(const Stage& stage, const Pixel& pixel);

struct ProbeResult {
  Json json;
  std::string text;  ///< a line for each sample, and all of one of them
  Json material;     ///< the index of what that one hit, or null
};

/// Explains one pixel. Without a `sample`, the first one that hits something is given in full.
ProbeResult probe_pixel(const OpenScene& scene, const Pixel& pixel, std::optional<int> sample, const Monitor& monitor);

}  // namespace lambent
