#include "render/fans.h"

#include <bit>
#include <utility>

#include "render/contacts.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/fans.cpp"
#include <hwy/foreach_target.h>

#include "core/power-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// A cone of rays from each point.
struct Cones {
  Floats3 axis;   ///< zero for a point that has none
  Floats3 first;  ///< a unit vector across the axis, turned at random
};

/// The frame is that of Duff and others, "Building an Orthonormal Basis, Revisited", 2017.
HWY_INLINE void set_cones(Cones& cones, std::size_t i, Mask lanes, const Float3& axis, const SurfacePoints& points) {
  store(cones.axis, i, select(lanes, axis, thrice(zero())));
  if (!any(lanes)) return;
  const Float sign = hn::CopySign(all(1.0F), axis.z);
  const Float a = all(-1.0F) / (sign + axis.z);
  const Float3 across{all(1.0F) + sign * a * square(axis.x), sign * a * axis.x * axis.y, hn::Neg(sign * axis.x)};
  const auto [cosine, sine] = on_circle(load(points.turn, i));
  store(cones.first, i, across * cosine + cross(axis, across) * sine);
}

struct ConeRays {
  Float3 direction;
  Float far;
};

/// The mean transmittance of each point's fan, or 1 where it has none. The rays lie on a golden spiral:
/// `rays_of(i, share, outward)` gives those that have that share of the fan inside them, and lean that way off the
/// axis.
template <typename RaysOf>
Floats trace_fans(const Stage& stage, const SurfacePoints& points, const Cones& cones, int samples,
                  const Culling& culling, const RaysOf& rays_of) {
  Floats sums{};
  Rays rays{.origin = points.shadow_origin};
  for (int k = 0; k < samples; ++k) {
    const double turn = 2 * pi * std::numbers::phi * k;
    const Vec2f around{std::cos(turn), std::sin(turn)};
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      const Float3 axis = load(cones.axis, i);
      const Mask lanes = dot(axis, axis) > zero();
      store(rays.far, i, all(-1.0F));
      if (!any(lanes)) continue;
      const Float3 first = load(cones.first, i);
      const Float share = (all(static_cast<float>(k)) + load(points.jitter, i)) / all(static_cast<float>(samples));
      const ConeRays own = rays_of(i, share, first * all(around.x) + cross(axis, first) * all(around.y));
      store(rays.direction, i, select(lanes, own.direction, thrice(zero())));
      store(rays.far, i, select(lanes, own.far, all(-1.0F)));
    }
    Floats seen;
    seen.fill(1);
    find_transmittance(stage, rays, culling, seen);
    for (std::size_t i = 0; i < block_size; i += lane_count) store(sums, i, load(sums, i) + load(seen, i));
  }
  for (float& sum : sums) sum /= static_cast<float>(samples);
  return sums;
}

}  // namespace

void find_soft_shadows_lanes(const Stage& stage, const LightConstants& light, int samples, const Culling& culling,
                             const SurfacePoints& points, Floats& visibility) {
  Cones cones;
  Floats sines;  // of the cone's angle
  Floats distances;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 offset = all(light.position) - load(points.shadow_origin, i) * all(light.w);
    const Float sine = all(light.radius) * inverse_length(offset);
    Mask lanes = hn::And(load(visibility, i) > zero(), load(points.receives_shadows, i) > zero());
    if (light.w > 0) lanes = hn::And(lanes, sine < all(1.0F));  // not inside the light
    store(sines, i, hn::Min(sine, all(1.0F)));
    store(distances, i, all(1 / light.w) / inverse_length(offset));
    set_cones(cones, i, lanes, normalize(offset), points);
  }
  const Floats seen = trace_fans(
      stage, points, cones, samples, culling, [&](std::size_t i, Float share, const Float3& outward) HWY_ATTR {
        const Float rim = square(load(sines, i));
        const Float gap = share * rim / (all(1.0F) + hn::Sqrt(all(1.0F) - rim));  // 1 - the cosine
        const Float sine_squared = gap * (all(2.0F) - gap);
        const Float to_surface = all(1.0F) - gap - hn::Sqrt(hn::Max(rim - sine_squared, zero()));
        return ConeRays{load(cones.axis, i) * (all(1.0F) - gap) + outward * hn::Sqrt(sine_squared),
                        load(distances, i) * (light.w > 0 ? to_surface * all(shadow_ray_end) : all(1.0F))};
      });
  for (std::size_t i = 0; i < block_size; i += lane_count) store(visibility, i, load(visibility, i) * load(seen, i));
}

