#include "io/document/override.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "io/document/json.h"
#include "io/document/value.h"
#include "io/material_library.h"

namespace lambent {
namespace {

[[noreturn]] void fail(const Spot& spot, std::string message, std::string fix) {
  throw InputError{Diagnostic{place_of(spot), "", std::move(message), std::move(fix)}};
}

/// JSON, or else a bare word. Text that starts like a list, an object or a string must be one.
Node parse_value(const std::shared_ptr<const Source>& source, std::size_t offset) {
  const std::string text = source->text.substr(offset);
  try {
    return parse_json(source, offset);
  } catch (const InputError&) {
    if (text.find_first_of("[{\"") == 0) throw;
    return {text, {source, offset}};
  }
}

const char* const assignment_form =
    R"(write PATH=VALUE, as in camera.fov_y=30 or materials["Armor.001"].diffuse=[1,0,0])";

/// Reads the step in brackets at `at`, and moves past it.
Step parse_bracket(const std::shared_ptr<const Source>& source, std::size_t& at) {
  const std::string& text = source->text;
  const bool quoted = text[at + 1] == '"' || text[at + 1] == '\'';
  const std::size_t first = at + (quoted ? 2 : 1);
  const std::size_t end = text.find(quoted ? std::string{text[at + 1], ']'} : "]", first);
  if (end == std::string::npos) fail({source, at}, "this bracket is never closed", assignment_form);
  const std::string key = text.substr(first, end - first);
  at = end + (quoted ? 2 : 1);
  return {key, {source, first}, quoted ? std::nullopt : parse_number<std::size_t>(key)};
}

/// Reads steps up to an = or the end of the text, and leaves `at` there.
std::vector<Step> parse_steps(const std::shared_ptr<const Source>& source, std::size_t& at) {
  const std::string& text = source->text;
  std::vector<Step> steps;
  while (at < text.size() && text[at] != '=' && steps.size() < limits::nesting) {
    if (text[at] == '[') {
      steps.push_back(parse_bracket(source, at));
      continue;
    }
    if (!steps.empty() && text[at] == '.') ++at;
    const std::string key = text.substr(at, text.find_first_of(".[=", at) - at);
    if (key.empty()) fail({source, at}, "a name is missing here", assignment_form);
    steps.push_back({key, {source, at}, parse_number<std::size_t>(key)});
    at += key.size();
  }
  return steps;
}

std::vector<Step> parse_path(const std::string& text, const std::string& origin) {
  const auto source = std::make_shared<const Source>(Source{origin, "", text, true});
  std::size_t at = 0;
  std::vector<Step> steps = parse_steps(source, at);
  if (steps.empty() || at < source->text.size()) fail({source, at}, "expected a path", "write it as in camera.fov_y");
  return steps;
}

bool is_null(const Node& node) { return std::holds_alternative<std::nullptr_t>(node.value); }

/// An index one past the end adds an element.
Node& element(List& list, const Step& step) {
  if (step.index) {
    if (*step.index > list.size()) {
      fail(step.spot, fmt::format("this list has {} elements", list.size()), "indices count from 0");
    }
    return *step.index < list.size() ? list[*step.index] : list.emplace_back(Node{nullptr, step.spot});
  }
  std::vector<std::string_view> names;
  Node* found = nullptr;
  for (Node& candidate : list) {
    const auto* name = member_if<std::string>(candidate, "name");
    if (name == nullptr || names.emplace_back(*name) != step.key) continue;
    if (found != nullptr) fail(step.spot, fmt::format("several elements are named {}", step.key), "use an index");
    found = &candidate;
  }
  if (found == nullptr) {
    fail(step.spot, fmt::format("nothing in this list is named {}", step.key),
         names.empty() ? "use an index, from 0" : suggest(step.key, names));
  }
  return *found;
}

Node& member(Members& members, const Step& step) {
  const auto found = std::ranges::find(members, step.key, &Member::key);
  if (found != members.end()) return found->node;
  return members.emplace_back(Member{step.key, step.spot, {nullptr, step.spot}}).node;
}

/// The value that an earlier override gave this component, or null. Reusing it keeps edits from piling up.
Node* earlier_edit(Node& node, std::size_t index) {
  auto* edit = std::get_if<ComponentEdit>(&node.value);
  if (edit == nullptr) return nullptr;
  if (edit->index == index) return &edit->values.front();
  return edit->values.size() > 1 ? earlier_edit(edit->values.back(), index) : nullptr;
}

/// A material's path is short for {"base": path}, and a map's for {"file": path}. `way` leads to the node.
void spell_out_shorthand(Node& node, std::span<const Step> way) {
  const auto* text = std::get_if<std::string>(&node.value);
  if (text == nullptr || way.empty()) return;
  const bool is_material = (way.size() >= 2 && way[way.size() - 2].key == "materials") ||
                           (way.back().key == "material" && is_library_name(*text));
  const std::string& key = way.back().key;
  if (is_material || key.ends_with("_map") || key == "map" || key == "backdrop")
    node.value = Members{{is_material ? "base" : "file", node.spot, node}};
}

/// The child of `node` that `step` names, made as null if it was left out.
Node& descend(Node& node, std::span<const Step> way, const Step& step, bool last) {
  if (const auto* array = std::get_if<SharedArray>(&node.value)) node = as_lists(**array, node.spot);
  if (auto* list = std::get_if<List>(&node.value)) return element(*list, step);
  const bool is_object = std::holds_alternative<Members>(node.value);
  if (step.index && last && (!is_object || find_member(node, "keys") != nullptr)) {
    if (Node* earlier = earlier_edit(node, *step.index)) {
      *earlier = {nullptr, step.spot};
      return *earlier;
    }
    List values{{nullptr, step.spot}};
    if (!is_null(node)) values.push_back(std::move(node));
    node = {ComponentEdit{*step.index, std::move(values)}, step.spot};
    return std::get<ComponentEdit>(node.value).values.front();
  }
  if (is_null(node) && step.index) return element(node.value.emplace<List>(), step);
  if (is_null(node)) node.value = Members{};
  spell_out_shorthand(node, way);
  if (const auto* text = std::get_if<std::string>(&node.value)) {
    fail(step.spot, fmt::format("cannot reach {} inside the word \"{}\"", step.key, *text),
         fmt::format("if that names a material, set materials{}.{}", path_step(*text), step.key));
  }
  auto* members = std::get_if<Members>(&node.value);
  if (members == nullptr) fail(step.spot, fmt::format("cannot reach {} inside a single value", step.key), "");
  return member(*members, step);
}

std::vector<std::string> keys_of(std::span<const Step> steps) { return list_of(steps, &Step::key); }

void assign_at(Node& root, std::span<const Step> steps, const Node& value) {
  Node* parent = nullptr;
  Node* node = &root;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    parent = node;
    node = &descend(*node, steps.first(i), steps[i], i + 1 == steps.size());
  }
  const Step& last = steps.back();
  if (!is_null(value)) {
    *node = value;
  } else if (is_null(*node)) {
    fail(last.spot, fmt::format("there is no {} to remove", last.key), "");
  } else if (auto* list = std::get_if<List>(&parent->value)) {
    list->erase(list->begin() + (node - list->data()));
  } else {
    std::erase_if(std::get<Members>(parent->value), [&](const Member& other) { return other.key == last.key; });
  }
}

/// The entry NAME lies beneath those for single materials of that name, so a value for all of them goes there too.
void assign_to_namesakes(Node& root, std::vector<Step> steps, const Node& value) {
  const std::string name = steps[1].key;
  const auto* entries = member_if<Members>(root, "materials");
  for (std::size_t i = 0; entries != nullptr && i < entries->size(); ++i) {
    const std::string& entry = (*entries)[i].key;
    if (!entry.starts_with(name) || entry.find_first_of("@#", name.size()) != name.size() ||
        entry.find('@', name.size()) == std::string::npos)
      continue;
    steps[1].key = entry;
    assign_at(root, steps, value);
  }
}

/// The path to each material that is written in a scene or an object, or in the objects inside it.
std::vector<std::vector<Step>> written_materials(const Node& owner, const Spot& spot) {
  std::vector<std::vector<Step>> paths;
  const auto* name = member_if<std::string>(owner, "material");
  if (name != nullptr ? is_library_name(*name) : find_member(owner, "material") != nullptr)
    paths.push_back({{"material", spot}});
  if (member_if<Members>(owner, "materials") != nullptr) {
    for (const Entry& entry : Value{owner}["materials"].entries())
      paths.push_back({{"materials", spot}, {std::string{entry.name}, spot}});
  }
  const auto* list = member_if<List>(owner, "objects");
  for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
    for (std::vector<Step>& path : written_materials((*list)[i], spot)) {
      path.insert(path.begin(), {{"objects", spot}, {std::to_string(i), spot, i}});
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace

Override::Override(std::string text, std::string origin, Path folder) : assignment{std::move(text)} {
  const auto written = std::make_shared<const Source>(Source{std::move(origin), std::move(folder), assignment, true});
  std::size_t at = 0;
  path = parse_steps(written, at);
  if (path.empty() || assignment[at] != '=') fail({written, at}, "expected a path, = and a value", assignment_form);
  value = parse_value(written, at + 1);
}

Override::Override(std::string path_text, Node new_value)
    : assignment{std::move(path_text)},
      path{parse_path(assignment, new_value.spot.source->name)},
      value{std::move(new_value)} {}

std::vector<std::string> split_path(const std::string& path) { return keys_of(parse_path(path, "a path")); }

const Node& follow(const Node& node, std::span<const std::string>& steps) {
  if (steps.empty()) return node;
  const Node* child = find_member(node, steps[0]);
  const auto* list = std::get_if<List>(&node.value);
  for (std::size_t i = 0; list != nullptr && i < list->size() && child == nullptr; ++i) {
    const auto* text = member_if<std::string>((*list)[i], "name");
    if (steps[0] == std::to_string(i) || (text != nullptr && *text == steps[0])) child = &(*list)[i];
  }
  return child != nullptr ? follow(*child, steps = steps.subspan(1)) : node;
}

void apply_override(Node& root, const Override& change) {
  const auto& [text, steps, value] = change;
  if (steps.size() < 3 || steps[0].key != "materials") return assign_at(root, steps, value);
  if (steps[1].key != "*") {
    assign_at(root, steps, value);
    if (!is_null(value)) assign_to_namesakes(root, steps, value);
    return;
  }

  // The entry "*" lies beneath what is written for a material, so the value goes there too.
  std::vector<std::vector<Step>> paths = written_materials(root, steps[1].spot);
  if (find_node(root, keys_of(std::span{steps}.first(2))) == nullptr) paths.push_back({steps[0], steps[1]});
  bool any = false;
  for (std::vector<Step>& path : paths) {
    path.insert(path.end(), steps.begin() + 2, steps.end());
    if (is_null(value) && find_node(root, keys_of(path)) == nullptr) continue;
    assign_at(root, path, value);
    any = true;
  }
  if (!any) fail(steps.back().spot, fmt::format("there is no {} to remove", steps.back().key), "");
}

}  // namespace lambent
