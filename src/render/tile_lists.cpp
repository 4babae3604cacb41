#include "render/tile_lists.h"

#include "render/camera_rays.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "core/parallel.h"

#ifndef LAMBENT_RENDER_TILE_LISTS_TYPES  // Highway reads this file several times
#define LAMBENT_RENDER_TILE_LISTS_TYPES
namespace lambent {

/// Some consecutive triangles of one shape.
struct TriangleRun {
  std::int32_t shape;
  std::int32_t first;
  std::int32_t end;
};

/// A triangle with the first and the last tile that it may touch in one row.
struct TileSpan {
  ListedTriangle triangle;
  std::uint16_t first;
  std::uint16_t last;
};

/// What one thread has found.
struct alignas(64) Bins {
  std::vector<std::vector<TileSpan>> rows;
  std::size_t entries = 0;  ///< that the spans will make
};

}  // namespace lambent
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/tile_lists.cpp"
#include <hwy/foreach_target.h>

#include "render/projection-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The triangles that lie wholly beyond one side of the region, or outside the clipping planes.
HWY_INLINE Mask is_out_of_view(const TileLists& lists, const Projection& projection, const Corners& corners,
                               const Region& region) {
  const Vec2f first{region.corner - 1};
  const Vec2f last{region.corner + region.size + 1};
  const auto past = [&](const Vec2f& limit, const Float3& corner) HWY_ATTR {
    const Float w = w_at(lists, corner.z);
    return Float3{corner.x - w * all(limit.x), corner.y - w * all(limit.y), corner.z};
  };
  const Float3 most = max(past(first, corners.a), max(past(first, corners.b), past(first, corners.c)));
  const Float3 least = min(past(last, corners.a), min(past(last, corners.b), past(last, corners.c)));
  return hn::Or(hn::Max(hn::Max(least.x, least.y), hn::Neg(hn::Min(most.x, most.y))) > all(projection.xy_error),
                hn::Max(all(lists.near) - most.z, least.z - all(lists.far)) > all(projection.t_error));
}

}  // namespace

