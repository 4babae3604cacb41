#pragma once

#include "batch/runner.h"
#include "dataset/layouts.h"

namespace lambent {

/// docs/datasets.md describes them.
struct DatasetOptions {
  std::vector<std::string> models;
  std::string output;
  Layout layout = Layout::nerf;
  int views = 24;
  bool upper_half = false;
  double fov = 40;
  std::optional<double> distance;
  std::optional<int> seed;
  std::optional<std::string> scene;  ///< the template
  SceneOptions scene_options;
  OutputOptions image;
};

/// Its own, and all those of `render` that suit a data set.
Options options_of(DatasetOptions& options);

/// The batch that makes a data set. It finds the models and reads the template, but loads no model. Throws InputError.
BatchPlan plan_dataset(DatasetOptions options);

}  // namespace lambent
