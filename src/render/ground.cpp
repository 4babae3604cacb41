#include "render/ground.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "render/contacts.h"
#include "render/tiles.h"

namespace lambent {
namespace {

// The texels of each square of the map share out the directions to the lights, and a blur puts them together again.
// Keller and Heidrich, "Interleaved Sampling", 2001.
constexpr int square_side = 4;
constexpr int phases = square_side * square_side;
constexpr int rays_for_a_texel = 16;
constexpr int rim = 2 * square_side;  // in texels

/// Where some of the ground's light comes from. `position` and `w` are as in `LightConstants`.
struct LightSample {
  Vec3f position;
  float w;
  double weight;
};

double brightness(const Vec3f& color) { return color.x + color.y + color.z; }

/// Point `index` of rings that fill the unit disk evenly. It lies next to the one before it.
Vec3 on_rings(int index, int count) {
  const int in_a_ring = count / rays_for_a_texel;
  const int ring = index / in_a_ring;
  const double share = (ring + glm::fract(std::numbers::phi * index)) / rays_for_a_texel;
  const double turn = 2 * pi * (1.0 * index / in_a_ring + std::numbers::phi * ring);
  return {Vec2{std::cos(turn), std::sin(turn)} * std::sqrt(share), std::sqrt(1 - share)};
}

/// Ambient light and environments, by the cosine.
std::vector<LightSample> sample_sky(const Scene& scene, const Lighting& lighting, const Mat3& axes) {
  const bool has_detail = std::ranges::any_of(scene.lights, [](const Light& light) { return light.map != nullptr; });
  const int count = has_detail ? 1 << 15 : 1 << 8;
  std::vector<LightSample> samples(static_cast<std::size_t>(count));
  parallel_for(samples.size(), [&](std::size_t i) {
    const Vec3f direction{axes * on_rings(static_cast<int>(i), count)};
    Vec3f radiance = lighting.ambient;
    for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
      const LightConstants& light = lighting.lights[k];
      if (light.hemisphere) radiance += light.ambient + light.ambient_slope * glm::dot(light.position, direction);
      if (light.environment != nullptr && casts_shadows(scene, k))
        radiance += light.diffuse * light.environment->radiance(light.to_map * direction);
    }
    samples[i] = {direction, 0, brightness(radiance) / count};
  });
  return samples;
}

/// The other lights, each as bright as it is at `middle`.
void add_lamps(const Scene& scene, const Lighting& lighting, const Vec3& middle, std::vector<LightSample>& samples) {
  constexpr int count = phases * rays_for_a_texel;
  const auto points = std::make_unique<ShadingPoints>();
  put(points->position, 0, middle);
  put(points->normal, 0, scene.ground->up);
  for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
    if (!has_one_direction(scene.lights[k]) || !casts_shadows(scene, k)) continue;
    const LightConstants& light = lighting.lights[k];
    LightFactors at;
    find_factors(lighting, k, *points, at);
    const double weight = brightness(light.diffuse) * std::max(at.n_dot_l[0], 0.0F) * at.attenuation[0] * at.spot[0];
    const LightConstants caster = as_caster(light);
    const Mat3 facing = axes_around(unit_or_zero(Vec3{caster.position} - middle * double{caster.w}));
    for (int i = 0; i < count && weight > 0; ++i)
      samples.push_back({caster.position + Vec3f{facing * Vec3{Vec2{on_rings(i, count)}, 0}} * caster.radius, caster.w,
                         weight / count});
  }
}

/// As many samples as a square has rays, drawn evenly by weight. None if all is dark.
std::vector<LightSample> resampled(std::span<const LightSample> samples) {
  constexpr std::size_t count = std::size_t{phases} * rays_for_a_texel;
  double total = 0;
  for (const LightSample& sample : samples) total += sample.weight;
  std::vector<LightSample> drawn;
  double sum = 0;
  for (const LightSample& sample : samples) {
    sum += sample.weight;
    while (static_cast<double>(drawn.size()) + 0.5 < sum / total * count) drawn.push_back(sample);
  }
  return drawn;
}

