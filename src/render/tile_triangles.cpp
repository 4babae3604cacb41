#include "render/tile_triangles.h"

#include <algorithm>
#include <bit>

#include "trace/trace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/tile_triangles.cpp"
#include <hwy/foreach_target.h>

#include "render/projection-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

constexpr float beyond_all = std::numeric_limits<float>::infinity();

HWY_INLINE Float sum_of(const Float3& v) { return v.x + v.y + v.z; }

/// Edge functions in homogeneous coordinates, which hold for a triangle that reaches behind the eye too. From Olano and
/// Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997.
HWY_INLINE void set_up(const TileLists& lists, const Pixel& tile_corner, const Corners& corners, Float t_error,
                       Float xy_error, TriangleBlock& block, std::size_t i) {
  const Float3 shift = all(Vec3f{tile_corner, 0});
  const auto in_tile = [&](const Float3& corner) HWY_ATTR {
    const Float w = w_at(lists, corner.z);
    return Float3{corner.x - shift.x * w, corner.y - shift.y * w, w};
  };
  const Float3 a = in_tile(corners.a);
  const Float3 b = in_tile(corners.b);
  const Float3 c = in_tile(corners.c);
  const Float3 depths{corners.a.z, corners.b.z - corners.a.z, corners.c.z - corners.a.z};
  const Float3 extent = max(a, max(b, c)) - min(a, min(b, c));
  const Float least_t = hn::Min(corners.a.z, hn::Min(corners.b.z, corners.c.z));
  const Float most_t = hn::Max(corners.a.z, hn::Max(corners.b.z, corners.c.z));
  const Float size = extent.x + extent.y + (most_t - least_t) * all(lists.xy_per_length) + xy_error;
  const Float unit = all(1.0F) / (size * xy_error);
  const Float3 of_a = cross(b, c - b) * unit;
  const Float3 of_b = cross(c, a - c) * unit;
  const Float3 of_c = cross(a, b - a) * unit;
  store(block.per_x, i, {of_a.x, of_b.x, of_c.x});
  store(block.per_y, i, {of_a.y, of_b.y, of_c.y});
  store(block.at_corner, i, {of_a.z, of_b.z, of_c.z});
  store(block.depths, i, depths);
  store(block.least_t, i, least_t - t_error);
  store(block.t_error, i, t_error);
  store(block.t_spread, i, size * all(2 / lists.xy_per_length));

  // A large triangle's box takes in many tiles that lie wholly outside one edge, whichever side it shows.
  const auto at_middle = [](const Float3& edge) HWY_ATTR { return edge.z + (edge.x + edge.y) * all(tile_side / 2.0F); };
  const auto swing = [](const Float3& edge)
                         HWY_ATTR { return (hn::Abs(edge.x) + hn::Abs(edge.y)) * all(tile_side / 2.0F); };
  const Float3 middle{at_middle(of_a), at_middle(of_b), at_middle(of_c)};
  const Float3 swings{swing(of_a), swing(of_b), swing(of_c)};
  const Mask misses = hn::And(min_component(middle + swings) < all(-1.0F), max_component(middle - swings) > all(1.0F));
  const PixelBox box = pixels_under(lists, corners, t_error, xy_error, {tile_corner, Pixel{tile_side}});
  const Mask shown = hn::AndNot(misses, is_filled(box));
  const auto as_bytes = [](Float low, Float high) HWY_ATTR { return hn::ConvertTo(int_tag, low + high * all(256.0F)); };
  const Int across = as_bytes(box.left - shift.x, box.right - shift.x);
  const Int down = as_bytes(box.top - shift.y, box.bottom - shift.y);
  store(block.pixel_box, i, select(shown, across + hn::ShiftLeft<16>(down), all(tile_side)));
}

/// For each sample, the triangle that may be the nearest, and how near another may be.
struct Candidates {
  Ints index;    ///< in the tile's list; -1 if the ray can meet none
  Floats from;   ///< the least t at which the ray may meet it
  Floats until;  ///< the greatest, or infinity if the ray may also miss it
  Ints rival_index;
  Floats rival;  ///< the least t at which it may meet another
};

