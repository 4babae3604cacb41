#include "scene/lights/light_kinds.h"

#include "scene/scene_keys.h"

namespace lambent {

const LightKind& kind_of(const Light& light) {
  static constexpr std::array kinds{&directional_light, &point_light, &spot_light, &hemisphere_light,
                                    &environment_light};
  static_assert(kinds.size() == light_type_words.size());
  return *kinds.at(static_cast<std::size_t>(light.type));
}

Keys keys_of(Light& light) {
  using enum ParameterKind;
  return Keys{other_key("name", "text", "For paths and messages."),
              {"intensity", number, light.intensity, "Multiplies its colours.", not_negative, Stale::shading},
              {"color", color, light.color, "Of the light.", not_negative, Stale::shading},
              {"shadows", flag, light.shadows, "Whether surfaces block it."},
              word_key("space", light.space, {"world", "camera"}, "Under camera, the light follows the camera.")} +
         kind_of(light).keys(light);
}

Keys direct_light_keys(Light& light) {
  using enum ParameterKind;
  return {following(light.color,
                    {"specular", color, light.specular, "Its colour in highlights.", not_negative, Stale::shading}),
          {"ambient", color, light.ambient, "What it adds to the ambient light.", not_negative, Stale::shading},
          {"shadow_direction", direction, light.shadow_direction, "The way that its shadows fall, if not the light's."},
          {"samples", integer, light.samples, "Rays from each point, for soft shadows.", {1, limits::samples}}};
}

LightConstants direct_light_constants(const Light& light) {
  return {.diffuse = light.color * light.intensity,
          .specular = light.specular * light.intensity,
          .ambient = light.ambient * light.intensity,
          .ambient_outside = light.ambient_outside,
          .shadow_direction = light.shadow_direction.value_or(Vec3{0})};
}

}  // namespace lambent
