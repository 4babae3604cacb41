#include "render/shadows.h"

#include "render/contacts.h"
#include "render/fans.h"
#include "trace/trace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/shadows.cpp"
#include <hwy/foreach_target.h>

#include "shading/equation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The points at which the light would add something if nothing were in its way.
HWY_INLINE Mask could_light(const LightConstants& light, bool facing, const ShadingPoints& points, std::size_t i) {
  const Float3 position = load(points.position, i);
  Mask lanes = has_point(points, i);
  if (light.environment != nullptr) return lanes;
  if (facing) lanes = hn::And(lanes, dot(load(points.normal, i), towards(light, position)) > zero());
  if (light.spot || light.range < std::numeric_limits<float>::infinity()) {
    lanes = hn::And(lanes, incidence(light, position).reach > zero());
  }
  return lanes;
}

/// Of neighbouring rays to one light from one origin, keeps only the first. Each sample's leader is the sample whose
/// answer it shares.
void drop_repeats(Rays& rays, Ints& leaders) {
  std::optional<std::size_t> latest;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 origin = load(rays.origin, i);
    Int leader = sample_numbers(i);
    Mask left = load(rays.far, i) >= zero();
    const auto follow = [&](std::size_t sample) HWY_ATTR {
      const Mask same = hn::And(left, max_component(abs(origin - all(get(rays.origin, sample)))) == zero());
      leader = select(same, all(static_cast<std::int32_t>(sample)), leader);
      left = hn::AndNot(hn::Or(same, equals(sample_numbers(i), static_cast<std::int32_t>(sample))), left);
    };
    if (latest) follow(*latest);
    while (any(left)) follow(*(latest = i + first_lane(left)));
    store(leaders, i, leader);
    store(rays.far, i, select(hn::RebindMask(float_tag, leader == sample_numbers(i)), load(rays.far, i), all(-1.0F)));
  }
}

HWY_INLINE bool any_above_zero(const Floats& column) {
  Float most = zero();
  for (std::size_t i = 0; i < block_size; i += lane_count) most = hn::Max(most, load(column, i));
  return any(most > zero());
}

/// The box around the shadow rays' origins.
Bounds origin_bounds(const SurfacePoints& points) {
  BoundsLanes bounds;
  for (std::size_t i = 0; i < block_size; i += lane_count)
    extend(bounds, has_point(points.shading, i), load(points.shadow_origin, i));
  return merged(bounds);
}

HWY_INLINE Mask needs_ray(const SurfacePoints& points, const Floats& visibility, std::size_t i) {
  return hn::And(load(visibility, i) > zero(), load(points.receives_shadows, i) > zero());
}

}  // namespace

void make_shadow_rays_lanes(const LightConstants& light, const SurfacePoints& points, const Floats& visibility,
                            Rays& rays) {
  const Float far = all(light.w == 0 ? std::numeric_limits<float>::infinity() : shadow_ray_end / light.w);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 origin = load(points.shadow_origin, i);
    store(rays.origin, i, origin);
    store(rays.direction, i, towards(light, origin));
    store(rays.near, i, zero());
    store(rays.far, i, select(needs_ray(points, visibility, i), far, all(-1.0F)));
  }
}

void find_reach_lanes(const LightConstants& light, bool facing, const ShadingPoints& points, Floats& visibility) {
  const bool dark = light.diffuse == Vec3f{0} && light.specular == Vec3f{0};
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(visibility, i, select(could_light(light, facing, points, i), all(dark ? 0.0F : 1.0F), zero()));
  }
}

void cast_shadow_rays(const Stage& stage, const LightConstants& light, const Shortcuts& shortcuts,
                      const Culling& culling, const SurfacePoints& points, Rays& rays, Floats& visibility) {
  make_shadow_rays_lanes(light, points, visibility, rays);
  Ints leaders;
  if (shortcuts.repeats) drop_repeats(rays, leaders);
  find_transmittance(stage, rays, culling, visibility);
  for (std::size_t i = 0; i < block_size && shortcuts.repeats; i += lane_count) {
    store(visibility, i, hn::GatherIndex(float_tag, visibility.data(), load(leaders, i)));
  }
}

void find_visibility_lanes(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts,
                           const Casters* casters, SurfacePoints& points, Rays& rays, std::span<LightTally> tallies) {
  const Bounds origins = casters != nullptr ? origin_bounds(points) : Bounds{};
  for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
    const LightConstants& light = lighting.lights[k];
    if (light.environment != nullptr) continue;
    Floats& visibility = points.shading.visibility[k];
    find_reach_lanes(light, lighting.facing, points.shading, visibility);
    std::size_t ray_count = 0;
    for (std::size_t i = 0; i < block_size; i += lane_count) ray_count += count(needs_ray(points, visibility, i));
    LightTally& tally = tallies[k];
    tally.faced = tally.faced || any_above_zero(visibility);
    if (ray_count > 0 && casts_shadows(*stage.scene, k)) {
      const LightConstants caster = as_caster(light);
      const int samples = caster.radius > 0 ? stage.scene->lights[k].samples : 1;
      tally.shadow_rays += ray_count * static_cast<std::size_t>(samples);
      if (caster.radius > 0) {
        find_soft_shadows(stage, caster, samples, Culling{shortcuts.hulls}, points, visibility);
      } else {
        cast_shadow_rays(stage, caster, shortcuts, {shortcuts.hulls, casters, {origins, caster.position, caster.w}},
                         points, rays, visibility);
      }
    }
    tally.seen = tally.seen || light.hemisphere || any_above_zero(visibility);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(make_shadow_rays_lanes);
HWY_EXPORT(find_reach_lanes);
HWY_EXPORT(find_visibility_lanes);

void make_shadow_rays(const LightConstants& light, const SurfacePoints& points, const Floats& visibility, Rays& rays) {
  HWY_DYNAMIC_DISPATCH(make_shadow_rays_lanes)(as_caster(light), points, visibility, rays);
}

void find_reach(const LightConstants& light, bool facing, const ShadingPoints& points, Floats& visibility) {
  HWY_DYNAMIC_DISPATCH(find_reach_lanes)(light, facing, points, visibility);
}

void find_visibility(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts, const Casters* casters,
                     SurfacePoints& points, Rays& rays, std::span<LightTally> tallies) {
  HWY_DYNAMIC_DISPATCH(find_visibility_lanes)(stage, lighting, shortcuts, casters, points, rays, tallies);
}

}  // namespace lambent
#endif
