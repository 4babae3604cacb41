#include "render/sides.h"

#include <optional>

namespace lambent {
namespace {

bool meets_back(const Stage& stage, const TracedRays& traced, std::size_t i) {
  const Hits& hits = traced.hits;
  if (hits.shape[i] == no_shape) return false;
  const Surface& surface = surface_at(stage, hits.shape[i]);
  if (object_of(stage, surface).mesh) return hits.facing[i] > 0;
  return glm::dot(surface.normal_matrix * get(hits.on_sphere, i), get(traced.rays.direction, i)) > 0;
}

/// The rays that met a back face and for which `is_chosen(i)` holds, with no others; empty if there are none.
template <typename IsChosen>
std::optional<Rays> rays_at_backs(const Stage& stage, const TracedRays& traced, const IsChosen& is_chosen) {
  std::optional<Rays> rays;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (!meets_back(stage, traced, i) || !is_chosen(i)) continue;
    if (!rays) rays.emplace(traced.rays).far.fill(-1);
    rays->far[i] = traced.rays.far[i];
  }
  return rays;
}

/// Few rays meet a back face first, so tracing those again is quicker than testing every hit of every ray.
void pass_culled_backs(const Stage& stage, TracedRays& traced) {
  const auto is_culled = [&](std::size_t shape, std::size_t triangle) {
    const Object& object = object_of(stage, (*stage.surfaces)[shape]);
    return back_faces_of(*stage.scene, material_of(stage, object, triangle)) == BackFaces::cull;
  };
  const std::optional<Rays> rays = rays_at_backs(stage, traced, [&](std::size_t i) {
    return is_culled(static_cast<std::size_t>(traced.hits.shape[i]), static_cast<std::size_t>(traced.hits.triangle[i]));
  });
  if (!rays) return;
  Hits hits;
  find_nearest(*stage.bvh, *rays, Targets::visible, hits, is_culled);
  for (std::size_t i = 0; i < block_size; ++i) {
    if (rays->far[i] >= 0) copy_hit(hits, i, traced.hits, i);
  }
}

void prefer_doubled_fronts(const Stage& stage, Targets targets, TracedRays& traced) {
  constexpr float same_place = 0x1p-16F;  // of the distance: the rounding of a hit, even at a grazing angle
  const auto may_be_doubled = [&](std::int32_t shape) {
    return shape != no_shape && object_of(stage, surface_at(stage, shape)).may_have_doubled_faces;
  };
  std::optional<Rays> rays =
      rays_at_backs(stage, traced, [&](std::size_t i) { return may_be_doubled(traced.hits.shape[i]); });
  if (!rays) return;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (rays->far[i] < 0) continue;
    rays->near[i] = std::max(rays->near[i], traced.hits.t[i] * (1 - same_place));
    rays->far[i] = std::min(rays->far[i], traced.hits.t[i] * (1 + same_place));
  }
  Hits fronts;
  find_nearest(*stage.bvh, *rays, targets, fronts, [](std::size_t, std::size_t) { return true; });
  for (std::size_t i = 0; i < block_size; ++i) {
    if (may_be_doubled(fronts.shape[i])) copy_hit(fronts, i, traced.hits, i);
  }
}

}  // namespace

void apply_side_rules(const Stage& stage, Targets targets, TracedRays& traced) {
  if (stage.culls && targets == Targets::visible) pass_culled_backs(stage, traced);
  if (stage.may_have_doubled_faces) prefer_doubled_fronts(stage, targets, traced);
}

}  // namespace lambent
