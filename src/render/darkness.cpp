#include "render/darkness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "render/camera_rays.h"
#include "trace/trace.h"

namespace lambent {
namespace {

/// The name of what surrounds a point of render space, if rays from it in all directions meet something.
std::optional<std::string> enclosure(const Stage& stage, const Vec3& point, Targets targets) {
  if (max_component(glm::abs(point)) > 0x1p21) return std::nullopt;  // outside the scene
  const auto rays = std::make_unique<Rays>();
  for (std::size_t i = 0; i < block_size; ++i) {
    const double height = 1 - (2 * static_cast<double>(i) + 1) / block_size;
    const double turn = 2 * pi * std::numbers::phi * static_cast<double>(i);
    put(rays->origin, i, point);
    put(rays->direction, i, Vec3{Vec2{std::cos(turn), std::sin(turn)} * std::sqrt(1 - height * height), height});
  }
  rays->far.fill(std::numeric_limits<float>::infinity());
  const auto hits = std::make_unique<Hits>();
  find_nearest(*stage.bvh, *rays, targets, *hits);
  if (std::ranges::count(hits->shape, no_shape) > 0) return std::nullopt;
  const auto share = [&](std::int32_t shape) { return std::ranges::count(hits->shape, shape); };
  const std::int32_t most = std::ranges::max(hits->shape, {}, share);
  const std::string& name = object_of(stage, surface_at(stage, most)).name;
  return static_cast<std::size_t>(share(most)) == block_size ? name : name + " and other objects";
}

/// A material that lies in view, whether it shows or not, as far as a coarse grid of camera rays can tell.
const Material* material_in_view(const Stage& stage) {
  const ImageSettings& image = stage.scene->image;
  SampleBlock samples;
  for (std::size_t i = 0; i < block_size; ++i) {
    const Vec2 at = (Vec2{pixel_in_tile(i)} + 0.5) * Vec2{image.width, image.height} / double{tile_side};
    samples.x[i] = static_cast<float>(at.x);
    samples.y[i] = static_cast<float>(at.y);
  }
  const auto traced = std::make_unique<TracedRays>();
  make_camera_rays(stage, {0, 0}, samples, traced->rays);
  find_nearest(*stage.bvh, traced->rays, Targets::visible, traced->hits);
  for (std::size_t i = 0; i < block_size; ++i) {
    if (traced->hits.shape[i] == no_shape) continue;
    const Object& object = object_of(stage, surface_at(stage, traced->hits.shape[i]));
    return &material_of(stage, object, static_cast<std::size_t>(traced->hits.triangle[i]));
  }
  return nullptr;
}

/// If the camera is aimed at something whose material hides it.
std::optional<Diagnostic> explain_hidden_material(const Stage& stage) {
  const std::vector<Material>& materials = stage.scene->materials;
  const bool all_clear = std::ranges::all_of(materials, [](const Material& one) { return one.opacity == 0; });
  const Material* material = all_clear ? &materials.at(0) : material_in_view(stage);
  if (material == nullptr) return std::nullopt;
  if (is_see_through(*material)) {
    return Diagnostic{.key = material->path,
                      .message = "nothing shows: what is in view is wholly transparent or cut out",
                      .fix = "check this material's opacity, opacity_map and alpha_cutoff"};
  }
  if (material->back_faces != BackFaces::cull) return std::nullopt;
  return Diagnostic{.key = material->path,
                    .message = "nothing shows: only back faces are in view, and this material culls them",
                    .fix = fmt::format("look from the other side, or add --set '{}.back_faces=flip'", material->path)};
}

Diagnostic explain_empty_view(const Stage& stage) {
  const Scene& scene = *stage.scene;
  const Bounds bounds = framing_bounds(Mat3{1}, scene.objects, &Object::visible);
  if (is_empty(bounds)) return {.message = "nothing is in view: the scene has no visible objects, or their scale is 0"};
  if (auto cause = explain_hidden_material(stage)) return std::move(*cause);
  const bool culling = scene.shading.back_faces == BackFaces::cull;
  if (const auto around = culling ? enclosure(stage, stage.eye, Targets::visible) : std::nullopt) {
    return {.message = fmt::format("nothing is in view: the camera is inside {}, whose back faces are culled", *around),
            .fix = "move the camera, or set shading.back_faces to \"flip\""};
  }
  return {
      .message = fmt::format("nothing is in view: the objects lie between {} and {}", vector_text(bounds.low),
                             vector_text(bounds.high)),
      .fix = fmt::format("aim the camera at them, check its near and far{}, or give it \"orbit\": {{}} to frame them",
                         culling ? " and the culled back faces" : "")};
}

std::optional<Diagnostic> explain_shut_in_light(const Stage& stage, std::size_t index) {
  const Light light = in_world(stage.scene->lights[index], stage.scene->camera);
  if (!has_position(light) || !casts_shadows(*stage.scene, index)) return std::nullopt;
  const auto around = enclosure(stage, (light.position - stage.space.origin) * stage.space.scale, Targets::casters);
  if (!around) return std::nullopt;
  return Diagnostic{.key = "lights." + label_of(light, index),
                    .message = fmt::format("this light is inside {} and reaches nothing in view", *around),
                    .fix = "move the light, or give that object \"casts_shadows\": false"};
}

Diagnostic explain_black(const Scene& scene, const Tally& tally) {
  const auto some_light = [&](bool LightTally::*flag) { return std::ranges::any_of(tally.lights, flag); };
  if (scene.lights.empty()) {
    return {.message = "every surface is black: the scene has no light",
            .fix = R"(add one, such as "lights": [{"type": "directional", "to_light": [1, 2, 3]}])"};
  }
  if (some_light(&LightTally::seen)) {
    return {.message = "every surface is black: light reaches them, but their materials reflect none of its colour"};
  }
  if (some_light(&LightTally::faced)) {
    return {.message = "every surface is black: all that is in view lies in shadow",
            .fix = "move the lights, or set shading.shadows to false to see what they would light"};
  }
  return {.message = "every surface is black: no light falls on the side that is in view",
          .fix = "check each light's position or direction, colour, intensity, range and cone"};
}

}  // namespace

std::vector<Diagnostic> explain_darkness(const Stage& stage, const Tally& tally) {
  if (!tally.hit) return {explain_empty_view(stage)};
  std::vector<Diagnostic> causes;
  const bool unlit = !tally.lights.empty() && std::ranges::none_of(tally.lights, &LightTally::seen);
  if (const auto around = unlit ? enclosure(stage, stage.eye, Targets::visible) : std::nullopt) {
    return {{.message = fmt::format("the camera is inside {}, where no light reaches", *around),
             .fix = "move the camera out, or a light in"}};
  }
  for (std::size_t i = 0; i < tally.lights.size(); ++i) {
    if (tally.lights[i].seen || !(tally.lights[i].faced || unlit)) continue;
    if (auto cause = explain_shut_in_light(stage, i)) causes.push_back(std::move(*cause));
  }
  if (causes.empty() && !tally.colored) causes.push_back(explain_black(*stage.scene, tally));
  return causes;
}

}  // namespace lambent
