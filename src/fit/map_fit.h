#pragma once

#include "fit/pixel_grid.h"

namespace lambent {

struct FittedMap {
  Texture map;        ///< of the start's size and type, with its sampler and its alpha
  double seen_share;  ///< of its texels; the others are filled from their neighbours
};

/// Finds the texels of one material's diffuse map. `scene_of` gives the scene as a target shows it.
FittedMap fit_diffuse_map(std::size_t material, const std::function<Scene(const FitTarget&)>& scene_of,
                          std::span<const FitTarget> targets, const FitRendering& rendering, const Progress& progress);

}  // namespace lambent
