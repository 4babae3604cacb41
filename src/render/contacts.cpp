#include "render/contacts.h"

#include "core/limits.h"
#include "render/glass.h"

namespace lambent {
namespace {

[[gnu::always_inline]] inline bool meets_back(const Stage& stage, const TracedRays& traced, std::size_t i) {
  const Hits& hits = traced.hits;
  if (!stage.has_spheres || !is_on_sphere(stage, hits.shape[i])) return hits.facing[i] > 0;
  return glm::dot(surface_at(stage, hits.shape[i]).normal_matrix * get(hits.on_sphere, i),
                  get(traced.rays.direction, i)) > 0;
}

bool is_culled(const Stage& stage, std::size_t shape, std::size_t triangle) {
  const Object& object = object_of(stage, (*stage.surfaces)[shape]);
  return back_faces_of(*stage.scene, material_of(stage, object, triangle)) == BackFaces::cull;
}

/// The rays that met a back face and for which `is_chosen(i)` holds, with no others; empty if there are none.
template <typename IsChosen>
std::optional<Rays> rays_at_backs(const Stage& stage, const TracedRays& traced, const IsChosen& is_chosen) {
  std::optional<Rays> rays;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (traced.hits.shape[i] == no_shape || !meets_back(stage, traced, i) || !is_chosen(i)) continue;
    if (!rays) rays.emplace(traced.rays).far.fill(-1);
    rays->far[i] = traced.rays.far[i];
  }
  return rays;
}

/// Few rays meet a back face first, so tracing those again is quicker than testing every hit of every ray.
void pass_culled_backs(const Stage& stage, TracedRays& traced) {
  const std::optional<Rays> rays =
      rays_at_backs(stage, traced, [&](std::size_t i) { return has_culled_back(stage, traced.hits, i); });
  if (!rays) return;
  Hits hits;
  find_nearest(*stage.bvh, *rays, Targets::visible, hits,
               {std::bind_front(is_culled, std::cref(stage)), hole_filter(stage).is_hole});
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
  find_nearest(*stage.bvh, *rays, targets, fronts,
               {[](std::size_t, std::size_t) { return true; }, hole_filter(stage).is_hole});
  for (std::size_t i = 0; i < block_size; ++i) {
    if (may_be_doubled(fronts.shape[i])) copy_hit(fronts, i, traced.hits, i);
  }
}

/// Corrects the nearest hits by the rules for the two sides of a face. A ray from the camera passes through culled back
/// faces. Of a face that is there twice with opposite windings, any ray meets the copy that faces it.
void apply_side_rules(const Stage& stage, Targets targets, TracedRays& traced) {
  if (stage.culls && targets == Targets::visible) pass_culled_backs(stage, traced);
  if (stage.may_have_doubled_faces) prefer_doubled_fronts(stage, targets, traced);
}

void find_shown_sides(const Stage& stage, Targets targets, TracedRays& traced) {
  find_nearest(*stage.bvh, traced.rays, targets, traced.hits, hole_filter(stage));
  apply_side_rules(stage, targets, traced);
}

const Material& material_at(const Stage& stage, const SurfacePoints& contacts, std::size_t i) {
  return stage.scene->materials[static_cast<std::size_t>(contacts.shading.material[i])];
}

/// Whether nothing of it shows where its opacity is 0.
bool can_vanish(const Material& material) {
  return material.alpha_cutoff || (material.mirror == Color{0} && !refracts(material));
}

/// With its map at `uv`, the alpha of its vertex colours, and its cutoff.
float opacity_of(const Material& material, const Vec2f& uv, float alpha) {
  const Texture& map = material.maps[of_opacity];
  const float texel = map.image ? first_channel_at(map, uv, map.sampler.encoding.value_or(Encoding::linear)) : 1;
  const float opacity = std::clamp(static_cast<float>(material.opacity) * texel * alpha, 0.0F, 1.0F);
  if (material.alpha_cutoff) return opacity >= static_cast<float>(*material.alpha_cutoff) ? 1 : 0;
  return opacity > 1 - 0x1p-20F ? 1 : opacity;  // a blend of opaque texels may be a hair short
}

[[gnu::flatten]] float opacity_on(const Material& material, const Mesh& mesh, std::size_t triangle,
                                  const Vec2f& weights) {
  const auto between = [&](const auto& values, const Triangle& corner) {
    return values[corner.x] +
           ((values[corner.y] - values[corner.x]) * weights.x + (values[corner.z] - values[corner.x]) * weights.y);
  };
  const Attribute<Vec2f>* uvs = find_uvs(mesh, material.maps[of_opacity].sampler.uv_set);
  return opacity_of(material, uvs != nullptr ? between(uvs->values, indices_of(*uvs, mesh)[triangle]) : Vec2f{0},
                    material.vertex_alpha && !mesh.alphas.empty() ? between(mesh.alphas, mesh.triangles[triangle]) : 1);
}

/// Traces the rays of `traced`, which has their hits, on from each hit for which `passes(contacts, i)` is true.
/// `met(i)` is called for each ray that was traced again.
template <typename Passes, typename Met>
void pass_through(const Stage& stage, Targets targets, TracedRays& traced, const Passes& passes, const Met& met) {
  SurfacePoints contacts{};
  for (int layer = 0; layer < limits::layers; ++layer) {
    make_contacts(stage, traced, contacts);
    bool any = false;
    for (std::size_t i = 0; i < block_size; ++i) {
      const bool goes_on = traced.hits.shape[i] != no_shape && passes(contacts, i);
      if (goes_on) traced.rays.near[i] = std::min(past_the_hit(traced, contacts, i), traced.rays.far[i]);
      if (!goes_on) traced.rays.far[i] = -1;
      any = any || goes_on;
    }
    if (!any) return;
    find_shown_sides(stage, targets, traced);
    for (std::size_t i = 0; i < block_size; ++i) {
      if (traced.rays.near[i] >= traced.rays.far[i]) traced.hits.shape[i] = no_shape;
      if (traced.rays.far[i] >= 0) met(i);
    }
  }
}

}  // namespace

