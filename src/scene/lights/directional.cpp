#include "scene/lights/light_kinds.h"

namespace lambent {
namespace {

Keys directional_keys(Light& light) {
  using enum ParameterKind;
  return direct_light_keys(light) +
         Keys{{"angle", number, light.angle, "Degrees from its axis to its rim.", {0, 90}, Stale::visibility},
              instead_of("to_light", {"direction", direction, light.direction, "The way the light travels.", any_number,
                                      Stale::visibility}),
              required(instead_of("direction", {"to_light", direction, {}, "The opposite of direction."}))};
}

LightConstants directional_constants(const Light& light, const RenderSpace& /*space*/) {
  LightConstants constants = direct_light_constants(light);
  constants.position = -light.direction;
  constants.radius = static_cast<float>(std::sin(glm::radians(light.angle)));
  constants.range = std::numeric_limits<float>::infinity();
  return constants;
}

}  // namespace

const LightKind directional_light{directional_keys, directional_constants};

}  // namespace lambent
