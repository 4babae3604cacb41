#include "render/probe.h"

#include "render/contacts.h"

#include <fmt/core.h>

#include "core/error.h"
#include "render/render.h"
#include "trace/trace.h"

namespace lambent {
namespace {

/// The samples of the probed pixel that lie in one block: `samples[k]` is at `first + k`.
struct Lanes {
  std::size_t first;
  std::span<ProbedSample> samples;
};

/// Calls `visit(i, point)` with the latest point of each sample that has one in this layer.
void for_each_point(const Lanes& lanes, const ShadingPoints& points,
                    const std::function<void(std::size_t, ProbedPoint&)>& visit) {
  for (std::size_t k = 0; k < lanes.samples.size(); ++k) {
    if (points.material[lanes.first + k] != no_material) visit(lanes.first + k, lanes.samples[k].points.back());
  }
}

std::array<Floats3, color_count> unweighted_terms(const Lighting& lighting, ShadingPoints points) {
  for (std::size_t i = 0; i < block_size; ++i) put(points.weight, i, Vec3f{1});
  std::array<Floats3, color_count> terms{};
  for (const Coefficient term : all_terms) shade(only_term(lighting, term), points, terms[term]);
  return terms;
}

Floats3 unweighted_colors(Lighting lighting, ShadingPoints points) {
  for (std::size_t i = 0; i < block_size; ++i) put(points.weight, i, Vec3f{1});
  lighting.clamp = false;
  lighting.finish.blend_encoding = Encoding::linear;
  Floats3 colors{};
  shade(lighting, points, colors);
  return colors;
}

TermColors terms_of(const std::array<Floats3, color_count>& terms, std::size_t i) {
  return {get(terms[kd], i), get(terms[ka], i), get(terms[ks], i), get(terms[ke], i)};
}

ProbedPoint read_point(const Plan& plan, const Workspace& work, int layer, std::size_t i) {
  const ShadingPoints& points = work.points.shading;
  if (points.is_background) {
    return {.depth = work.depth,
            .in_mirror = points.in_mirror,
            .openness = 1,
            .weight = get(points.weight, i),
            .coefficients = {Color{0}, Color{0}, Color{0},
                             plan.lighting.backgrounds[points.in_mirror ? 1 : 0].color * get(points.emissive_tint, i)}};
  }
  const MaterialConstants& material = plan.lighting.materials[static_cast<std::size_t>(points.material[i])];
  const auto tinted = [&](Coefficient color, const Floats3& tint) {
    return Color{material.colors[color] * (points.tinted ? get(tint, i) : Vec3f{1})};
  };
  ProbedPoint point{
      .depth = work.depth,
      .in_mirror = points.in_mirror,
      .openness = 1,
      .weight = get(points.weight, i),
      .position = to_world(plan.stage, get(points.position, i)),
      .normal = get(points.normal, i),
      .to_eye = get(points.to_eye, i),
      .coefficients = {tinted(kd, points.diffuse_tint), tinted(ka, points.ambient_tint),
                       tinted(ks, points.specular_tint), tinted(ke, points.emissive_tint)},
      .shininess = material.shininess * (points.tinted ? points.shininess_tint[i] : 1),
      .specular_model = material.specular_model,
      .metallic = material.pbr.metallic * (points.pbr_tints.empty() ? 1 : points.pbr_tints[0].metallic[i]),
      .roughness = material.pbr.roughness * (points.pbr_tints.empty() ? 1 : points.pbr_tints[0].roughness[i])};
  point.object = surface_at(plan.stage, work.traced.hits.shape[i]).object;
  if (plan.stage.scene->shading.ambient_occlusion) point.openness = work.points.openness[i];
  const Object& object = plan.stage.scene->objects[*point.object];
  if (is_shaded_at_corners(object)) point.corner = corner_of(object.frequency, layer);
  return point;
}

void read_light(const Plan& plan, const SurfacePoints& surface_points, std::size_t index, const Lanes& lanes) {
  const ShadingPoints& points = surface_points.shading;
  const LightConstants& light = plan.lighting.lights[index];
  LightFactors factors;
  find_factors(plan.lighting, index, points, factors);
  Floats reach;
  find_reach(light, plan.lighting.facing, points, reach);
  TracedRays shadows;
  if (light.environment != nullptr) reach.fill(0);  // it has no one blocker
  make_shadow_rays(light, surface_points, reach, shadows.rays);
  find_surfaces(plan.stage, Targets::casters, shadows);
  const auto terms = unweighted_terms(only_light(plan.lighting, index), points);
  for_each_point(lanes, points, [&](std::size_t i, ProbedPoint& point) {
    const bool blinn = uses_halfway(point.specular_model);
    ProbedLight& probed = point.lights.emplace_back(
        ProbedLight{get(factors.to_light, i), get(blinn ? factors.halfway : factors.reflected, i), factors.n_dot_l[i],
                    factors.attenuation[i], factors.spot[i], factors.highlight[i], points.visibility[index][i],
                    std::nullopt, terms_of(terms, i), factors.fresnel[i]});
    if (probed.visibility < reach[i] && shadows.hits.shape[i] != no_shape) {
      probed.blocker = surface_at(plan.stage, shadows.hits.shape[i]).object;
    }
  });
}

void probe_block(const Plan& plan, const Pixel& corner, const SampleBlock& block, const Lanes& lanes) {
  const Stage& stage = plan.stage;
  const auto work = std::make_unique<Workspace>(*stage.scene);
  const ShadingPoints& points = work->points.shading;
  trace_block(plan, corner, block, *work, [&](int layer) {
    for (std::size_t k = 0; k < lanes.samples.size(); ++k) {
      if (points.material[lanes.first + k] == no_material) continue;
      lanes.samples[k].points.push_back(read_point(plan, *work, layer, lanes.first + k));
    }
    const auto terms = unweighted_terms(plan.lighting, points);
    const Floats3 colors = unweighted_colors(plan.lighting, points);
    for_each_point(lanes, points, [&](std::size_t i, ProbedPoint& point) {
      point.terms = terms_of(terms, i);
      point.color = get(colors, i);
      if (stage.scene->fog) point.fog_depth = points.fog_depth[i];
    });
    for (std::size_t k = 0; k < plan.lighting.lights.size() && !points.is_background; ++k)
      read_light(plan, work->points, k, lanes);
  });
  const TracedRays& traced = work->traced;
  trace_camera_rays(stage, corner, block, *work);
  make_contacts(stage, traced, work->points);
  for (std::size_t k = 0, i = lanes.first; k < lanes.samples.size(); ++k, ++i) {
    ProbedSample& sample = lanes.samples[k];
    const Vec3 direction = get(traced.rays.direction, i);
    sample.at = Vec2{corner} + Vec2{block.x[i], block.y[i]} + (stage.scene->image.pixel_center - 0.5);
    sample.origin = to_world(stage, stage.view.parallel ? Vec3{get(traced.rays.origin, i)} + stage.eye : stage.eye);
    sample.direction = glm::normalize(direction);
    if (traced.hits.shape[i] != no_shape) sample.hit = facts_at({stage, traced, work->points}, i);
    sample.coverage = work->coverage[i];
  }
}

TermColors mean_terms(const ImageSettings& image, std::span<const ProbedSample> samples) {
  TermColors means{};
  const double share = 1.0 / image.samples;
  for (const ProbedSample& sample : samples) {
    if (!image.transparent) means[ke] += image.background * (1 - sample.coverage) * share;
    for (const ProbedPoint& point : sample.points) {
      for (std::size_t term = 0; term < color_count; ++term) means[term] += point.terms[term] * point.weight * share;
    }
  }
  return means;
}

}  // namespace

Probe probe(const Stage& stage, const Pixel& pixel) {
  const ImageSettings& image = stage.scene->image;
  if (!contains(whole_image(image), pixel)) {
    throw InputError{
        fmt::format("pixel ({}, {}) is outside the image of {} x {}", pixel.x, pixel.y, image.width, image.height),
        fmt::format("(0, 0) is the top left pixel and ({}, {}) the bottom right", image.width - 1, image.height - 1)};
  }
  const FlushDenormals flush;
  const RenderSettings settings{.format = {.alpha = image.transparent ? Alpha::straight : Alpha::none},
                                .region = Region{pixel, Pixel{1}}};
  const Plan plan = plan_for(stage, settings);
  const std::vector<SampleBlock> blocks = tile_samples(image);
  Probe probed{.samples = std::vector<ProbedSample>(blocks.size())};
  std::size_t next = index_in_tile(pixel % tile_side) * blocks.size();
  for (std::span left{probed.samples}; !left.empty();) {
    const Lanes lanes{next % block_size, left.first(std::min(left.size(), block_size - next % block_size))};
    probe_block(plan, pixel / tile_side * tile_side, blocks[next / block_size], lanes);
    next += lanes.samples.size();
    left = left.subspan(lanes.samples.size());
  }
  probed.terms = mean_terms(image, probed.samples);
  probed.bytes = glm::round(stored_values(render(stage, settings).image, Pixel{0}) * 255.0);
  return probed;
}

}  // namespace lambent
