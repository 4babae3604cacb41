#include <fmt/format.h>

#include "core/text.h"
#include "io/scene/write_material.h"
#include "library/render_job.h"

namespace lambent {
namespace {

/// The causes of a black picture that show without a ray.
void warn_of_darkness(LoadedScene& loaded) {
  const Scene& scene = loaded.scene;
  const auto glows = [](const Material& material) { return material.colors[ke] != Color{0}; };
  if (std::ranges::none_of(scene.objects, &Object::visible)) {
    loaded.findings.warnings.push_back({.message = "the scene has no visible objects"});
  } else if (scene.lights.empty() && scene.ambient == Color{0} && std::ranges::none_of(scene.materials, glows)) {
    loaded.findings.warnings.push_back({.message = "the scene has no light, so every surface will be black"});
  }
}

Json light_json(const Light& light) {
  return {{"name", light.name}, {"type", light_type_words.at(static_cast<std::size_t>(light.type))}};
}

Json material_report(Material material) {
  Json json{{"name", material.name}, {"path", material.path}};
  for (const Key& parameter : parameters_of(material)) json[std::string{parameter.name}] = json_of(parameter);
  json["alpha_cutoff"] = material.alpha_cutoff ? Json(*material.alpha_cutoff) : Json{};
  json["maps"] = Json::array();
  for (std::size_t i = 0; i < map_count; ++i) {
    if (material.maps[i].image) json["maps"].push_back(coefficient_keys[i].map);
  }
  return json;
}

Json diagnostics_json(std::span<const Diagnostic> diagnostics) {
  return json_list(diagnostics, [](const Diagnostic& diagnostic) { return json_of(diagnostic); });
}

Json summary_json(const SceneDocument& document, const LoadedScene& loaded) {
  const Scene& scene = loaded.scene;
  std::size_t copies = 0;
  std::size_t triangles = 0;  // counting each copy's
  Bounds bounds;
  for (const Object& object : scene.objects) {
    copies += object.placements.size();
    if (object.mesh) triangles += object.placements.size() * object.mesh->triangles.size();
    extend(bounds, world_bounds(object));
  }
  Strings model_cameras;
  Strings model_lights;
  Strings model_variants;
  for (const auto& [file, model] : loaded.findings.models) {
    for (const ModelCamera& camera : model->cameras) model_cameras.push_back(camera.name);
    for (const Light& light : model->lights) model_lights.push_back(light.name);
    model_variants.insert(model_variants.end(), model->variants.begin(), model->variants.end());
  }
  return {{"scene", document.file.string()},
          {"ok", true},
          {"image", {{"width", scene.image.width}, {"height", scene.image.height}, {"samples", scene.image.samples}}},
          {"animation", {{"fps", document.animation.fps}, {"frames", document.animation.frames}}},
          {"objects", scene.objects.size()},
          {"copies", copies},
          {"triangles", triangles},
          {"bounds", is_empty(bounds) ? Json{} : Json{json_of(bounds.low), json_of(bounds.high)}},
          {"object_names", json_list(scene.objects, &Object::name)},
          {"lights", json_list(scene.lights, light_json)},
          {"materials", json_list(scene.materials, material_report)},
          {"model_cameras", model_cameras},
          {"model_lights", model_lights},
          {"model_variants", model_variants},
          {"files", std::vector<std::string>{loaded.findings.files.begin(), loaded.findings.files.end()}},
          {"warnings", diagnostics_json(loaded.findings.warnings)},
          {"notes", diagnostics_json(loaded.findings.notes)}};
}

std::string material_line(const Material& material) {
  std::string text = material.name.empty() ? "(no name):" : material.name + ":";
  if (material.name.empty() && !material.path.empty()) text = material.path + ":";
  for (std::size_t i = 0; i < color_count; ++i) {
    const Color& color = material.colors[i];
    if (i == ks && is_ggx(material)) continue;
    text += fmt::format("{} {} {}", i == 0 ? "" : ",", coefficient_keys[i].value,
                        color == Color{color.x} ? fmt::format("{:.4g}", color.x) : vector_text(color));
  }
  if (!is_ggx(material)) text += fmt::format(", shininess {:.4g}", material.shininess);
  const Json effects = effects_json(material);
  for (const auto& [key, value] : effects.items())
    text += fmt::format(", {} {}", key,
                        value.is_array() || value.is_number() ? color_text(numbers_of(value)) : value_text(value));
  for (std::size_t i = 0; i < map_count; ++i) {
    if (material.maps[i].image) text += fmt::format(", {}", coefficient_keys[i].map);
  }
  return text;
}

std::string summary_text(const Json& summary, const LoadedScene& loaded) {
  const ImageSettings& image = loaded.scene.image;
  std::string lines = fmt::format("{}: ok\n", printable(summary["scene"].get<std::string>()));
  const auto row = [&](std::string_view heading, std::string_view text) {
    lines += fmt::format("  {:<13}{}\n", heading, printable(text));
  };
  row("image", fmt::format("{} x {}, samples {}, frames {} at {} a second", image.width, image.height, image.samples,
                           summary["animation"]["frames"].dump(), summary["animation"]["fps"].get<double>()));
  row("objects", fmt::format("{}; copies {}, triangles {}", summary["objects"].dump(), summary["copies"].dump(),
                             summary["triangles"].dump()));
  if (const Json& bounds = summary["bounds"]; !bounds.is_null())
    row("bounds", vector_text(numbers_of(bounds[0])) + " to " + vector_text(numbers_of(bounds[1])));
  for (const Json& light : summary["lights"]) {
    const std::string name = light["name"];
    row("light", fmt::format("{}: {}", name.empty() ? "(no name)" : name, light["type"].get<std::string>()));
  }
  for (const Material& material : loaded.scene.materials) row("material", material_line(material));
  for (const std::string& name : summary["model_cameras"].get<Strings>())
    row("model camera", name + " (see --model-camera)");
  for (const std::string& name : summary["model_lights"].get<Strings>())
    row("model light", name + " (see --model-lights)");
  for (const std::string& name : summary["model_variants"].get<Strings>()) row("variant", name + " (see --variant)");
  for (const Path& file : loaded.findings.files) row("file", file.string());
  for (const Diagnostic& note : loaded.findings.notes)
    row("note", fmt::format("{}: {}{}{}", note.place.file, note.key, note.key.empty() ? "" : ": ", note.message));
  return lines;
}

}  // namespace

CheckResult check_scene(const OpenScene& scene) {
  LoadedScene loaded = load_scene(scene);
  warn_of_darkness(loaded);
  const Json summary = summary_json(scene.document, loaded);
  return {summary, summary_text(summary, loaded), loaded.findings.warnings};
}

}  // namespace lambent