/// Offers a listed triangle to the samples that start at `i`.
HWY_INLINE void offer(const TileTriangles& tile, std::uint32_t listed, std::size_t i, const SampleBlock& samples,
                      const Rays& rays, Candidates& found) {
  const TriangleBlock& block = tile.blocks[listed / block_size];
  const std::size_t k = listed % block_size;
  const Int index = all(static_cast<std::int32_t>(listed));
  const Float3 weights = all(get(block.at_corner, k)) + all(get(block.per_x, k)) * load(samples.x, i) +
                         all(get(block.per_y, k)) * load(samples.y, i);
  const Float inside = hn::Max(min_component(weights), hn::Neg(max_component(weights)));
  const Float share = all(1.0F) / sum_of(weights);
  const Float3 depths = all(get(block.depths, k));
  const Float t = depths.x + (weights.y * depths.y + weights.z * depths.z) * share;
  const Float error = all(block.t_error[k]) + all(block.t_spread[k]) * hn::Abs(share);
  const Mask is_steady = hn::Abs(share) < all(0.25F);  // else it is seen edge on, and t may be anything
  const Float least_t = all(block.least_t[k]);
  const Mask is_out = hn::Or(inside < all(-1.0F), hn::And(is_steady, t + error < load(rays.near, i)));
  const Float from = select(is_out, all(beyond_all), select(is_steady, hn::Max(t - error, least_t), least_t));
  const Mask is_sure = hn::And(is_steady, inside > all(1.0F));
  const Float before = load(found.from, i);
  const Mask is_first = from < before;
  const Int displaced = select(is_first, load(found.index, i), index);
  store(found.rival_index, i, select(from < load(found.rival, i), displaced, load(found.rival_index, i)));
  store(found.rival, i, hn::Min(load(found.rival, i), hn::Max(from, before)));
  store(found.from, i, hn::Min(from, before));
  store(found.until, i, select(is_first, select(is_sure, t + error, all(beyond_all)), load(found.until, i)));
  store(found.index, i, select(is_first, index, load(found.index, i)));
}

/// Offers those of the `chosen` triangles that begin by `last_t`. Returns false if that is more work than tracing.
bool offer_all(const TileTriangles& tile, std::span<const std::uint32_t> chosen, float last_t,
               const SampleBlock& samples, const Rays& rays, Candidates& found) {
  constexpr int most_offers = 192 * block_size / group_size;
  struct Overlap {
    std::uint32_t listed;
    std::uint32_t groups;
  };
  std::array<Overlap, most_offers + 2> overlaps;
  const SampleBlock::Groups& in = samples.groups;
  std::size_t size = 0;
  int offers = 0;
  for (const std::uint32_t listed : chosen) {
    const TriangleBlock& block = tile.blocks[listed / block_size];
    const auto box = static_cast<std::uint32_t>(block.pixel_box[listed % block_size]);
    std::uint32_t groups =
        in.from_x[box & 255U] & in.to_x[box >> 8U & 255U] & in.from_y[box >> 16U & 255U] & in.to_y[box >> 24U];
    groups *= static_cast<std::uint32_t>(block.least_t[listed % block_size] <= last_t);
    if constexpr (lane_count > group_size) groups = (groups | groups >> 1U) & 0x55555555U;  // a vector holds two
    overlaps[size] = {listed, groups};
    const int overlapped = std::popcount(groups);
    size += static_cast<std::size_t>(std::min(overlapped, 1));
    offers += overlapped;
    if (offers > most_offers) return false;
  }
  // One flat loop, since the CPU could not foresee the length of an inner one.
  overlaps[size] = {};
  std::size_t next = 0;
  for (std::uint32_t groups = overlaps[0].groups; offers > 0; --offers) {
    const std::size_t first = static_cast<std::size_t>(std::countr_zero(groups)) * group_size;
    for (std::size_t i = 0; i < group_size; i += lane_count)
      offer(tile, overlaps[next].listed, first + i, samples, rays, found);
    groups &= groups - 1;
    const std::uint32_t is_done = groups == 0 ? 1 : 0;
    groups |= overlaps[next + 1].groups * is_done;
    next += is_done;
  }
  return true;
}

