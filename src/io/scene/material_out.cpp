#include "io/scene/material_out.h"

#include <fmt/core.h>
#include "core/text.h"
#include "io/document/json.h"

namespace lambent {
namespace {

std::string map_text(const Texture& map, const Path& folder) {
  const Sampler& sampler = map.sampler;
  std::string file = quote_json(seen_from(folder, map.file).generic_string());
  if (sampler == Sampler{}) return file;
  const bool is_plain = sampler.strength == 1 && !sampler.flip_green;
  const std::string relief =
      is_plain ? "" : fmt::format(R"(, "strength": {}, "flip_green": {})", sampler.strength, sampler.flip_green);
  return fmt::format(
      R"({{"file": {}, "filter": "{}", "wrap": "{}", "scale": [{}, {}], "offset": [{}, {}], "flip_v": {}{}}})", file,
      filter_words.at(static_cast<std::size_t>(sampler.filter)),
      wrap_words.at(static_cast<std::size_t>(sampler.wrap_u)), sampler.scale.x, sampler.scale.y, sampler.offset.x,
      sampler.offset.y, sampler.flip_v, relief);
}

}  // namespace

std::string color_text(const Color& color) {
  return color == Color{color.x} ? fmt::format("{:.6g}", color.x) : vector_text(color, 6);
}

std::vector<std::pair<std::string_view, std::string>> effect_texts(const Material& material) {
  std::vector<std::pair<std::string_view, std::string>> texts;
  if (material.mirror != Color{0}) texts.emplace_back("mirror", color_text(material.mirror));
  if (material.opacity != 1) texts.emplace_back("opacity", fmt::format("{:.6g}", material.opacity));
  if (material.ior != 1) texts.emplace_back("ior", fmt::format("{:.6g}", material.ior));
  if (material.alpha_cutoff) texts.emplace_back("alpha_cutoff", fmt::format("{:.6g}", *material.alpha_cutoff));
  return texts;
}

std::string material_text(const Material& material, const Path& folder) {
  std::string text = "{\n  \"version\": 1";
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format(",\n  \"{}\": {}", key, value);
  };
  for (const Parameter color : {ke, ka, kd, ks}) add(parameter_keys[color].value, color_text(material.colors[color]));
  add(parameter_keys[ns].value, fmt::format("{:.6g}", material.shininess));
  if (material.specular_model) add("specular_model", quote_json(word_for(*material.specular_model)));
  for (const auto& [key, value] : effect_texts(material)) add(key, value);
  for (std::size_t i = 0; i < map_count; ++i) {
    const Texture& map = material.maps[i];
    if (!map.file.empty() && map.sampler.wrap_u == map.sampler.wrap_v)
      add(parameter_keys[i].map, map_text(map, folder));
  }
  return text + "\n}\n";
}

}  // namespace lambent
