// Triangles on the screen. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_RENDER_PROJECTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_RENDER_PROJECTION_INL_H
#undef LAMBENT_RENDER_PROJECTION_INL_H
#else
#define LAMBENT_RENDER_PROJECTION_INL_H
#endif

#include "render/tile_lists.h"
#include "trace/triangles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

HWY_INLINE Corners project(const Projection& projection, Int index) {
  const TriangleLanes triangles{index, static_cast<std::size_t>(hn::GetLane(index)), lane_count == 1};
  const Corners stored = fetch(projection.mesh->positions, projection.mesh->triangles, triangles);
  const Float3 offset = all(projection.offset);
  return {projection.linear * stored.a + offset, projection.linear * stored.b + offset,
          projection.linear * stored.c + offset};
}

HWY_INLINE Float w_at(const TileLists& lists, Float t) { return t * all(lists.w_per_t) + all(lists.w_at_start); }

/// Whole numbers; both ends are included.
struct PixelBox {
  Float left, right, top, bottom;
};

HWY_INLINE Mask is_filled(const PixelBox& box) { return hn::And(box.left <= box.right, box.top <= box.bottom); }

/// The pixels of `region` whose samples may lie in each of some projected triangles.
HWY_INLINE PixelBox pixels_under(const TileLists& lists, const Corners& corners, Float t_error, Float xy_error,
                                 const Region& region) {
  const auto& [a, b, c] = corners;
  const Float least_w = w_at(lists, hn::Min(a.z, hn::Min(b.z, c.z)) - t_error);
  const Mask is_ahead = least_w > zero();  // of the eye; else its corners say nothing of its place on the screen
  const Float3 on_a = a * (all(1.0F) / w_at(lists, a.z));
  const Float3 on_b = b * (all(1.0F) / w_at(lists, b.z));
  const Float3 on_c = c * (all(1.0F) / w_at(lists, c.z));
  const Float3 margin = thrice(xy_error / least_w);
  const Float3 low = min(on_a, min(on_b, on_c)) - margin;
  const Float3 high = max(on_a, max(on_b, on_c)) + margin;
  const Vec2f first{region.corner};
  const Vec2f last{region.corner + region.size - 1};
  const auto from = [&](Float x, float limit)
                        HWY_ATTR { return select(is_ahead, hn::Max(hn::Ceil(x), all(limit)), all(limit)); };
  const auto to = [&](Float x, float limit)
                      HWY_ATTR { return select(is_ahead, hn::Min(hn::Floor(x), all(limit)), all(limit)); };
  return {from(low.x - all(lists.last_sample.x), first.x), to(high.x - all(lists.first_sample.x), last.x),
          from(low.y - all(lists.last_sample.y), first.y), to(high.y - all(lists.first_sample.y), last.y)};
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
