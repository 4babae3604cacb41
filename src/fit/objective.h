#pragma once

#include "fit/coordinates.h"
#include "fit/pixel_grid.h"

namespace lambent {

/// What the solver is asked, and the work that it has done.
struct SolverTask {
  const ParametricScene& free;
  std::span<const FitTarget> targets;
  const FitRendering& rendering;
  Scene start;
  std::vector<Coordinate> coordinates = coordinates_of(free.values, start);
  bool moves_edges = !std::ranges::all_of(coordinates, &Coordinate::is_shading);
  double renders = 0;
};

inline const Scene& scene_at(const SolverTask& task, const Unknowns& at, std::optional<int> view) {
  return task.free.scene_with(values_at(task.free.values, task.coordinates, at), view);
}

/// Its residuals are `Levels`.
struct PixelLinearization : Linearization {
  double fitted_count = 0;  ///< of the residuals, those in the pixels that some coordinate changes
  double shared_error = 0;  ///< by which all pixels may be off alike
};

/// The targets at one level of detail.
class Objective {
 public:
  /// It looks at one pixel in `stride` x `stride`, and blurs blocks of `side` x `side` of those, unless `side` is 0.
  /// Of band-passed blocks, only what differs from their surroundings counts. The task must outlive it.
  Objective(SolverTask& task, int stride, int side, bool is_band_passed);

  /// A `ResidualFunction`.
  std::vector<Residuals> operator()(std::span<const Unknowns> points);

  /// With tolerances that follow the noise, and are wide beside edges.
  PixelLinearization linearize_at(const Estimate& estimate, std::span<const CentralDifference> differences);

 private:
  void set_tolerances(const Levels& jumps, PixelLinearization& linear) const;

  SolverTask& task_;
  int stride_;
  int side_;
  bool is_band_passed_;
  std::vector<PixelGrid> grids_;
  Levels edge_heights_;  ///< empty if it blurs
};

/// Why the pictures do not tell a value, if they do not.
enum class Doubt : std::uint8_t {
  none,
  unseen,  ///< it changes them too little
  tied     ///< other free values can stand in for it
};

/// How well the pictures tell one coordinate.
struct Confidence {
  double uncertainty;
  Doubt doubt;
  double steepest;  ///< the most levels by which a change of 1 in it moves any pixel
};

/// From the linearization of single pixels at the solution.
std::vector<Confidence> find_confidences(const PixelLinearization& linear);

}  // namespace lambent
