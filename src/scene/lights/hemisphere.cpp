#include "scene/lights/light_kinds.h"

namespace lambent {
namespace {

Keys hemisphere_keys(Light& light) {
  return {{"ground", ParameterKind::color, light.ground, "The colour from below.", not_negative, Stale::shading},
          {"up", ParameterKind::direction, light.up, "Towards the sky.", any_number, Stale::shading}};
}

/// mix(ground, sky, (1 + N.up) / 2), as ambient light.
LightConstants hemisphere_constants(const Light& light, const RenderSpace& /*space*/) {
  return {.position = light.up,
          .ambient = (light.color + light.ground) * (light.intensity / 2),
          .hemisphere = true,
          .ambient_slope = (light.color - light.ground) * (light.intensity / 2)};
}

}  // namespace

const LightKind hemisphere_light{hemisphere_keys, hemisphere_constants};

}  // namespace lambent
