#include "render/trace_loop.h"

#include "core/parallel.h"
#include "render/camera_rays.h"
#include "render/contacts.h"
#include "render/fans.h"
#include "render/maps.h"
#include "render/merge_samples.h"
#include "trace/trace.h"

namespace lambent {
namespace {

/// Moves each hit on a triangle to where the ray through its pixel's centre meets that triangle's plane. If that ray
/// runs along the plane, the hit is the sample's own.
void move_to_centers(const Stage& stage, const Pixel& corner, const SampleBlock& places, TracedRays& traced) {
  const auto center = [](float x) { return static_cast<float>(static_cast<int>(x)) + 0.5F; };
  SampleBlock centers;
  for (std::size_t i = 0; i < block_size; ++i) {
    centers.x[i] = center(places.x[i]);
    centers.y[i] = center(places.y[i]);
  }
  for (std::size_t i = 0; i < block_size && stage.has_spheres; ++i) {
    if (!is_on_sphere(stage, traced.hits.shape[i])) continue;
    centers.x[i] = places.x[i];
    centers.y[i] = places.y[i];
  }
  const auto meet_at = [&](const SampleBlock& block) {
    make_camera_rays(stage, corner, block, traced.rays);
    return meet_triangles(*stage.bvh, traced.rays, traced.hits);
  };
  if (meet_at(centers)) return;
  meet_at(places);
  meet_at(centers);
}

/// Of a hit on a triangle, only the shape and the triangle need be set.
void find_first_shapes(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Workspace& work) {
  make_camera_rays(stage, corner, samples, work.traced.rays);
  find_nearest_listed(*stage.bvh, work.tile, samples, work.traced.rays, hole_filter(stage), work.traced.hits);
}

/// Finds the block's fragments, and their hits at the pixels' centres alone. Returns false if a sample may have to pass
/// its surface, which only its own hit can tell.
bool meet_fragments(const Stage& stage, const Pixel& corner, const SampleBlock& samples, SampleBlock& places,
                    Workspace& work) {
  if (stage.may_have_doubled_faces || stage.has_spheres_with_holes || (stage.culls && stage.has_spheres)) return false;
  find_first_shapes(stage, corner, samples, work);
  merge_samples(stage, samples, work.traced.hits, work.fragments, places);
  move_to_centers(stage, corner, places, work.traced);
  const Hits& hits = work.traced.hits;
  for (std::size_t i = 0; i < work.fragments.size && stage.culls; ++i) {
    // Past its horizon, a plane is met behind the eye and from the other side.
    if ((hits.facing[i] > 0 || hits.t[i] < 0) && has_culled_back(stage, hits, i)) return false;
  }
  return true;
}

bool casts_shadow_rays(const Scene& scene) {
  const auto casts = [](const Light& light) { return light.shadows && !light.prefiltered; };
  return (scene.shading.shadows && std::ranges::any_of(scene.lights, casts)) || scene.shading.ambient_occlusion;
}

/// A centre that lies off its triangle may lie behind another, so its shadow rays leave from the sample.
void keep_shadows_on_surfaces(const Stage& stage, int layer, Workspace& work) {
  make_points(stage, work.sample_traced, layer, work.sample_points);
  const Hits& hits = work.traced.hits;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (hits.u[i] >= 0 && hits.v[i] >= 0 && hits.u[i] + hits.v[i] <= 1) continue;
    put(work.points.shadow_origin, i, get(work.sample_points.shadow_origin, i));
  }
}

/// What a mirror shows is fogged as the first surface on the camera ray is.
void find_fog_depths(const Stage& stage, bool in_mirror, Workspace& work) {
  Floats& depths = work.points.shading.fog_depth;
  const Rays& rays = work.traced.rays;
  for (std::size_t i = 0; i < block_size && !in_mirror; ++i) {
    const float t = work.traced.hits.shape[i] == no_shape ? 0 : work.traced.hits.t[i];
    const Vec3 hit = get(rays.origin, i) + get(rays.direction, i) * t;
    depths[i] = static_cast<float>(glm::dot(hit - stage.eye, stage.view.forward) / stage.space.scale);
  }
  if (work.depth == 0) work.first_fog_depth = depths;
  if (in_mirror) depths = work.first_fog_depth;
}

/// Makes the layers of points at the hits in `work.traced`. Without a `branch`, each is all of its sample.
void read_layers(const Plan& plan, const Pixel& corner, const SampleBlock& samples, const Branch* branch,
                 Workspace& work, const std::function<void(int layer)>& read) {
  const Stage& stage = plan.stage;
  const bool at_centers = work.depth == 0 && is_multisampled(stage.scene->image);
  for (int layer = 0, layers = 1; layer < layers; ++layer) {
    layers = make_points(stage, work.traced, layer, work.points);
    if (layers == 0) return;
    work.tally.hit = true;
    if (at_centers && casts_shadow_rays(*stage.scene)) keep_shadows_on_surfaces(stage, layer, work);
    for (const PointChange& change : plan.point_changes) change(stage, work.traced, layer, work.points);
    if (work.points.shading.tinted) apply_maps(stage, work.traced, work.points);
    if (stage.scene->shading.three_js_ggx) roughen_by_curvature(stage, work.traced, corner, samples, work.points);
    if (branch != nullptr) weigh_points(*branch, work.points.shading);
    if (has_fans(*stage.scene)) scatter_fans(stage, corner, samples, work.traced.hits, work.points);
    if (stage.scene->shading.ambient_occlusion) occlude_ambient(stage, Culling{plan.shortcuts.hulls}, work.points);
    Shortcuts shortcuts = plan.shortcuts;
    shortcuts.repeats = shortcuts.repeats && layers > 1;  // only corners repeat often enough to pay
    find_visibility(stage, plan.lighting, shortcuts, plan.casters ? &*plan.casters : nullptr, work.points,
                    work.shadow_rays, work.tally.lights);
    gather_environments(stage, plan.lighting, Culling{plan.shortcuts.hulls}, work.points, work.tally.lights);
    read(layer);
  }
}

void trace_branch(const Stage& stage, Branch& branch, Workspace& work) {
  work.depth = branch.depth;
  work.traced.rays = branch.rays;
  work.traced.differentials = std::move(branch.differentials);
  if (branch.is_past_max_depth) work.traced.rays.far.fill(-1);
  find_surfaces(stage, branch.in_mirror ? Targets::in_mirrors : Targets::visible, work.traced);
}

}  // namespace

