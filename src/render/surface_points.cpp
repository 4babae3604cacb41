#include "render/surface_points.h"

#include <algorithm>

#include "scene/shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/surface_points.cpp"
#include <hwy/foreach_target.h>

#include "trace/origins-inl.h"
#include "trace/triangles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The hits that start at sample `i`, of which those in `lanes` lie on `surface`.
struct SurfaceHits {
  const ShadingSettings& settings;
  const std::vector<Material>& materials;
  const Surface& surface;
  const Object& object;
  Frequency frequency;
  int layer;
  const Hits& hits;
  std::size_t i;
  Mask lanes;
  Float3 origin;
  Float3 direction;
  Float t;
};

struct Point {
  Float3 position;
  Float3 normal;
  Float3 shadow_origin;
  Float weight;
  RayOrigins origins;
  Float side;  ///< 1 if the origins' normal is the front's, and else -1
};

HWY_INLINE Float3 to_render(const Surface& surface, const Float3& point) {
  return surface.linear * point + all(surface.offset);
}

HWY_INLINE glm::mat3 magnitudes(const glm::mat3& m) { return {glm::abs(m[0]), glm::abs(m[1]), glm::abs(m[2])}; }

/// -1 where the surface is lit with its normal reversed, else 1.
HWY_INLINE Float lit_side(const SurfaceHits& at, Int material, const Float3& outward) {
  Float side = all(1.0F);
  for (Mask left = hn::And(at.lanes, dot(outward, at.direction) > zero()); any(left);) {
    const std::int32_t id = hn::ExtractLane(material, first_lane(left));
    const Mask these = hn::And(left, equals(material, id));
    if (at.materials[static_cast<std::size_t>(id)].back_faces.value_or(at.settings.back_faces) == BackFaces::flip)
      side = select(these, all(-1.0F), side);
    left = hn::AndNot(these, left);
  }
  return side;
}

HWY_INLINE Point sphere_point(const SurfaceHits& at) {
  const Float3 outward = normalize(at.surface.normal_matrix * load(at.hits.on_sphere, at.i));
  const Float side = lit_side(at, all(at.object.materials[0]), outward);
  const Float3 normal = outward * side;
  const Float3 path = at.direction * at.t;
  const RayOrigins origins{at.origin + path, normal, abs(at.origin) + abs(path), abs(normal)};
  return {origins.position, normal, origin_at_hit(origins, at.direction, at.t), all(1.0F), origins, side};
}

/// From a point of a triangle up to the curved surface that its normals imply: the blend of the point's depths below
/// the tangent planes at the corners. `side` is -1 for the triangle's back.
HWY_INLINE Float3 bulge(const Corners& positions, const Corners& normals, const Float3& weights, Float side) {
  const Float3 point = interpolate(positions, weights);
  const auto rise = [&](const Float3& corner, const Float3& normal)
                        HWY_ATTR { return normal * (hn::Max(dot(corner - point, normal) * side, zero()) * side); };
  return blend({rise(positions.a, normals.a), rise(positions.b, normals.b), rise(positions.c, normals.c)}, weights);
}

HWY_INLINE Float3 hit_weights(const SurfaceHits& at) {
  const Float u = load(at.hits.u, at.i);
  const Float v = load(at.hits.v, at.i);
  return {all(1.0F) - u - v, u, v};
}

/// The shares of a triangle's corners in the shading point of a layer.
HWY_INLINE Float3 point_weights(const SurfaceHits& at) {
  if (!is_at_corners(at.frequency)) return hit_weights(at);
  return all(glm::mat3{1}[corner_of(at.frequency, at.layer)]);
}

