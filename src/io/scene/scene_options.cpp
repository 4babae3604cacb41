#include "io/scene/scene_options.h"

#include <utility>

#include "core/text.h"
#include "io/document/json.h"

namespace lambent {

Options options_of(SceneOptions& options) {
  return {{"set", options.sets, "PATH=VALUE", "Change a value of the scene; may be repeated"},
          {"size", options.size, "WxH", "Image size in pixels"},
          {"samples", options.samples, "N", "Samples a pixel", {1, limits::samples}},
          excluding({"frames"}, {"frame", options.frame, "N", "The frame to show, from 0", {0, limits::frames}}),
          excluding({"frame", "frames"}, {"time", options.time, "SECONDS", "The moment to show"}),
          {"allow_missing", options.allow_missing, "", "Only warn of a missing texture or MTL file"},
          {"model_camera", options.model_camera, "", "Use the first camera of a glTF or Collada model"},
          {"model_lights", options.model_lights, "", "Use the lights of a glTF or Collada model"},
          {"up", options.up, "AXIS", "Which axis of a model is up: y or z"},
          {"animation", options.animation, "NAME|N", "Which of a glTF model's animations plays"},
          {"variant", options.variant, "NAME", "Which of a glTF model's sets of materials it has"}};
}

SceneOptions as_sets(SceneOptions options) {
  std::vector<Override> sets;
  if (std::exchange(options.model_camera, false)) sets.emplace_back(R"(camera={"type": "model"})", "--model-camera");
  if (std::exchange(options.model_lights, false)) sets.emplace_back(R"(lights=[{"type": "model"}])", "--model-lights");
  if (options.up && lower_case(*options.up) != "y" && lower_case(*options.up) != "z")
    throw InputError{fmt::format("--up {}: expected y or z", *options.up)};
  if (const auto up = std::exchange(options.up, {})) sets.emplace_back("objects.model.up=" + quote_json(*up), "--up");
  const auto choose = [&](const std::string& key, const std::optional<std::string>& name) {
    if (name)
      sets.emplace_back(
          "objects.model." + key + '=' + (parse_number<int>(*name) || *name == "false" ? *name : quote_json(*name)),
          "--" + key);
  };
  choose("animation", std::exchange(options.animation, {}));
  choose("variant", std::exchange(options.variant, {}));
  std::ranges::move(options.sets, std::back_inserter(sets));
  if (const auto size = std::exchange(options.size, {})) {
    const std::size_t cross = size->find_first_of("xX");
    const auto width = parse_number<long>(size->substr(0, cross));
    const auto height = parse_number<long>(size->substr(cross + 1));
    if (cross == std::string::npos || !width || !height)
      throw InputError{fmt::format("--size {}: expected WIDTHxHEIGHT", *size), "for example --size 1920x1080"};
    sets.emplace_back(fmt::format("image.width={}", *width), "--size");
    sets.emplace_back(fmt::format("image.height={}", *height), "--size");
  }
  if (const auto samples = std::exchange(options.samples, {}))
    sets.emplace_back(fmt::format("image.samples={}", *samples), "--samples");
  options.sets = std::move(sets);
  return options;
}

}  // namespace lambent