void prepare_shortcuts(Plan& plan, const Region& region, std::span<const SampleBlock> blocks) {
  const Scene& scene = *plan.stage.scene;
  // A shadow ray may have to leave from a sample's own place, and each sample has its own rays to an environment.
  const auto is_sampled = [](const Light& light) { return light.map && !light.prefiltered; };
  plan.merges_samples = plan.shortcuts.repeats && is_multisampled(scene.image) && !casts_shadow_rays(scene) &&
                        !plan.stage.has_bounces && !has_varying_background(scene) &&
                        std::ranges::none_of(scene.lights, is_sampled);
  parallel_for(2, [&](std::size_t job) {
    if (job == 0 && plan.shortcuts.shafts && scene.shading.shadows)
      plan.casters = gather_casters(*plan.stage.bvh, pixel_count(region) * blocks.size());
    if (job == 1 && plan.shortcuts.tile_lists) plan.tile_lists = list_triangles(plan.stage, region, blocks);
  });
}

Workspace::Workspace(const Scene& scene) : tally{.lights = std::vector<LightTally>(scene.lights.size())} {
  points.shading.tinted = has_tints(scene);
  points.shading.visibility.resize(scene.lights.size());
  points.shading.pbr_tints.resize(points.shading.tinted && has_ggx(scene) ? 1 : 0);
  points.shading.gathered.resize(
      static_cast<std::size_t>(std::ranges::count(scene.lights, LightType::environment, &Light::type)));
}

void trace_camera_rays(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Workspace& work) {
  find_first_shapes(stage, corner, samples, work);
  meet_triangles(*stage.bvh, work.traced.rays, work.traced.hits);
  pass_to_surfaces(stage, Targets::visible, work.traced);
}

void trace_block(const Plan& plan, const Pixel& corner, const SampleBlock& samples, Workspace& work,
                 const std::function<void(int layer)>& read) {
  const Stage& stage = plan.stage;
  SampleBlock places;
  if (is_multisampled(stage.scene->image)) places = samples;
  const bool is_at_centers =
      plan.merges_samples && !plan.hit_change && meet_fragments(stage, corner, samples, places, work);
  if (!is_at_centers) {
    trace_camera_rays(stage, corner, samples, work);
    if (plan.hit_change) plan.hit_change(stage, work.traced);
    if (plan.merges_samples) merge_samples(stage, samples, work.traced.hits, work.fragments, places);
  }
  for (std::size_t i = 0; i < block_size; ++i) work.coverage[i] = work.traced.hits.shape[i] == no_shape ? 0 : 1;
  work.depth = 0;
  const auto read_misses = [&](const Branch& missing) {
    if (take_misses(stage, plan.lighting, corner, samples, missing, work.traced.hits, work.points.shading,
                    work.coverage))
      read(0);
    work.points.shading.is_background = false;
  };
  if (has_varying_background(*stage.scene)) {
    work.coverage.fill(1);
    read_misses(camera_branch(work.traced.rays));
  }
  std::optional<Branch> branch;
  if (stage.has_bounces) {
    branch = camera_branch(work.traced.rays);
    branch_out(stage, work.traced, *branch, work.branches);
  }
  if (is_multisampled(stage.scene->image) && !is_at_centers) {
    if (casts_shadow_rays(*stage.scene)) work.sample_traced = work.traced;
    move_to_centers(stage, corner, places, work.traced);
  }
  if (stage.scene->fog) find_fog_depths(stage, false, work);
  read_layers(plan, corner, plan.merges_samples ? places : samples, branch ? &*branch : nullptr, work, read);

  while (!work.branches.empty()) {
    branch = work.branches.back();
    work.branches.pop_back();
    trace_branch(stage, *branch, work);
    if (stage.scene->fog) find_fog_depths(stage, branch->in_mirror, work);
    read_misses(*branch);
    branch_out(stage, work.traced, *branch, work.branches);
    read_layers(plan, corner, samples, &*branch, work, read);
  }
  work.traced.differentials.clear();
}

}  // namespace lambent
