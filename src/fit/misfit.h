#pragma once

#include "fit/pixel_grid.h"

namespace lambent {

/// How far a scene is from its targets. Errors are on a scale of 0 to 1.
struct Misfit {
  double rmse = 0;         ///< over all pixels that count
  double fitted_rmse = 0;  ///< over the fitted pixels: those that the free values bear on
  std::size_t fitted_pixels = 0;
  /// The part of `fitted_rmse` that is neither noise, JPEG's losses nor another way to draw edges.
  double structure = 0;
};

/// Whether what is left has no structure to speak of.
bool reproduces(const Misfit& misfit);

/// The fitted pixels are those in which `nudged` looks different. If its camera or objects have moved, or no pixel
/// differs, they are all that show a surface.
Misfit measure_misfit(const Scene& scene, const Scene& nudged, std::span<const FitTarget> targets,
                      const FitRendering& rendering);

}  // namespace lambent
