#include "render/render.h"

namespace lambent {
namespace {

Lighting lighting_for(const Stage& stage, const Variant& variant, const RenderSettings& settings) {
  const bool clamp = variant.scene->shading.clamp.value_or(variant.format.type != ChannelType::float32);
  Lighting lighting = lighting_of(*variant.scene, stage.space, clamp);
  for (const auto& change : settings.lighting_changes) change(lighting);
  return lighting;
}

}  // namespace

std::uint64_t shadow_ray_count(const Tally& tally) {
  std::uint64_t count = 0;
  for (const LightTally& light : tally.lights) count += light.shadow_rays;
  return count;
}

Plan plan_for(const Stage& stage, const RenderSettings& settings) {
  return {stage, lighting_for(stage, {stage.scene, settings.format}, settings), settings.shortcuts};
}

Frames render_variants(const Stage& stage, std::span<const Variant> variants, const RenderSettings& settings) {
  const ImageSettings& image = stage.scene->image;
  const Region region = settings.region.value_or(whole_image(image));
  Plan plan = plan_for(stage, settings);
  const std::vector<SampleBlock> blocks = tile_samples(image);
  std::vector<Lighting> lightings;
  Frames frames;
  for (const Variant& variant : variants) {
    lightings.push_back(lighting_for(stage, variant, settings));
    frames.images.push_back(make_image(region.size.x, region.size.y, variant.format));
  }
  Shader shader = shading_by(lightings);
  std::ranges::copy(settings.readers, std::back_inserter(shader.readers));
  prepare_shortcuts(plan, region, blocks);
  if (settings.kept) plan.merges_samples = false;
  const auto draw = [&](const Pixel& corner, TileRenderer& renderer) {
    render_samples(plan, corner, blocks, renderer, shader, settings.kept ? settings.kept(corner) : nullptr);
    const std::span means{renderer.pictures};
    if (settings.read_tile) settings.read_tile(corner, means.subspan(variants.size()), renderer.work);
    bool& colored = renderer.work.tally.colored;
    for (std::size_t i = 0; i < block_size && !colored && !variants.empty(); ++i)
      colored = get(means[0].color, i) != Vec3f{0};
    for (std::size_t k = 0; k < variants.size(); ++k)
      write_pixels(means[k], variants[k].scene->image, lightings[k], corner - region.corner, frames.images[k]);
  };
  frames.tally = for_each_tile(*stage.scene, region, shader.readers.size(), settings.progress, draw);
  return frames;
}

Frame render(const Stage& stage, const RenderSettings& settings) {
  Frames frames = render_variants(stage, std::array{Variant{stage.scene, settings.format}}, settings);
  return {std::move(frames.images[0]), frames.tally};
}

std::vector<Vec4f> render_pixels(const Stage& stage, const RenderSettings& settings, std::span<const Pixel> pixels) {
  const FlushDenormals flush;
  const ImageSettings& image = stage.scene->image;
  const Plan plan = plan_for(stage, settings);
  const auto renderer = std::make_unique<TileRenderer>(*stage.scene, 1);
  Image tile = make_image(tile_side, tile_side, settings.format);
  std::vector<Vec4f> values;
  for (std::size_t first = 0; first < pixels.size(); first += block_size) {
    TilePixels some;
    for (std::size_t i = 0; i < block_size; ++i) some[i] = pixels[std::min(first + i, pixels.size() - 1)];
    render_samples(plan, Pixel{0}, sample_blocks(image, some), *renderer, shading_by({&plan.lighting, 1}));
    write_pixels(renderer->pictures[0], image, plan.lighting, Pixel{0}, tile);
    for (std::size_t i = 0; i < std::min(block_size, pixels.size() - first); ++i) {
      values.emplace_back(stored_values(tile, pixel_in_tile(i)));
    }
  }
  return values;
}

}  // namespace lambent
