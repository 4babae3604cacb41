#include "render/maps.h"

#include <algorithm>

#include "render/planes.h"

namespace lambent {
namespace {

const Material& material_of_point(const Stage& stage, const SurfacePoints& points, std::size_t i) {
  return stage.scene->materials[static_cast<std::size_t>(points.shading.material[i])];
}

}  // namespace

bool has_tints(const Scene& scene) {
  const auto has_colors = [](const Object& object) { return object.mesh && !object.mesh->colors.values.empty(); };
  return has_bounces(scene) || (scene.shading.three_js_ggx && has_ggx(scene)) || scene.shading.ambient_occlusion ||
         std::ranges::any_of(scene.materials, has_maps) || std::ranges::any_of(scene.objects, has_colors);
}

Vec2f uv_for(const Texture& map, const Stage& stage, const Hits& hits, const SurfacePoints& points, std::size_t i) {
  const std::optional<TriangleHit> hit = map.sampler.uv_set == 0 ? std::nullopt : triangle_hit(stage, hits, i);
  if (!hit) return {points.u[i], points.v[i]};
  const Attribute<Vec2f>* uvs = find_uvs(hit->mesh, map.sampler.uv_set);
  return uvs != nullptr ? Vec2f{corner_values(*hit, *uvs) * hit->weights} : Vec2f{0};
}

Glass glass_at(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t i) {
  const Material& material = material_of_point(stage, points, i);
  const auto texel = [&](Coefficient kind) {  // without mipmaps, since shadow rays ask too
    const Texture& map = material.maps[kind];
    const Encoding encoding = map_encoding(map.sampler, kind, stage.scene->image.texture_encoding);
    return map.image ? look_up(map, uv_for(map, stage, traced.hits, points, i), encoding) : Vec3f{1};
  };
  const Pbr& pbr = material.pbr;
  const Vec3f both = texel(of_metallic_roughness);
  const double metallic = std::min(pbr.metallic * both.z * texel(of_metallic).z, 1.0);
  return {std::clamp(pbr.transmission * texel(of_transmission).x, 0.0, 1.0) * (1 - metallic),
          material.colors[kd] * Color{texel(kd) * get(points.shading.diffuse_tint, i)},
          std::min(pbr.roughness * both.y * texel(of_roughness).y, 1.0)};
}

void roughen_by_curvature(const Stage& stage, const TracedRays& traced, const Pixel& corner, const SampleBlock& samples,
                          SurfacePoints& points) {
  if (points.shading.pbr_tints.empty()) return;
  const Mat3 to_view = glm::transpose(Mat3{camera_to_world(stage.scene->camera)});
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.shading.material[i] == no_material) continue;
    const RayDifferential differential = differential_of(stage, traced, i);
    const auto normal = [&](std::size_t axis, double half_pixels) {
      return to_view *
             smooth_normal(stage, traced.hits, i, neighbour_of(stage, traced, i, differential[axis], half_pixels));
    };
    // Quads start at the bottom left corner, as OpenGL's window does.
    const Pixel pixel = corner + Pixel{samples.x[i], samples.y[i]};
    const Pixel step = 2 - 4 * (Pixel{pixel.x, stage.scene->image.height - 1 - pixel.y} & 1);
    const Vec3 own = normal(0, 0);
    const bool is_three_js = material_of_point(stage, points, i).specular_model == SpecularModel::ggx;
    points.shading.pbr_tints[0].added_roughness[i] =
        is_three_js ? static_cast<float>(
                          max_component(glm::max(glm::abs(normal(0, step.x) - own), glm::abs(normal(1, step.y) - own))))
                    : 0;
  }
}

}  // namespace lambent
