#include "diagnose/guess.h"

#include "render/maps.h"
#include "render/planes.h"

namespace lambent {
namespace {

/// Moves each hit to the point of its triangle that has the weights which the rasterizer gives the pixel.
TracedRays with_wrong_weights(const Varyings& varyings, const Stage& stage, const TracedRays& correct) {
  TracedRays traced = correct;
  const glm::ivec3& order = varyings.weight_order;
  for (std::size_t i = 0; i < block_size; ++i) {
    const std::optional<TriangleHit> hit = triangle_hit(stage, traced.hits, i);
    if (!hit) continue;
    const Vec3 depths =
        stage.view.parallel ? Vec3{1} : stage.view.forward * hit->corners - glm::dot(stage.view.forward, stage.eye);
    const Vec3 on_screen = hit->weights * depths;
    Vec3 weights = Vec3{on_screen[order.x], on_screen[order.y], on_screen[order.z]};
    if (!varyings.affine_uvs) weights /= depths;
    weights /= weights.x + weights.y + weights.z;
    if (!(glm::length(weights) < 1e6 && traced.hits.t[i] > 0)) continue;
    traced.hits.u[i] = static_cast<float>(weights.y);
    traced.hits.v[i] = static_cast<float>(weights.z);
    put(traced.rays.direction, i,
        (hit->corners * weights - Vec3{get(traced.rays.origin, i)}) / (1.0 * traced.hits.t[i]));
  }
  return traced;
}

/// A surface's matrices, as a rasterizer has them.
struct ModelMatrices {
  std::int32_t shape = no_shape;
  Mat3 model{1};
  Mat3 inverse_transpose{1};
  Mat4 for_normals{1};
  Mat4 for_positions{1};
  Mat3 for_tangents{1};  ///< from the right ones, in world space
};

ModelMatrices matrices_of(const Varyings& varyings, const Stage& stage, std::int32_t shape) {
  const Surface& surface = surface_at(stage, shape);
  const Mesh* mesh = object_of(stage, surface).mesh.get();
  Mat4 model{Mat3{surface.linear} / stage.space.scale};
  model[3] = {to_world(stage, surface.offset), 1};
  if (mesh != nullptr) model = model * glm::inverse(mesh->from_stored);
  const Mat3 linear{model};
  const Mat3 right = glm::determinant(linear) != 0 ? glm::transpose(glm::inverse(linear)) : Mat3{surface.normal_matrix};
  return {shape,
          linear,
          right,
          varyings.normal_matrix ? varyings.normal_matrix(model) : Mat4{right},
          varyings.position_matrix ? varyings.position_matrix(model) : Mat4{1},
          varyings.tangent_matrix ? Mat3{varyings.tangent_matrix(model)} * glm::transpose(right) : Mat3{1}};
}

/// A vector that single precision can hold, whatever a wrong matrix has made of it.
Vec3 kept_finite(const Vec3& vector, double most) {
  return std::isnan(vector.x + vector.y + vector.z) ? Vec3{0} : glm::clamp(vector, -most, most);
}

void redo_normals(const Varyings& varyings, const Stage& stage, const Hits& hits, int layer, ShadingPoints& points) {
  ModelMatrices matrices;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    if (matrices.shape != hits.shape[i]) matrices = matrices_of(varyings, stage, hits.shape[i]);
    const Frequency frequency = object_of(stage, surface_at(stage, hits.shape[i])).frequency;
    const std::optional<TriangleHit> hit = triangle_hit(stage, hits, i);
    const Vec3 right = get(points.normal, i);
    Mat3 corners{unit_or_zero(right * matrices.model), Vec3{0}, Vec3{0}};
    Vec3 weights{1, 0, 0};
    if (hit && !hit->mesh.normals.values.empty() && frequency != Frequency::flat) {
      corners = corner_values(*hit, hit->mesh.normals);
      weights = is_at_corners(frequency) ? Mat3{1}[corner_of(frequency, layer)] : hit->weights;
      if (glm::dot(matrices.inverse_transpose * (corners * weights), right) < 0) weights = -weights;  // a back face
    }
    for (int k = 0; k < 3; ++k) {
      corners[k] = transform_point(matrices.for_normals, corners[k]);
      if (varyings.normals_unit_at_vertices || stage.scene->shading.unit_vertex_normals)
        corners[k] = unit_or_zero(corners[k]);
    }
    const Vec3 normal = corners * weights;
    put(points.normal, i, kept_finite(varyings.normals_unit_at_pixels ? unit_or_zero(normal) : normal, 1e6));
  }
}

/// `right_normals` are those that the points had before any mistake. Tangents follow the uvs.
void bend_normals(const Varyings& varyings, const Stage& stage, const TracedRays& traced, const Floats3& right_normals,
                  SurfacePoints& points) {
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.shading.material[i] == no_material) continue;
    const Texture& map = stage.scene->materials[static_cast<std::size_t>(points.shading.material[i])].maps[of_normal];
    if (!map.image) continue;
    const double side = glm::dot(get(right_normals, i), get(points.outward, i)) < 0 ? -1 : 1;
    const Vec3 front = Vec3{get(right_normals, i)} * side;
    const Tangents along = tangents_at(stage, traced.hits, i, map.sampler.uv_set);
    const Vec3 across = glm::cross(front, along.u);
    const bool leans_back = (glm::dot(across, along.v) < 0) != (map.sampler.flip_v != map.sampler.flip_green);
    const Mat3 turn = matrices_of(varyings, stage, traced.hits.shape[i]).for_tangents;
    const auto axis = [&](const Vec3& right) { return unit_or_zero(turn * right) * (side * map.sampler.strength); };
    const Mat3 tbn{axis(glm::cross(across, front)), axis(leans_back ? -across : across), get(points.shading.normal, i)};
    const Vec3 texel =
        look_up(map, uv_for(map, stage, traced.hits, points, i), map_encoding(map.sampler, of_normal, Encoding::linear),
                uv_slopes(stage, traced, i, map.sampler.uv_set));
    put(points.shading.normal, i, unit_or_zero(kept_finite(varyings.bend(tbn, texel), 1e6)));
  }
}

