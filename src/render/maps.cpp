#include "render/maps.h"

#include <algorithm>

#include "render/planes.h"

namespace lambent {

bool has_tints(const Scene& scene) {
  const auto has_colors = [](const Object& object) { return object.mesh && !object.mesh->colors.values.empty(); };
  return std::ranges::any_of(scene.materials, has_maps) || std::ranges::any_of(scene.objects, has_colors);
}

void apply_maps(const Stage& stage, const Sight& sight, SurfacePoints& points) {
  const Scene& scene = *stage.scene;
  ShadingPoints& shading = points.shading;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (shading.material[i] == no_material) continue;
    const Material& material = scene.materials[static_cast<std::size_t>(shading.material[i])];
    const auto texel = [&](Parameter parameter, const Vec3f& without_map) {
      const Texture& map = material.maps[parameter];
      if (!map.image) return without_map;
      return look_up(map, {points.u[i], points.v[i]}, map_encoding(parameter, scene.image.texture_encoding),
                     map.sampler.filter == Filter::trilinear ? uv_slopes(stage, sight, i) : UvSlopes{});
    };
    const Vec3f white{1};
    const Vec3f vertex_color = get(shading.diffuse_tint, i);
    const Vec3f diffuse = texel(kd, white);
    put(shading.diffuse_tint, i, vertex_color * diffuse);
    put(shading.ambient_tint, i, vertex_color * texel(ka, diffuse));
    put(shading.specular_tint, i, texel(ks, white));
    put(shading.emissive_tint, i, texel(ke, white));
    shading.shininess_tint[i] = std::max(texel(ns, white).x, 0.0F);
  }
}

}  // namespace lambent
