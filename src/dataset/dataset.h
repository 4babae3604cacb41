#pragma once

#include "batch/runner.h"

namespace lambent {

/// docs/datasets.md describes them.
struct DatasetOptions {
  std::vector<std::string> models;
  std::string output;
  std::size_t layout = 0;  ///< an index into the option's words
  int views = 24;
  std::string split = "1:0:0";
  bool upper_half = false;
  double fov = 40;
  std::optional<std::string> distance;
  std::optional<int> seed;
  std::optional<std::string> scene;  ///< the template
  Strings labels;
  SceneOptions scene_options;
  OutputOptions image;
};

/// Its own, and all those of `render` that suit a data set.
Options options_of(DatasetOptions& options);

/// The batch that makes a data set. It finds the models and reads the template, but loads no model. Throws InputError.
BatchPlan plan_dataset(DatasetOptions options);

}  // namespace lambent
