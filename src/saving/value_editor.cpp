#include "saving/value_editor.h"

#include <algorithm>

#include "io/document/json.h"
#include "io/material_library.h"
#include "io/mesh/formats.h"
#include "io/mesh/mtl.h"

namespace lambent {
namespace {

using Steps = std::vector<std::string>;

/// An MTL file's other values depend on each other, so the editor leaves them to the scene.
bool is_coefficient(std::string_view key) {
  return std::ranges::any_of(mtl_keywords, [&](const MtlKeywords& one) {
    return !one.value.empty() && coefficient_keys[one.kind].value == key;
  });
}

Path scene_file_of(const SceneDocument& document) {
  return document.file.empty() || is_built_in(document) ? "" : file_key(document.file);
}

/// Adds the steps to each object in `node`, by the offset at which it starts. `steps` lead to `node`.
void find_objects(const Node& node, Steps& steps, std::map<std::size_t, Steps>& objects) {
  const auto look_into = [&](const Node& child, std::string step) {
    steps.push_back(std::move(step));
    find_objects(child, steps, objects);
    steps.pop_back();
  };
  if (const auto* members = std::get_if<Members>(&node.value)) {
    objects[node.spot.offset] = steps;
    for (const Member& member : *members) look_into(member.node, member.key);
  }
  const auto* list = std::get_if<List>(&node.value);
  for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) look_into((*list)[i], std::to_string(i));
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
    if (!is_mtl_file(file) && !is_model_file(file))
      stand_ins.documents[file] = std::make_shared<const Node>(parse_json_text(file, text));
  }
  for (const auto& [file, model] : files.loaded.findings.models) {
    Model edited = *model;
    if (const auto edit = edits.find(file_key(file)); edit != edits.end()) {
      edited.materials = parse_gltf(edit->second, file).materials;
      stand_ins.models[edit->first] = std::make_shared<const Model>(edited);
    }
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
  for (const std::vector<MaterialLayer>& layers : files.loaded.findings.layers) {
    const Path model = !layers.empty() && layers[0].gltf_index ? layers[0].spot.source->name : "";
    if (!model.empty() && !files.texts.contains(file_key(model)))
      files.texts[file_key(model)] = read_file(model, limits::asset_bytes);
  }
  for (const Material& material : files.loaded.scene.materials) {
    if (!material.mtl.empty() && !files.texts.contains(file_key(material.mtl)))
      files.texts[file_key(material.mtl)] = read_file(material.mtl, limits::document_bytes);
  }
  return files;
}

std::vector<SceneValue> values_with_edits(const SceneFiles& files, const Texts& edits) {
  const Texts texts = under_all_names(files, edits);
  const auto end_stand_ins = [](AssetCache* assets) { assets->use({}); };
  const std::unique_ptr<AssetCache, decltype(end_stand_ins)> assets{&files.caches->assets};
  assets->use(stand_ins_for(files, texts));
  const Path file = scene_file_of(files.document);
  if (file.empty()) return values_of(files);
  const std::string& text = (texts.contains(file) ? texts : files.texts).at(file);
  return values_of({parse_scene(files.document.file, text, as_sets(files.options).sets), files.options, files.caches});
}

ValueEditor::ValueEditor(const SceneFiles& files) : files_{files}, scene_file_{scene_file_of(files.document)} {
  for (const auto& [file, text] : files.texts) {
    if (is_mtl_file(file)) {
      libraries_.try_emplace(file, text, file);
    } else if (!is_model_file(file)) {
      documents_.try_emplace(file, file, text);
    }
  }
  std::map<std::size_t, Steps> objects;
  if (Steps steps; !scene_file_.empty()) find_objects(documents_.at(scene_file_).root(), steps, objects);
  for (std::size_t i = 0; i < files.loaded.scene.materials.size(); ++i) {
    for (const Holder& holder : chains_.emplace_back(chain_of(i, objects))) users_[holder].push_back(i);
  }
}

std::vector<Holder> ValueEditor::chain_of(std::size_t index, const std::map<std::size_t, Steps>& objects) const {
  const Material& material = files_.loaded.scene.materials[index];
  std::vector<Holder> chain;
  if (material.path.empty()) return chain;
  for (const auto& [spot, is_file, is_for_all, gltf_index] : files_.loaded.findings.layers[index]) {
    if (gltf_index) {
      if (is_ggx(material)) chain.push_back({file_key(spot.source->name), {std::to_string(*gltf_index)}});
    } else if (is_file) {
      const std::string& name = spot.source->name;
      chain.push_back({is_library_name(name) ? name : file_key(name), {}, is_for_all});
    } else if (spot.source == files_.document.root.spot.source && objects.contains(spot.offset)) {
      chain.push_back({scene_file_, objects.at(spot.offset), is_for_all});
    }
  }
  std::ranges::reverse(chain);
  if (!material.mtl.empty()) chain.push_back({file_key(material.mtl), {material.name}});
  return chain;
}

void ValueEditor::write(const SceneValue& old, const Json& value) {
  Holder holder{scene_file_, split_path(old.path)};
  holder.steps.pop_back();
  refuse_if_overridden(holder.steps, old.owner);
  if (old.owner == Owner::material) holder = choose_holder(old.index, old.key);
  if (holder.file.empty())
    throw InputError{old.owner == Owner::material ? "the material's file has no place for it"
                                                  : "it belongs to the built-in scene"};
  if (is_model_file(holder.file)) return model_at(holder.file).set(holder.steps[0], old.key, value);
  if (is_mtl_file(holder.file)) {
    Material material = files_.loaded.scene.materials[old.index];
    const Keys parameters = parameters_of(material);
    std::ranges::find(parameters, old.key, &Key::name)->field.set(numbers_of(value));
    std::string& piece = libraries_.at(holder.file)[material.name];
    piece = with_mtl_value(piece, holder.file, material, old.key);
    return;
  }
  const bool may_be_grey =
      old.parameter && (old.parameter->kind == ParameterKind::color || old.parameter->kind == ParameterKind::size);
  documents_.at(holder.file).set(holder.steps, old.key, value, old.value, may_be_grey);
}

Texts ValueEditor::edits() const {
  Texts texts;
  for (const auto& [file, old] : files_.texts) {
    if (is_model_file(file) && !models_.contains(file)) continue;
    std::string text = is_model_file(file) ? models_.at(file).bytes()
                       : is_mtl_file(file) ? libraries_.at(file).text()
                                           : documents_.at(file).text();
    if (text != old) texts[file] = std::move(text);
  }
  return texts;
}

std::span<const std::size_t> ValueEditor::users_of(const Holder& holder) const {
  const auto found = users_.find(holder);
  return found == users_.end() ? std::span<const std::size_t>{} : found->second;
}

GltfEditor& ValueEditor::model_at(const Path& file) const {
  return models_.try_emplace(file, file, files_.texts.at(file)).first->second;
}

/// The file would get a value that belongs to what the command line put in its place.
void ValueEditor::refuse_if_overridden(const Steps& steps, Owner owner) const {
  const Node* used = find_node(files_.document.root, steps);
  if (used == nullptr) return;
  const Node* base = std::holds_alternative<std::string>(used->value) ? used : find_member(*used, "base");
  const Node* written = scene_file_.empty() ? used : find_node(documents_.at(scene_file_).root(), steps);
  const bool replaced = written == nullptr
                            ? owner == Owner::light || owner == Owner::transform || base != nullptr
                            : used->spot.source->is_override || used->spot.offset != written->spot.offset;
  if (replaced || (base != nullptr && base->spot.source->is_override))
    throw InputError{"it belongs to something that was set from outside the files"};
}

const Holder* ValueEditor::holder_of(std::size_t material, const std::string& key) const {
  const std::vector<Holder>& chain = chains_[material];
  const auto holder = std::ranges::find_if(chain, [&](const Holder& one) {
    if (is_mtl_file(one.file)) return is_coefficient(key);
    if (is_model_file(one.file)) return files_.texts.contains(one.file) && model_at(one.file).holds(one.steps[0], key);
    if (!documents_.contains(one.file)) return find_member(*files_.caches->assets.document(one.file), key) != nullptr;
    return find_member(*find_node(documents_.at(one.file).root(), one.steps), key) != nullptr;
  });
  return holder == chain.end() ? nullptr : &*holder;
}

/// The material's own entry in the scene takes the place of a holder that others share, and of the library.
Holder ValueEditor::choose_holder(std::size_t index, const std::string& key) const {
  const std::vector<Holder>& chain = chains_[index];
  const Holder* holder = holder_of(index, key);
  if (holder == nullptr && !chain.empty() && !is_mtl_file(chain[0].file) && !is_model_file(chain[0].file))
    holder = chain.data();
  if (holder == nullptr || holder->is_for_all || users_of(*holder).size() > 1 || !files_.texts.contains(holder->file))
    return {scene_file_, split_path(files_.loaded.scene.materials[index].path)};
  return *holder;
}

}  // namespace lambent
