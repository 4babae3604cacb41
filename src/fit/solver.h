#pragma once

#include "fit/objective.h"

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

/// For a target's `view`: the scene, and the same with its free values nudged.
using NudgedScenes = std::function<std::pair<Scene, Scene>(std::optional<int>)>;

/// The fitted pixels are those in which the nudged scene looks different. If its camera or objects have moved, or no
/// pixel differs, they are all that show a surface.
Misfit measure_misfit(const NudgedScenes& scenes_of, std::span<const FitTarget> targets, const FitRendering& rendering);

struct SolverOptions {
  /// The search ends once it has done the work of so many renders of all the targets. The uncertainties then take two
  /// more for each free number.
  double most_renders = 3000;
  std::size_t most_pixels = 1U << 17U;  ///< of all targets together, that the search looks at; fewer are quicker
  Progress progress;
  /// Further places to start from, with an entry for every value. An empty one takes the best so far.
  std::vector<std::vector<std::optional<double>>> starts;
  bool allows_for_bounces = false;  ///< the targets may be photographs
  /// If set, the values in doubt are held still one by one, the last first, and the others are found again. If not,
  /// those that are unseen keep their start unless that fits worse, and those that are tied keep their ratio.
  bool holds_doubtful = false;
};

/// Where the components that are in doubt were held.
enum class Held : std::uint8_t { as_found, at_start, at_hue };

struct SolvedValue {
  Vec3 value;
  Vec3 uncertainty{0};  ///< holds the truth 19 times in 20 if the fit `reproduces`; infinite for a component in doubt
  Doubt doubt = Doubt::none;
  Held held = Held::as_found;
};

struct Solution {
  std::vector<SolvedValue> values;  ///< one for each free value
  Misfit misfit;
};

/// Finds the values with which the scene looks most like the targets: Levenberg-Marquardt on central differences with
/// a robust loss, from blurred pictures down to single pixels.
Solution solve_scene(const ParametricScene& free, std::span<const FitTarget> targets, const FitRendering& rendering,
                     const SolverOptions& options = {});

}  // namespace lambent
