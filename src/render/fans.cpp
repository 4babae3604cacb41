#include "render/fans.h"

#include <bit>

#include "render/contacts.h"

namespace lambent {
namespace {

/// A cone of rays from one point.
struct Cone {
  Vec3f axis;
  Vec3f first;  ///< with `second`, unit vectors across the axis, turned at random
  Vec3f second;
  float jitter;  ///< from 0 to 1
};

Cone fan_from(const SurfacePoints& points, std::size_t i, const Vec3& axis) {
  const float turn = 2 * std::numbers::pi_v<float> * points.turn[i];
  const Vec3 first = axes_around(axis) * Vec3{std::cos(turn), std::sin(turn), 0};
  return {axis, first, glm::cross(axis, first), points.jitter[i]};
}

struct ConeRay {
  Vec3f direction;
  float far;
};

/// The mean transmittance of each point's fan, or 1 where it has none. The rays lie on a golden spiral:
/// `ray_of(i, share, outward)` gives the one that has that share of the fan inside it, and leans that way off the axis.
template <typename RayOf>
Floats trace_fans(const Stage& stage, const Floats3& origins, std::span<const std::optional<Cone>> fans, int samples,
                  const Culling& culling, const RayOf& ray_of) {
  Floats sums{};
  Rays rays{.origin = origins};
  for (int k = 0; k < samples; ++k) {
    const double turn = 2 * pi * std::numbers::phi * k;
    const Vec2f around{std::cos(turn), std::sin(turn)};
    for (std::size_t i = 0; i < block_size; ++i) {
      rays.far[i] = -1;
      if (!fans[i]) continue;
      const ConeRay ray = ray_of(i, (static_cast<float>(k) + fans[i]->jitter) / static_cast<float>(samples),
                                 fans[i]->first * around.x + fans[i]->second * around.y);
      put(rays.direction, i, ray.direction);
      rays.far[i] = ray.far;
    }
    Floats seen;
    seen.fill(1);
    find_transmittance(stage, rays, culling, seen);
    for (std::size_t i = 0; i < block_size; ++i) sums[i] += seen[i];
  }
  for (float& sum : sums) sum /= static_cast<float>(samples);
  return sums;
}

void darken_by_openness(const Scene& scene, const SurfacePoints& points, LightSums& sums) {
  for (std::size_t i = 0; i < block_size; ++i) {
    const float open = points.mapped_openness[i] * (scene.shading.ambient_occlusion ? points.openness[i] : 1);
    for (Floats3* sum :
         {&sums.diffuse, &sums.specular, &sums.grazing, &sums.diffuse_grazing, &sums.clearcoat, &sums.sheen})
      put(*sum, i, get(*sum, i) * open);
  }
}

}  // namespace

Vec2f hash_of(const Vec3f& point) {
  std::uint64_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    hash = (hash + std::bit_cast<std::uint32_t>(point[axis]) + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 29U) * 0xBF58476D1CE4E5B9U;
    hash ^= hash >> 32U;
  }
  return Vec2f{hash >> 40U, hash & 0xFFFFFFU} * 0x1p-24F;
}

bool has_fans(const Scene& scene) {
  return scene.shading.ambient_occlusion || has_environment(scene) ||
         std::ranges::any_of(scene.lights, has_soft_shadows);
}

void scatter_fans(const Stage& stage, const Pixel& corner, const SampleBlock& samples, const Hits& hits,
                  SurfacePoints& points) {
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.shading.material[i] == no_material) continue;
    const Vec2f at{samples.x[i], samples.y[i]};
    const Vec2f scatter = is_shaded_at_corners(object_of(stage, surface_at(stage, hits.shape[i])))
                              ? hash_of(get(points.shading.position, i))
                              : glm::fract(hash_of({Vec2f{corner} + glm::floor(at), 0}) + glm::fract(at));
    points.turn[i] = scatter.x;
    points.jitter[i] = scatter.y;
  }
}