HWY_INLINE Point triangle_point(const SurfaceHits& at, const TriangleLanes& triangles, Int material) {
  const Surface& surface = at.surface;
  const Mesh& mesh = *at.object.mesh;
  const Frequency frequency = at.frequency;
  const Float3 weights = point_weights(at);
  const Corners corners = fetch(mesh.positions, mesh.triangles, triangles);

  // The factor keeps the squared area of a triangle far smaller than its mesh from vanishing.
  const Float3 across = cross(corners.b - corners.a, corners.c - corners.a) * all(0x1p40F);
  const Float3 outward = surface.normal_matrix * across;
  const Float inverse = inverse_length(outward);
  Float side = lit_side(at, material, outward);
  const Float3 largest = max(abs(corners.a), max(abs(corners.b), abs(corners.c)));
  RayOrigins origins{.position = to_render(surface, interpolate(corners, weights)),
                     .normal = outward * (inverse * side),
                     .magnitude = magnitudes(surface.linear) * largest + abs(all(surface.offset)),
                     .axis_share = magnitudes(surface.normal_matrix) * abs(across) * inverse};

  Float3 normal = origins.normal;
  Float3 lift = thrice(zero());
  if (!mesh.normals.values.empty() && frequency != Frequency::flat) {
    const Corners normals = fetch(mesh.normals, mesh, triangles);
    const auto unit = [&](const Float3& corner) HWY_ATTR { return normalize(surface.normal_matrix * corner); };
    const Float3 smooth = at.settings.unit_vertex_normals
                              ? blend({unit(normals.a), unit(normals.b), unit(normals.c)}, weights)
                              : surface.normal_matrix * blend(normals, weights);
    normal = select(dot(smooth, smooth) > all(1e-30F), smooth * (inverse_length(smooth) * side), normal);
    if (at.settings.smooth_terminator) lift = surface.linear * bulge(corners, normals, weights, side);
  }

  // Where the winding says that this is the back and the normals that it is the front, the normals have the say.
  if (const Mask is_back = dot(origins.normal, at.direction) > zero(); any(hn::And(at.lanes, is_back))) {
    const Float turn = select(hn::And(is_back, dot(origins.normal, normal) < zero()), all(-1.0F), all(1.0F));
    origins.normal = origins.normal * turn;
    side = side * turn;
  }

  if (is_at_corners(frequency)) {
    const Float3 inward = surface.linear * (blend(corners, thrice(all(1.0F / 3))) - blend(corners, weights));
    return {origins.position,
            normal,
            origin_at_corner(origins, normal, normalize(inward)),
            frequency == Frequency::vertex ? dot(weights, hit_weights(at)) : all(1.0F),
            origins,
            side};
  }
  // The ray places the point best along a large triangle, and the corners place it best across.
  const Float3 along_ray = at.origin + at.direction * at.t;
  origins.position = along_ray - origins.normal * dot(origins.normal, along_ray - origins.position);
  return {origins.position, normal, origin_at_hit(origins, at.direction, at.t) + lift, all(1.0F), origins, side};
}

/// Writes the lanes of this surface and keeps the others.
template <typename Column, typename Value>
HWY_INLINE void keep(const SurfaceHits& at, Column& column, const Value& value) {
  store(column, at.i, select(at.lanes, value, load(column, at.i)));
}

HWY_INLINE void keep_point(const SurfaceHits& at, const Point& point, Int material, SurfacePoints& points) {
  keep(at, points.shading.material, material);
  keep(at, points.shading.weight, thrice(point.weight));
  keep(at, points.shading.position, point.position);
  keep(at, points.shading.normal, point.normal);
  keep(at, points.shadow_origin, point.shadow_origin);
  keep(at, points.receives_shadows, all(at.object.receives_shadows ? 1.0F : 0.0F));
  if (!points.shading.tinted) return;
  keep(at, points.outward, point.origins.normal * point.side);
  if (at.layer != at_the_hit) return;
  RayOrigins facing = point.origins;
  facing.normal = facing.normal * select(dot(facing.normal, at.direction) > zero(), all(-1.0F), all(1.0F));
  keep(at, points.return_origin, origin_at_hit(facing, at.direction, at.t));
  keep(at, points.clearance, clearance(facing));
}

