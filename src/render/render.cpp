#include "render/render.h"

#include <pmmintrin.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/parallel.h"
#include "render/camera_rays.h"
#include "render/film.h"
#include "render/maps.h"
#include "trace/trace.h"

namespace lambent {
namespace {

/// Treats denormal numbers as zero on this thread while it lives; they would slow Embree and the shading many times.
class FlushDenormals {
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
};

/// What every tile of a frame reads.
struct Plan {
  const Stage& stage;
  Lighting lighting;
  std::vector<SampleBlock> samples;
  Shortcuts shortcuts;
};

/// One thread's working space.
struct Workspace {
  Rays camera_rays;
  Hits hits;
  SurfacePoints points;
  Rays shadow_rays;
  Exposure exposure;
  TileSums sums;
  Tally tally;
};

/// The trace loop: from a block of camera rays to their colours.
void trace_block(const Plan& plan, Workspace& work) {
  const Scene& scene = *plan.stage.scene;
  const Targets targets = scene.shading.back_faces == BackFaces::cull ? Targets::visible_fronts : Targets::visible;
  find_nearest(*plan.stage.bvh, work.camera_rays, targets, work.hits);
  std::ranges::transform(work.hits.shape, work.exposure.coverage.begin(),
                         [](std::int32_t shape) { return shape == no_shape ? 0.0F : 1.0F; });
  work.exposure.color = {};
  for (int layer = 0, layers = 1; layer < layers; ++layer) {
    layers = make_points(plan.stage, work.camera_rays, work.hits, layer, work.points);
    if (layers == 0) return;
    if (work.points.shading.tinted) apply_maps(scene, work.points);
    Shortcuts shortcuts = plan.shortcuts;
    shortcuts.repeats = shortcuts.repeats && layers > 1;  // only vertices repeat
    find_visibility(plan.stage, plan.lighting, shortcuts, work.points, work.shadow_rays, work.tally.lights);
    shade(plan.lighting, work.points.shading, work.exposure.color);
  }
  work.tally.hit = true;
  for (std::size_t i = 0; i < block_size && !work.tally.colored; ++i) {
    work.tally.colored = get(work.exposure.color, i) != Vec3f{0};
  }
}

void render_tile(const Plan& plan, const Pixel& corner, Workspace& work, Image& image) {
  const std::size_t samples = plan.samples.size();
  for (std::size_t block = 0; block < samples; ++block) {
    make_camera_rays(plan.stage, corner, plan.samples[block], work.camera_rays);
    trace_block(plan, work);
    if (samples > 1) accumulate(work.exposure, block, samples, work.sums);
  }
  if (samples > 1) take_means(work.sums, samples, work.exposure);
  develop(work.exposure, plan.stage.scene->image, plan.lighting.clamp, corner, image);
}

void add(Tally& total, const Tally& part) {
  total.hit = total.hit || part.hit;
  total.colored = total.colored || part.colored;
  for (std::size_t i = 0; i < total.lights.size(); ++i) {
    total.lights[i].shadow_rays += part.lights[i].shadow_rays;
    total.lights[i].faced = total.lights[i].faced || part.lights[i].faced;
    total.lights[i].seen = total.lights[i].seen || part.lights[i].seen;
  }
}

}  // namespace

std::uint64_t shadow_ray_count(const Tally& tally) {
  std::uint64_t count = 0;
  for (const LightTally& light : tally.lights) count += light.shadow_rays;
  return count;
}

Frame render(const Stage& stage, const PixelFormat& format, const Progress& progress, const Shortcuts& shortcuts) {
  const Scene& scene = *stage.scene;
  const bool clamp = scene.shading.clamp.value_or(format.type != ChannelType::float32);
  const Plan plan{stage, lighting_of(scene, stage.space, clamp), tile_samples(scene.image.samples), shortcuts};
  Frame frame{.image = make_image(scene.image.width, scene.image.height, format)};
  frame.tally = {.camera_rays = pixel_count(frame.image) * plan.samples.size(),
                 .lights = std::vector<LightTally>(scene.lights.size())};

  const int columns = (scene.image.width + tile_side - 1) / tile_side;
  const int tiles = columns * ((scene.image.height + tile_side - 1) / tile_side);
  const int run = std::max(1, 16 / scene.image.samples);  // tiles that a thread takes at a time
  std::atomic<int> next{0};
  std::mutex reporting;
  int done = 0;
  parallel_for(thread_count(), [&](std::size_t) {
    const FlushDenormals flush;
    const auto work = std::make_unique<Workspace>();
    work->points.shading.tinted = has_tints(scene);
    work->points.shading.visibility.resize(scene.lights.size());
    work->tally.lights.resize(scene.lights.size());
    for (int first = next.fetch_add(run); first < tiles; first = next.fetch_add(run)) {
      const int end = std::min(first + run, tiles);
      for (int tile = first; tile < end; ++tile) {
        render_tile(plan, Pixel{tile % columns, tile / columns} * tile_side, *work, frame.image);
      }
      const std::scoped_lock lock{reporting};
      done += end - first;
      if (progress) progress(static_cast<double>(done) / tiles);
    }
    const std::scoped_lock lock{reporting};
    add(frame.tally, work->tally);
  });
  return frame;
}

}  // namespace lambent
