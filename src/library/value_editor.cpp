#include "library/value_editor.h"

#include <algorithm>

#include "io/document/json.h"
#include "io/material_library.h"
#include "io/mesh/mtl.h"
#include "io/scene/material_table.h"

namespace lambent {
namespace {

using Steps = std::vector<std::string>;

bool is_mtl(const Holder& holder) { return extension_of(holder.file) == ".mtl"; }

/// An MTL file's other values depend on each other, so the editor leaves them to the scene.
bool is_coefficient(std::string_view key) {
  return std::ranges::any_of(all_coefficients, [&](Coefficient one) { return coefficient_keys[one].value == key; });
}

Path scene_file_of(const SceneDocument& document) {
  return document.file.empty() || is_built_in(document) ? "" : file_key(document.file);
}

/// An edit shows through all links to its file.
Texts under_all_names(const SceneFiles& files, Texts edits) {
  Texts by_target;
  for (const auto& [file, text] : edits) by_target[weakly_canonical(file)] = text;
  for (const auto& [file, text] : files.texts) {
    if (const auto edit = by_target.find(weakly_canonical(file)); edit != by_target.end()) edits[file] = edit->second;
  }
  return edits;
}

AssetCache::StandIns stand_ins_for(const SceneFiles& files, const Texts& edits) {
  AssetCache::StandIns stand_ins;
  for (const auto& [file, text] : edits) {
    if (!is_mtl({file})) stand_ins.documents[file] = std::make_shared<const Node>(parse_json_text(file, text));
  }
  for (const auto& [file, model] : files.loaded.findings.models) {
    Model edited = *model;
    for (const Path& mtl : model->files) {
      const auto edit = edits.find(file_key(mtl));
      if (edit == edits.end()) continue;
      const MtlLibrary library = parse_mtl(edit->second, mtl, file.parent_path());
      for (ModelMaterial& one : edited.materials) {
        if (one.draft.material.mtl == mtl.native()) one.draft = library.at(one.draft.material.name).draft;
      }
      stand_ins.models[file_key(file)] = std::make_shared<const Model>(edited);
    }
  }
  return stand_ins;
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

std::vector<SceneValue> values_with_edits(const SceneFiles& files, const Texts& edits) {
  const Texts texts = under_all_names(files, edits);
  OpenScene scene = files.scene;
  if (const Path file = scene_file_of(scene.document); !file.empty()) {
    scene.document = parse_scene(scene.document.file, (texts.contains(file) ? texts : files.texts).at(file));
    scene = with_options(scene, scene.options);
  }
  const auto end_stand_ins = [](AssetCache* assets) { assets->use({}); };
  const std::unique_ptr<AssetCache, decltype(end_stand_ins)> assets{&scene.caches->assets};
  assets->use(stand_ins_for(files, texts));
  return list_values(scene.document, moment_of(scene), load_scene(scene).scene);
}

ValueEditor::ValueEditor(const SceneFiles& files) : files_{files}, scene_file_{scene_file_of(files.scene.document)} {
  for (const auto& [file, text] : files.texts) {
    if (is_mtl({file})) {
      libraries_.try_emplace(file, text, file);
    } else {
      documents_.try_emplace(file, file, text);
    }
  }
  add_chain({scene_file_, {"materials", "*"}}, for_all_);
  for (const Material& material : files.loaded.scene.materials) {
    for (const Holder& holder : chains_.emplace_back(holders_of(material)))
      users_[holder].push_back(chains_.size() - 1);
  }
}

void ValueEditor::write(const SceneValue& old, const Json& value) {
  Holder holder{scene_file_, split_path(old.path)};
  holder.steps.pop_back();
  refuse_if_overridden(holder.steps, old.owner);
  if (old.owner == Owner::material) holder = choose_holder(old.index, old.key);
  if (holder.file.empty())
    throw InputError{"it belongs to the built-in scene; lambent init --from writes that as a file"};
  if (is_mtl(holder)) {
    Material material = files_.loaded.scene.materials[old.index];
    const Parameters parameters = parameters_of(material);
    set_value(*std::ranges::find(parameters, old.key, &Parameter::key), numbers_of(value));
    std::string& piece = libraries_.at(holder.file)[material.name];
    piece = with_mtl_value(piece, holder.file, material, old.key);
    return;
  }
  const bool may_be_grey =
      old.parameter && (old.parameter->kind == ParameterKind::color || old.parameter->kind == ParameterKind::size);
  set_json_value(documents_.at(holder.file), holder.steps, old.key, value, old.value, may_be_grey);
}

Texts ValueEditor::edits() const {
  Texts texts;
  for (const auto& [file, old] : files_.texts) {
    std::string text = is_mtl({file}) ? libraries_.at(file).text() : documents_.at(file).text();
    if (text != old) texts[file] = std::move(text);
  }
  return texts;
}

std::span<const std::size_t> ValueEditor::users_of(const Holder& holder) const {
  const auto found = users_.find(holder);
  return found == users_.end() ? std::span<const std::size_t>{} : found->second;
}

const Node& ValueEditor::root_of(const Path& file) const {
  return file.empty() ? files_.scene.document.root : documents_.at(file).root();
}

/// The file would get a value that belongs to what the command line put in its place.
void ValueEditor::refuse_if_overridden(const Steps& steps, Owner owner) const {
  const Node* used = find_node(files_.scene.document.root, steps);
  if (used == nullptr) return;
  const Node* base = std::holds_alternative<std::string>(used->value) ? used : find_member(*used, "base");
  const Node* written = find_node(root_of(scene_file_), steps);
  const bool replaced = written == nullptr
                            ? owner == Owner::light || owner == Owner::transform || base != nullptr
                            : used->spot.source->is_override || used->spot.offset != written->spot.offset;
  if (replaced || (base != nullptr && base->spot.source->is_override))
    throw InputError{"it belongs to something that --set made"};
}

/// Adds the holder, if it is written as an object, and the material files that it starts from.
void ValueEditor::add_chain(const Holder& holder, std::vector<Holder>& chain) const {
  const Node* written = find_node(root_of(holder.file), holder.steps);
  // --set may have put another material in the place of the one that the scene's file has.
  const Node* node = holder.file == scene_file_ ? find_node(files_.scene.document.root, holder.steps) : written;
  const bool is_replaced = node != nullptr && node->spot.source->is_override;
  if (written != nullptr && std::holds_alternative<Members>(written->value) && !holder.file.empty() && !is_replaced)
    chain.push_back(holder);
  if (node == nullptr) return;
  const Node* base = std::holds_alternative<Members>(node->value) ? find_member(*node, "base") : node;
  if (base == nullptr || is_library_name(read_text(Value{*base}))) return;
  const Path file = file_key(read_path(Value{*base}));
  if (documents_.contains(file)) add_chain({file, {}}, chain);
}

std::vector<Holder> ValueEditor::holders_of(const Material& material) const {
  if (material.path.empty()) return {};
  const Steps own = split_path(material.path);
  std::vector<Steps> entries{own};
  if (own.size() >= 2 && own[own.size() - 2] == "materials") {
    const auto object = std::span{own}.first(own.size() - 2);
    entries.emplace_back(own).back() = material.name;
    if (!object.empty()) {
      const Value model{*find_node(files_.scene.document.root, object)};
      entries.push_back({"materials", entry_from(own.back(), read_text(model["file"]))});
      entries.push_back({"materials", material.name});
    }
  }
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::vector<Holder> chain;
  for (const Steps& entry : entries) add_chain({scene_file_, entry}, chain);
  chain.insert(chain.end(), for_all_.begin(), for_all_.end());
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

const Holder* ValueEditor::holder_of(std::size_t material, const std::string& key) const {
  const std::vector<Holder>& chain = chains_[material];
  const auto holder = std::ranges::find_if(chain, [&](const Holder& one) {
    return is_mtl(one) ? is_coefficient(key) : find_member(*find_node(root_of(one.file), one.steps), key) != nullptr;
  });
  return holder == chain.end() ? nullptr : &*holder;
}

Holder ValueEditor::choose_holder(std::size_t index, const std::string& key) const {
  const Material& material = files_.loaded.scene.materials[index];
  const std::vector<Holder>& chain = chains_[index];
  const Holder* holder = holder_of(index, key);
  if (holder == nullptr && !chain.empty() && !is_mtl(chain[0])) holder = chain.data();
  if (holder == nullptr || is_named_from_library(material) || std::ranges::count(for_all_, *holder) > 0 ||
      users_of(*holder).size() > 1)
    return {scene_file_, split_path(material.path)};
  return *holder;
}

void set_json_value(JsonEditor& editor, std::span<const std::string> steps, const std::string& key, const Json& value,
                    const Json& before, bool may_be_grey) {
  const Node* object = find_node(editor.root(), steps);
  const Node* old = object != nullptr ? find_member(*object, key) : nullptr;
  const bool is_grey = may_be_grey && value.is_array() && value[0] == value[1] && value[0] == value[2] &&
                       (old == nullptr || !std::holds_alternative<List>(old->value));
  editor.set(steps, key, parse_json_text({}, value_text(is_grey ? value[0] : value)),
             parse_json_text({}, value_text(before.is_array() ? before : Json{})));
}

}  // namespace lambent