/// Returns false if tracing the rays is quicker.
bool find_candidates(const TileTriangles& tile, const SampleBlock& samples, const Rays& rays, Candidates& found) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(found.index, i, all(-1));
    store(found.rival_index, i, all(-1));
    for (Floats* column : {&found.from, &found.until, &found.rival}) store(*column, i, all(beyond_all));
  }
  if (!offer_all(tile, tile.nearer, beyond_all, samples, rays, found)) return false;

  // A triangle that begins past this can neither displace a candidate nor cast doubt on one.
  Float limits_by_lane = all(-beyond_all);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float until = load(found.until, i);
    limits_by_lane = hn::Max(limits_by_lane, select(until < all(beyond_all), until, load(found.from, i)));
  }
  const float last_t = hn::GetLane(hn::MaxOfLanes(float_tag, limits_by_lane));
  return last_t < tile.middle_t || offer_all(tile, tile.farther, last_t, samples, rays, found);
}

/// Sets the shape and the triangle of hit `i` to those at `index` in the list, or to none.
void name_hit(const TileTriangles& tile, std::int32_t index, Hits& hits, std::size_t i) {
  const ListedTriangle one = index < 0 ? ListedTriangle{no_shape, 0} : (*tile.listed)[static_cast<std::size_t>(index)];
  hits.shape[i] = one.shape;
  hits.triangle[i] = one.triangle;
}

/// Some of a block's rays, moved to its front.
struct FewRays {
  Rays rays;
  std::array<std::size_t, block_size> samples;
  std::size_t size = 0;
};

/// Whether some ray meets its two nearest triangles at one place.
bool has_tie(const Bvh& bvh, const TileTriangles& tile, const Candidates& found, const FewRays& few) {
  constexpr float hair = 0x1p-21F;
  std::array<Hits, 2> pair;
  for (Hits& hits : pair) {
    hits.shape.fill(no_shape);
    for (std::size_t k = 0; k < few.size; ++k) {
      name_hit(tile, (&hits == pair.data() ? found.index : found.rival_index)[few.samples[k]], hits, k);
      hits.t[k] = hits.u[k] = hits.v[k] = -1;
    }
    meet_triangles(bvh, few.rays, hits);
  }
  for (std::size_t k = 0; k < few.size; ++k) {
    const auto is_inside = [k](const Hits& hits) {
      return std::min({hits.u[k], hits.v[k], 1 - hits.u[k] - hits.v[k]}) > -hair;
    };
    if (std::ranges::all_of(pair, is_inside) && std::abs(pair[0].t[k] - pair[1].t[k]) <= pair[0].t[k] * hair)
      return true;
  }
  return false;
}

}  // namespace

void prepare_tile_lanes(const TileLists& lists, const Pixel& corner, TileTriangles& tile) {
  const std::span<const ListedTriangle> listed = *tile.listed;
  // They lie all over their meshes' arrays, and come from memory sooner if all are asked for at once.
  for (const auto& [shape, triangle] : listed) {
    const Mesh& mesh = *lists.projections[static_cast<std::size_t>(shape)].mesh;
    __builtin_prefetch(mesh.triangles.data() + triangle);
    __builtin_prefetch(indices_of(mesh.normals, mesh).data() + triangle);
  }
  for (std::size_t first = 0; first < listed.size(); first += lane_count) {
    LaneValues<std::int32_t> shapes;
    LaneValues<std::int32_t> triangles;
    for (std::size_t k = 0; k < lane_count; ++k) {
      const ListedTriangle& one = listed[std::min(first + k, listed.size() - 1)];
      shapes[k] = one.shape;
      triangles[k] = one.triangle;
    }
    Corners corners{thrice(zero()), thrice(zero()), thrice(zero())};
    Float t_error = zero();
    Float xy_error = zero();
    for (Mask left = every_lane(); any(left);) {
      const ListedTriangle& one = listed[first + first_lane(left)];
      const Mask these = equals(load(shapes), one.shape);
      const Projection& projection = lists.projections[static_cast<std::size_t>(one.shape)];
      const auto [a, b, c] = project(projection, select(these, load(triangles), all(one.triangle)));
      corners = {select(these, a, corners.a), select(these, b, corners.b), select(these, c, corners.c)};
      t_error = select(these, all(projection.t_error), t_error);
      xy_error = select(these, all(projection.xy_error), xy_error);
      left = hn::AndNot(these, left);
    }
    set_up(lists, corner, corners, t_error, xy_error, tile.blocks[first / block_size], first % block_size);
  }
}

