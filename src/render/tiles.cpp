#include "render/tiles.h"

#include <pmmintrin.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "core/parallel.h"
#include "core/stopwatch.h"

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

/// Fills the renderer's pictures from the points that `kept` has of a block, or else traces it and gives `kept` those.
void shade_block(const Plan& plan, const Pixel& corner, std::span<const SampleBlock> blocks, std::size_t block,
                 TileRenderer& renderer, const Shader& shader, KeptTile* kept) {
  const auto read = [&](const ShadingPoints& points) {
    for (std::size_t k = 0; k < shader.readers.size(); ++k) shader.readers[k](points, renderer.pictures[k].color);
  };
  Workspace& work = renderer.work;
  for (SampleColors& colors : renderer.pictures) colors.color = {};
  if (kept != nullptr && block < kept->size()) {
    std::ranges::for_each((*kept)[block].layers, read);
    work.coverage = (*kept)[block].coverage;
  } else {
    std::vector<ShadingPoints> layers;
    trace_block(plan, corner, blocks[block], work, [&](int) {
      read(work.points.shading);
      if (kept != nullptr) layers.push_back(work.points.shading);
    });
    if (kept != nullptr) kept->push_back({work.coverage, std::move(layers)});
  }
  for (SampleColors& colors : renderer.pictures) colors.coverage = work.coverage;
}

/// Clamps the samples of `block`, which the renderer's pictures hold, and adds them to its sums if there are more.
void add_to_sums(const Plan& plan, const Shader& shader, std::size_t block, std::size_t samples,
                 TileRenderer& renderer) {
  const ImageSettings& image = plan.stage.scene->image;
  const bool may_leave_range = plan.stage.has_bounces || is_multisampled(image) || plan.lighting.separate_specular;
  for (std::size_t k = 0; k < renderer.pictures.size(); ++k) {
    if (may_leave_range && k < shader.lightings.size() && shader.lightings[k].clamp)
      clamp_samples(image, shader.lightings[k].finish, renderer.pictures[k]);
    if (samples == 1) continue;
    if (block == 0) renderer.sums[k] = {};
    if (plan.merges_samples) {
      accumulate(renderer.pictures[k], renderer.work.fragments, renderer.sums[k]);
    } else {
      accumulate(renderer.pictures[k], block, samples, renderer.sums[k]);
    }
  }
}

}  // namespace

FlushDenormals::FlushDenormals() : saved_{_mm_getcsr()} {
  _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }

Tally for_each_tile(const Scene& scene, const Region& region, std::size_t picture_count, const Progress& progress,
                    const std::function<void(const Pixel& corner, TileRenderer&)>& draw) {
  constexpr double seconds_between_reports = 0.1;  // while a run of tiles takes long
  const Region grid = tiles_under(region);
  const int tiles = grid.size.x * grid.size.y;
  const int run = std::max(1, 16 / scene.image.samples);  // tiles that a thread takes at a time
  Tally tally{.camera_rays = pixel_count(region) * static_cast<std::size_t>(scene.image.samples),
              .lights = std::vector<LightTally>(scene.lights.size())};
  std::atomic<int> next{0};
  std::mutex reporting;
  std::int64_t done = 0;  // in blocks, of which a tile has one for each sample of a pixel
  parallel_for(thread_count(), [&](std::size_t) {
    const FlushDenormals flush;
    const auto renderer = std::make_unique<TileRenderer>(scene, picture_count);
    std::int64_t blocks = 0;
    std::int64_t reported = 0;
    Stopwatch silence;
    const auto report = [&] {
      if (!progress) return;
      const std::scoped_lock lock{reporting};
      done += blocks - std::exchange(reported, blocks);
      progress(static_cast<double>(done) / tiles / scene.image.samples);
      silence.lap();
    };
    renderer->block_done = [&] {
      ++blocks;
      if (progress && silence.seconds() > seconds_between_reports) report();
    };
    for (int first = next.fetch_add(run); first < tiles; first = next.fetch_add(run)) {
      const int end = std::min(first + run, tiles);
      const std::int64_t blocks_after = blocks + std::int64_t{end - first} * scene.image.samples;
      for (int tile = first; tile < end; ++tile)
        draw((grid.corner + Pixel{tile % grid.size.x, tile / grid.size.x}) * tile_side, *renderer);
      blocks = blocks_after;
      report();
    }
    const std::scoped_lock lock{reporting};
    add(tally, renderer->work.tally);
  });
  return tally;
}

Shader shading_by(std::span<const Lighting> lightings) {
  Shader shader{.lightings = lightings};
  for (const Lighting& lighting : lightings) shader.readers.emplace_back(std::bind_front(shade, std::cref(lighting)));
  return shader;
}

void render_samples(const Plan& plan, const Pixel& corner, std::span<const SampleBlock> blocks, TileRenderer& renderer,
                    const Shader& shader, KeptTile* kept) {
  const std::size_t samples = blocks.size();
  if (plan.tile_lists) prepare_tile(*plan.tile_lists, corner, renderer.work.tile);
  if (shader.readers.empty()) return;
  if (shows_nothing(renderer.work.tile) && kept == nullptr && !has_varying_background(*plan.stage.scene)) {
    for (SampleColors& colors : renderer.pictures) colors = {};
    return;
  }
  for (std::size_t block = 0; block < samples; ++block) {
    throw_if_stopped(plan.stage);
    renderer.block = block;
    shade_block(plan, corner, blocks, block, renderer, shader, kept);
    add_to_sums(plan, shader, block, samples, renderer);
    if (renderer.block_done) renderer.block_done();
  }
  for (std::size_t k = 0; k < renderer.pictures.size() && samples > 1; ++k)
    take_means(renderer.sums[k], samples, renderer.pictures[k]);
}

}  // namespace lambent
