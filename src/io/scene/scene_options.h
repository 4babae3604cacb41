#pragma once

#include "io/options.h"
#include "io/scene/read_scene.h"

namespace lambent {

/// The options of every job that takes a scene.
struct SceneOptions {
  std::vector<Override> sets;
  std::optional<std::string> size;
  std::optional<int> samples;
  std::optional<double> time;
  std::optional<int> frame;
  std::optional<std::string> up;
  std::optional<std::string> animation;
  std::optional<std::string> variant;
  bool allow_missing = false;
  bool model_camera = false;
  bool model_lights = false;
};

/// The first is "set".
Options options_of(SceneOptions& options);

/// The same options, with all that change the document spelled out among the `sets`. Throws InputError.
SceneOptions as_sets(SceneOptions options);

/// The moment that the options name, or else frame 0.
inline Moment moment_of(const SceneOptions& options, const Animation& animation) {
  if (options.time) return moment_at(animation, *options.time);
  return options.frame ? moment_of_frame(animation, *options.frame) : Moment{};
}

}  // namespace lambent
