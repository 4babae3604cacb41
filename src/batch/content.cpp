#include "batch/content.h"

#include <fmt/format.h>

#include "io/bytes.h"
#include "io/document/json.h"

namespace lambent {
namespace {

/// Every member is named, so that a new one cannot be forgotten here.
std::string material_content(const Material& material, const FileStates& files) {
  const auto& [name, path, mtl, colors, shininess, specular_model, mirror, opacity, ior, alpha_cutoff, maps] = material;
  std::string text =
      fmt::format("{} {} {} {} {} {} {}", path, shininess, specular_model ? word_for(*specular_model) : "",
                  json_of(mirror).dump(), opacity, ior, alpha_cutoff.value_or(-1));
  for (const Color& color : colors) text += json_of(color).dump();
  for (const auto& [image, sampler, mipmaps, file] : maps) {
    const auto& [filter, wrap_u, wrap_v, scale, offset, flip_v, strength, flip_green] = sampler;
    text += Json::array({image != nullptr, file.empty() ? "" : files.at(file).digest, filter, wrap_u, wrap_v,
                         json_of(scale), json_of(offset), flip_v, strength, flip_green})
                .dump();
  }
  return text;
}

}  // namespace

Content content_of(const Task& task, const SceneDocument& document, const LoadedScene& loaded, const FileStates& files,
                   const std::string& renderer) {
  std::string scene;
  for (const Member& member : std::get<Members>(document.root.value)) {
    if (member.key != "materials") scene += member.key + plain_text(member.node);
  }
  std::string materials;
  for (const Material& material : loaded.scene.materials) materials += material_content(material, files);
  std::string models;
  for (const auto& [file, model] : loaded.findings.models) {
    models += files.at(file).digest;
    for (const Path& companion : model->files)
      models += extension_of(companion) == ".mtl" ? "" : files.at(companion).digest;
  }
  const Task options{
      .frame = task.frame, .time = task.time, .allow_missing = task.allow_missing, .options = task.options};
  return {{"Lambent", renderer},
          {"the options", digest_of(to_text(task_json(options)))},
          {"the scene", digest_of(scene)},
          {"a material", digest_of(materials)},
          {"a model", digest_of(models)}};
}

}  // namespace lambent
