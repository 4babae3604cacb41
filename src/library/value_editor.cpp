#include "library/value_editor.h"

#include <algorithm>

#include "io/document/editing.h"
#include "io/document/json.h"
#include "io/material_library.h"
#include "io/mesh/mtl_editing.h"

namespace lambent {
namespace {

using Steps = std::vector<std::string>;

bool is_mtl(const Holder& holder) { return extension_of(holder.file) == ".mtl"; }

/// An MTL file's other values depend on each other, so the editor leaves them to the scene.
bool is_coefficient(std::string_view key) {
  return std::ranges::any_of(all_coefficients, [&](Coefficient one) { return coefficient_keys[one].value == key; });
}

}  // namespace

SceneFiles read_scene_files(const OpenScene& scene) {
  SceneFiles files{scene, load_scene(scene)};
  for (const Path& file : files.loaded.findings.files) {
    const bool is_scene = file == scene.document.file && !is_built_in(scene.document);
    if (is_scene || extension_of(file) == ".json")
      files.texts[file_key(file)] = read_file(file, limits::document_bytes);
  }
  for (const Material& material : files.loaded.scene.materials) {
    if (!material.mtl.empty() && !files.texts.contains(file_key(material.mtl)))
      files.texts[file_key(material.mtl)] = read_file(material.mtl, limits::document_bytes);
  }
  return files;
}

std::optional<Path> input_of(const SceneFiles& files, const Path& file) {
  Guard guard;
  protect_scene(guard, files.loaded.findings);
  return guard.input_at(file);
}

void ValueEditor::write(const SceneValue& old, const Json& value) {
  Holder holder{scene_file(), split_path(old.path)};
  holder.steps.pop_back();
  refuse_if_overridden(holder.steps, old.owner);
  if (old.owner == Owner::material) {
    Material material = files_.loaded.scene.materials[old.index];
    holder = choose_holder(files_.loaded.scene.materials[old.index], old.key);
    if (is_mtl(holder)) {
      const Parameters parameters = parameters_of(material);
      set_value(*std::ranges::find(parameters, old.key, &Parameter::key), numbers_of(value));
      texts_.at(holder.file) = with_mtl_value(texts_.at(holder.file), holder.file, material, old.key);
      return;
    }
  }
  if (holder.file.empty())
    throw InputError{"it belongs to the built-in scene; lambent init --from writes that as a file"};
  make_object(holder);
  const bool may_be_grey =
      old.parameter && (old.parameter->kind == ParameterKind::color || old.parameter->kind == ParameterKind::size);
  texts_.at(holder.file) =
      with_json_value(texts_.at(holder.file), holder.steps, old.key, value, old.value, may_be_grey);
}

Path ValueEditor::scene_file() const {
  const SceneDocument& document = files_.scene.document;
  return document.file.empty() || is_built_in(document) ? "" : file_key(document.file);
}

Node ValueEditor::root_of(const Path& file) const {
  return file.empty() ? files_.scene.document.root : parse_json_text(file, texts_.at(file));
}

/// The file would get a value that belongs to what the command line put in its place.
void ValueEditor::refuse_if_overridden(const Steps& steps, Owner owner) const {
  const Node* used = find_node(files_.scene.document.root, steps);
  if (used == nullptr) return;
  const Node* base = std::holds_alternative<std::string>(used->value) ? used : find_member(*used, "base");
  const Node root =
      scene_file().empty() ? files_.scene.document.root : parse_json_text({}, files_.texts.at(scene_file()));
  const Node* written = find_node(root, steps);
  const bool replaced = written == nullptr
                            ? owner == Owner::light || owner == Owner::transform || base != nullptr
                            : used->spot.source->is_override || used->spot.offset != written->spot.offset;
  if (replaced || (base != nullptr && base->spot.source->is_override))
    throw InputError{"it belongs to something that --set made"};
}

/// Adds the holder, if it is written as an object, and the material files that it starts from.
void ValueEditor::add_chain(const Holder& holder, std::vector<Holder>& chain) const {
  const Node root = root_of(holder.file);
  const Node* written = find_node(root, holder.steps);
  // --set may have put another material in the place of the one that the scene's file has.
  const Node* node = holder.file == scene_file() ? find_node(files_.scene.document.root, holder.steps) : written;
  const bool is_replaced = node != nullptr && node->spot.source->is_override;
  if (written != nullptr && std::holds_alternative<Members>(written->value) && !holder.file.empty() && !is_replaced)
    chain.push_back(holder);
  if (node == nullptr) return;
  const Node* base = std::holds_alternative<Members>(node->value) ? find_member(*node, "base") : node;
  if (base == nullptr || is_library_name(read_text(Value{*base}))) return;
  const Path file = file_key(read_path(Value{*base}));
  if (texts_.contains(file)) add_chain({file, {}}, chain);
}

/// The entry "*" of the scene's materials, and the files that it starts from.
std::vector<Holder> ValueEditor::holders_for_all() const {
  const Steps entry{"materials", "*"};
  std::vector<Holder> chain;
  if (find_node(files_.scene.document.root, entry) != nullptr) add_chain({scene_file(), entry}, chain);
  return chain;
}

const std::vector<Holder>& ValueEditor::holders_of(const Material& material) {
  const auto [entry, is_new] = chains_.try_emplace(&material);
  std::vector<Holder>& chain = entry->second;
  if (!is_new || material.path.empty()) return chain;
  const Steps own = split_path(material.path);
  add_chain({scene_file(), own}, chain);
  if (own.size() > 2 && own[own.size() - 2] == "materials")
    add_chain({scene_file(), {"materials", material.name}}, chain);
  std::ranges::copy(holders_for_all(), std::back_inserter(chain));
  if (!material.mtl.empty()) chain.push_back({file_key(material.mtl), {material.name}});
  return chain;
}

/// Whether a library file lies over all else of the material, and so hides what is written under it.
bool ValueEditor::is_named_from_library(const Material& material) const {
  const Node* node = find_node(files_.scene.document.root, split_path(material.path));
  if (node != nullptr && find_member(*node, "base") != nullptr) node = find_member(*node, "base");
  const auto* name = node != nullptr ? std::get_if<std::string>(&node->value) : nullptr;
  return name != nullptr && is_library_name(*name);
}

const Holder* ValueEditor::holder_of(const Material& material, const std::string& key) {
  const std::vector<Holder>& chain = holders_of(material);
  const auto holder = std::ranges::find_if(chain, [&](const Holder& one) {
    return is_mtl(one) ? is_coefficient(key) : find_member(*find_node(root_of(one.file), one.steps), key) != nullptr;
  });
  return holder == chain.end() ? nullptr : &*holder;
}

Holder ValueEditor::choose_holder(const Material& material, const std::string& key) {
  Holder own{scene_file(), split_path(material.path)};
  const std::vector<Holder>& chain = holders_of(material);
  const Holder* holder = holder_of(material, key);
  if (holder == nullptr && !chain.empty() && !is_mtl(chain[0])) holder = chain.data();
  if (holder == nullptr || is_named_from_library(material)) return own;
  if (std::ranges::count(holders_for_all(), *holder) > 0) return own;
  const auto shares_it = [&](const Material& other) {
    return &other != &material && std::ranges::count(holders_of(other), *holder) > 0;
  };
  return std::ranges::any_of(files_.loaded.scene.materials, shares_it) ? own : *holder;
}

/// Makes the holder an object if it is a material's path, or is not written at all.
void ValueEditor::make_object(const Holder& holder) {
  std::string& text = texts_.at(holder.file);
  for (std::size_t depth = 1; depth <= holder.steps.size(); ++depth) {
    const Node root = root_of(holder.file);
    const std::span steps = std::span{holder.steps}.first(depth);
    if (const Node* node = find_node(root, steps); node == nullptr) {
      text = with_member(text, *find_node(root, steps.first(depth - 1)), steps.back(), "{}");
    } else if (std::holds_alternative<std::string>(node->value)) {
      text = with_replaced(text, *node, R"({"base": )" + std::string{text_of(*node)} + '}');
    }
  }
}

std::string with_json_value(const std::string& text, std::span<const std::string> steps, const std::string& key,
                            const Json& value, const Json& before, bool may_be_grey) {
  const Node root = parse_json_text({}, text);
  const Node& object = *find_node(root, steps);
  const Node* old = find_member(object, key);
  const bool is_grey = may_be_grey && value.is_array() && value[0] == value[1] && value[0] == value[2] &&
                       (old == nullptr || !std::holds_alternative<List>(old->value));
  const Node earlier = parse_json_text({}, value_text(before.is_array() ? before : Json{}));
  return with_value(text, object, key, parse_json_text({}, value_text(is_grey ? value[0] : value)), &earlier);
}

}  // namespace lambent
