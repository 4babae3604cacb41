#include "render/glass.h"

namespace lambent {

Color glass_fresnel(const Material& material, double cosine) {
  const double grazing = std::pow(1 - std::clamp(cosine, 0.0, 1.0), 5);
  return glm::mix(glm::min(reflectance_of(material), 1.0), Color{1}, grazing) * material.pbr.specular_strength;
}

Vec3 microfacet_normal(const Vec3& normal, const Vec3& direction, double roughness, const Vec2& random) {
  const Vec3 outward = axes_around(normal) * Vec3{std::cos(2 * pi * random.x), std::sin(2 * pi * random.x), 0};
  const Vec3 facet = glm::normalize(normal + outward * (roughness * roughness * std::sqrt(random.y / (1 - random.y))));
  return glm::dot(facet, direction) < 0 ? facet : normal;
}

Vec3f left_after_volume(const Stage& stage, const TracedRays& traced, std::size_t i, const Pbr& pbr) {
  const double length =
      (traced.hits.t[i] - traced.rays.near[i]) * glm::length(Vec3{get(traced.rays.direction, i)}) / stage.space.scale;
  return glm::pow(glm::min(pbr.attenuation_color, 1.0), Color{std::max(length, 0.0) / pbr.attenuation_distance});
}

float shadow_through_glass(const Stage& stage, const TracedRays& traced, const SurfacePoints& contacts, std::size_t i) {
  const Material& material = stage.scene->materials[static_cast<std::size_t>(contacts.shading.material[i])];
  if (!is_glass(material)) return 0;
  const Glass glass = glass_at(stage, traced, contacts, i);
  const double cosine = glm::dot(unit_or_zero(get(traced.rays.direction, i)), Vec3{get(contacts.outward, i)});
  const Color passed = material.pbr.thickness > 0 && cosine > 0
                           ? Color{left_after_volume(stage, traced, i, material.pbr)}
                           : glass.color * (1 - max_component(glass_fresnel(material, std::abs(cosine))));
  return static_cast<float>(glass.share * std::min(glm::dot(passed, Color{1.0 / 3}), 1.0));
}

}  // namespace lambent
