#include "render/kept_frame.h"

#include <atomic>

#include "scene/scene_keys.h"

namespace lambent {
namespace {

void clear_shading_values(auto& owner) {
  for (const Key& key : keys_of(owner)) {
    if (key.stale == Stale::shading) key.field.set(Vec3{0});
  }
}

/// Clears all that only the lighting equation and the film read, so that what is left decides the points.
void clear_coefficients(Scene& scene) {
  if (!has_bounces(scene)) clear_shading_values(scene.image);  // else the background takes part in clamping
  if (scene.fog) clear_shading_values(*scene.fog);
  scene.image.encoding = {};
  scene.image.tone_map = {};
  scene.image.blending = {};
  scene.shading.divide_by_pi = {};
  scene.image.rounding = {};
  const bool gathers = has_environment(scene);
  if (!gathers) scene.shading.specular_model = {};
  for (Material& material : scene.materials) {
    const Material old = material;
    clear_shading_values(material);
    if (!is_ggx(material)) material.specular_model.reset();
    // Rays to an environment follow the lobes, and those through glass carry its colours.
    if (is_glass(old)) material = old;
    if (!gathers) continue;
    material.specular_model = old.specular_model;
    material.shininess = old.shininess;
    material.colors[ks] = Color{old.colors[ks] == Color{0} ? 0.0 : 1.0};
    material.pbr = old.pbr;
    material.pbr.metallic = is_glass(old) ? old.pbr.metallic : 0;
  }
  if (scene.ground) return;  // its shadow is weighted by the lights' brightness
  clear_shading_values(scene);
  for (Light& light : scene.lights) {
    const bool is_dark = Vec3f{(light.color + light.specular) * light.intensity} == Vec3f{0};
    clear_shading_values(light);
    light.intensity = is_dark ? 0 : 1;  // no shadow ray goes to a dark light
  }
}

std::size_t bytes_of(const KeptTile& tile, std::size_t lights) {
  std::size_t bytes = 0;
  for (const KeptBlock& block : tile) {
    bytes += sizeof(block);
    for (const ShadingPoints& points : block.layers)
      bytes += sizeof(points) + lights * sizeof(Floats) + points.pbr_tints.size() * sizeof(PbrTints) +
               points.gathered.size() * sizeof(LightSums);
  }
  return bytes;
}

}  // namespace

bool has_same_points(Scene a, Scene b) {
  clear_coefficients(a);
  clear_coefficients(b);
  return a == b;
}

bool shading_keeps_points(const Scene& scene) {
  return !scene.ground && !has_environment(scene) && std::ranges::none_of(scene.materials, is_glass);
}

bool KeptFrame::is_ready_for(const Scene& scene) const { return finished_ && has_same_points(*scene_, scene); }

Frame KeptFrame::render(Scene scene, BvhCache& bvhs, RenderSettings settings) {
  auto next = std::make_unique<const Scene>(std::move(scene));
  if (scene_ && has_same_points(*scene_, *next)) {
    stage_ = restage(stage_, *next);
  } else {
    stage_ = build_stage(*next, bvhs);
    tiles_.assign(pixel_count(tiles_under(whole_image(next->image))), {});
    finished_ = false;
  }
  scene_ = std::move(next);
  const int columns = tiles_under(whole_image(scene_->image)).size.x;
  const auto tile_at = [&](const Pixel& corner) { return &tiles_[pixel_index(columns, corner / tile_side)]; };
  std::atomic<std::size_t> bytes{0};  // of the tiles so far; those that are kept come first
  settings.kept = [&](const Pixel& corner) {
    return bytes < most_bytes_ || !tile_at(corner)->empty() ? tile_at(corner) : nullptr;
  };
  settings.read_tile = [&](const Pixel& corner, auto, auto&) {
    bytes += bytes_of(*tile_at(corner), scene_->lights.size());
  };
  if (finished_)
    settings.shortcuts.tile_lists = settings.shortcuts.shafts = false;  // few tiles, if any, are traced again
  Frame frame = lambent::render(stage_, settings);
  finished_ = true;
  return frame;
}

}  // namespace lambent
