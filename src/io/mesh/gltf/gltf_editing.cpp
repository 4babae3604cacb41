#include "io/mesh/gltf/gltf_editing.h"

#include <cstring>

#include "io/document/override.h"
#include "io/mesh/gltf/gltf_file.h"

namespace lambent {
namespace {

struct GltfPlace {
  std::string_view key;
  std::string extension;  ///< without KHR_materials_; empty for the core
  std::string name;
};

const GltfPlace* gltf_place_of(std::string_view key) {
  static const std::vector<GltfPlace> places{{"diffuse", "", "baseColorFactor"},
                                             {"metallic", "", "metallicFactor"},
                                             {"roughness", "", "roughnessFactor"},
                                             {"emissive", "", "emissiveFactor"},
                                             {"ior", "ior", "ior"},
                                             {"specular_strength", "specular", "specularFactor"},
                                             {"specular_color", "specular", "specularColorFactor"},
                                             {"transmission", "transmission", "transmissionFactor"},
                                             {"thickness", "volume", "thicknessFactor"},
                                             {"attenuation_color", "volume", "attenuationColor"},
                                             {"clearcoat", "clearcoat", "clearcoatFactor"},
                                             {"clearcoat_roughness", "clearcoat", "clearcoatRoughnessFactor"},
                                             {"sheen", "sheen", "sheenColorFactor"},
                                             {"sheen_roughness", "sheen", "sheenRoughnessFactor"}};
  const auto found = std::ranges::find(places, key, &GltfPlace::key);
  return found == places.end() ? nullptr : &*found;
}

std::vector<std::string> steps_to_extension(const std::string& index, const std::string& extension) {
  return {"materials", index, "extensions", "KHR_materials_" + extension};
}

}  // namespace

GltfEditor::GltfEditor(const Path& file, std::string_view bytes)
    : bytes_{bytes}, json_{gltf_json_in(bytes, file)}, editor_{file, std::string{json_}} {}

bool GltfEditor::holds(const std::string& index, std::string_view key) const {
  const auto has = [&](const std::string& name) {
    return find_node(editor_.root(), steps_to_extension(index, name)) != nullptr;
  };
  const GltfPlace* place = gltf_place_of(key);
  return place != nullptr && !has("pbrSpecularGlossiness") && (place->extension.empty() || has(place->extension));
}

void GltfEditor::set(const std::string& index, std::string_view key, Json value) {
  const GltfPlace& place = *gltf_place_of(key);
  std::vector<std::string> steps{"materials", index};
  const Value material{*find_node(editor_.root(), steps)};
  if (key == "emissive") {
    const Value strength = material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];
    value = json_of(numbers_of(value) / number_of(strength, 1));
  }
  if (place.extension.empty() && !(max_component(numbers_of(value)) <= 1))
    throw InputError{fmt::format("glTF's {} cannot be above 1", place.name)};
  if (key == "diffuse") value.push_back(vector_of(material["pbrMetallicRoughness"][place.name], Vec4{1}).w);
  if (key != "emissive") steps.emplace_back("pbrMetallicRoughness");
  editor_.set(place.extension.empty() ? steps : steps_to_extension(index, place.extension), place.name, value, {},
              false);
}

std::string GltfEditor::bytes() const {
  const auto start = static_cast<std::size_t>(json_.data() - bytes_.data());
  std::string json = editor_.text();
  if (start == 0) return json;
  // A GLB file's chunks stay aligned, and its header ends with its own length and that of the JSON.
  json.append((json_.size() - json.size()) % 4, ' ');
  std::string bytes = std::string{bytes_}.replace(start, json_.size(), json);
  for (const std::size_t offset : {8U, 12U}) {
    std::uint32_t length = 0;
    std::memcpy(&length, &bytes[offset], sizeof length);
    length += static_cast<std::uint32_t>(json.size() - json_.size());
    std::memcpy(&bytes[offset], &length, sizeof length);
  }
  return bytes;
}

}  // namespace lambent
