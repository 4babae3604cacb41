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
  std::map<std::size_t, Texture> diffuse_maps;  ///< by material, in place of what the document has
};

struct FittedValue {
  SceneValue start;
  Json value;
  Vec3 uncertainty{0};      ///< infinite for a component that the pictures cannot tell
  std::optional<int> view;  ///< the target that has it for itself
};

struct FittedMaterial {
  std::size_t pixels = 0;  ///< on which it rests
  std::vector<std::string> notes;
};

/// Approximate is the best that the model can do, and of use. Poor has a wrong camera, light or object.
enum class Quality : std::uint8_t { exact, approximate, poor };

inline constexpr std::array<std::string_view, 3> quality_words{"exact", "approximate", "poor"};

struct FitVerdict {
  std::string finding;                 ///< whether the fit reproduces the targets, and if not, why
  std::vector<std::string> suggested;  ///< paths to free as well
  Quality quality = Quality::poor;
};

/// The finding, and what to do about it on the command line.
std::string sentence_of(const FitVerdict& verdict);

struct Fit {
  std::vector<FittedValue> values;
  std::map<std::size_t, FittedMaterial> materials;  ///< by index, those that have a free value
  std::map<std::size_t, Texture> diffuse_maps;      ///< those that were free
  Changes changes;                                  ///< the values that all targets share, as a document takes them
  Scene scene;
  double rmse_before = 0;
  Misfit misfit;  ///< its `rmse` is never above `rmse_before`
  std::vector<std::string> notes;
  FitVerdict verdict;  ///< from `judge_fit`
};

/// The scene with the fit's values, as the target shows it. An empty fit gives the start.
Scene fitted_scene(const FitProblem& problem, const Fit& fit, const FitTarget& target);

/// Finds the chosen values. Throws InputError if they are too many.
Fit fit_values(const FitProblem& problem, const Selection& chosen, const SolverOptions& options);

/// How far pictures differ in more than their tones, around the scene's surfaces.
struct Likeness {
  double unmatched_edges;  ///< the share of the edges that only one of the two has
  double error_share;      ///< the error over the deviation of the targets
};

Likeness measure_likeness(const FitProblem& problem, const Fit& fit);

/// Gives the fit its verdict. If it does not reproduce the targets, this tries freeing more than `chosen` to find out
/// why, and widens the fit's uncertainties. With nothing chosen it makes no trials.
void judge_fit(const FitProblem& problem, const Selection& chosen, const Progress& progress, Fit& fit);

/// docs/tuning.md lists the fields.
Json fit_json(const Fit& fit, std::size_t view_count);

std::string fit_text(const Fit& fit);

/// One HTML page that needs no other file. For each of the first few targets it shows the target, the start, the
/// result and what is left.
std::string fit_page(const FitProblem& problem, const Fit& fit, const std::string& title);

}  // namespace lambent
