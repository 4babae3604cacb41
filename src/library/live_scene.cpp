#include "library/live_scene.h"

#include "io/material_library.h"
#include "io/scene/read_meshes.h"

namespace lambent {
namespace {

OpenScene checked(OpenScene scene, const Monitor& monitor) {
  load_scene(scene, monitor);
  scene.caches->assets.trim(0);
  return scene;
}

}  // namespace

OpenScene open_live(Node source, const SceneOptions& options, const Monitor& monitor) {
  const auto* name = std::get_if<std::string>(&source.value);
  if (name == nullptr) return checked(with_options({{.root = std::move(source)}}, options), monitor);
  const Path file = *name;
  if (file.is_absolute() || file.empty() || is_library_name(file.string()))
    return checked(open_with(file, options), monitor);
  try {
    return checked(open_with(std::filesystem::absolute(file), options), monitor);
  } catch (const InputError&) {
    return checked(open_with(file, options), {});  // to fail with the files named as the caller names them
  }
}

void change_live(OpenScene& scene, std::vector<Override> sets, const Monitor& monitor) {
  const std::scoped_lock lock{scene.caches->turn};
  scene.document = checked(with_options(scene, {.sets = std::move(sets)}), monitor).document;
}

void use_live(const OpenScene& scene, const SceneOptions& options, const std::function<void(const OpenScene&)>& job) {
  const std::scoped_lock lock{scene.caches->turn};
  job(with_options(scene, options));
  if (changes_scene(options)) checked(scene, {});  // lets go of what only earlier options brought in
}

Spot program_spot(std::string name) {
  return {std::make_shared<const Source>(Source{std::move(name), std::filesystem::current_path(), ""})};
}

bool keeps_array(std::string_view key) { return key == "pixels" || std::ranges::count(mesh_array_keys, key) > 0; }

Node array_node(Array array, std::string_view key, const Spot& spot) {
  if (array.shape.empty() || !keeps_array(key)) return as_lists(array, spot);
  return {std::make_shared<const Array>(std::move(array)), spot};
}

}  // namespace lambent
