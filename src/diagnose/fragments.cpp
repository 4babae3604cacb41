#include "diagnose/guess.h"

#include "trace/trace.h"

namespace lambent {
namespace {

bool is_fragment_culled(CulledFaces culled, const Stage& stage, const TracedRays& layer, std::size_t i) {
  const Hits& hits = layer.hits;
  const Surface& surface = surface_at(stage, hits.shape[i]);
  const Object& object = object_of(stage, surface);
  const bool is_back = object.mesh
                           ? hits.facing[i] > 0
                           : glm::dot(surface.normal_matrix * get(hits.on_sphere, i), get(layer.rays.direction, i)) > 0;
  switch (culled) {
    case CulledFaces::none: return false;
    case CulledFaces::back: return is_back;
    case CulledFaces::front: return !is_back;
    case CulledFaces::by_winding: return is_back != (glm::determinant(Mat3{surface.linear}) < 0);
    case CulledFaces::as_in_scene: break;
  }
  const Material& material = material_of(stage, object, static_cast<std::size_t>(hits.triangle[i]));
  return is_back && back_faces_of(*stage.scene, material) == BackFaces::cull;
}

double stored_depth(int bits, const Stage& stage, const Rays& rays, float t, std::size_t i) {
  const Vec3 point = get(rays.origin, i) + get(rays.direction, i) * t;
  const double depth = glm::dot(point - stage.eye, stage.view.forward) / stage.space.scale;
  return std::round(window_depth(stage.scene->camera, to_world(stage, point), depth) * (std::exp2(bits) - 1));
}

/// Whether the fragment in `layer` replaces the nearer one in `kept`. `rank` counts the fragments before it.
bool replaces_kept(const FragmentTests& tests, const Stage& stage, const TracedRays& layer, const Hits& kept, int rank,
                   std::size_t i) {
  if (tests.winner == Winner::second_nearest) return rank == 1;
  if (rank == 0) return true;
  const auto clears_before = [&](const Hits& hits) {
    return std::clamp(surface_at(stage, hits.shape[i]).object, tests.cleared.first, tests.cleared.second);
  };
  if (clears_before(layer.hits) != clears_before(kept)) return clears_before(layer.hits) > clears_before(kept);
  const bool drawn_earlier =
      std::pair{layer.hits.shape[i], layer.hits.triangle[i]} < std::pair{kept.shape[i], kept.triangle[i]};
  if (tests.winner == Winner::first_drawn) return drawn_earlier;
  if (tests.winner == Winner::last_drawn) return !drawn_earlier;
  if (tests.winner == Winner::farthest) return true;
  return tests.depth_bits > 0 && drawn_earlier &&
         stored_depth(tests.depth_bits, stage, layer.rays, layer.hits.t[i], i) ==
             stored_depth(tests.depth_bits, stage, layer.rays, kept.t[i], i);
}

}  // namespace

void choose_fragments(const FragmentTests& tests, const Stage& stage, TracedRays& traced) {
  constexpr int most_layers = 32;
  constexpr float past = 1 + 0x1p-17F;  // a ray that starts this much farther does not meet its last hit again
  TracedRays layer = traced;
  traced.hits.shape.fill(no_shape);
  Ints ranks{};
  bool any = true;
  for (int count = 0; count < most_layers && any; ++count) {
    find_nearest(*stage.bvh, layer.rays, Targets::visible, layer.hits);
    any = false;
    for (std::size_t i = 0; i < block_size; ++i) {
      if (layer.hits.shape[i] == no_shape || layer.rays.far[i] < 0) {
        layer.rays.far[i] = -1;
        continue;
      }
      any = true;
      layer.rays.near[i] = layer.hits.t[i] * past;
      if (layer.rays.near[i] >= layer.rays.far[i]) layer.rays.far[i] = -1;
      if (is_fragment_culled(tests.culled, stage, layer, i)) continue;
      if (replaces_kept(tests, stage, layer, traced.hits, ranks[i], i)) copy_hit(layer.hits, i, traced.hits, i);
      ++ranks[i];
    }
  }
}

}  // namespace lambent
