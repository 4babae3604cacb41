#pragma once

#include "io/image/frame_files.h"
#include "io/open_scene.h"

namespace lambent {

struct SweepOptions {
  std::vector<std::string> axes;
  std::optional<std::string> output;
  std::optional<std::string> cells;
  std::optional<int> columns;
  std::optional<int> bit_depth;
  std::optional<ImageInput> target;
};

inline Options options_of(SweepOptions& options) {
  return {required({"vary", options.axes, "PATH=VALUES",
                    "V1,V2,... or FROM:TO:COUNT[:log]; once for across, and again for down"}),
          {"output", options.output, "FILE", "The sheet; by default STEM-sweep.png"},
          {"cells", options.cells, "FILE", "Also write each cell; fills {index}, {row}, {column} and {PATH}"},
          {"columns", options.columns, "N", "Cells in a row, with one --vary", {1, limits::sweep_cells}},
          {"target", options.target, "IMAGE", "An image; give each cell's error against it, and mark the best"},
          bit_depth_option(options.bit_depth)};
}

/// Writes a contact sheet, and returns what docs/tuning.md lists.
Json sweep_sheet(const OpenScene& scene, const SweepOptions& options, const Monitor& monitor);

}  // namespace lambent
