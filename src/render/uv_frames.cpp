#include "render/uv_frames.h"

#include "render/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/uv_frames.cpp"
#include <hwy/foreach_target.h>

#include "trace/triangles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// A triangle's two edges from its first corner, in render space and in uv.
struct UvEdges {
  Float3 first, second;
  Float3 first_uv, second_uv;
};

/// How uv changes between the rays that lie one step to each side of those that start at `i`.
HWY_INLINE Float3 slope_across(const UvEdges& edges, const TracedRays& traced, const RayStep& step, std::size_t i) {
  const Float3 across = cross(edges.first, edges.second);
  const Float per_area = inverse_length(across);
  const Float3 normal = across * per_area;
  // Counting from the hit keeps the digits that two separate hits would cancel.
  const Float3 aside = all(Vec3f{step.origin}) + all(Vec3f{step.direction}) * load(traced.hits.t, i);
  const auto on_plane = [&](float side) HWY_ATTR {
    const Float3 direction = load(traced.rays.direction, i) + all(Vec3f{step.direction} * side);
    return aside - direction * (dot(aside, normal) / dot(direction, normal));
  };
  const Float3 span = (on_plane(1) + on_plane(-1)) * per_area;
  return edges.first_uv * dot(cross(span, edges.second), normal) +
         edges.second_uv * dot(cross(edges.first, span), normal);
}

}  // namespace

/// For the camera's own rays, and on triangles. Elsewhere it leaves zeros.
HWY_FLATTEN void find_uv_frames_lanes(const Stage& stage, const TracedRays& traced, const SurfacePoints& points,
                                      std::size_t uv_set, bool wants_axes, UvFrames& frames) {
  const Hits& hits = traced.hits;
  const RayDifferential steps = differential_of(stage, traced, 0);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 none = thrice(zero());
    Float3 uv{load(points.u, i), load(points.v, i), zero()};
    UvEdges edges{none, none, none, none};
    const Mask has_point = hn::Not(equals(load(points.shading.material, i), no_material));
    if (!any(has_point)) continue;
    const bool reads_mesh = uv_set > 0 || wants_axes || stage.has_mipmaps;
    for_each_id(hits.shape, i, reads_mesh ? has_point : hn::FirstN(float_tag, 0),
                [&](std::size_t shape, Mask lanes) HWY_ATTR {
                  const Surface& surface = (*stage.surfaces)[shape];
                  const Mesh* mesh = object_of(stage, surface).mesh.get();
                  if (mesh == nullptr) return;
                  const TriangleLanes triangles = triangle_lanes(hits.triangle, i, lanes);
                  const Attribute<Vec2f>* set = find_uvs(*mesh, uv_set);
                  const Corners uvs = set != nullptr ? fetch(*set, *mesh, triangles) : Corners{none, none, none};
                  const Corners corners = fetch(mesh->positions, mesh->triangles, triangles);
                  edges = {select(lanes, surface.linear * (corners.b - corners.a), edges.first),
                           select(lanes, surface.linear * (corners.c - corners.a), edges.second),
                           select(lanes, uvs.b - uvs.a, edges.first_uv), select(lanes, uvs.c - uvs.a, edges.second_uv)};
                  if (uv_set > 0) uv = select(lanes, interpolate(uvs, {zero(), load(hits.u, i), load(hits.v, i)}), uv);
                });
    store(frames.uvs.u, i, uv.x);
    store(frames.uvs.v, i, uv.y);
    if (stage.has_mipmaps) {
      const Float3 per_x = slope_across(edges, traced, steps[0], i);
      const Float3 per_y = slope_across(edges, traced, steps[1], i);
      store(frames.uvs.u_per_x, i, per_x.x);
      store(frames.uvs.v_per_x, i, per_x.y);
      store(frames.uvs.u_per_y, i, per_y.x);
      store(frames.uvs.v_per_y, i, per_y.y);
    }
    if (!wants_axes) continue;
    const Float area = edges.first_uv.x * edges.second_uv.y - edges.first_uv.y * edges.second_uv.x;
    const Float sign = select(area == zero(), zero(), hn::CopySign(all(1.0F), area));
    store(frames.along_u, i, (edges.first * edges.second_uv.y - edges.second * edges.first_uv.y) * sign);
    store(frames.along_v, i, (edges.second * edges.first_uv.x - edges.first * edges.second_uv.x) * sign);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(find_uv_frames_lanes);

void find_uv_frames(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t uv_set,
                    bool wants_axes, UvFrames& frames) {
  HWY_DYNAMIC_DISPATCH(find_uv_frames_lanes)(stage, traced, points, uv_set, wants_axes, frames);
  const bool has_bounced = !traced.differentials.empty();
  for (std::size_t i = 0; i < block_size && (stage.has_spheres || has_bounced); ++i) {
    if (points.shading.material[i] == no_material) continue;
    const bool is_round = is_on_sphere(stage, traced.hits.shape[i]);
    if (stage.has_mipmaps && (is_round || has_bounced)) {
      const auto [per_x, per_y] = uv_slopes(stage, traced, i, uv_set);
      UvBlock& uvs = frames.uvs;
      std::tie(uvs.u_per_x[i], uvs.v_per_x[i], uvs.u_per_y[i], uvs.v_per_y[i]) =
          std::tuple<float, float, float, float>(per_x.x, per_x.y, per_y.x, per_y.y);
    }
    if (!wants_axes || !is_round) continue;
    const Tangents along = tangents_at(stage, traced.hits, i, uv_set);
    put(frames.along_u, i, along.u);
    put(frames.along_v, i, along.v);
  }
}

}  // namespace lambent
#endif
