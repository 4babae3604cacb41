#include "io/scene/material_table.h"

#include <fmt/core.h>

#include "core/parallel.h"
#include "core/text.h"
#include "io/material_library.h"
#include "io/scene/read_materials.h"

namespace lambent {
namespace {

/// Brings each image into the cache, once.
void load_maps(std::span<const MaterialDraft> drafts, Reading& reading) {
  std::set<Path> seen;
  std::vector<const MapDraft*> maps;
  for (const MaterialDraft& draft : drafts) {
    for (const std::optional<MapDraft>& map : draft.maps) {
      if (!map || map->pixels || !seen.insert(map->file).second) continue;
      if (map->missing) {
        report_missing(reading, *map->missing);
      } else {
        maps.push_back(&*map);
      }
    }
  }
  parallel_for(maps.size(), [&](std::size_t i) { reading.assets.image(*maps[i]); });
}

Texture texture_of(const MapDraft& map, std::size_t coefficient, const Reading& reading) {
  std::shared_ptr<const Image> image = reading.assets.image(map);
  if (is_in_alpha(coefficient)) {
    const auto alpha = reading.assets.derived_image(map.may_be_cut_out ? "cut-out" : "alpha", {image}, [&] {
      Image grey = alpha_image(*image);
      return map.may_be_cut_out && !looks_like_cut_out(grey) ? Image{} : std::move(grey);
    });
    if (!alpha->bytes && map.alpha_only) return {};
    if (alpha->bytes) image = alpha;
  }
  const bool has_levels = map.sampler.filter == Filter::trilinear && coefficient != of_opacity;
  return {
      image, map.sampler,
      has_levels ? reading.assets.mipmaps(image, map_encoding(map.sampler, coefficient, reading.encoding)) : nullptr,
      map.embedded ? "" : map.file.string(), map.pixels != nullptr};
}

/// A model's materials, with each normal map that it calls a bump map in its right place.
std::vector<MaterialDraft> drafts_of(const Model& model, AssetCache& assets) {
  std::vector<MaterialDraft> drafts = list_of(model.materials, &ModelMaterial::draft);
  const auto in_doubt = indices_where(drafts.size(), [&](std::size_t i) {
    return drafts[i].maps[of_bump] && drafts[i].maps[of_bump]->may_hold_normals;
  });
  parallel_for(in_doubt.size(), [&](std::size_t i) {
    auto& maps = drafts[in_doubt[i]].maps;
    const bool is_color_map = maps[kd] && maps[kd]->file == maps[of_bump]->file;
    if (is_color_map || !looks_like_normal_map(*assets.image(*maps[of_bump]))) return;
    if (!maps[of_normal]) maps[of_normal] = maps[of_bump];
    maps[of_bump].reset();
  });
  return drafts;
}

}  // namespace

Material complete_material(MaterialDraft draft, const Reading& reading) {
  Material material = draft.material;
  for (std::size_t i = 0; i < color_count; ++i) material.colors[i] = color_of(draft, i);
  if (draft.maps[kd] && !draft.maps[of_opacity] && (material.alpha_cutoff || draft.maps[kd]->may_be_cut_out)) {
    MapDraft& alpha = draft.maps[of_opacity].emplace(*draft.maps[kd]);
    alpha.alpha_only = true;
    alpha.may_be_cut_out = !material.alpha_cutoff;
  }
  for (std::size_t i = 0; i < map_count; ++i) {
    if (const auto& map = draft.maps[i]; map && !map->missing) material.maps[i] = texture_of(*map, i, reading);
  }
  if (!material.specular_model && reading.specular_model && is_ggx(*reading.specular_model))
    material.specular_model = reading.specular_model;
  if (is_ggx(material) && material.ior == 1 && !draft.given.contains("ior")) material.ior = usual_ggx_ior;
  if (is_glass(material) && material.pbr.thickness > 0)
    material.back_faces = BackFaces::flip;  // rays leave through them
  const bool is_converted = draft.maps[of_metallic_roughness] || draft.maps[of_glossiness];
  if (!is_ggx(material) && !draft.was_ggx && !is_converted && material.pbr != Pbr{}) {
    reading.findings.warnings.push_back(
        {.key = material.path,
         .message = "values such as metallic and roughness do nothing in a Phong material",
         .fix = R"(add "specular_model": "ggx")"});
  }
  bake_maps(draft, reading, material);
  return material;
}

MaterialTable::MaterialTable(const Value& named, Reading& reading) : reading_{reading} {
  for (const Entry& entry : named.entries()) {
    if (entry.name == "*") {
      every_ = entry.value;
    } else {
      named_.emplace(entry.name, Named{entry});
    }
  }
}

MaterialDraft MaterialTable::with_every(MaterialDraft draft) {
  if (every_) draft = read_material(*every_, std::move(draft), reading_);
  for (MaterialLayer& layer : draft.layers) layer.is_for_all = true;
  return draft;
}

std::int32_t MaterialTable::push(MaterialDraft draft) {
  drafts_.push_back(std::move(draft));
  return static_cast<std::int32_t>(drafts_.size() - 1);
}

std::int32_t MaterialTable::add(const Value& material, const std::string& object_path) {
  const auto* name = material.get_if<std::string>();
  if (name != nullptr && !is_library_name(*name)) return add_named(material);
  if (material) return push(read_material(material, with_every({{.path = object_path + ".material"}}), reading_));
  if (!default_) default_ = push(with_every({}));
  return *default_;
}

std::int32_t MaterialTable::add_named(const Value& name) {
  const std::string& text = read_text(name);
  const auto found = named_.find(text);
  if (found == named_.end()) {
    const Words known = names_of(named_);
    name.fail(fmt::format("no material is named {}", text),
              extension_of(text) == ".json" ? fmt::format(R"(for a file, write {{"base": "{}"}})", text)
              : library_materials().contains(text)
                  ? fmt::format(R"(for the library's, write "{}{}")", library_prefix, text)
              : known.empty() ? "define it under \"materials\""
                              : suggest(text, known));
  }
  Named& named = found->second;
  named.used = true;
  if (named.index) return *named.index;
  const std::string sole = entry_from(text, "scene");
  named.index = push(with_entry(sole, with_entry(text, with_every({{text, "materials" + path_step(text)}}))));
  namesakes_[text].insert(sole);
  sole_entries_[*named.index] = sole;
  return *named.index;
}

MaterialDraft MaterialTable::with_entry(const std::string& name, MaterialDraft draft) {
  const auto named = named_.find(name);
  if (named == named_.end()) return draft;
  named->second.used = true;
  return read_material(named->second.entry.value, std::move(draft), reading_);
}

/// `own_name` is one that no other material of the model has.
std::int32_t MaterialTable::add_model_material(const ModelMaterial& material, MaterialDraft draft,
                                               const std::string& own_name, const Value& object,
                                               const std::string& object_path) {
  const std::string& name = material.draft.material.name;
  const std::string sole = entry_from(own_name, read_text(object["file"]));
  const Value own = object["materials"];
  const bool is_changed = own[name] || own[own_name];
  const auto known = from_models_.find({&material, sole});
  if (!is_changed && known != from_models_.end()) return known->second;
  namesakes_[name].insert(sole);
  draft.material.path = is_changed ? object_path + ".materials" + path_step(own_name) : "materials" + path_step(name);
  const auto with_entries = [&](MaterialDraft base) {
    base = with_entry(sole, with_entry(name, with_every(std::move(base))));
    if (own[name]) base = read_material(own[name], std::move(base), reading_);
    return own_name != name && own[own_name] ? read_material(own[own_name], std::move(base), reading_) : base;
  };
  const SpecularModel usual = reading_.specular_model.value_or(SpecularModel::ggx);
  draft.was_ggx = is_ggx(draft.material);
  if (draft.was_ggx && is_ggx(usual)) draft.material.specular_model = usual;
  MaterialDraft layered = with_entries(draft);
  if (draft.was_ggx && !layered.asks_for_ggx.value_or(is_ggx(usual))) {
    draft = as_phong(std::move(draft));
    if (reading_.specular_model && is_ggx(usual)) draft.material.specular_model = SpecularModel::blinn;
    layered = with_entries(draft);
  }
  const std::int32_t index = push(std::move(layered));
  if (is_changed) return index;
  if (material.undefined && !named_.contains(name) && !named_.contains(sole))
    reading_.findings.warnings.push_back(*material.undefined);
  sole_entries_[index] = sole;
  return from_models_[{&material, sole}] = index;
}

std::vector<std::int32_t> MaterialTable::add_model(const Model& model, std::span<const ModelPart> parts,
                                                   const Value& object, const std::string& object_path) {
  std::set<std::size_t> used;
  for (const ModelPart& part : parts) used.insert(part.materials.begin(), part.materials.end());
  std::map<std::string, int> counts;
  for (const std::size_t i : used) ++counts[model.materials[i].draft.material.name];
  std::map<std::string, int> numbers;
  std::set<std::string, std::less<>> names;
  for (const ModelMaterial& material : model.materials) names.insert(material.draft.material.name);
  std::vector<std::int32_t> indices(model.materials.size(), -1);
  std::vector<MaterialDraft> drafts = drafts_of(model, reading_.assets);
  for (const std::size_t i : used) {
    const std::string& name = model.materials[i].draft.material.name;
    const std::string own_name = counts[name] > 1 ? fmt::format("{}#{}", name, ++numbers[name]) : name;
    names.insert(own_name);
    indices[i] = add_model_material(model.materials[i], std::move(drafts[i]), own_name, object, object_path);
  }
  for (const Entry& entry : object["materials"].entries()) {
    if (names.contains(entry.name)) continue;
    entry.value.fail("the model uses no material of this name", suggest(entry.name, Words{names.begin(), names.end()}));
  }
  return indices;
}

/// A material's path leads to the topmost entry for it, and to no other material of its name.
void MaterialTable::tell_namesakes_apart() {
  for (const auto& [index, sole] : sole_entries_) {
    Material& material = drafts_[static_cast<std::size_t>(index)].material;
    if (namesakes_[material.name].size() > 1 || named_.contains(sole)) material.path = "materials" + path_step(sole);
  }
}

void MaterialTable::check_unused(const Entry& entry, const Words& used) {
  if (entry.added_by_override) entry.value.fail("nothing uses a material of this name", suggest(entry.name, used));
  Words of_models;
  for (const auto& [source, index] : from_models_) {
    const std::string& name = source.first->draft.material.name;
    if (!named_.contains(name)) of_models.emplace_back(name);
  }
  if (likely_meant(entry.name, of_models)) {
    std::ranges::sort(of_models);
    reading_.findings.warnings.push_back(
        entry.value.diagnostic("nothing uses this material", suggest(entry.name, of_models)));
  }
  read_material(entry.value, {}, reading_);
}

std::vector<Material> MaterialTable::finish() {
  Words used;
  for (const MaterialDraft& draft : drafts_) {
    if (!draft.material.name.empty()) used.emplace_back(draft.material.name);
  }
  for (const auto& [name, named] : named_) {
    if (!named.used) check_unused(named.entry, used);
  }
  tell_namesakes_apart();
  load_maps(drafts_, reading_);
  reading_.findings.layers = list_of(drafts_, &MaterialDraft::layers);
  return list_of(drafts_, [&](const MaterialDraft& draft) { return complete_material(draft, reading_); });
}

}  // namespace lambent
