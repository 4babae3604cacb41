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
void add_sky(const Scene& scene, const Lighting& lighting, const Mat3& axes, std::vector<LightSample>& samples) {
  const bool has_detail = std::ranges::any_of(scene.lights, [](const Light& light) { return light.map != nullptr; });
  const int count = has_detail ? 1 << 15 : 1 << 8;
  for (int i = 0; i < count; ++i) {
    const Vec3f direction{axes * on_rings(i, count)};
    Vec3f radiance = lighting.ambient;
    for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
      const LightConstants& light = lighting.lights[k];
      if (light.hemisphere) radiance += light.ambient + light.ambient_slope * glm::dot(light.position, direction);
      if (light.environment != nullptr && casts_shadows(scene, k))
        radiance += light.diffuse * light.environment->radiance(light.to_map * direction);
    }
    samples.push_back({direction, 0, brightness(radiance) / count});
  }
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
    const Mat3 facing = axes_around(get(at.to_light, 0));
    for (int i = 0; i < count && weight > 0; ++i)
      samples.push_back(
          {light.position + Vec3f{facing * Vec3{Vec2{on_rings(i, count)}, 0}} * light.radius, light.w, weight / count});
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

/// Fills the texels of one phase in a block of squares, which starts at square number `first`.
void trace_texels(const Stage& stage, std::span<const LightSample> lights, int phase, int first, GroundShadow& shadow) {
  const FlushDenormals flush;
  throw_if_stopped(stage);
  const Ground& ground = *stage.scene->ground;
  const double distance = ground.distance * stage.space.scale;
  const Pixel squares = shadow.size / square_side;
  std::vector<std::size_t> texels;
  Rays rays{};
  for (int square = first; square < squares.x * squares.y && texels.size() < block_size; ++square) {
    const Pixel texel =
        Pixel{square % squares.x, square / squares.x} * square_side + Pixel{phase % square_side, phase / square_side};
    // A little below the ground, so that a face which lies on it blocks the light.
    const Vec3 place{Vec2{texel} * shadow.texel_size, -shadow.texel_size.x / 16};
    put(rays.origin, texels.size(), shadow.axes * (shadow.corner + place));
    texels.push_back(pixel_index(shadow.size.x, texel));
  }
  rays.far.fill(-1);
  for (int k = 0; k < rays_for_a_texel; ++k) {
    const int number = k * phases + (phase + 7 * k) % phases;
    const LightSample& light = lights[static_cast<std::size_t>(number)];
    // With such lengths, what lies a share x of the distance to the side counts (1 - x)^2 times.
    const double length = distance * (1 - std::sqrt(glm::fract(0.5 + std::numbers::sqrt2 * number)));
    for (std::size_t i = 0; i < texels.size(); ++i) {
      const Vec3f to_light = light.position - get(rays.origin, i) * light.w;
      put(rays.direction, i, to_light);
      const float sideways = glm::length(glm::cross(to_light, Vec3f{ground.up}));
      rays.far[i] = std::min(static_cast<float>(length) / sideways, shadow_ray_end / light.w);
    }
    Floats seen;
    seen.fill(1);
    find_transmittance(stage, rays, {}, seen);
    for (std::size_t i = 0; i < texels.size(); ++i)
      shadow.darkness[texels[i]] += (1 - seen[i]) * static_cast<float>(ground.opacity / rays_for_a_texel);
  }
}

/// Two boxes of a square's width along each axis, which together shift nothing. The rim keeps the rows apart.
void blur_squares(GroundShadow& shadow) {
  std::vector<float>& values = shadow.darkness;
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
  GroundShadow shadow{axes_around(ground.up)};
  const Bounds casters = bounds_along(shadow.axes, scene.objects, &Object::casts_shadows);
  if (is_empty(casters) || !scene.shading.shadows || ground.opacity == 0) return nullptr;

  const Vec3 middle =
      (Vec3{Vec2{center(casters)}, ground.height} - stage.space.origin * shadow.axes) * stage.space.scale;
  const Vec2 extent = 2.0 * (Vec2{half_size(casters)} + ground.distance) * stage.space.scale;
  if (!(glm::length(middle) + glm::length(extent) < 0x1p40)) return nullptr;  // too faint or too far to show
  const double texels = std::clamp(static_cast<double>(scene.image.width) * scene.image.height / 8, 0x1p12, 0x1p16);
  const Vec2 squares =
      glm::ceil(glm::min(extent * std::sqrt(texels / (extent.x * extent.y)) / double{square_side}, 256.0));
  shadow.size = (Pixel{squares} + 4) * square_side;  // two squares of rim on each side
  shadow.texel_size = extent / (squares * double{square_side});
  shadow.corner = middle - Vec3{Vec2{shadow.size - 1} / 2.0 * shadow.texel_size, 0};
  shadow.darkness.resize(pixel_count(Region{.size = shadow.size}));

  const Lighting lighting = lighting_of(scene, stage.space, false);
  std::vector<LightSample> lights;
  add_sky(scene, lighting, shadow.axes, lights);
  add_lamps(scene, lighting, shadow.axes * middle, lights);
  lights = resampled(lights);
  if (lights.empty()) return nullptr;
  const std::size_t blocks = (shadow.darkness.size() / phases + block_size - 1) / block_size;
  parallel_for(blocks * phases, [&](std::size_t job) {
    trace_texels(stage, lights, static_cast<int>(job % phases), static_cast<int>(job / phases * block_size), shadow);
  });
  blur_squares(shadow);
  return std::make_shared<const GroundShadow>(std::move(shadow));
}

float darkness_along(const GroundShadow& shadow, const Rays& rays, std::size_t i) {
  const Vec3 origin = Vec3{get(rays.origin, i)} * shadow.axes - shadow.corner;
  const Vec3 direction = Vec3{get(rays.direction, i)} * shadow.axes;
  if (origin.z < 0 || direction.z >= 0) return 0;
  const Vec2 at = Vec2{origin - direction * (origin.z / direction.z)} / shadow.texel_size;
  if (!(at.x >= 0 && at.y >= 0 && at.x < shadow.size.x - 1 && at.y < shadow.size.y - 1)) return 0;
  const Pixel texel{at};
  const Vec2f share{at - Vec2{texel}};
  const auto along_row = [&](int row) {
    const std::size_t first = pixel_index(shadow.size.x, texel + Pixel{0, row});
    return glm::mix(shadow.darkness[first], shadow.darkness[first + 1], share.x);
  };
  return glm::mix(along_row(0), along_row(1), share.y);
}

}  // namespace lambent
