#include "scene/lights/light_kinds.h"

namespace lambent {
namespace {

Keys spot_keys(Light& light) {
  using enum ParameterKind;
  constexpr Stale stale = Stale::visibility;
  return point_light.keys(light) +
         Keys{required({"direction", direction, light.direction, "The cone's axis.", any_number, stale}),
              required(
                  {"outer_angle", number, light.outer_angle, "Degrees from the axis to the dark.", {0, 180}, stale}),
              following(light.outer_angle,
                        {"inner_angle", number, light.inner_angle, "Where it begins to fade.", {0, 180}, stale}),
              {"exponent", number, light.exponent, "The power of the cosine from the axis.", not_negative, stale},
              {"falloff", number, light.falloff, "The power of the penumbra.", not_negative, stale},
              {"smooth_cone", flag, light.smooth_cone, "The penumbra is a smoothstep."},
              {"ambient_outside", flag, light.ambient_outside, "Its ambient light also reaches outside the cone."}};
}

LightConstants spot_constants(const Light& light, const RenderSpace& space) {
  const auto gap_of = [](double degrees) { return static_cast<float>(1 - std::cos(glm::radians(degrees))); };
  LightConstants constants = point_light.constants(light, space);
  constants.spot = true;
  constants.axis = light.direction;
  constants.outer_gap = gap_of(light.outer_angle);
  constants.penumbra_gap = gap_of(light.outer_angle) - gap_of(light.inner_angle);
  constants.exponent = static_cast<float>(light.exponent);
  constants.falloff = static_cast<float>(light.falloff);
  constants.smooth_cone = light.smooth_cone;
  return constants;
}

}  // namespace

const LightKind spot_light{spot_keys, spot_constants};

}  // namespace lambent
