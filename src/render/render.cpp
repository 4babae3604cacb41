#include "render/render.h"

namespace lambent {
namespace {

Expose shading_by(const Lighting& lighting) {
  return
      [&](const ShadingPoints& points, std::span<Exposure> exposures) { shade(lighting, points, exposures[0].color); };
}

}  // namespace

std::uint64_t shadow_ray_count(const Tally& tally) {
  std::uint64_t count = 0;
  for (const LightTally& light : tally.lights) count += light.shadow_rays;
  return count;
}

Plan plan_for(const Stage& stage, const RenderSettings& settings) {
  const bool clamp = stage.scene->shading.clamp.value_or(settings.format.type != ChannelType::float32);
  Plan plan{stage, lighting_of(*stage.scene, stage.space, clamp), settings.shortcuts, settings.tampering.points};
  for (const auto& change : settings.tampering.lighting) change(plan.lighting);
  return plan;
}

Frame render(const Stage& stage, const RenderSettings& settings) {
  const ImageSettings& image = stage.scene->image;
  const Region region = settings.region.value_or(whole_image(image));
  const Plan plan = plan_for(stage, settings);
  const std::vector<SampleBlock> blocks = tile_samples(image);
  const Expose expose = shading_by(plan.lighting);
  Frame frame{.image = make_image(region.size.x, region.size.y, settings.format)};
  frame.tally = for_each_tile(*stage.scene, region, 1, settings.progress, [&](const Pixel& corner, Darkroom& room) {
    const std::size_t tile = pixel_index((image.width + tile_side - 1) / tile_side, corner / tile_side);
    expose_pixels(plan, corner, blocks, room, expose, tile < settings.kept.size() ? &settings.kept[tile] : nullptr);
    Exposure& means = room.exposures[0];
    bool& colored = room.work.tally.colored;
    for (std::size_t i = 0; i < block_size && !colored; ++i) colored = get(means.color, i) != Vec3f{0};
    develop(means, image, plan.lighting.clamp, corner - region.corner, frame.image);
  });
  return frame;
}

std::vector<Vec4f> render_pixels(const Stage& stage, const RenderSettings& settings, std::span<const Pixel> pixels) {
  const FlushDenormals flush;
  const ImageSettings& image = stage.scene->image;
  const Plan plan = plan_for(stage, settings);
  const auto room = std::make_unique<Darkroom>(*stage.scene, 1);
  Image tile = make_image(tile_side, tile_side, settings.format);
  std::vector<Vec4f> values;
  for (std::size_t first = 0; first < pixels.size(); first += block_size) {
    TilePixels some;
    for (std::size_t i = 0; i < block_size; ++i) some[i] = pixels[std::min(first + i, pixels.size() - 1)];
    expose_pixels(plan, Pixel{0}, sample_blocks(image, some), *room, shading_by(plan.lighting));
    develop(room->exposures[0], image, plan.lighting.clamp, Pixel{0}, tile);
    for (std::size_t i = 0; i < std::min(block_size, pixels.size() - first); ++i) {
      values.emplace_back(stored_values(tile, pixel_in_tile(i)));
    }
  }
  return values;
}

}  // namespace lambent
