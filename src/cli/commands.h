#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"

namespace lambent {

/// The options of every command that takes a scene.
struct SceneOptions {
  std::vector<std::string> assignments;
  std::optional<std::string> size;
  std::optional<int> samples;
  std::optional<double> time;
  std::optional<int> frame;
  int threads = 0;
  bool allow_missing = false;
  bool model_camera = false;
  bool model_lights = false;
  bool json = false;
};

struct RenderOptions {
  std::string scene;
  std::optional<std::string> output;
  std::optional<std::string> frames;
  std::optional<int> bit_depth;
  std::optional<std::string> stats;
};

struct InitOptions {
  std::optional<std::string> scene;
  std::optional<std::string> model;
};

// Each throws InputError or SystemError where it cannot go on.
ExitCode run_render(const RenderOptions& options, const SceneOptions& scene_options, bool quiet);
ExitCode run_check(const std::vector<std::string>& scenes, const SceneOptions& options, bool quiet);
ExitCode run_init(const InitOptions& options, bool quiet);

}  // namespace lambent