void occlude_ambient_lanes(const Stage& stage, const Culling& culling, SurfacePoints& points) {
  const AmbientOcclusion& settings = *stage.scene->shading.ambient_occlusion;
  const double reach = settings.distance * stage.space.scale;
  const float far = reach < 1e30 ? static_cast<float>(reach) : std::numeric_limits<float>::infinity();
  ShadingPoints& shading = points.shading;
  Cones cones;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask lanes =
        hn::AndNot(equals(load(shading.material, i), no_material), load(points.receives_shadows, i) > zero());
    set_cones(cones, i, lanes, normalize(load(shading.normal, i)), points);
  }
  points.openness = trace_fans(
      stage, points, cones, settings.samples, culling, [&](std::size_t i, Float share, const Float3& outward) HWY_ATTR {
        const Float3 axis = load(cones.axis, i);
        const Float3 direction = axis * hn::Sqrt(saturate(all(1.0F) - share)) + outward * hn::Sqrt(share);
        // A smooth surface must not hide its own sky, so a ray that dips below its triangle is folded back.
        const Float3 plane = load(points.outward, i);
        const Float rise = dot(direction, plane);
        return ConeRays{select(rise * dot(axis, plane) < zero(), direction - plane * (rise + rise), direction),
                        all(far)};
      });
  for (std::size_t i = 0; i < block_size; i += lane_count)
    store(shading.ambient_tint, i, load(shading.ambient_tint, i) * load(points.openness, i));
}

void darken_by_openness_lanes(const Scene& scene, const SurfacePoints& points, LightSums& sums) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float open =
        load(points.mapped_openness, i) * (scene.shading.ambient_occlusion ? load(points.openness, i) : all(1.0F));
    for (Floats3* sum :
         {&sums.diffuse, &sums.specular, &sums.grazing, &sums.diffuse_grazing, &sums.clearcoat, &sums.sheen})
      store(*sum, i, load(*sum, i) * open);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(find_soft_shadows_lanes);
HWY_EXPORT(occlude_ambient_lanes);
HWY_EXPORT(darken_by_openness_lanes);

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
  const auto is_fanned = [](const Light& light) { return light.map ? !light.prefiltered : has_soft_shadows(light); };
  return scene.shading.ambient_occlusion || std::ranges::any_of(scene.lights, is_fanned);
}

void scatter_fans(const Stage& stage, const Pixel& corner, const SampleBlock& samples, const Hits& hits,
                  SurfacePoints& points) {
  Pixel pixel{-1};
  Vec2f of_pixel{0};
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.shading.material[i] == no_material) continue;
    const Vec2f at{samples.x[i], samples.y[i]};
    if (std::exchange(pixel, Pixel{at}) != Pixel{at}) of_pixel = hash_of({corner + pixel, 0});
    const Vec2f sum = of_pixel + (at - Vec2f{pixel});
    const Vec2f scatter = is_shaded_at_corners(object_of(stage, surface_at(stage, hits.shape[i])))
                              ? hash_of(get(points.shading.position, i))
                              : sum - Vec2f{Pixel{sum}};
    points.turn[i] = scatter.x;
    points.jitter[i] = scatter.y;
  }
}

void find_soft_shadows(const Stage& stage, const LightConstants& light, int samples, const Culling& culling,
                       const SurfacePoints& points, Floats& visibility) {
  HWY_DYNAMIC_DISPATCH(find_soft_shadows_lanes)(stage, light, samples, culling, points, visibility);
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
    if (shading.tinted && !casts) HWY_DYNAMIC_DISPATCH(darken_by_openness_lanes)(*stage.scene, points, *sums);
    tallies[k].faced = true;
    tallies[k].seen = tallies[k].seen || std::ranges::max(shading.visibility[k]) > 0;
    ++sums;
  }
}

void occlude_ambient(const Stage& stage, const Culling& culling, SurfacePoints& points) {
  HWY_DYNAMIC_DISPATCH(occlude_ambient_lanes)(stage, culling, points);
}

}  // namespace lambent
#endif
