#include "io/scene/materials.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/library.h"

namespace lambent {
namespace {

void set_map_file(const Value& value, MapDraft& map, Reading& reading) {
  map.file = read_path(value);
  reading.findings.files.insert(map.file);
  try {
    require_file(map.file);
  } catch (const InputError& error) {
    map.missing = value.diagnostic(error.diagnostic().message, error.diagnostic().fix);
  }
}

/// One that names no file changes the map that lies under it.
MapDraft read_map(const Value& value, const std::optional<MapDraft>& under, bool of_normals, Reading& reading) {
  MapDraft map;
  if (value.get_if<Members>() == nullptr) {
    set_map_file(value, map, reading);
    return map;
  }
  Words keys{"file", "filter", "wrap", "scale", "offset", "flip_v"};
  if (of_normals) keys.insert(keys.end(), {"strength", "flip_green"});
  value.expect_keys(keys);
  if (value["file"] || !under) {
    set_map_file(value["file"], map, reading);
  } else {
    map = *under;
  }
  Sampler& sampler = map.sampler;
  sampler.filter = read_word<Filter>(value["filter"], {filter_words.begin(), filter_words.end()}, sampler.filter);
  if (value["wrap"])
    sampler.wrap_u = sampler.wrap_v = read_word<Wrap>(value["wrap"], {wrap_words.begin(), wrap_words.end()});
  sampler.scale = read_size(value["scale"], 2, any_number, Vec3{sampler.scale, 0});
  sampler.offset = read_size(value["offset"], 2, any_number, Vec3{sampler.offset, 0});
  sampler.flip_v = read_flag(value["flip_v"], sampler.flip_v);
  sampler.strength = read_number(value["strength"], any_number, sampler.strength);
  sampler.flip_green = read_flag(value["flip_green"], sampler.flip_green);
  return map;
}

/// `chain` holds the files that led here.
void lay_over(MaterialDraft& draft, const Value& material, std::vector<std::string>& chain, Reading& reading);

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
  const Value material{*root, path.scope()};
  check_version(material["version"]);
  Words keys = material_keys();
  keys.insert(keys.end(), {"version", "name"});
  material.expect_keys(keys);
  if (material["name"]) read_text(material["name"]);
  lay_over(draft, material, chain, reading);
}

void lay_over(MaterialDraft& draft, const Value& material, std::vector<std::string>& chain, Reading& reading) {
  if (material["base"]) lay_file_over(draft, material["base"], chain, reading);
  for (std::size_t i = 0; i < map_count; ++i) {
    if (const Value map = material[parameter_keys[i].map])
      draft.maps[i] = read_map(map, draft.maps[i], i == of_normal, reading);
  }
  for (std::size_t i = 0; i < color_count; ++i) {
    if (const Value color = material[parameter_keys[i].value]) {
      draft.colors[i] = read_color(color, reading.encoding, color_of(draft, i));
    }
  }
  if (const Value shininess = material[parameter_keys[ns].value])
    draft.shininess = read_number(shininess, not_negative);
  if (const Value model = material["specular_model"]) draft.specular_model = read_specular_model(model);
  if (const Value mirror = material["mirror"])
    draft.mirror = read_color(mirror, reading.encoding, draft.mirror.value_or(Color{0}));
  if (const Value opacity = material["opacity"]) draft.opacity = read_number(opacity, {0, 1});
  if (const Value ior = material["ior"]) draft.ior = read_number(ior, {0.01, 100});
  if (const Value cutoff = material["alpha_cutoff"]) draft.alpha_cutoff = read_number(cutoff, {0, 1});
}

}  // namespace

const Words& material_keys() {
  static const Words keys = [] {
    Words words{"base", "specular_model", "mirror", "ior", "alpha_cutoff"};
    for (const ParameterKeys& parameter : parameter_keys) words.insert(words.end(), {parameter.value, parameter.map});
    std::erase(words, "");
    return words;
  }();
  return keys;
}

MaterialDraft read_material(const Value& value, MaterialDraft draft, Reading& reading) {
  std::vector<std::string> chain;
  if (value.get_if<std::string>() != nullptr) {
    lay_file_over(draft, value, chain, reading);
  } else {
    value.expect_keys(material_keys());
    lay_over(draft, value, chain, reading);
  }
  return draft;
}

SpecularModel read_specular_model(const Value& value) { return read_word<SpecularModel>(value, {"blinn", "phong"}); }

}  // namespace lambent