HWY_INLINE void add_sphere(const SurfaceHits& at, const Material& material, SurfacePoints& points) {
  keep_point(at, sphere_point(at), all(at.object.materials[0]), points);
  if (!points.shading.tinted) return;
  keep(at, points.shading.diffuse_tint, thrice(all(1.0F)));
  if (!has_maps(material)) return;
  for (std::size_t i = at.i; i < at.i + lane_count; ++i) {
    if (at.hits.shape[i] != at.hits.shape[at.i + first_lane(at.lanes)]) continue;
    const Vec2f uv = sphere_uv(get(at.hits.on_sphere, i));
    points.u[i] = uv.x;
    points.v[i] = uv.y;
  }
}

HWY_INLINE void add_triangles(const SurfaceHits& at, SurfacePoints& points) {
  const Object& object = at.object;
  const Mesh& mesh = *object.mesh;
  const TriangleLanes triangles = triangle_lanes(at.hits.triangle, at.i, at.lanes);
  const Int material = mesh.material_slots.empty()
                           ? all(object.materials[0])
                           : hn::GatherIndex(int_tag, object.materials.data(),
                                             hn::GatherIndex(int_tag, mesh.material_slots.data(), triangles.index));
  keep_point(at, triangle_point(at, triangles, material), material, points);
  if (!points.shading.tinted) return;
  keep(at, points.shading.diffuse_tint,
       mesh.colors.values.empty() ? thrice(all(1.0F)) : blend(fetch(mesh.colors, mesh, triangles), point_weights(at)));
  const Float3 uv =
      mesh.uvs.values.empty() ? thrice(zero()) : interpolate(fetch(mesh.uvs, mesh, triangles), hit_weights(at));
  keep(at, points.u, uv.x);
  keep(at, points.v, uv.y);
}

}  // namespace

HWY_FLATTEN int make_points_lanes(const Stage& stage, const TracedRays& traced, int layer, SurfacePoints& points) {
  const ShadingSettings& settings = stage.scene->shading;
  const bool infinite_viewer = has_infinite_viewer(settings, stage.view);
  const Rays& rays = traced.rays;
  const Hits& hits = traced.hits;
  int layers = 0;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(points.shading.material, i, all(no_material));
    const Mask hit = hn::Not(equals(load(hits.shape, i), no_shape));
    if (!any(hit)) continue;
    for_each_id(hits.shape, i, hit, [&](std::size_t shape, Mask lanes) HWY_ATTR {
      const Surface& surface = (*stage.surfaces)[shape];
      const Object& object = object_of(stage, surface);
      const Frequency frequency =
          layer == at_the_hit && is_at_corners(object.frequency) ? Frequency::pixel : object.frequency;
      const int own_layers = object.mesh && frequency == Frequency::vertex ? 3 : 1;
      layers = std::max(layers, own_layers);
      if (layer >= own_layers) return;
      const SurfaceHits at{settings,
                           stage.scene->materials,
                           surface,
                           object,
                           frequency,
                           layer,
                           hits,
                           i,
                           lanes,
                           load(rays.origin, i),
                           load(rays.direction, i),
                           load(hits.t, i)};
      if (object.mesh) {
        add_triangles(at, points);
      } else {
        add_sphere(at, stage.scene->materials[static_cast<std::size_t>(object.materials[0])], points);
      }
    });
    store(points.shading.to_eye, i,
          infinite_viewer ? all(Vec3f{-stage.view.forward})
                          : normalize(all(Vec3f{stage.eye}) - load(points.shading.position, i)));
  }
  return layers;
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(make_points_lanes);

int make_points(const Stage& stage, const TracedRays& traced, int layer, SurfacePoints& points) {
  return HWY_DYNAMIC_DISPATCH(make_points_lanes)(stage, traced, layer, points);
}

}  // namespace lambent
#endif
