#include "render/facts.h"

#include "render/maps.h"
#include "render/planes.h"
#include "scene/shapes.h"

namespace lambent {

HitFacts facts_at(const HitPoints& hits, std::size_t i) {
  const auto& [stage, traced, points] = hits;
  const std::optional<TriangleHit> hit = triangle_hit(stage, traced.hits, i);
  Vec3 outward = get(traced.hits.on_sphere, i);
  if (hit) {
    const auto corner = [&](int k) { return Vec3{hit->mesh.positions[hit->mesh.triangles[hit->triangle][k]]}; };
    outward = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
  }
  return {.object = object_at(hits, i),
          .material = static_cast<std::size_t>(points.shading.material[i]),
          .triangle = hit ? traced.hits.triangle[i] : -1,
          .barycentric = hit ? hit->weights : Vec3{0},
          .position = position_at(hits, i),
          .normal = mapped_normal(stage, traced, points, i),
          .geometric_normal = unit_or_zero(Mat3{surface_at(stage, traced.hits.shape[i]).normal_matrix} * outward),
          .uv = hit ? Vec2f{points.u[i], points.v[i]} : sphere_uv(get(traced.hits.on_sphere, i)),
          .depth = depth_at(hits, i),
          .distance = distance_at(hits, i)};
}

}  // namespace lambent
