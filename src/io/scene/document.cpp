#include "io/scene/document.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/document/json.h"
#include "io/document/numbers.h"
#include "io/document/override.h"
#include "io/material_library.h"
#include "io/scene/read_materials.h"
#include "io/scene/read_meshes.h"
#include "io/scene/starters.h"

namespace lambent {
namespace {

constexpr std::string_view built_in_name = "built-in scene";

const Words& scene_keys() {
  static Scene defaults;
  static const Words keys = names_of(keys_of(defaults));
  return keys;
}

/// Whether it has a key of a material and none that only a scene has, allowing for misspellings.
bool is_material(const Node& root) {
  bool has_material_key = false;
  for (const Entry& entry : Value{root}.entries()) {
    const bool of_material = entry.name == "name" || likely_meant(entry.name, names_of(material_keys()));
    if (!of_material && entry.name != "version" && likely_meant(entry.name, scene_keys())) return false;
    has_material_key = has_material_key || of_material;
  }
  return has_material_key;
}

Node parse_built_in(const Path& file, std::string text) {
  return parse_json(
      std::make_shared<const Source>(Source{std::string{built_in_name}, file.parent_path(), std::move(text)}));
}

/// The built-in scene around a model. A file's name is any bytes, and JSON text cannot hold all of those.
Node built_in_model_scene(const Path& file) {
  const std::string name = file.filename();
  Node root = parse_built_in(file, model_scene(is_utf8(name) ? name : "model", {}));
  const auto member = [](Node& node, std::string_view key) -> Node& {
    return std::ranges::find(std::get<Members>(node.value), key, &Member::key)->node;
  };
  member(std::get<List>(member(root, "objects").value).front(), "file").value = name;
  return root;
}

/// The number of frames up to the last key of the animation that the built-in scene's model plays.
int frames_of_model(const Value& scene, std::span<const ModelAnimation> animations, double fps) {
  constexpr double rounding = 1e-3;  // of a frame: the times of keys are floats
  const std::vector<Value> objects = animations.empty() ? std::vector<Value>{} : scene["objects"].elements();
  const auto choice = objects.empty() ? std::nullopt : read_animation_choice(objects[0]["animation"], animations);
  if (!choice) return 1;
  return static_cast<int>(
      std::min<double>(std::floor(animations[*choice].seconds * fps + rounding) + 1, limits::frames));
}

SceneDocument finish(const Path& file, Node root, std::span<const Override> overrides,
                     std::vector<ModelAnimation> model_animations = {}) {
  check_version(Value{root}["version"]);
  for (const Override& change : overrides) apply_override(root, change);
  const Value scene{root};
  check_version(scene["version"]);
  scene.expect_keys(scene_keys());
  Animation animation;
  read_object(scene["animation"], keys_of(animation));
  if (!scene["animation"]["frames"]) animation.frames = frames_of_model(scene, model_animations, animation.fps);
  return {file, std::move(root), animation, std::move(model_animations)};
}

}  // namespace

Keys keys_of(Animation& animation) {
  return {{"fps", ParameterKind::number, animation.fps, "Frames a second.", positive},
          {"frames", ParameterKind::integer, animation.frames, "How many --frames all renders.", {1, limits::frames}}};
}

SceneDocument with_overrides(SceneDocument document, std::span<const Override> overrides) {
  return finish(document.file, std::move(document.root), overrides, std::move(document.model_animations));
}

bool is_built_in(const SceneDocument& document) { return document.root.spot.source->name == built_in_name; }

SceneDocument parse_scene(const Path& file, std::string text, std::span<const Override> overrides) {
  Node root = parse_json_text(file, std::move(text));
  if (is_material(root)) root = parse_built_in(file, material_scene(file.filename()));
  return finish(file, std::move(root), overrides);
}

SceneDocument open_scene(const Path& file, std::span<const Override> overrides) {
  if (is_library_name(file.string())) return finish(file, parse_built_in(file, material_scene(file)), overrides);
  require_file(file);
  if (is_model_file(file)) return finish(file, built_in_model_scene(file), overrides, read_animations(file));
  std::string text = read_file(file, limits::document_bytes);
  const std::size_t first = text.find_first_not_of(" \t\r\n", byte_order_mark_size(text));
  if (extension_of(file) != ".json" && first != std::string::npos && text[first] != '{' && text[first] != '/') {
    throw InputError{fmt::format("{} is neither a JSON scene or material nor a model of a known format", file.string()),
                     "models end in " + list_words(model_extensions(), "or")};
  }
  return parse_scene(file, std::move(text), overrides);
}

}  // namespace lambent