/// Where a line meets the ground from above; NaN if it does not.
Vec3 point_on_ground(const GroundShadow& shadow, const Vec3& origin, const Vec3& direction) {
  const double fall = -glm::dot(direction, shadow.up);
  return fall > 0 ? origin + direction * ((glm::dot(origin, shadow.up) - shadow.height) / fall) : Vec3{NAN};
}

/// Fills the texels of one phase in a block of squares, which starts at square number `first`. `reach` is the part of
/// the ground that can have a shadow, in the axes around its normal.
void trace_texels(const Stage& stage, std::span<const LightSample> lights, const Bounds& reach, int phase, int first,
                  GroundShadow& shadow) {
  const FlushDenormals flush;
  throw_if_stopped(stage);
  const Scene& scene = *stage.scene;
  const double distance = scene.ground->distance * stage.space.scale;
  const Mat3 axes = axes_around(shadow.up);
  const Vec2 half_frame = Vec2{scene.image.width, scene.image.height} / 2.0;
  const Pixel squares = shadow.size / square_side;
  std::vector<std::size_t> texels;
  Rays rays{};
  for (int square = first; square < std::min(squares.x * squares.y, first + int{block_size}); ++square) {
    const Pixel texel =
        Pixel{square % squares.x, square / squares.x} * square_side + Pixel{phase % square_side, phase / square_side};
    const Vec2 pixel = Vec2{shadow.region.corner} + Vec2{texel - rim} * shadow.texel_size;
    const Vec2 at = ((pixel + (scene.image.pixel_center - 0.5)) / half_frame - 1.0) * Vec2{1, -1};
    const Vec3 point = point_on_ground(shadow, value_at(stage.view.origin, at), value_at(stage.view.direction, at));
    if (std::isnan(pixel_of(shadow.screen, point).x) || !contains(reach, {Vec2{point * axes}, reach.low.z})) continue;
    put(rays.origin, texels.size(), point - shadow.up * (distance / 1000));  // so that a face on the ground blocks
    texels.push_back(pixel_index(shadow.size.x, texel));
  }
  rays.far.fill(-1);
  for (int k = 0; k < rays_for_a_texel && !texels.empty(); ++k) {
    // The strides 7 and sqrt 2 keep a texel's directions, and their lengths, from lining up.
    const int number = k * phases + (phase + 7 * k) % phases;
    const LightSample& light = lights[static_cast<std::size_t>(number)];
    // With such lengths, what lies a share x of the distance to the side counts (1 - x)^2 times.
    const double length = distance * (1 - std::sqrt(glm::fract(0.5 + std::numbers::sqrt2 * number)));
    for (std::size_t i = 0; i < texels.size(); ++i) {
      const Vec3f to_light = light.position - get(rays.origin, i) * light.w;
      put(rays.direction, i, to_light);
      const float sideways = glm::length(glm::cross(to_light, Vec3f{shadow.up}));
      rays.far[i] = std::min(static_cast<float>(length) / sideways, shadow_ray_end / light.w);
    }
    Floats seen;
    seen.fill(1);
    find_transmittance(stage, rays, {}, seen);
    for (std::size_t i = 0; i < texels.size(); ++i)
      shadow.occlusion[texels[i]] += (1 - seen[i]) * static_cast<float>(scene.ground->opacity / rays_for_a_texel);
  }
}

/// Two boxes of a square's width along each axis, which together shift nothing. The rim keeps the rows apart.
void blur_squares(GroundShadow& shadow) {
  std::vector<float>& values = shadow.occlusion;
  for (int pass = 0; pass < 4; ++pass) {
    const auto step = static_cast<std::size_t>(pass < 2 ? 1 : shadow.size.x);
    for (std::size_t i = 0; i + square_side * step < values.size(); ++i) {
      for (std::size_t k = 1; k < square_side; ++k) values[i] += values[i + k * step];
      values[i] /= square_side;
    }
    std::ranges::reverse(values);
  }
}

}  // namespace

