#include "tuner/controls.h"

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "image/built_in_environments.h"
#include "io/bytes.h"
#include "io/document/json.h"

namespace lambent {
namespace {

std::string owner_path(const SceneValue& control) {
  return control.path.substr(0, control.path.size() - std::min(control.key.size() + 1, control.path.size()));
}

bool has_row(const SceneValue& control) {
  return control.owner == Owner::material || control.is_written || control.key == "rotation" ||
         control.key.starts_with("fov") || control.parameter->stale == Stale::shading ||
         control.parameter->stale == Stale::bvh;
}

Json control_json(const SceneValue& control) {
  constexpr std::array kinds{"number", "color", "vector", "vector", "vector"};  // by ParameterKind
  Json json{{"group", owner_words.at(static_cast<std::size_t>(control.owner))},
            {"owner", owner_path(control)},
            {"key", control.key},
            {"path", control.path},
            {"value", control.value}};
  if (const std::optional<Key>& row = control.parameter) {
    json["kind"] = kinds.at(static_cast<std::size_t>(row->kind));
    json["range"] = {{"low", row->range.low}, {"high", row->range.high}, {"open", row->range.open}};
  } else {
    json["kind"] = "word";
    json["words"] = words_for(control);
  }
  return json;
}

/// The text of the object that holds an inline material, and of the groups around it, less their names and materials.
std::string surroundings_of(const Node& root, std::span<const std::string> steps) {
  std::string text;
  std::size_t depth = 0;
  while (depth + 2 <= steps.size() && steps[depth] == "objects") {
    depth += 2;
    const Node* object = find_node(root, steps.first(depth));
    if (object == nullptr) break;
    for (const Member& member : std::get<Members>(object->value)) {
      if (member.key != "objects" && member.key != "name" && !member.key.starts_with("material"))
        text += member.key + plain_text(member.node);
    }
  }
  return text.empty() ? text : text + steps.back();
}

/// `controls` are those of one material or light.
Json owner_json(const SceneDocument& document, std::span<const SceneValue> controls) {
  const SceneValue& first = controls.front();
  const std::vector<std::string> steps = split_path(owner_path(first));
  std::string place = surroundings_of(document.root, steps);
  std::string look;
  for (const SceneValue& control : controls) {
    const bool places_light =
        first.owner == Owner::light && control.parameter && control.parameter->stale != Stale::shading;
    (places_light ? place : look) += control.key + value_text(control.value);
  }
  const auto is_index = [](const std::string& step) { return parse_number<std::size_t>(step).has_value(); };
  const auto short_digest = [](const std::string& text) { return text.empty() ? "" : digest_of(text).substr(0, 12); };
  return {{"group", owner_words.at(static_cast<std::size_t>(first.owner))},
          {"index", first.index},
          {"label", first.label},
          {"path", owner_path(first)},
          {"is_named", steps.front() == "materials" || std::ranges::none_of(steps, is_index)},
          {"place", short_digest(place)},
          {"look", short_digest(look)}};
}

bool names_the_time(std::string_view expression) {
  std::string words = std::string{expression} + ' ';
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  return words.find(" t ") != std::string::npos || words.find(" frame ") != std::string::npos;
}

bool depends_on_time(const Node& node) {
  if (const auto* text = std::get_if<std::string>(&node.value)) return text->starts_with('=') && names_the_time(*text);
  if (const auto* list = std::get_if<List>(&node.value)) return std::ranges::any_of(*list, depends_on_time);
  const auto* members = std::get_if<Members>(&node.value);
  return members != nullptr && std::ranges::any_of(*members, [](const Member& member) {
           return (member.key == "keys" && std::holds_alternative<List>(member.node.value)) ||
                  depends_on_time(member.node);
         });
}

}  // namespace

std::vector<SceneValue> controls_of(const OpenScene& open, const Scene& scene) {
  std::vector<SceneValue> values = list_values(open.document, moment_of(open), scene);
  std::erase_if(values, [](const SceneValue& value) { return value.owner == Owner::transform; });
  return values;
}

Strings words_for(const SceneValue& control) {
  if (control.key == "map")
    return list_of(built_in_environment_names, [](std::string_view name) { return "library:" + std::string{name}; });
  const auto models = models_in_family_of(control.value.get<std::string>());
  return {models.begin(), models.end()};
}

Json rows_json(std::span<const SceneValue> controls) {
  Json rows = Json::array();
  for (const SceneValue& control : controls) {
    if (has_row(control)) rows.push_back(control_json(control));
  }
  return rows;
}

Json owners_json(const SceneDocument& document, std::span<const SceneValue> controls) {
  Json owners = Json::array();
  for (auto first = controls.begin(); first != controls.end();) {
    const auto last = std::find_if(first, controls.end(), [&](const SceneValue& control) {
      return control.owner != first->owner || control.index != first->index;
    });
    if (first->owner == Owner::material || first->owner == Owner::light)
      owners.push_back(owner_json(document, {first, last}));
    first = last;
  }
  return owners;
}

bool is_animated(const SceneFiles& files) {
  const auto file_moves = [](const auto& file) {
    return extension_of(file.first) == ".json" && depends_on_time(parse_json_text(file.first, file.second));
  };
  const auto model_moves = [](const auto& model) { return !model.second->animations.empty(); };
  const SceneDocument& document = files.document;
  return document.animation.frames > 1 || depends_on_time(document.root) ||
         std::ranges::any_of(files.texts, file_moves) || std::ranges::any_of(files.loaded.findings.models, model_moves);
}

}  // namespace lambent
