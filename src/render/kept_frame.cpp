#include "render/kept_frame.h"

#include <atomic>

namespace lambent {
namespace {

/// What is left decides the points. A value that is added to `Scene` counts as such unless it is cleared here.
void clear_coefficients(Scene& scene) {
  scene.ambient = Color{0};
  if (!has_bounces(scene)) scene.image.background = Color{0};  // else it takes part in clamping
  scene.image.encoding = {};
  scene.image.rounding = {};
  scene.shading.specular_model = {};
  for (Material& material : scene.materials) {
    material.colors = {};
    material.shininess = 0;
    material.specular_model.reset();
  }
  for (Light& light : scene.lights) {
    // No shadow ray goes to a dark light.
    light.intensity = Vec3f{(light.color + light.specular) * light.intensity} == Vec3f{0} ? 0 : 1;
    light.color = light.specular = light.ambient = Color{0};
  }
}

std::size_t tile_count(const ImageSettings& image) {
  const Pixel tiles = (whole_image(image).size + (tile_side - 1)) / tile_side;
  return pixel_index(tiles.x, {0, tiles.y});
}

std::size_t bytes_of(const KeptTile& tile, std::size_t lights) {
  std::size_t bytes = 0;
  for (const KeptBlock& block : tile)
    bytes += sizeof(block) + block.layers.size() * (sizeof(ShadingPoints) + lights * sizeof(Floats));
  return bytes;
}

}  // namespace

bool has_same_points(Scene a, Scene b) {
  clear_coefficients(a);
  clear_coefficients(b);
  return a == b;
}

bool KeptFrame::is_ready_for(const Scene& scene) const { return finished_ && has_same_points(*scene_, scene); }

Frame KeptFrame::render(Scene scene, BvhCache& bvhs, RenderSettings settings) {
  auto next = std::make_unique<const Scene>(std::move(scene));
  if (scene_ && has_same_points(*scene_, *next)) {
    stage_ = restage(stage_, *next);
  } else {
    stage_ = build_stage(*next, bvhs);
    tiles_.assign(tile_count(next->image), {});
    finished_ = false;
  }
  scene_ = std::move(next);
  std::atomic<std::size_t> bytes{0};
  for (const KeptTile& tile : tiles_) bytes += bytes_of(tile, scene_->lights.size());
  settings.kept = [&](std::size_t tile, const std::function<void(KeptTile*)>& expose) {
    KeptTile& kept = tiles_[tile];
    if (!kept.empty() || bytes >= most_bytes_) return expose(kept.empty() ? nullptr : &kept);
    expose(&kept);
    bytes += bytes_of(kept, scene_->lights.size());
  };
  Frame frame = lambent::render(stage_, settings);
  finished_ = true;
  return frame;
}

}  // namespace lambent
