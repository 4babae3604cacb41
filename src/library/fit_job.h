#pragma once

#include "io/document/json_out.h"
#include "library/fit_views.h"

namespace lambent {

/// docs/tuning.md describes them.
struct FitOptions {
  std::vector<std::string> materials;
  std::vector<std::string> free;
  std::optional<ImageInput> mask;
  std::optional<std::string> output;
  std::optional<ViewsInput> views;  ///< in place of the target
  std::optional<std::string> report;
  bool save = false;
  bool force = false;
};

struct FitResult {
  Json json;
  std::string text;
};

/// Finds the values with which the scene looks like the target, and leaves the scene as it is. `found` is given the
/// result before any file is written, so that a failure to write does not lose it. Returns false, after a
/// warning, if it has kept back anything that it was asked to save.
bool fit_scene(const OpenScene& scene, const std::optional<ImageInput>& target, const FitOptions& options,
               const Monitor& monitor, const std::function<void(const FitResult&)>& found);

}  // namespace lambent
