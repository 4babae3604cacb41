#include "io/scene/write_material.h"

#include <fmt/core.h>

#include "core/text.h"

namespace lambent {
namespace {

Json map_json(Sampler sampler, const std::string& file, std::size_t kind) {
  const auto word = [](Wrap wrap) { return wrap_words.at(static_cast<std::size_t>(wrap)); };
  Json json{{"file", file}, {"wrap", word(sampler.wrap_u)}};
  if (sampler.wrap_v != sampler.wrap_u) json["wrap"] = Json::array({word(sampler.wrap_u), word(sampler.wrap_v)});
  if (const auto& own = sampler.encoding) json["encoding"] = own->is_srgb ? Json("srgb") : Json(own->gamma);
  json.update(json_of(keys_of(sampler, kind)));
  return json;
}

}  // namespace

std::string color_text(const Color& color) {
  return color == Color{color.x} ? fmt::format("{:.6g}", color.x) : vector_text(color, 6);
}

Json material_json(Material material, const MapNamer& name_of) {
  Json json = json_of(keys_of(material));
  if (material.pbr.attenuation_distance == infinity) json.erase("attenuation_distance");  // JSON has no such number
  for (std::size_t i = 0; i < map_count; ++i) {
    const std::string file = material.maps[i].image ? name_of(material.maps[i]) : "";
    if (!file.empty()) json[std::string{coefficient_keys[i].map}] = map_json(material.maps[i].sampler, file, i);
  }
  return json;
}

Json effects_json(const Material& material) {
  const MapNamer no_maps = [](const Texture&) { return ""; };
  Json json = material_json(material, no_maps);
  Material plain{
      .colors = material.colors, .shininess = material.shininess, .ior = is_ggx(material) ? usual_ggx_ior : 1};
  Json defaults = material_json(plain, no_maps);
  defaults.update(json_of(keys_of(plain.pbr)));
  for (const char* key : {"metallic", "roughness"}) defaults.erase(key);
  for (const auto& [key, value] : defaults.items()) {
    if (json.contains(key) && json[key] == value) json.erase(key);
  }
  return json;
}

}  // namespace lambent
