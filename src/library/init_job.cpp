#include "library/init_job.h"

#include <fmt/core.h>

#include <cstring>

#include "io/open_scene.h"
#include "io/scene/starters.h"
#include "io/writing.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

std::string scene_around(const Path& file, const Path& scene, const Monitor& monitor) {
  require_file(file);
  const Path named = seen_from(fs::absolute(scene).parent_path(), file);
  const OpenScene opened = open_with(file, {});
  if (extension_of(file) == ".json") return material_scene(named);
  const Model& model = *opened.caches->assets.model(file);
  std::vector<std::string> names;
  for (const ModelMaterial& material : model.materials) {
    if (!material.draft.material.name.empty()) names.push_back(material.draft.material.name);
  }
  warn_of(model.missing, monitor);
  return model_scene(named, names, opened.document.animation.frames);
}

std::string file_address(const Path& file) {
  std::string address = "file://";
  for (const char c : file.string()) {
    const auto byte = static_cast<unsigned char>(c);
    address +=
        std::isalnum(byte) != 0 || std::strchr("/._-", c) != nullptr ? std::string{c} : fmt::format("%{:02X}", byte);
  }
  return address;
}

}  // namespace

void write_starter(const Path& scene, const std::optional<Path>& model, const std::optional<Path>& schema,
                   const Monitor& monitor) {
  if (std::error_code ignored; fs::exists(fs::symlink_status(scene, ignored))) {
    throw InputError{fmt::format("{} exists already, and init overwrites nothing", scene.string()),
                     is_model_file(scene) ? "for a scene around a model, write: lambent init --from " + scene.string()
                                          : "give another name: lambent init NAME.json"};
  }
  std::string text = model ? scene_around(*model, scene, monitor) : starter_scene();
  if (schema) text.insert(text.find("\"version\""), fmt::format("\"$schema\": \"{}\",\n  ", file_address(*schema)));
  write_file(Guard{}.chosen(scene, "the scene"), text);
}

}  // namespace lambent