/// Moves the points, and finds V again.
void redo_positions(const Varyings& varyings, const Stage& stage, const Hits& hits, ShadingPoints& points) {
  const Vec3 eye = varyings.eye.value_or(to_world(stage, stage.eye));
  const bool keeps_v = !varyings.eye && has_infinite_viewer(stage.scene->shading, stage.view);
  ModelMatrices matrices;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    Vec3 position = to_world(stage, get(points.position, i));
    if (varyings.position_matrix) {
      if (matrices.shape != hits.shape[i]) matrices = matrices_of(varyings, stage, hits.shape[i]);
      position = transform_point(matrices.for_positions, position);
      put(points.position, i, kept_finite((position - stage.space.origin) * stage.space.scale, 1e9));
    }
    const Vec3 v = varyings.fixed_v.value_or(keeps_v ? Vec3{get(points.to_eye, i)} : eye - position);
    put(points.to_eye, i, unit_or_zero(varyings.negated_v ? -v : v));
  }
}

void redo_uvs(const Stage& stage, const Hits& hits, SurfacePoints& points) {
  for (std::size_t i = 0; i < block_size; ++i) {
    const std::optional<TriangleHit> hit = triangle_hit(stage, hits, i);
    if (!hit || hit->mesh.uvs.values.empty()) continue;
    const Vec2f uv = corner_values(*hit, hit->mesh.uvs) * hit->weights;
    points.u[i] = uv.x;
    points.v[i] = uv.y;
  }
}

}  // namespace

void reinterpolate(const Varyings& varyings, const Stage& stage, const TracedRays& traced, int layer,
                   SurfacePoints& points) {
  const bool moves_all =
      varyings.affine_others || varyings.from_true_meshes || varyings.weight_order != glm::ivec3{0, 1, 2};
  std::optional<TracedRays> moved;
  if (moves_all || varyings.affine_uvs) {
    moved = with_wrong_weights(varyings, stage, traced);
    const Floats3 shadow_origins = points.shadow_origin;
    if (moves_all) make_points(stage, *moved, layer, points);
    if (varyings.from_true_meshes) points.shadow_origin = shadow_origins;
    if (!moves_all) redo_uvs(stage, moved->hits, points);
  }
  for (std::size_t i = 0; i < block_size && varyings.uv_map; ++i) {
    const Vec2f uv = *varyings.uv_map * Vec3{points.u[i], points.v[i], 1};
    points.u[i] = uv.x;
    points.v[i] = uv.y;
  }
  const Floats3 right_normals = points.shading.normal;
  if (varyings.normal_matrix || !varyings.normals_unit_at_pixels)
    redo_normals(varyings, stage, moves_all && moved ? moved->hits : traced.hits, layer, points.shading);
  if (varyings.bend != nullptr) bend_normals(varyings, stage, traced, right_normals, points);
  if (varyings.position_matrix || varyings.eye || varyings.fixed_v || varyings.negated_v)
    redo_positions(varyings, stage, traced.hits, points.shading);
}

}  // namespace lambent
