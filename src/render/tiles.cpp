#include "render/tiles.h"

#include <pmmintrin.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/parallel.h"

namespace lambent {
namespace {

void add(Tally& total, const Tally& part) {
  total.hit = total.hit || part.hit;
  total.colored = total.colored || part.colored;
  for (std::size_t i = 0; i < total.lights.size(); ++i) {
    total.lights[i].shadow_rays += part.lights[i].shadow_rays;
    total.lights[i].faced = total.lights[i].faced || part.lights[i].faced;
    total.lights[i].seen = total.lights[i].seen || part.lights[i].seen;
  }
}

void expose_traced(const Plan& plan, const Pixel& corner, const SampleBlock& samples, Darkroom& room,
                   const Expose& expose, KeptBlock* kept) {
  const ShadingPoints& points = room.work.points.shading;
  trace_block(plan, corner, samples, room.work, [&](int) {
    expose(points, room.exposures);
    if (kept != nullptr) kept->layers.push_back(points);
  });
  for (Exposure& exposure : room.exposures) exposure.coverage = room.work.coverage;
  if (kept != nullptr) kept->coverage = room.work.coverage;
}

void expose_kept(const KeptBlock& kept, Darkroom& room, const Expose& expose) {
  for (const ShadingPoints& layer : kept.layers) expose(layer, room.exposures);
  for (Exposure& exposure : room.exposures) exposure.coverage = kept.coverage;
}

/// Points that were each clamped can still leave [0, 1]: several surfaces add up, and a blend of corners may be carried
/// past its triangle. Room is left for the background, which the film adds later.
void clamp_samples(const ImageSettings& image, Exposure& samples) {
  const Vec3f background{image.transparent ? Color{0} : glm::min(image.background, 1.0)};
  for (std::size_t i = 0; i < block_size; ++i)
    put(samples.color, i, glm::clamp(get(samples.color, i), Vec3f{0}, 1.0F - background * (1 - samples.coverage[i])));
}

}  // namespace

FlushDenormals::FlushDenormals() : saved_{_mm_getcsr()} {
  _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }

Tally for_each_tile(const Scene& scene, const Region& region, std::size_t pictures, const Progress& progress,
                    const std::function<void(const Pixel& corner, Darkroom&)>& draw) {
  const Pixel origin = region.corner / tile_side;
  const Pixel extent = (region.corner + region.size + (tile_side - 1)) / tile_side - origin;
  const int tiles = extent.x * extent.y;
  const int run = std::max(1, 16 / scene.image.samples);  // tiles that a thread takes at a time
  Tally tally{
      .camera_rays = pixel_index(region.size.x, {0, region.size.y}) * static_cast<std::size_t>(scene.image.samples),
      .lights = std::vector<LightTally>(scene.lights.size())};
  std::atomic<int> next{0};
  std::mutex reporting;
  int done = 0;
  parallel_for(thread_count(), [&](std::size_t) {
    const FlushDenormals flush;
    const auto room = std::make_unique<Darkroom>(scene, pictures);
    for (int first = next.fetch_add(run); first < tiles; first = next.fetch_add(run)) {
      const int end = std::min(first + run, tiles);
      for (int tile = first; tile < end; ++tile)
        draw((origin + Pixel{tile % extent.x, tile / extent.x}) * tile_side, *room);
      const std::scoped_lock lock{reporting};
      done += end - first;
      if (progress) progress(static_cast<double>(done) / tiles);
    }
    const std::scoped_lock lock{reporting};
    add(tally, room->work.tally);
  });
  return tally;
}

Expose shading_by(std::span<const Lighting> lightings) {
  return [lightings](const ShadingPoints& points, std::span<Exposure> exposures) {
    for (std::size_t k = 0; k < lightings.size(); ++k) shade(lightings[k], points, exposures[k].color);
  };
}

void expose_pixels(const Plan& plan, const Pixel& corner, std::span<const SampleBlock> blocks, Darkroom& room,
                   const Expose& expose, KeptTile* kept) {
  const std::size_t samples = blocks.size();
  const bool clamp = plan.lighting.clamp && (plan.stage.has_bounces || is_multisampled(plan.stage.scene->image));
  for (std::size_t block = 0; block < samples; ++block) {
    for (Exposure& exposure : room.exposures) exposure.color = {};
    if (kept != nullptr && block < kept->size()) {
      expose_kept((*kept)[block], room, expose);
    } else {
      expose_traced(plan, corner, blocks[block], room, expose, kept != nullptr ? &kept->emplace_back() : nullptr);
    }
    for (std::size_t k = 0; k < room.exposures.size(); ++k) {
      if (clamp) clamp_samples(plan.stage.scene->image, room.exposures[k]);
      if (samples > 1) accumulate(room.exposures[k], block, samples, room.sums[k]);
    }
  }
  for (std::size_t k = 0; k < room.exposures.size() && samples > 1; ++k)
    take_means(room.sums[k], samples, room.exposures[k]);
}

}  // namespace lambent