void find_nearest_listed_lanes(const Bvh& bvh, const TileTriangles& tile, const SampleBlock& samples, const Rays& rays,
                               const HitFilter& filter, Hits& hits) {
  Candidates found;
  if (!find_candidates(tile, samples, rays, found)) return find_nearest(bvh, rays, Targets::visible, hits, filter);
  FewRays doubtful;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float from = load(found.from, i);
    const Float far = load(rays.far, i);
    const Mask is_miss = hn::Or(hn::Or(from > far, far < zero()), equals(load(found.index, i), -1));
    const Mask is_hit = hn::And(from > load(rays.near, i), load(found.until, i) < hn::Min(load(found.rival, i), far));
    store(found.index, i, select(is_miss, all(-1), load(found.index, i)));
    store(hits.t, i, far);
    for (std::uint32_t lanes = bits_of(hn::Not(hn::Or(is_hit, is_miss))); lanes != 0; lanes &= lanes - 1)
      doubtful.samples[doubtful.size++] = i + static_cast<std::size_t>(std::countr_zero(lanes));
  }
  if (doubtful.size > block_size / 4) return find_nearest(bvh, rays, Targets::visible, hits, filter);
  for (std::size_t i = 0; i < block_size; ++i) name_hit(tile, found.index[i], hits, i);
  if (doubtful.size == 0) return;

  doubtful.rays.far.fill(-1);
  for (std::size_t k = 0; k < doubtful.size; ++k) {
    const std::size_t i = doubtful.samples[k];
    put(doubtful.rays.origin, k, get(rays.origin, i));
    put(doubtful.rays.direction, k, get(rays.direction, i));
    doubtful.rays.near[k] = rays.near[i];
    doubtful.rays.far[k] = rays.far[i];
  }
  // Embree breaks a tie by the other rays of the packet, so it must have them all.
  if (has_tie(bvh, tile, found, doubtful)) return find_nearest(bvh, rays, Targets::visible, hits, filter);
  Hits traced;
  find_nearest(bvh, doubtful.rays, Targets::visible, traced, filter);
  for (std::size_t k = 0; k < doubtful.size; ++k) copy_hit(traced, k, hits, doubtful.samples[k]);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(prepare_tile_lanes);
HWY_EXPORT(find_nearest_listed_lanes);

namespace {

void split_by_depth(TileTriangles& tile) {
  const auto least_t = [&](std::size_t k) { return tile.blocks[k / block_size].least_t[k % block_size]; };
  const std::size_t size = tile.listed->size();
  float sum = 0;
  for (std::size_t k = 0; k < size; ++k) sum += least_t(k);
  tile.middle_t = sum / static_cast<float>(std::max<std::size_t>(size, 1));
  tile.nearer.resize(size);
  tile.farther.resize(size);
  std::size_t farther = 0;
  for (std::uint32_t k = 0; k < size; ++k) {  // without a branch, which the CPU could not foresee
    tile.nearer[k - farther] = tile.farther[farther] = k;
    farther += static_cast<std::size_t>(least_t(k) > tile.middle_t);
  }
  tile.nearer.resize(size - farther);
  tile.farther.resize(farther);
}

}  // namespace

void prepare_tile(const TileLists& lists, const Pixel& corner, TileTriangles& tile) {
  constexpr std::size_t longest = 32 * block_size;
  const Pixel place = corner / tile_side - lists.tiles.corner;
  const TileRow& row = lists.rows[static_cast<std::size_t>(place.y)];
  const auto x = static_cast<std::size_t>(place.x);
  const std::size_t size = row.starts[x + 1] - row.starts[x];
  tile.listed.reset();
  if (row.is_partial[x] || size > longest) return;
  tile.listed = std::span{row.triangles}.subspan(row.starts[x], size);
  tile.blocks.resize(std::max(tile.blocks.size(), size / block_size + 1));
  HWY_DYNAMIC_DISPATCH(prepare_tile_lanes)(lists, corner, tile);
  split_by_depth(tile);
}

void find_nearest_listed(const Bvh& bvh, const TileTriangles& tile, const SampleBlock& samples, const Rays& rays,
                         const HitFilter& filter, Hits& hits) {
  if (!tile.listed) return find_nearest(bvh, rays, Targets::visible, hits, filter);
  HWY_DYNAMIC_DISPATCH(find_nearest_listed_lanes)(bvh, tile, samples, rays, filter, hits);
}

}  // namespace lambent
#endif
