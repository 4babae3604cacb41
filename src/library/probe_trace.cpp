#include <fmt/core.h>

#include <map>

#include "io/scene/write_material.h"
#include "library/probe_job.h"
#include "render/aovs.h"
#include "render/contacts.h"
#include "render/maps.h"

namespace lambent {
namespace {

/// Samples or points of the probed pixel, by their numbers in a block.
using Probed = std::map<std::size_t, Json>;

/// The four terms, each at the `Coefficient` of its colour.
using TermColors = std::array<Color, color_count>;

Json terms_json(const TermColors& terms) {
  Json json;
  for (const Coefficient term : all_terms) json[std::string{coefficient_keys[term].value}] = json_of(terms[term]);
  return json;
}

Json terms_and_sum(const TermColors& terms) {
  return {{"terms", terms_json(terms)}, {"sum", json_of(terms[ke] + terms[ka] + terms[kd] + terms[ks])}};
}

/// Linear and not clamped.
Floats3 unweighted_colors(Lighting lighting, ShadingPoints points) {
  for (std::size_t i = 0; i < block_size; ++i) put(points.weight, i, Vec3f{1});
  lighting.clamp = false;
  lighting.finish.blend_encoding = Encoding::linear;
  Floats3 colors{};
  shade(lighting, points, colors);
  return colors;
}

std::vector<TermColors> unweighted_terms(const Lighting& lighting, const ShadingPoints& points) {
  std::vector<TermColors> terms(block_size);
  for (const Coefficient term : all_terms) {
    const Floats3 colors = unweighted_colors(only_term(lighting, term), points);
    for (std::size_t i = 0; i < block_size; ++i) terms[i][term] = get(colors, i);
  }
  return terms;
}

/// With maps, vertex colours and ambient occlusion applied.
TermColors coefficients_at(const Lighting& lighting, const ShadingPoints& points, std::size_t i) {
  const Vec3f background = lighting.backgrounds[points.in_mirror ? 1 : 0].color;
  if (points.is_background) return {Color{0}, Color{0}, Color{0}, background * get(points.emissive_tint, i)};
  const auto tinted = [&](Coefficient color, const Floats3& tint) {
    return Color{lighting.materials[static_cast<std::size_t>(points.material[i])].colors[color] *
                 (points.tinted ? get(tint, i) : Vec3f{1})};
  };
  return {tinted(kd, points.diffuse_tint), tinted(ka, points.ambient_tint), tinted(ks, points.specular_tint),
          tinted(ke, points.emissive_tint)};
}

/// What goes into one evaluation of the lighting equation. A point of the background has no surface.
Json point_json(const Plan& plan, const Workspace& work, int layer, std::size_t i) {
  const Stage& stage = plan.stage;
  const ShadingPoints& points = work.points.shading;
  const Object* object =
      points.is_background ? nullptr : &object_of(stage, surface_at(stage, work.traced.hits.shape[i]));
  const bool is_surface = object != nullptr;
  const MaterialConstants material =
      is_surface ? plan.lighting.materials[static_cast<std::size_t>(points.material[i])] : MaterialConstants{};
  Json json{
      {"object", is_surface ? Json(object->name) : Json{}},
      {"depth", work.depth},
      {"in_mirror", points.in_mirror},
      {"corner", is_surface && is_shaded_at_corners(*object) ? Json(corner_of(object->frequency, layer)) : Json{}},
      {"weight", json_of(get(points.weight, i))},
      {"P", json_of(is_surface ? to_world(stage, get(points.position, i)) : Vec3{0})},
      {"N", json_of(is_surface ? get(points.normal, i) : Vec3f{0})},
      {"V", json_of(is_surface ? get(points.to_eye, i) : Vec3f{0})},
      {"coefficients", terms_json(coefficients_at(plan.lighting, points, i))},
      {"openness", is_surface && stage.scene->shading.ambient_occlusion ? work.points.openness[i] : 1},
      {"shininess", material.shininess * (is_surface && points.tinted ? points.shininess_tint[i] : 1)},
      {"specular_model", word_for(material.specular_model)},
      {"lights", Json::array()}};
  if (stage.scene->fog) json["fog_depth"] = points.fog_depth[i];
  if (!is_ggx(material.specular_model)) return json;
  json["metallic"] = material.pbr.metallic * (points.pbr_tints.empty() ? 1 : points.pbr_tints[0].metallic[i]);
  json["roughness"] = material.pbr.roughness * (points.pbr_tints.empty() ? 1 : points.pbr_tints[0].roughness[i]);
  return json;
}

/// Adds what one light does at each of the points.
void probe_light(const Plan& plan, const SurfacePoints& surface_points, std::size_t index, Probed& probed) {
  const Stage& stage = plan.stage;
  const ShadingPoints& points = surface_points.shading;
  const LightConstants& light = plan.lighting.lights[index];
  LightFactors factors;
  find_factors(plan.lighting, index, points, factors);
  Floats reach;
  find_reach(light, plan.lighting.facing, points, reach);
  TracedRays shadows;
  if (light.environment != nullptr) reach.fill(0);  // it has no one blocker
  make_shadow_rays(light, surface_points, reach, shadows.rays);
  find_surfaces(stage, Targets::casters, shadows);
  const std::vector<TermColors> terms = unweighted_terms(only_light(plan.lighting, index), points);
  for (auto& [i, point] : probed) {
    const SpecularModel model = plan.lighting.materials[static_cast<std::size_t>(points.material[i])].specular_model;
    const bool is_blocked = points.visibility[index][i] < reach[i] && shadows.hits.shape[i] != no_shape;
    point["lights"].push_back(
        {{"name", label_of(stage.scene->lights[index], index)},
         {"L", json_of(get(factors.to_light, i))},
         {uses_halfway(model) ? "H" : "R", json_of(get(uses_halfway(model) ? factors.halfway : factors.reflected, i))},
         {"n_dot_l", factors.n_dot_l[i]},
         {"attenuation", factors.attenuation[i]},
         {"spot", factors.spot[i]},
         {"highlight", factors.highlight[i]},
         {"visible", points.visibility[index][i]},
         {"blocked_by", is_blocked ? Json(object_of(stage, surface_at(stage, shadows.hits.shape[i])).name) : Json{}},
         {"terms", terms_json(terms[i])}});
    if (has_fresnel(model)) point["lights"].back()["fresnel"] = factors.fresnel[i];
  }
}

/// Adds the points of a layer to their samples, and their weighted terms to `sums`.
void probe_layer(const Plan& plan, const Workspace& work, int layer, Probed& samples, TermColors& sums) {
  const ShadingPoints& points = work.points.shading;
  Probed probed;
  for (const auto& [i, sample] : samples) {
    if (points.material[i] != no_material) probed[i] = point_json(plan, work, layer, i);
  }
  for (std::size_t k = 0; k < plan.lighting.lights.size() && !points.is_background; ++k)
    probe_light(plan, work.points, k, probed);
  const std::vector<TermColors> terms = unweighted_terms(plan.lighting, points);
  const Floats3 colors = unweighted_colors(plan.lighting, points);
  for (auto& [i, point] : probed) {
    point.update(terms_and_sum(terms[i]));
    point["color"] = json_of(get(colors, i));
    samples[i]["points"].push_back(std::move(point));
    for (const Coefficient term : all_terms) sums[term] += terms[i][term] * Color{get(points.weight, i)};
  }
}

Json hit_json(const Stage& stage, const Workspace& work, std::size_t i) {
  SurfacePoints bent = work.sample_points;
  bend_normals(stage, work.traced, bent);
  const auto aov = [&](std::string_view name) { return hit_value(name, stage, work.traced, bent, i); };
  const auto object = static_cast<std::size_t>(aov("object_id").x);
  const auto material = static_cast<std::size_t>(aov("material_id").x);
  const auto triangle = static_cast<int>(aov("triangle_id").x);
  return {{"object", stage.scene->objects[object].name},
          {"object_id", object},
          {"material", stage.scene->materials[material].name},
          {"material_id", material},
          {"effects", effects_json(stage.scene->materials[material])},
          {"triangle", triangle < 0 ? Json{} : Json(triangle)},
          {"barycentric", triangle < 0 ? Json{} : json_of(aov("barycentric"))},
          {"position", json_of(aov("position"))},
          {"normal", json_of(aov("normal"))},
          {"geometric_normal", json_of(aov("geometric_normal"))},
          {"uv", json_of(Vec2{aov("uv")})},
          {"depth", aov("depth").x},
          {"distance", aov("distance").x}};
}

/// Fills in the samples, and adds their terms to `sums`. The background counts as emissive.
void probe_block(const Plan& plan, const Pixel& corner, const SampleBlock& block, Probed& samples, TermColors& sums) {
  const Stage& stage = plan.stage;
  const ImageSettings& image = stage.scene->image;
  const auto work = std::make_unique<Workspace>(*stage.scene);
  const TracedRays& traced = work->traced;
  trace_camera_rays(stage, corner, block, *work);
  make_contacts(stage, traced, work->sample_points);
  for (auto& [i, sample] : samples) {
    const Vec3 origin = stage.view.parallel ? Vec3{get(traced.rays.origin, i)} + stage.eye : stage.eye;
    const Vec3 direction = glm::normalize(Vec3{get(traced.rays.direction, i)});
    sample = {{"at", json_of(Vec2{corner} + Vec2{block.x[i], block.y[i]} + (image.pixel_center - 0.5))},
              {"ray", {{"origin", json_of(to_world(stage, origin))}, {"direction", json_of(direction)}}},
              {"hit", traced.hits.shape[i] != no_shape ? hit_json(stage, *work, i) : Json{}},
              {"points", Json::array()}};
  }
  trace_block(plan, corner, block, *work, [&](int layer) { probe_layer(plan, *work, layer, samples, sums); });
  for (auto& [i, sample] : samples) {
    sample["coverage"] = work->coverage[i];
    if (!image.transparent) sums[ke] += image.background * (1.0 - work->coverage[i]);
  }
}

}  // namespace

Json probe(const Stage& stage, const Pixel& pixel) {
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
  std::map<std::size_t, Probed> by_block;
  for (std::size_t k = 0, i = index_in_tile(pixel % tile_side) * blocks.size(); k < blocks.size(); ++k, ++i)
    by_block[i / block_size].try_emplace(i % block_size);
  Json json{{"pixel", json_of(pixel)}};
  TermColors terms{};
  for (auto& [block, samples] : by_block) {
    probe_block(plan, pixel / tile_side * tile_side, blocks[block], samples, terms);
    for (auto& [i, sample] : samples) json["samples"].push_back(std::move(sample));
  }
  for (Color& term : terms) term /= image.samples;
  json.update(terms_and_sum(terms));
  const glm::ivec4 bytes = glm::round(stored_values(render(stage, settings).image, Pixel{0}) * 255.0);
  json["bytes"] = image.transparent ? json_of(bytes) : json_of(glm::ivec3{bytes});
  return json;
}

}  // namespace lambent
