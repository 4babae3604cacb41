#include "io/scene/scene_values.h"

#include "core/text.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

void add_below(const Node& node, std::span<const std::string> keys, Json value, ReadValues& additions) {
  const Node& written = follow(node, keys);
  additions.insert({&written, {{keys.begin(), keys.end()}, std::move(value)}});
}

/// What the readers made of each value, and then what only the finished scene knows.
ReadValues find_additions(const SceneDocument& document, const SceneOptions& options, AssetCache& assets) {
  ReadValues additions;
  Findings findings;
  const Scene scene =
      read_scene(document, moment_of(options, document.animation), assets, options.allow_missing, findings, &additions);
  const Node& root = document.root;
  for (Material material : scene.materials) {
    if (material.path.empty()) continue;
    material.specular_model = material.specular_model.value_or(scene.shading.specular_model);
    const Strings path = split_path(material.path);
    std::span rest{path};
    const Node& node = follow(root, rest);
    Strings keys{rest.begin(), rest.end()};
    keys.emplace_back();
    const Json values = material_json(material, [](const Texture& map) { return map.file; });
    for (const auto& [key, value] : values.items()) {
      keys.back() = key;
      add_below(node, keys, value, additions);
    }
  }
  add_below(root, Strings{"animation", "fps"}, document.animation.fps, additions);
  add_below(root, Strings{"animation", "frames"}, document.animation.frames, additions);
  if (const auto* camera = std::get_if<LookAtCamera>(&scene.camera)) {
    add_below(root, Strings{"camera", "position"}, json_of(camera->position), additions);
    add_below(root, Strings{"camera", "look_at"}, json_of(camera->look_at), additions);
  }
  return additions;
}

/// `json` is what is written at the node.
Json with_additions(Json json, const Node& node, const ReadValues& additions) {
  const auto [first, end] = additions.equal_range(&node);
  for (auto entry = first; entry != end; ++entry) {
    const auto& addition = entry->second;
    if (json.is_string() && !addition.keys.empty()) json = {{"base", json}};  // the path of a material file
    Json* place = &json;
    for (const std::string& key : addition.keys) place = &(*place)[key];
    *place = addition.value;
  }
  return json;
}

Json in_effect(const Node& node, const ReadValues& additions) {
  Json json;
  if (const auto* array = std::get_if<SharedArray>(&node.value)) return in_effect(as_lists(**array, node.spot), {});
  if (const auto* flag = std::get_if<bool>(&node.value)) json = *flag;
  if (const auto* number = std::get_if<double>(&node.value)) json = *number;
  if (const auto* text = std::get_if<std::string>(&node.value)) json = *text;
  if (const auto* list = std::get_if<List>(&node.value))
    json = json_list(*list, [&](const Node& element) { return in_effect(element, additions); });
  if (const auto* members = std::get_if<Members>(&node.value)) {
    json = Json::object();
    for (const Member& member : *members) json[member.key] = in_effect(member.node, additions);
  }
  return with_additions(std::move(json), node, additions);
}

}  // namespace

std::variant<Json, SharedArray> look_up_value(const SceneDocument& document, const SceneOptions& options,
                                              AssetCache& assets, const std::string& path) {
  const Strings steps = split_path(path);
  std::span keys{steps};
  const Node& node = follow(document.root, keys);
  if (const auto* array = std::get_if<SharedArray>(&node.value); array != nullptr && keys.empty()) return *array;
  Json json = in_effect(node, find_additions(document, options, assets));
  for (const std::string& key : keys) {
    const std::size_t index = parse_number<std::size_t>(key).value_or(SIZE_MAX);
    if (json.contains(key) || (json.is_array() && index < json.size())) {
      json = Json(json.is_array() ? json[index] : json[key]);
      continue;
    }
    std::vector<std::string> names;
    for (const auto& item : json.items())
      names.push_back(json.is_array() && item.value().contains("name") ? item.value()["name"].get<std::string>()
                                                                       : item.key());
    throw InputError{Diagnostic{.key = path,
                                .message = "the scene has no such value",
                                .fix = json.is_structured() ? suggest(key, Words{names.begin(), names.end()}) : ""}};
  }
  return json;
}

}  // namespace lambent
