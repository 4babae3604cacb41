#include "shading/lighting.h"

#include "core/limits.h"

#include <algorithm>
#include <cmath>

#include "core/transform.h"

namespace lambent {
namespace {

Finish finish_of(const Scene& scene) {
  const ImageSettings& image = scene.image;
  const auto encoding_for = [&](Mixing mixing) {
    return mixing == Mixing::encoded ? image.encoding : Encoding::linear;
  };
  const bool blends = image.samples > 1 || has_bounces(scene);
  return {static_cast<float>(image.exposure), image.tone_map, scene.fog,
          encoding_for(scene.fog ? scene.fog->mixing : Mixing::linear),
          encoding_for(blends ? image.blending : Mixing::linear)};
}

}  // namespace

Lighting lighting_of(const Scene& scene, const RenderSpace& space, bool clamp) {
  const ShadingSettings& shading = scene.shading;
  const Skybox& sky = scene.image.skybox;
  const double factor = shading.divide_by_pi ? 1 / pi : 1;
  const Background background{has_background_image(scene.image) ? Color{sky.intensity} : scene.image.background,
                              sky.map && sky.map->is_hdr()};
  Lighting lighting{.ambient = scene.ambient * factor,
                    .backgrounds = {background, background},
                    .to_skybox = glm::mat3{rotation({0, 1, 0}, -sky.rotation)},
                    .facing = shading.facing,
                    .clamp = clamp,
                    .separate_specular = shading.modulate && shading.separate_specular,
                    .finish = finish_of(scene)};
  for (const Light& written : scene.lights) {
    Light light = in_world(written, scene.camera);
    light.intensity *= light.type == LightType::environment ? 1 : factor;  // its map is radiance in either unit
    lighting.lights.push_back(kind_of(light).constants(light, space));
    if (light.map && light.prefiltered) std::ignore = light.map->prefiltered();  // in a tile, other threads would wait
    if (!light.map || sky.map || lighting.mirrored_light) continue;
    lighting.mirrored_light = lighting.lights.size() - 1;
    lighting.backgrounds[1] = {lighting.lights.back().diffuse, true};
  }
  for (const Material& material : scene.materials) {
    const auto& colors = material.colors;
    const SpecularModel model = material.specular_model.value_or(shading.specular_model);
    const bool is_three_js = model == SpecularModel::ggx && shading.three_js_ggx;
    lighting.materials.push_back({.colors = {colors[kd], colors[ka], colors[ks], colors[ke]},
                                  .shininess = static_cast<float>(material.shininess),
                                  .specular_model = is_three_js ? SpecularModel::ggx_three_js : model,
                                  .pbr = material.pbr,
                                  .reflectance = reflectance_of(material)});
  }
  return lighting;
}

Lighting only_light(Lighting lighting, std::size_t light) {
  lighting.clamp = false;
  lighting.finish = {};
  lighting.ambient = Vec3f{0};
  lighting.backgrounds = {};
  for (MaterialConstants& material : lighting.materials) material.colors[ke] = Vec3f{0};
  for (std::size_t i = 0; i < lighting.lights.size(); ++i) {
    LightConstants& other = lighting.lights[i];
    if (i != light) other.diffuse = other.specular = other.ambient = other.ambient_slope = Vec3f{0};
  }
  return lighting;
}

}  // namespace lambent
