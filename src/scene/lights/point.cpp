#include "scene/lights/light_kinds.h"

namespace lambent {
namespace {

Keys point_keys(Light& light) {
  using enum ParameterKind;
  constexpr Stale stale = Stale::visibility;
  return direct_light_keys(light) +
         Keys{{"radius", number, light.radius, "Of the ball that casts its shadows.", not_negative, stale},
              required({"position", vector, light.position, "Where it is.", any_number, stale}),
              {"attenuation", vector, light.attenuation, "Constant, linear and quadratic.", not_negative, stale},
              {"decay", number, light.decay, "It is also divided by this power of the distance.", {0, 16}, stale},
              {"range", number, light.range, "Beyond this it is dark.", not_negative, stale},
              {"range_fade", number, light.range_fade, "The power of 1 - (distance / range)^4.", not_negative, stale}};
}

LightConstants point_constants(const Light& light, const RenderSpace& space) {
  // A very distant light gets a small w, so that the squared length of `position` stays finite.
  constexpr double farthest = 0x1p30;
  const Vec3 position = (light.position - space.origin) * space.scale;
  const double w = std::min(1.0, farthest * normalizing_scale(max_component(glm::abs(position))));
  LightConstants constants = direct_light_constants(light);
  constants.position = position * w;
  constants.w = static_cast<float>(w);
  constants.radius = static_cast<float>(std::min(light.radius * (w * space.scale), limits::magnitude));
  constants.fades = light.attenuation != Vec3{1, 0, 0} || light.decay > 0 || light.range < infinity;
  constants.to_scene_units = static_cast<float>(1 / (w * space.scale));
  constants.attenuation = light.attenuation;
  constants.decay = static_cast<float>(light.decay);
  constants.range = static_cast<float>(light.range);
  constants.range_fade = light.range < infinity ? static_cast<float>(light.range_fade) : 0;
  return constants;
}

}  // namespace

const LightKind point_light{point_keys, point_constants};

}  // namespace lambent
