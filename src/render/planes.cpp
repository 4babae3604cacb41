#include "render/planes.h"

#include "scene/shapes.h"

namespace lambent {
namespace {

Vec2 uv_of(const Stage& stage, const Hits& hits, std::size_t i, std::size_t uv_set, const Neighbour& neighbour) {
  if (const auto hit = triangle_hit(stage, hits, i)) {
    const Attribute<Vec2f>* uvs = find_uvs(hit->mesh, uv_set);
    return uvs == nullptr ? Vec2{0} : corner_values(*hit, *uvs) * neighbour.local;
  }
  const Vec2 uv = sphere_uv(neighbour.local);
  return {uv.x - std::round(uv.x - sphere_uv(get(hits.on_sphere, i)).x), uv.y};  // not across the seam
}

}  // namespace

std::optional<TriangleHit> triangle_hit(const Stage& stage, const Hits& hits, std::size_t i) {
  if (hits.shape[i] == no_shape) return std::nullopt;
  const Surface& surface = surface_at(stage, hits.shape[i]);
  const Mesh* mesh = object_of(stage, surface).mesh.get();
  if (mesh == nullptr) return std::nullopt;
  const auto triangle = static_cast<std::size_t>(hits.triangle[i]);
  Mat3 corners;
  for (int k = 0; k < 3; ++k) {
    corners[k] = Mat3{surface.linear} * Vec3{mesh->positions[mesh->triangles[triangle][k]]} + Vec3{surface.offset};
  }
  return TriangleHit{surface, *mesh, triangle, corners, {1.0 - hits.u[i] - hits.v[i], hits.u[i], hits.v[i]}};
}

Tangents tangents_at(const Stage& stage, const Hits& hits, std::size_t i, std::size_t uv_set) {
  const std::optional<TriangleHit> hit = triangle_hit(stage, hits, i);
  if (!hit) {
    const Mat3 linear{surface_at(stage, hits.shape[i]).linear};
    const Vec3 point = get(hits.on_sphere, i);
    const Vec3 east{point.z, 0, -point.x};
    return {linear * east * 2.0, linear * unit_or_zero(glm::cross(point, east))};
  }
  const Attribute<Vec2f>* set = find_uvs(hit->mesh, uv_set);
  if (set == nullptr) return {};
  const auto uvs = corner_values(*hit, *set);
  const Vec2 first = uvs[1] - uvs[0];
  const Vec2 second = uvs[2] - uvs[0];
  const double sign = glm::sign(first.x * second.y - first.y * second.x);
  const Vec3 first_edge = (hit->corners[1] - hit->corners[0]) * sign;
  const Vec3 second_edge = (hit->corners[2] - hit->corners[0]) * sign;
  return {first_edge * second.y - second_edge * first.y, second_edge * first.x - first_edge * second.x};
}

RayDifferential differential_of(const Stage& stage, const TracedRays& traced, std::size_t i) {
  if (!traced.differentials.empty()) return traced.differentials[i];
  const View& view = stage.view;
  const Vec2 half_pixel = 1.0 / Vec2{stage.scene->image.width, stage.scene->image.height};  // the screen is 2 wide
  return {{{view.origin.per_x * half_pixel.x, view.direction.per_x * half_pixel.x},
           {view.origin.per_y * half_pixel.y, view.direction.per_y * half_pixel.y}}};
}

Neighbour neighbour_of(const Stage& stage, const TracedRays& traced, std::size_t i, const RayStep& step, double side) {
  const Vec3 origin = Vec3{get(traced.rays.origin, i)} + step.origin * side;
  const Vec3 direction = Vec3{get(traced.rays.direction, i)} + step.direction * side;
  if (const auto hit = triangle_hit(stage, traced.hits, i)) {
    const Mat3& corners = hit->corners;
    const Vec3 tuv =
        glm::inverse(Mat3{-direction, corners[1] - corners[0], corners[2] - corners[0]}) * (origin - corners[0]);
    const bool meets_plane = glm::length(tuv) < 0x1p40;
    const Vec3 weights = meets_plane ? Vec3{1 - tuv.y - tuv.z, tuv.y, tuv.z} : hit->weights;
    return {direction, hit->corners * weights, weights};
  }
  const Surface& surface = surface_at(stage, traced.hits.shape[i]);
  const Mat3 to_unit = glm::inverse(Mat3{surface.linear});
  const Vec3 touch = get(traced.hits.on_sphere, i);
  const Vec3 from = to_unit * (origin - Vec3{surface.offset});
  const Vec3 along = to_unit * direction;
  Vec3 point = from + along * (glm::dot(touch - from, touch) / glm::dot(along, touch));
  if (!std::isfinite(glm::length(point))) point = touch;
  return {direction, Mat3{surface.linear} * point + Vec3{surface.offset}, glm::normalize(point)};
}

Vec3 smooth_normal(const Stage& stage, const Hits& hits, std::size_t i, const Neighbour& neighbour) {
  const Surface& surface = surface_at(stage, hits.shape[i]);
  Vec3 normal = neighbour.local;
  if (const auto hit = triangle_hit(stage, hits, i)) {
    if (hit->mesh.normals.values.empty() || object_of(stage, surface).frequency == Frequency::flat) return Vec3{0};
    normal = corner_values(*hit, hit->mesh.normals) * neighbour.local;
  }
  return unit_or_zero(Mat3{surface.normal_matrix} * normal);
}

UvSlopes uv_slopes(const Stage& stage, const TracedRays& traced, std::size_t i, std::size_t uv_set) {
  const auto across = [&](const RayStep& step) {
    const auto at = [&](double side) {
      return uv_of(stage, traced.hits, i, uv_set, neighbour_of(stage, traced, i, step, side));
    };
    return at(1) - at(-1);
  };
  const RayDifferential differential = differential_of(stage, traced, i);
  return {across(differential[0]), across(differential[1])};
}

}  // namespace lambent
