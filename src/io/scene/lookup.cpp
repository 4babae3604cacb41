#include "io/scene/lookup.h"

#include "core/text.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

/// A value in effect at a node of the document, or at keys below it that are not written.
struct Addition {
  std::vector<std::string> keys;
  Json value;
};

using Additions = std::multimap<const Node*, Addition>;

/// The last node that is written on the way from `node` along `keys`, which are left holding the rest of the way.
const Node& follow(const Node& node, std::vector<std::string>& keys) {
  const Node* child = keys.empty() ? nullptr : find_node(node, std::span{keys}.first(1));
  if (child == nullptr) return node;
  keys.erase(keys.begin());
  return follow(*child, keys);
}

void add_below(const Node& node, std::vector<std::string> keys, Json value, Additions& additions) {
  const Node& written = follow(node, keys);
  additions.insert({&written, {std::move(keys), std::move(value)}});
}

Json recorded_json(const Recorded& content) {
  const auto convert = []<typename Content>(const Content& value) -> Json {
    if constexpr (std::is_same_v<Content, Vec2> || std::is_same_v<Content, Vec3>) {
      return json_of(value);
    } else {
      return value;
    }
  };
  return std::visit(convert, content);
}

/// What the readers made of each value, and then what only the finished scene knows.
Additions find_additions(const SceneDocument& document, const SceneOptions& options, AssetCache& assets) {
  ReadValues records;
  Findings findings;
  const Scene scene =
      read_scene(document, moment_of(options, document.animation), assets, options.allow_missing, findings, &records);
  Additions additions;
  for (const auto& [node, read] : records) {
    std::vector keys{read.missing_key, read.inner_key};
    std::erase(keys, "");
    additions.insert({node, {keys, recorded_json(read.content)}});
  }
  const Node& root = document.root;
  for (Material material : scene.materials) {
    if (material.path.empty()) continue;
    material.specular_model = material.specular_model.value_or(scene.shading.specular_model);
    std::vector<std::string> keys = split_path(material.path);
    const Node& node = follow(root, keys);
    keys.emplace_back();
    const Json values = material_json(material, [](const Texture& map) { return map.file; });
    for (const auto& [key, value] : values.items()) {
      keys.back() = key;
      add_below(node, keys, value, additions);
    }
  }
  add_below(root, {"animation", "fps"}, document.animation.fps, additions);
  add_below(root, {"animation", "frames"}, document.animation.frames, additions);
  if (const auto* camera = std::get_if<LookAtCamera>(&scene.camera)) {
    add_below(root, {"camera", "position"}, json_of(camera->position), additions);
    add_below(root, {"camera", "look_at"}, json_of(camera->look_at), additions);
  }
  return additions;
}

/// `json` is what is written at the node.
Json with_additions(Json json, const Node& node, const Additions& additions) {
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

Json in_effect(const Node& node, const Additions& additions) {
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
  std::vector<std::string> keys = split_path(path);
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
