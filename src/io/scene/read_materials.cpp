#include "io/scene/read_materials.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/material_library.h"
#include "io/scene/read_environment.h"
#include "io/scene/read_settings.h"

namespace lambent {
namespace {

void set_map_file(const Value& image, MapDraft& map, Reading& reading) {
  const Value value = path_of_image(image);
  map.pixels = read_embedded_image(value, reading);
  if (map.pixels) return;
  map.file = read_image_file(image, reading);
  try {
    if (!reading.assets.has_image(map.file)) require_file(map.file);
  } catch (const InputError& error) {
    map.missing = value.diagnostic(error.diagnostic().message, error.diagnostic().fix);
  }
}

/// One word for both directions, or one for u and one for v.
void read_wraps(const Value& value, Sampler& sampler) {
  const bool is_pair = value.get_if<List>() != nullptr;
  const std::vector<Value> words = is_pair ? value.elements() : std::vector{value};
  if (is_pair && words.size() != 2) value.fail_expecting("one word, or a list of two for u and v");
  sampler.wrap_u = read_word<Wrap>(words.front(), {wrap_words.begin(), wrap_words.end()});
  sampler.wrap_v = is_pair ? read_word<Wrap>(words.back(), {wrap_words.begin(), wrap_words.end()}) : sampler.wrap_u;
}

/// One that names no file changes the map that lies under it.
MapDraft read_map(const Value& value, const std::optional<MapDraft>& under, std::size_t kind, Reading& reading) {
  MapDraft map;
  if (value.get_if<Members>() == nullptr) {
    set_map_file(value, map, reading);
    return map;
  }
  value.expect_keys(names_of(keys_of(map, kind)));
  if (const Value pixels = value["pixels"]) {
    map.pixels = pixels.blame([&] { return reading.assets.image(read_array(pixels)); });
  } else if (value["file"] || value["pick"] || !under) {
    set_map_file(value, map, reading);
  } else {
    map = *under;
  }
  read_keys(value, keys_of(map, kind), reading.encoding);
  if (value["encoding"]) map.sampler.encoding = read_encoding(value["encoding"]);
  if (value["wrap"]) read_wraps(value["wrap"], map.sampler);
  return map;
}

/// Whatever its BRDF, which a later layer may change.
Keys all_keys_of(Material& material) {
  return is_ggx(material) ? keys_of(material) : keys_of(material) + keys_of(material.pbr);
}

/// `chain` holds the files that led here.
void lay_over(MaterialDraft& draft, const Value& material, std::vector<std::string>& chain, Reading& reading);

/// `material` is the whole of a material file.
void lay_root_over(MaterialDraft& draft, const Value& material, std::vector<std::string>& chain, Reading& reading) {
  check_version(material["version"]);
  material.expect_keys(names_of(material_file_keys()));
  if (material["name"]) read_text(material["name"]);
  lay_over(draft, material, chain, reading);
}

void lay_file_over(MaterialDraft& draft, const Value& path, std::vector<std::string>& chain, Reading& reading) {
  const Path file = is_library_name(read_text(path)) ? Path{read_text(path)} : read_path(path);
  const std::string key = file_key(file);
  if (std::ranges::count(chain, key) > 0) {
    path.fail(fmt::format("a cycle: {} is its own base", file.string()), "remove one \"base\" from the cycle");
  }
  if (chain.size() == limits::nesting)
    path.fail(fmt::format("bases are nested deeper than the limit of {}", limits::nesting));
  chain.push_back(key);
  if (!is_library_name(file.string())) reading.findings.files.insert(file);
  const std::shared_ptr<const Node> root = path.blame([&] { return reading.assets.document(file); });
  lay_root_over(draft, Value{*root, path.scope()}, chain, reading);
}

void lay_over(MaterialDraft& draft, const Value& material, std::vector<std::string>& chain, Reading& reading) {
  const bool is_file = !chain.empty();
  if (material["base"]) lay_file_over(draft, material["base"], chain, reading);
  draft.layers.push_back({material.node().spot, is_file});
  for (std::size_t i = 0; i < map_count; ++i) {
    const Value map = material[coefficient_keys[i].map];
    if (map && !draft.maps[i] && i >= of_metallic_roughness) let_map_show(draft, i);
    if (map) draft.maps[i] = read_map(map, draft.maps[i], i, reading);
  }
  for (std::size_t i = 0; i < color_count; ++i) {
    if (const Value color = material[coefficient_keys[i].value]) {
      draft.colors[i] = read_color(color, reading.encoding, color_of(draft, i));
    }
  }
  const Keys keys = all_keys_of(draft.material);
  read_keys(material, std::span{keys}.subspan(color_count), reading.encoding);
  for (const Key& key : keys) {
    if (material[key.name]) draft.given.insert(key.name);
  }
  draft.was_ggx = draft.was_ggx || is_ggx(draft.material);
  const bool has_phong_value =
      material["specular"] || material["shininess"] || material["specular_map"] || material["shininess_map"];
  if (has_phong_value && !draft.asks_for_ggx) draft.asks_for_ggx = false;
  if (material["specular_model"]) draft.asks_for_ggx = is_ggx(draft.material);
}

}  // namespace

Keys keys_of(MapDraft& map, std::size_t kind) {
  using enum ParameterKind;
  Keys keys = keys_of(map.sampler, kind) + Keys{instead_of("pixels", pick_key())};
  if (kind == of_glossiness)
    return keys + Keys{{"glossiness", number, map.glossiness, "Multiplies the map.", zero_to_one}};
  if (kind != of_metallic_roughness) return keys;
  return keys + Keys{{"base_color", color, map.base_color, "Phong: the colour of a metal's highlight.", not_negative},
                     {"metallic", number, map.metallic, "Multiplies the map's blue.", zero_to_one},
                     {"roughness", number, map.roughness, "Multiplies the map's green.", zero_to_one}};
}

const Keys& material_keys() {
  static Material defaults;
  static const Keys keys = [] {
    Keys rows = all_keys_of(defaults);
    rows.push_back(other_key("base", "text", "A material file, or library:NAME, whose values this one starts from."));
    for (const CoefficientKeys& one : coefficient_keys)
      rows.push_back(other_key(one.map, one.map, "An image, or an object with one."));
    return rows;
  }();
  return keys;
}

Keys material_file_keys() {
  return material_keys() +
         Keys{other_key("version", "version", "The format's version."), other_key("name", "text", "For people.")};
}

MaterialDraft read_material(const Value& value, MaterialDraft draft, Reading& reading) {
  std::vector<std::string> chain;
  if (value.get_if<std::string>() != nullptr) {
    lay_file_over(draft, value, chain, reading);
  } else {
    value.expect_keys(names_of(material_keys()));
    lay_over(draft, value, chain, reading);
  }
  return draft;
}

MaterialDraft read_material_file(const Value& root, Reading& reading) {
  MaterialDraft draft;
  std::vector<std::string> chain;
  lay_root_over(draft, root, chain, reading);
  return draft;
}

SpecularModel read_specular_model(const Value& value) {
  return read_word<SpecularModel>(value, {specular_model_words.begin(), specular_model_words.end()});
}

}  // namespace lambent