void bin_triangles_lanes(const TileLists& lists, const Region& region, const TriangleRun& run, Bins& bins) {
  const Projection& projection = lists.projections[static_cast<std::size_t>(run.shape)];
  const Region tiles = lists.tiles;
  for (std::int32_t first = run.first; first < run.end; first += static_cast<std::int32_t>(lane_count)) {
    const Int index = hn::Min(hn::Iota(int_tag, first), all(run.end - 1));
    const Corners corners = project(projection, index);
    const PixelBox box = pixels_under(lists, corners, all(projection.t_error), all(projection.xy_error), region);
    const Mask shown =
        hn::AndNot(is_out_of_view(lists, projection, corners, region),
                   hn::And(is_filled(box), hn::FirstN(float_tag, static_cast<std::size_t>(run.end - first))));
    if (!any(shown)) continue;
    const auto in_tiles = [](Float pixel, int first_tile) HWY_ATTR {
      return spill(hn::ConvertTo(int_tag, pixel * all(1.0F / tile_side)) - all(first_tile));
    };
    const auto left = in_tiles(box.left, tiles.corner.x);
    const auto right = in_tiles(box.right, tiles.corner.x);
    const auto top = in_tiles(box.top, tiles.corner.y);
    const auto bottom = in_tiles(box.bottom, tiles.corner.y);
    for (std::uint32_t lanes = bits_of(shown); lanes != 0; lanes &= lanes - 1) {
      const auto k = static_cast<std::size_t>(std::countr_zero(lanes));
      const TileSpan span{{run.shape, first + static_cast<std::int32_t>(k)},
                          static_cast<std::uint16_t>(left[k]),
                          static_cast<std::uint16_t>(right[k])};
      for (std::int32_t row = top[k]; row <= bottom[k]; ++row) bins.rows[static_cast<std::size_t>(row)].push_back(span);
      bins.entries += static_cast<std::size_t>((right[k] - left[k] + 1) * (bottom[k] - top[k] + 1));
    }
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(bin_triangles_lanes);

namespace {

void mark_partial(TileLists& lists, const Region& pixels) {
  const Region tiles = tiles_under(pixels);
  const Pixel first = tiles.corner - lists.tiles.corner;
  for (int y = first.y; y < first.y + tiles.size.y; ++y)
    std::fill_n(lists.rows[static_cast<std::size_t>(y)].is_partial.begin() + first.x, tiles.size.x, true);
}

/// Fills the projections and marks the partial tiles. Returns the triangles that are to be listed.
std::vector<TriangleRun> choose_triangles(const Stage& stage, const ScreenMap& screen, const Region& region,
                                          std::size_t samples, TileLists& lists) {
  constexpr std::size_t most_per_sample = 8;  // under a shape's box; past this, most are listed in vain
  constexpr std::int32_t longest_run = 1024;
  const double screen_size = stage.scene->image.width + stage.scene->image.height;
  const std::vector<Shape>& shapes = shapes_of(*stage.bvh);
  lists.projections.resize(shapes.size());
  std::vector<TriangleRun> runs;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    if (!shape.visible) continue;
    const Mat4 to_screen = screen.matrix * Mat4{shape.to_render};
    const double t_error = rounding_distance(*stage.bvh, i);
    const double xy_error = t_error * lists.xy_per_length + std::abs(screen.w_at_start) * screen_size * 0x1p-21;
    const Region covered = pixels_under(screen, to_screen, local_bounds(shape), xy_error, region);
    const std::size_t covered_samples = pixel_count(covered) * samples;
    if (covered_samples == 0) continue;
    const bool has_holes = std::ranges::any_of(object_of(stage, (*stage.surfaces)[i]).materials, [&](std::int32_t id) {
      return may_have_holes(stage.scene->materials[static_cast<std::size_t>(id)]);
    });
    if (!shape.mesh || has_holes || shape.mesh->triangles.size() > most_per_sample * covered_samples + block_size) {
      mark_partial(lists, covered);
      continue;
    }
    lists.projections[i] = {shape.mesh.get(), glm::mat3{to_screen}, Vec3f{to_screen[3]}, static_cast<float>(t_error),
                            static_cast<float>(xy_error)};
    const auto count = static_cast<std::int32_t>(shape.mesh->triangles.size());
    for (std::int32_t first = 0; first < count; first += longest_run)
      runs.push_back({static_cast<std::int32_t>(i), first, std::min(first + longest_run, count)});
  }
  return runs;
}

/// Sorts the spans that all threads found for one row into its tiles.
void fill_row(std::span<Bins> all_bins, std::size_t index, TileRow& row) {
  row.starts.assign(row.is_partial.size() + 1, 0);
  const auto for_each_entry = [&](const auto& visit) {
    for (const Bins& bins : all_bins) {
      for (const TileSpan& span : bins.rows[index]) {
        for (std::size_t tile = span.first; tile <= span.last; ++tile) visit(tile, span.triangle);
      }
    }
  };
  for_each_entry([&](std::size_t tile, const ListedTriangle&) { ++row.starts[tile + 1]; });
  std::partial_sum(row.starts.begin(), row.starts.end(), row.starts.begin());
  row.triangles.resize(row.starts.back());
  std::vector<std::uint32_t> ends = row.starts;
  for_each_entry([&](std::size_t tile, const ListedTriangle& triangle) { row.triangles[ends[tile]++] = triangle; });
  for (Bins& bins : all_bins) bins.rows[index] = {};
}

}  // namespace

std::optional<TileLists> list_triangles(const Stage& stage, const Region& region, std::span<const SampleBlock> blocks) {
  const std::size_t rays = pixel_count(region) * blocks.size();
  const std::size_t budget = std::min(4 * rays, std::size_t{1} << 23U);  // of triangles, and of entries in the lists
  const ScreenMap screen = screen_map(stage);
  const Mat3 rows = glm::transpose(Mat3{screen.matrix});
  TileLists lists{.tiles = tiles_under(region),
                  .w_per_t = static_cast<float>(screen.w_per_t),
                  .w_at_start = static_cast<float>(screen.w_at_start),
                  .xy_per_length = static_cast<float>(std::max(glm::length(rows[0]), glm::length(rows[1]))),
                  .near = static_cast<float>(stage.view.near),
                  .far = static_cast<float>(stage.view.far),
                  .first_sample = Vec2f{0.5},
                  .last_sample = Vec2f{0.5}};
  for (std::size_t i = 0; i < blocks.size(); ++i) {  // the samples of the tile's first pixel
    const Vec2f sample{blocks[i / block_size].x[i % block_size], blocks[i / block_size].y[i % block_size]};
    lists.first_sample = glm::min(lists.first_sample, sample);
    lists.last_sample = glm::max(lists.last_sample, sample);
  }
  const Pixel size = lists.tiles.size;
  lists.rows.assign(static_cast<std::size_t>(size.y),
                    {.is_partial = std::vector<bool>(static_cast<std::size_t>(size.x))});
  const std::vector<TriangleRun> runs = choose_triangles(stage, screen, region, blocks.size(), lists);
  std::size_t triangles = 0;
  for (const TriangleRun& run : runs) triangles += static_cast<std::size_t>(run.end - run.first);
  if (triangles > budget) return std::nullopt;

  const Region whole_tiles{lists.tiles.corner * tile_side, size * tile_side};
  std::vector<Bins> all_bins(thread_count(), {std::vector<std::vector<TileSpan>>(lists.rows.size())});
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> entries{0};
  parallel_for(all_bins.size(), [&](std::size_t thread) {
    Bins& bins = all_bins[thread];
    for (std::size_t k = next++; k < runs.size() && entries <= budget; k = next++) {
      HWY_DYNAMIC_DISPATCH(bin_triangles_lanes)(lists, whole_tiles, runs[k], bins);
      entries += std::exchange(bins.entries, 0);
    }
  });
  if (entries > budget) return std::nullopt;
  parallel_for(lists.rows.size(), [&](std::size_t row) { fill_row(all_bins, row, lists.rows[row]); });
  return lists;
}

}  // namespace lambent
#endif