void find_soft_shadows(const Stage& stage, const LightConstants& light, int samples, const Culling& culling,
                       const SurfacePoints& points, Floats& visibility) {
  std::array<std::optional<Cone>, block_size> fans;
  Floats sines;  // of the cone's angle
  Floats gaps;   // 1 - its cosine
  Floats distances;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (visibility[i] == 0 || points.receives_shadows[i] == 0) continue;
    const Vec3f origin = get(points.shadow_origin, i);
    const Vec3 offset = light.position - origin * light.w;
    const double distance = glm::length(offset);
    if (light.w > 0 && distance <= light.radius) continue;  // inside the light
    const double sine = std::min(light.radius / distance, 1.0);
    sines[i] = static_cast<float>(sine);
    gaps[i] = static_cast<float>(sine * sine / (1 + std::sqrt(1 - sine * sine)));
    distances[i] = light.w > 0 ? static_cast<float>(distance / light.w) : std::numeric_limits<float>::infinity();
    fans[i] = fan_from(points, i, offset / distance);
  }
  const Floats seen = trace_fans(
      stage, points.shadow_origin, fans, samples, culling, [&](std::size_t i, float share, const Vec3f& outward) {
        const float gap = share * gaps[i];
        const float sine_squared = gap * (2 - gap);
        const float to_surface = 1 - gap - std::sqrt(std::max(sines[i] * sines[i] - sine_squared, 0.0F));
        return ConeRay{fans[i]->axis * (1 - gap) + outward * std::sqrt(sine_squared),
                       distances[i] * (light.w > 0 ? to_surface * shadow_ray_end : 1)};
      });
  for (std::size_t i = 0; i < block_size; ++i) visibility[i] *= seen[i];
}

void gather_environments(const Stage& stage, const Lighting& lighting, const Culling& culling, SurfacePoints& points,
                         std::span<LightTally> tallies) {
  ShadingPoints& shading = points.shading;
  auto sums = shading.gathered.begin();
  for (std::size_t k = 0; sums != shading.gathered.end(); ++k) {
    const LightConstants& light = lighting.lights[k];
    if (light.environment == nullptr) continue;
    const bool casts = light.samples > 0 && casts_shadows(*stage.scene, k);
    const Occlusion trace = [&](const Floats3& directions, Floats& visibility) {
      Rays rays{points.shadow_origin, directions};
      for (std::size_t i = 0; i < block_size; ++i) {
        const bool needs_ray = visibility[i] > 0 && points.receives_shadows[i] > 0;
        rays.far[i] = needs_ray ? std::numeric_limits<float>::infinity() : -1;
        tallies[k].shadow_rays += needs_ray ? 1 : 0;
      }
      find_transmittance(stage, rays, culling, visibility);
    };
    gather_environment(lighting, light, shading, points.turn, points.jitter, casts ? trace : Occlusion{}, *sums,
                       shading.visibility[k]);
    if (shading.tinted && !casts) darken_by_openness(*stage.scene, points, *sums);
    tallies[k].faced = true;
    tallies[k].seen = tallies[k].seen || std::ranges::max(shading.visibility[k]) > 0;
    ++sums;
  }
}

void occlude_ambient(const Stage& stage, const Culling& culling, SurfacePoints& points) {
  const AmbientOcclusion& settings = *stage.scene->shading.ambient_occlusion;
  const double reach = settings.distance * stage.space.scale;
  const float far = reach < 1e30 ? static_cast<float>(reach) : std::numeric_limits<float>::infinity();
  ShadingPoints& shading = points.shading;
  std::array<std::optional<Cone>, block_size> fans;
  for (std::size_t i = 0; i < block_size; ++i) {
    const Vec3 normal = shading.material[i] == no_material ? Vec3{0} : unit_or_zero(get(shading.normal, i));
    if (normal != Vec3{0} && points.receives_shadows[i] > 0) fans[i] = fan_from(points, i, normal);
  }
  points.openness = trace_fans(stage, points.shadow_origin, fans, settings.samples, culling,
                               [&](std::size_t i, float share, const Vec3f& outward) {
                                 const Vec3f direction =
                                     fans[i]->axis * std::sqrt(std::max(1 - share, 0.0F)) + outward * std::sqrt(share);
                                 // A smooth surface must not hide its own sky, so a ray that dips below its triangle is
                                 // folded back.
                                 const Vec3f plane = get(points.outward, i);
                                 const bool dips = glm::dot(direction, plane) * glm::dot(fans[i]->axis, plane) < 0;
                                 return ConeRay{dips ? glm::reflect(direction, plane) : direction, far};
                               });
  for (std::size_t i = 0; i < block_size; ++i)
    put(shading.ambient_tint, i, get(shading.ambient_tint, i) * points.openness[i]);
}

}  // namespace lambent
