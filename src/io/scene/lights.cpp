#include "io/scene/lights.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/kinds.h"

namespace lambent {
namespace {

/// The kinds of LightType, then "model".
const Kinds& light_kinds() {
  static const Kinds kinds{
      .key = "type",
      .shared = {"name", "intensity", "shadows"},
      .kinds = {{"directional", {"color", "specular", "ambient", "direction", "to_light", "angle", "samples"}},
                {"point", {"color", "specular", "ambient", "position", "attenuation", "range", "radius", "samples"}},
                {"spot",
                 {"color", "specular", "ambient", "position", "attenuation", "range", "direction", "outer_angle",
                  "inner_angle", "exponent", "falloff", "radius", "samples"}},
                {"model", {"object"}}}};
  return kinds;
}

Vec3 read_travel(const Value& value) {
  if (static_cast<bool>(value["direction"]) == static_cast<bool>(value["to_light"])) {
    value.fail("a directional light has exactly one of direction and to_light",
               "direction is the way the light travels, and to_light is its opposite");
  }
  return value["direction"] ? read_direction(value["direction"]) : -read_direction(value["to_light"]);
}

Light read_light(const Value& value, LightType type, Encoding encoding) {
  Light light{.name = read_text(value["name"], ""), .type = type};
  light.color = read_color(value["color"], encoding, light.color);
  light.specular = read_color(value["specular"], encoding, light.color);
  light.ambient = read_color(value["ambient"], encoding, light.ambient);
  light.samples = read_integer(value["samples"], 1, limits::samples, light.samples);
  if (type == LightType::directional) {
    light.radius = std::sin(glm::radians(read_number(value["angle"], {0, 90}, 0)));
    light.direction = read_travel(value);
    return light;
  }
  light.position = read_vector(value["position"]);
  light.radius = read_number(value["radius"], not_negative, light.radius);
  light.attenuation = read_vector(value["attenuation"], 3, not_negative, light.attenuation);
  if (light.attenuation == Vec3{0})
    value["attenuation"].fail("all three factors are zero", "[1, 0, 0] is no attenuation");
  light.range = read_number(value["range"], not_negative, light.range);
  if (type == LightType::point) return light;
  light.direction = read_direction(value["direction"]);
  light.outer_angle = read_number(value["outer_angle"], {0, 180});
  light.inner_angle = read_number(value["inner_angle"], {0, 180}, light.outer_angle);
  if (light.inner_angle > light.outer_angle) {
    value["inner_angle"].fail(fmt::format("must not exceed outer_angle, which is {}", light.outer_angle));
  }
  light.exponent = read_number(value["exponent"], not_negative, light.exponent);
  light.falloff = read_number(value["falloff"], not_negative, light.falloff);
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

std::vector<Light> read_lights(const Value& list, Encoding encoding, std::span<const PlacedModel> models) {
  std::vector<Light> lights;
  std::size_t index = 0;
  for (const Value& value : list.elements()) {
    const std::string path = "lights" + element_step(*list.get_if<List>(), index++);
    const std::size_t kind = read_kind_index(value, light_kinds());
    const bool from_models = light_kinds().kinds[kind].word == "model";
    for (Light& light : from_models ? read_model_lights(value, models)
                                    : std::vector{read_light(value, static_cast<LightType>(kind), encoding)}) {
      light.intensity *= read_number(value["intensity"], not_negative, 1);
      light.shadows = read_flag(value["shadows"], true);
      if (!from_models) light.path = path;
      lights.push_back(std::move(light));
    }
    if (lights.size() > limits::lights) value.fail(fmt::format("more than the limit of {} lights", limits::lights));
  }
  return lights;
}

}  // namespace lambent
