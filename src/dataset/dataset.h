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

/// Cameras that look at the origin from one distance, with y up.
struct Viewpoints {
  int count;
  bool upper_half;
  double distance;
  double fov;  ///< the full vertical angle, in degrees
};

/// The least distance from which a cube of side 1 at the origin is in view, however it is turned.
double distance_for_unit_cube(double fov, double aspect);

/// The cameras lie on a spiral from the top down, and each has an equal area of the sphere to itself. A seed shifts and
/// turns the spiral.
LookAtCamera viewpoint(const Viewpoints& viewpoints, int index, std::optional<int> seed);

/// Its own, and all those of `render` that suit a data set.
Options options_of(DatasetOptions& options);

/// The batch that makes a data set. It finds the models and reads the template, but loads no model. Throws InputError.
BatchPlan plan_dataset(DatasetOptions options);

}  // namespace lambent
