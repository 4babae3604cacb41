#pragma once

#include "io/document/json_out.h"
#include "io/open_scene.h"

namespace lambent {

inline Options probe_options(Pixel& pixel, std::optional<int>& sample) {
  return {required({"X", pixel.x, "N", "The pixel's column, from 0 at the left", {0, limits::image_side}}),
          required({"Y", pixel.y, "N", "Its row, from 0 at the top", {0, limits::image_side}}),
          {"sample", sample, "N", "The sample to print in full; 0 by default", {0, limits::samples}}};
}

struct ProbeResult {
  Json json;                            ///< docs/rasterizers.md lists the fields
  std::string text;                     ///< a line for each sample, and all of one of them
  std::optional<std::size_t> material;  ///< what that one hit
};

/// Explains one pixel. Without a `sample`, the first one that hits something is given in full.
ProbeResult probe_pixel(const OpenScene& scene, const Pixel& pixel, std::optional<int> sample, const Monitor& monitor);

}  // namespace lambent
