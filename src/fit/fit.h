#pragma once

#include "fit/selection.h"
#include "fit/solver.h"

namespace lambent {

struct FitProblem {
  const Node& root;  ///< of the scene's document
  ReadScene read;
  Scene start;
  std::vector<SceneValue> values;  ///< all that the scene has
  std::vector<FitTarget> targets;
  FitRendering rendering;
  std::vector<std::size_t> specular_mirrors;  ///< materials whose mirror follows their specular, as an MTL's Ks is both
};

struct FittedValue {
  SceneValue start;
  Json value;
  Vec3 uncertainty{0};  ///< infinite for a component that the pictures cannot tell
};

struct FittedMaterial {
  std::size_t pixels = 0;  ///< on which it rests
  std::vector<std::string> notes;
};

struct FitVerdict {
  std::string sentence;                ///< whether the fit reproduces the targets; if not, why, and what to do
  std::vector<std::string> suggested;  ///< paths to free as well
};

struct Fit {
  std::vector<FittedValue> values;
  std::map<std::size_t, FittedMaterial> materials;  ///< by index, those that have a free value
  Scene scene;
  double rmse_before = 0;
  Misfit misfit;  ///< its `rmse` is never above `rmse_before`
  std::vector<std::string> notes;
  FitVerdict verdict;  ///< from `judge_fit`
};

/// The scene with the fit's values, as the target shows it. An empty fit gives the start.
Scene fitted_scene(const FitProblem& problem, const Fit& fit, const FitTarget& target);

/// Finds the chosen values. Throws InputError if they are too many.
Fit fit_values(const FitProblem& problem, const Selection& chosen, SolverOptions options);

/// Gives the fit its verdict. If it does not reproduce the targets, this tries freeing more than `chosen` to find out
/// why, and widens the fit's uncertainties.
void judge_fit(const FitProblem& problem, const Selection& chosen, const Progress& progress, Fit& fit);

/// docs/tuning.md lists the fields.
Json fit_json(const Fit& fit);

std::string fit_text(const Fit& fit);

/// One HTML page that needs no other file. For each of the first few targets it shows the target, the start, the
/// result and what is left.
std::string fit_page(const FitProblem& problem, const Fit& fit);

}  // namespace lambent