void make_contacts(const Stage& stage, const TracedRays& traced, SurfacePoints& contacts) {
  contacts.shading.tinted = true;
  make_points(stage, traced, at_the_hit, contacts);
}

float opacity_at(const Stage& stage, const Hits& hits, const SurfacePoints& contacts, std::size_t i) {
  const Material& material = material_at(stage, contacts, i);
  const Mesh* mesh = object_of(stage, surface_at(stage, hits.shape[i])).mesh.get();
  if (mesh == nullptr) return opacity_of(material, {contacts.u[i], contacts.v[i]}, 1);
  return opacity_on(material, *mesh, static_cast<std::size_t>(hits.triangle[i]), {hits.u[i], hits.v[i]});
}

HitFilter hole_filter(const Stage& stage) {
  if (!stage.has_holes) return {};
  return {.is_hole = [&stage](std::size_t shape, std::size_t triangle, const Vec2f& weights) {
    const Object& object = object_of(stage, (*stage.surfaces)[shape]);
    const Material& material = material_of(stage, object, triangle);
    return object.mesh && is_see_through(material) && can_vanish(material) &&
           opacity_on(material, *object.mesh, triangle, weights) == 0;
  }};
}

float past_the_hit(const TracedRays& traced, const SurfacePoints& contacts, std::size_t i) {
  const Vec3f direction = get(traced.rays.direction, i);
  const float steepness =
      std::max(std::abs(glm::dot(direction, get(contacts.outward, i))), glm::length(direction) / 1024);
  return traced.hits.t[i] * (1 + 0x1p-20F) + 2 * contacts.clearance[i] / steepness;
}

bool has_culled_back(const Stage& stage, const Hits& hits, std::size_t i) {
  return is_culled(stage, static_cast<std::size_t>(hits.shape[i]), static_cast<std::size_t>(hits.triangle[i]));
}

void pass_to_surfaces(const Stage& stage, Targets targets, TracedRays& traced) {
  throw_if_stopped(stage);
  apply_side_rules(stage, targets, traced);
  if (!stage.has_spheres_with_holes) return;
  TracedRays onward = traced;
  const auto passes = [&](const SurfacePoints& contacts, std::size_t i) {
    return can_vanish(material_at(stage, contacts, i)) && opacity_at(stage, onward.hits, contacts, i) == 0;
  };
  pass_through(stage, targets, onward, passes, [&](std::size_t i) { copy_hit(onward.hits, i, traced.hits, i); });
}

void find_surfaces(const Stage& stage, Targets targets, TracedRays& traced) {
  find_nearest(*stage.bvh, traced.rays, targets, traced.hits, hole_filter(stage));
  pass_to_surfaces(stage, targets, traced);
}

void find_transmittance(const Stage& stage, const Rays& rays, const Culling& culling, Floats& visibility) {
  if (!stage.has_layers) return find_blocked(*stage.bvh, rays, culling, visibility, hole_filter(stage));
  Floats unblocked;
  unblocked.fill(1);
  find_blocked(*stage.bvh, rays, culling, unblocked, hole_filter(stage));
  if (std::ranges::count(unblocked, 0) == 0) return;
  TracedRays traced{rays, {}};
  for (std::size_t i = 0; i < block_size; ++i) traced.rays.far[i] = unblocked[i] > 0 ? -1 : rays.far[i];
  find_shown_sides(stage, Targets::casters, traced);
  const auto passes = [&](const SurfacePoints& contacts, std::size_t i) {
    visibility[i] *=
        1 - opacity_at(stage, traced.hits, contacts, i) * (1 - shadow_through_glass(stage, traced, contacts, i));
    return visibility[i] > 0;
  };
  pass_through(stage, Targets::casters, traced, passes, [](std::size_t) {});
  for (std::size_t i = 0; i < block_size; ++i) {
    if (traced.rays.far[i] >= 0 && traced.hits.shape[i] != no_shape) visibility[i] = 0;  // past the limit on layers
  }
}

}  // namespace lambent
