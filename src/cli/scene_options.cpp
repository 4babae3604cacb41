#include "cli/scene_options.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"

namespace lambent {

std::vector<Override> overrides_of(const SceneOptions& options) {
  std::vector<Override> overrides;
  if (options.model_camera) overrides.push_back(model_camera_override());
  if (options.model_lights) overrides.push_back(model_lights_override());
  for (const std::string& assignment : options.assignments)
    overrides.push_back({assignment, "--set", options.set_folder.value_or("")});
  if (options.size) std::ranges::copy(size_overrides(*options.size), std::back_inserter(overrides));
  if (options.samples) overrides.push_back({fmt::format("image.samples={}", *options.samples), "--samples"});
  return overrides;
}

SceneDocument open_with_options(const Path& file, const SceneOptions& options) {
  return open_scene(file, overrides_of(options));
}

Moment chosen_moment(const Animation& animation, const SceneOptions& options) {
  if (!options.time) return moment_of_frame(animation, options.frame.value_or(0));
  if (!(std::abs(*options.time) <= limits::magnitude)) throw InputError{"--time must be a finite number of seconds"};
  return moment_at(animation, *options.time);
}

LoadedScene read_with_options(const Path& file, const SceneOptions& options, AssetCache& assets) {
  const SceneDocument document = open_with_options(file, options);
  return read_scene(document, chosen_moment(document.animation, options), assets, options.allow_missing);
}

void print_result(const SceneOptions& options, const Json& json, const std::string& line) {
  if (options.json) return fmt::print("{}", to_text(json));
  if (!options.quiet) fmt::print("{}\n", printable(line));
}

bool changes_scene(const SceneOptions& options) {
  return !options.assignments.empty() || options.size || options.samples || options.time || options.frame ||
         options.model_camera || options.model_lights;
}

}  // namespace lambent
