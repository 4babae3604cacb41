#include "scene/lights/light_kinds.h"

namespace lambent {
namespace {

Keys environment_keys(Light& light) {
  using enum ParameterKind;
  return {required(other_key("map", "text|environment", "An equirectangular image, a cube map, or library:NAME.")),
          {"rotation", number, light.rotation, "In degrees about y.", any_number, Stale::visibility},
          {"samples", integer, light.samples, "Rays from each point.", {1, limits::samples}},
          {"prefiltered", flag, light.prefiltered, "As rasterizers have it: no rays, no shadows and no noise."}};
}

LightConstants environment_constants(const Light& light, const RenderSpace& /*space*/) {
  const Mat3 frame{glm::cross(light.direction, light.up), light.up, -light.direction};
  return {.diffuse = light.color * light.intensity,
          .specular = light.color * light.intensity,
          .environment = light.map.get(),
          .to_map = glm::transpose(frame * Mat3{rotation({0, 1, 0}, light.rotation)}),
          .samples = light.prefiltered ? 0 : light.samples};
}

}  // namespace

const LightKind environment_light{environment_keys, environment_constants};

}  // namespace lambent