std::shared_ptr<const GroundShadow> cast_ground_shadow(const Stage& stage) {
  const Scene& scene = *stage.scene;
  const Ground& ground = *scene.ground;
  const Mat3 axes = axes_around(ground.up);
  const Bounds casters = framing_bounds(axes, scene.objects, &Object::casts_shadows);
  if (is_empty(casters) || !scene.shading.shadows || ground.opacity == 0) return nullptr;
  const Vec3 middle = (Vec3{Vec2{center(casters)}, ground.height} - stage.space.origin * axes) * stage.space.scale;
  const Vec3 half{(Vec2{half_size(casters)} + ground.distance) * stage.space.scale, 0};
  if (!(glm::length(middle) + glm::length(half) < 0x1p40)) return nullptr;  // too faint or too far to show
  const Bounds reach{middle - half, middle + half};

  GroundShadow shadow{screen_map(stage), ground.up, middle.z};
  const Region frame = whole_image(scene.image);
  shadow.region = pixels_under(shadow.screen, shadow.screen.matrix * Mat4{axes}, reach, 0, frame);
  const auto area = static_cast<double>(pixel_count(shadow.region));
  if (area == 0) return nullptr;
  const double texels = std::clamp(static_cast<double>(pixel_count(frame)) / 8, 0x1p12, 0x1p16);
  const double foreshortening = std::max(std::abs(glm::dot(stage.view.forward, ground.up)), 0.3);
  shadow.texel_size = Vec2{1, foreshortening} * std::sqrt(area / texels / foreshortening);
  shadow.size =
      Pixel{glm::ceil(Vec2{shadow.region.size} / shadow.texel_size / double{square_side})} * square_side + 2 * rim;
  shadow.occlusion.resize(pixel_count(Region{.size = shadow.size}));

  const Lighting lighting = lighting_of(scene, stage.space, false);
  std::vector<LightSample> lights = sample_sky(scene, lighting, axes);
  add_lamps(scene, lighting, axes * middle, lights);
  lights = resampled(lights);
  if (lights.empty()) return nullptr;
  const std::size_t blocks = (shadow.occlusion.size() / phases + block_size - 1) / block_size;
  parallel_for(blocks * phases, [&](std::size_t job) {
    trace_texels(stage, lights, reach, static_cast<int>(job % phases), static_cast<int>(job / phases * block_size),
                 shadow);
  });
  blur_squares(shadow);
  return std::make_shared<const GroundShadow>(std::move(shadow));
}

float occlusion_along(const Stage& stage, const Rays& rays, std::size_t i, const std::optional<Vec2>& sample) {
  const GroundShadow& shadow = *stage.ground;
  const Vec3 origin = get(rays.origin, i);
  if (glm::dot(origin, shadow.up) < shadow.height) return 0;
  const Vec2 pixel =
      sample ? *sample : pixel_of(shadow.screen, point_on_ground(shadow, origin, get(rays.direction, i)));
  const Vec2 at = (pixel - Vec2{shadow.region.corner}) / shadow.texel_size + double{rim};
  const Vec2 end{shadow.size - square_side};  // the blur has spoilt the outer half of the rim
  if (!(at.x >= square_side && at.y >= square_side && at.x < end.x && at.y < end.y)) return 0;
  const Pixel texel{at};
  const Vec2f share{at - Vec2{texel}};
  const auto along_row = [&](int row) {
    const std::size_t first = pixel_index(shadow.size.x, texel + Pixel{0, row});
    return glm::mix(shadow.occlusion[first], shadow.occlusion[first + 1], share.x);
  };
  const float occlusion = glm::mix(along_row(0), along_row(1), share.y);
  if (occlusion == 0 || !stage.scene->ground->fades_at_border) return occlusion;
  const Vec2 frame{stage.scene->image.width, stage.scene->image.height};
  const Vec2f left{glm::smoothstep(0.0, std::min(frame.x, frame.y) / 10, glm::min(pixel, frame - pixel) - 1.0)};
  return occlusion * left.x * left.y;
}

}  // namespace lambent
