#include "render/shadows.h"

#include "trace/trace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/shadows.cpp"
#include <hwy/foreach_target.h>

#include "shading/equation-inl.h"
#include "trace/origins-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The points at which the light would add something if nothing were in its way.
HWY_INLINE Mask could_light(const LightConstants& light, bool facing, const ShadingPoints& points, std::size_t i) {
  const Float3 position = load(points.position, i);
  Mask lanes = hn::Not(equals(load(points.material, i), no_material));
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

}  // namespace

void find_visibility_lanes(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts, std::size_t light,
                           SurfacePoints& points, Rays& rays, LightTally& tally) {
  const LightConstants& constants = lighting.lights[light];
  Floats& visibility = points.shading.visibility[light];
  if (constants.diffuse == Vec3f{0} && constants.specular == Vec3f{0}) return visibility.fill(0);

  const bool shadows = stage.scene->shading.shadows && stage.scene->lights[light].shadows;
  const Float far = all(constants.w == 0 ? std::numeric_limits<float>::infinity() : shadow_ray_end / constants.w);
  std::size_t ray_count = 0;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask wanted = could_light(constants, lighting.facing, points.shading, i);
    store(visibility, i, select(wanted, all(1.0F), zero()));
    if (!shadows) continue;
    const Mask cast = hn::And(wanted, load(points.receives_shadows, i) > zero());
    const Float3 origin = load(points.shadow_origin, i);
    store(rays.origin, i, origin);
    store(rays.direction, i, towards(constants, origin));
    store(rays.near, i, zero());
    store(rays.far, i, select(cast, far, all(-1.0F)));
    ray_count += count(cast);
  }
  tally.faced = tally.faced || any_above_zero(visibility);
  if (ray_count > 0) {
    Ints leaders;
    if (shortcuts.repeats) drop_repeats(rays, leaders);
    find_blocked(*stage.bvh, rays, shortcuts.hulls, visibility);
    for (std::size_t i = 0; i < block_size && shortcuts.repeats; i += lane_count) {
      store(visibility, i, hn::GatherIndex(float_tag, visibility.data(), load(leaders, i)));
    }
  }
  tally.shadow_rays += ray_count;
  tally.seen = tally.seen || any_above_zero(visibility);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(find_visibility_lanes);

void find_visibility(const Stage& stage, const Lighting& lighting, const Shortcuts& shortcuts, std::size_t light,
                     SurfacePoints& points, Rays& rays, LightTally& tally) {
  HWY_DYNAMIC_DISPATCH(find_visibility_lanes)(stage, lighting, shortcuts, light, points, rays, tally);
}

}  // namespace lambent
#endif
