#include "dataset/staging.h"

#include <fmt/format.h>

#include "io/document/json.h"
#include "io/material_library.h"
#include "io/scene/starters.h"

namespace lambent {
namespace {

/// Names the files below `node` as seen from `folder`. Returns whether it can be written.
bool rebase(Node& node, const Path& folder, std::string_view key = {}) {
  if (auto* text = std::get_if<std::string>(&node.value); text != nullptr && key != "name") {
    // No word of the format has a dot or a slash.
    const Path file = path_from(node.spot.source->folder, *text);
    const bool is_path = key == "file" || (text->find_first_of("./\\") != std::string::npos && !stamp_of(file).empty());
    if (is_path && !is_library_name(*text) && !text->starts_with("data:")) *text = seen_from(folder, file);
  }
  if (auto* list = std::get_if<List>(&node.value))
    return std::ranges::all_of(*list, [&](Node& element) { return rebase(element, folder); });
  if (auto* members = std::get_if<Members>(&node.value))
    return std::ranges::all_of(*members, [&](Member& one) { return rebase(one.node, folder, one.key); });
  return !std::holds_alternative<ComponentEdit>(node.value);
}

}  // namespace

SceneDocument built_in_stage() { return parse_scene("", model_scene("model.obj", {})); }

std::vector<Override> default_overrides(const SceneDocument& scene, bool is_template, std::span<const Override> given) {
  const bool has_picture_behind =
      std::ranges::any_of(std::array{"image.backdrop", "image.background_map"}, [&](auto path) {
        return node_at(scene, path) != nullptr ||
               std::ranges::any_of(given, [&](const Override& set) { return set.assignment.starts_with(path); });
      });
  // The lights stay where they are in the world, as NeRF and splatting assume, and model each side. The key light's
  // shadow sets a model on a template's floor.
  const std::string lights = fmt::format(R"([
    {{"name": "key", "type": "directional", "to_light": [-0.3, 1, 0.9], "intensity": 0.45, "shadows": {}}},
    {{"name": "back", "type": "directional", "to_light": [-0.8, -0.3, -0.7], "intensity": 0.25, "shadows": false}},
    {{"name": "under", "type": "directional", "to_light": [0.8, -0.8, 0], "intensity": 0.35, "shadows": false}},
    {{"name": "sky", "type": "environment", "map": "library:studio", "intensity": 0.45, "prefiltered": true}}])",
                                         is_template);
  const std::array<std::pair<std::string, std::string_view>, 7> defaults{
      {{"image.width", "512"},
       {"image.height", "512"},
       {"image.samples", "8"},
       {"image.encoding", "srgb"},
       {"image.transparent", has_picture_behind ? "false" : "true"},
       {"ambient", "0.03"},
       {"lights", lights}}};
  std::vector<Override> sets;
  if (!is_template) sets = {dataset_override("ground=null"), dataset_override("image.tone_map=none")};
  for (const auto& [path, value] : defaults) {
    const bool follows_convention = path == "image.encoding" && node_at(scene, "convention") != nullptr;
    if (!is_template || (node_at(scene, path) == nullptr && !follows_convention))
      sets.push_back(dataset_override(fmt::format("{}={}", path, value)));
  }
  return sets;
}

LoadedScene read_surroundings(const SceneDocument& scene, const Moment& moment) {
  AssetCache assets;
  std::vector<Override> sets{dataset_override("camera={\"position\": [0, 0, 1]}"), dataset_override("lights=[]")};
  if (node_at(scene, "objects.model") != nullptr) sets.push_back(dataset_override("objects.model=null"));
  return read_scene(with_overrides(scene, sets), moment, assets, true);
}

std::optional<std::string> scene_text(const SceneDocument& scene, const Path& folder) {
  Node root = scene.root;
  if (!rebase(root, folder)) return std::nullopt;
  std::vector<std::string> lines;
  for (const auto& [key, spot, node] : std::get<Members>(root.value))
    lines.push_back(fmt::format("  {}: {}", quote_json(key), plain_text(node)));
  return fmt::format("{{\n{}\n}}\n", fmt::join(lines, ",\n"));
}

}  // namespace lambent
