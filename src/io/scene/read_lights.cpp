#include "io/scene/contents.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/read_environment.h"

namespace lambent {
namespace {

constexpr int environment_samples = 64;

Light read_light(const Value& value, LightType type, Light light, Reading& reading) {
  if (type == LightType::directional && static_cast<bool>(value["direction"]) == static_cast<bool>(value["to_light"])) {
    value.fail("a directional light has exactly one of direction and to_light",
               "direction is the way the light travels, and to_light is its opposite");
  }
  light.name = read_text(value["name"], "");
  light.type = type;
  if (type == LightType::environment) light.samples = environment_samples;
  read_keys(value, keys_of(light), reading.encoding);
  if (type == LightType::environment) light.map = read_environment(value["map"], {}, reading);
  if (value["to_light"]) light.direction = -read_direction(value["to_light"]);
  if (light.attenuation == Vec3{0})
    value["attenuation"].fail("all three factors are zero", "[1, 0, 0] is no attenuation");
  if (light.inner_angle > light.outer_angle)
    value["inner_angle"].fail(fmt::format("must not exceed outer_angle, which is {}", light.outer_angle));
  return light;
}

std::vector<Light> read_model_lights(const Value& value, std::span<const PlacedModel> models) {
  std::vector<Light> lights;
  for (const PlacedModel& model : select_models(value["object"], models)) {
    for (const Light& light : model.model->lights) lights.push_back(transformed(light, model.placement));
  }
  if (lights.empty()) value["type"].fail("no model here has lights", "they come from glTF and Collada files");
  return lights;
}

}  // namespace

const Kinds& light_kinds() {
  static std::array<Light, light_type_words.size()> defaults;
  static const Kinds kinds = [] {
    Kinds family{"type"};
    for (Light& light : defaults) {
      light.type = static_cast<LightType>(family.kinds.size());
      if (light.type == LightType::environment) light.samples = environment_samples;
      family.kinds.push_back({light_type_words.at(family.kinds.size()), keys_of(light)});
    }
    Keys of_model = family.kinds[0].keys;
    std::erase_if(of_model, [](const Key& key) {
      return key.name != "name" && key.name != "intensity" && key.name != "shadows";
    });
    family.kinds.push_back(
        {"model", of_model + Keys{other_key("object", "text", "The model whose lights these are.")}});
    return family;
  }();
  return kinds;
}

std::vector<Light> read_lights(const Value& list, const Light& defaults, const Scene& scene,
                               std::span<const PlacedModel> models, Reading& reading) {
  std::vector<Light> lights;
  std::size_t index = 0;
  for (const Value& value : list.elements()) {
    const std::string path = "lights" + element_step(*list.get_if<List>(), index++);
    const std::size_t kind = read_kind_index(value, light_kinds());
    const bool from_models = light_kinds().kinds[kind].word == "model";
    for (Light& light : from_models ? read_model_lights(value, models)
                                    : std::vector{read_light(value, static_cast<LightType>(kind), defaults, reading)}) {
      if (from_models) light.intensity *= read_number(value["intensity"], not_negative, 1);
      if (from_models && scene.shading.divide_by_pi) light.intensity *= pi;  // a model's light keeps its look
      light.shadows = read_flag(value["shadows"], true);
      if (!from_models) light.path = path;
      lights.push_back(std::move(light));
    }
    if (lights.size() > limits::lights) value.fail(fmt::format("more than the limit of {} lights", limits::lights));
  }
  return lights;
}

}  // namespace lambent
