#include <assimp/material.h>
#include <fmt/core.h>

#include "core/text.h"
#include "io/mesh/assimp_import.h"
#include "io/mesh/companions.h"

namespace lambent {
namespace {

constexpr std::array<aiTextureType, coefficient_count> map_types{aiTextureType_DIFFUSE, aiTextureType_AMBIENT,
                                                                 aiTextureType_SPECULAR, aiTextureType_EMISSIVE,
                                                                 aiTextureType_SHININESS};

/// Null if it has none. Assimp's keys are macros that stand for all three of the last arguments.
const Json* find_property(const Json& material, const char* key, unsigned type, unsigned index) {
  const auto found = material.find(fmt::format("{} {} {}", key, type, index));
  return found == material.end() ? nullptr : &*found;
}

template <typename Value>
std::optional<Value> property(const Json& material, const char* key, unsigned type, unsigned index) {
  const Json* found = find_property(material, key, type, index);
  const std::vector<Value> values = found != nullptr ? items_in<Value>(*found) : std::vector<Value>{};
  return values.empty() ? std::nullopt : std::optional{values[0]};
}

/// The shortest decimal that the float stands for, so that a value is as it was written.
double as_written(float value) { return parse_number<double>(fmt::format("{}", value)).value_or(value); }

double number_property(const Json& material, const char* key, unsigned type, unsigned index, double fallback) {
  const auto number = property<float>(material, key, type, index);
  return number ? as_written(*number) : fallback;
}

std::optional<Color> color_property(const Json& material, const char* key, unsigned type, unsigned index) {
  const auto color = property<Vec3f>(material, key, type, index);
  return color ? std::optional{Color{as_written(color->x), as_written(color->y), as_written(color->z)}} : std::nullopt;
}

Sampler sampler_of(const Json& material, aiTextureType type, Model& model) {
  const auto wrap = [](std::optional<int> mode) {
    if (mode == aiTextureMapMode_Mirror) return Wrap::mirror;
    const int number = mode.value_or(aiTextureMapMode_Wrap);
    return number == aiTextureMapMode_Clamp || number == aiTextureMapMode_Decal ? Wrap::clamp : Wrap::repeat;
  };
  const auto transform = property<aiUVTransform>(material, AI_MATKEY_UVTRANSFORM(type, 0)).value_or(aiUVTransform{});
  if (transform.mRotation != 0) model.not_drawn.insert("the rotation of textures");
  return {.wrap_u = wrap(property<int>(material, AI_MATKEY_MAPPINGMODE_U(type, 0))),
          .wrap_v = wrap(property<int>(material, AI_MATKEY_MAPPINGMODE_V(type, 0))),
          .scale = {transform.mScaling.x, transform.mScaling.y},
          .offset = {transform.mTranslation.x, transform.mTranslation.y},
          .uv_set = property<unsigned>(material, AI_MATKEY_UVWSRC(type, 0)).value_or(0)};
}

std::optional<MapDraft> map_of(const Import& import, const Json& material, aiTextureType type) {
  const Json* written = find_property(material, AI_MATKEY_TEXTURE(type, 0));
  if (written == nullptr || written->get<std::string>().empty()) return std::nullopt;
  if (find_property(material, AI_MATKEY_TEXTURE(type, 1)) != nullptr)
    import.model.not_drawn.insert("texture layers above the first");
  const std::string name = *written;
  const Json& embedded = import.scene.at("embedded");
  MapDraft map = embedded.contains(name)
                     ? embedded_map(import.file, embedded[name].at("name"), embedded[name].at("bytes"))
                     : find_uri_map(name, import.file, import.model.missed);
  map.sampler = sampler_of(material, type, import.model);
  return map;
}

void note_undrawn(const Json& material, Model& model) {
  for (const auto& [type, name] : {std::pair{aiTextureType_HEIGHT, "bump maps"},
                                   {aiTextureType_LIGHTMAP, "light and occlusion maps"},
                                   {aiTextureType_REFLECTION, "reflection maps"}}) {
    if (find_property(material, AI_MATKEY_TEXTURE(type, 0)) != nullptr) model.not_drawn.insert(name);
  }
}

/// Assimp makes up values for what a Collada file leaves out, and for what its kind of shading does not have.
void drop_collada_inventions(const Import& import, const Json& material, MaterialDraft& draft) {
  const auto model = property<int>(material, AI_MATKEY_SHADING_MODEL);
  const auto file_has = [&](std::string_view tag) { return import.bytes.find(tag) != std::string_view::npos; };
  if (draft.colors[ka] == Color{0.1} && !file_has("<ambient")) draft.colors[ka].reset();
  if (model == aiShadingMode_Gouraud || (draft.colors[ks] == Color{0.4} && !file_has("<specular")))
    draft.colors[ks].reset();
  if (model == aiShadingMode_NoShading) draft.colors = {Color{0}, {}, {}, draft.colors[ke]};
}

/// Fixed-function viewers multiply the whole lit colour by the texture, so authors brighten one by a grey emission.
void let_texture_glow(const Import& import, MaterialDraft& draft) {
  const Color glow = color_of(draft, ke);
  if (!draft.maps[kd] || draft.maps[kd]->missing || draft.maps[ke] || glow.x == 0 || glow != Color{glow.x}) return;
  draft.maps[ke] = draft.maps[kd];
  import.model.notes.push_back(
      {{import.file.string()}, draft.material.name, "its grey emission takes the diffuse map"});
}

}  // namespace

MaterialDraft convert_material(const Import& import, std::size_t index) {
  const Json& material = import.scene.at("materials").at(index);
  const std::string extension = extension_of(import.file);
  const std::string name = material.at("name");
  // Assimp adds a material of its own for faces that have none.
  if (name == AI_DEFAULT_MATERIAL_NAME || name == "%%%DEFAULT" || extension == ".off") return {};
  MaterialDraft draft{
      .material = {.name = name.empty() ? fmt::format("material_{}", index) : name,
                   .shininess = number_property(material, AI_MATKEY_SHININESS, Material{}.shininess)},
      .colors = {color_property(material, AI_MATKEY_COLOR_DIFFUSE), color_property(material, AI_MATKEY_COLOR_AMBIENT),
                 color_property(material, AI_MATKEY_COLOR_SPECULAR),
                 color_property(material, AI_MATKEY_COLOR_EMISSIVE)}};
  for (std::size_t i = 0; i < coefficient_count; ++i) draft.maps[i] = map_of(import, material, map_types[i]);
  draft.maps[of_normal] = map_of(import, material, aiTextureType_NORMALS);
  draft.maps[of_opacity] = map_of(import, material, aiTextureType_OPACITY);
  if (draft.maps[of_opacity]) draft.maps[of_opacity]->alpha_only = extension == ".dae";
  draft.material.opacity = number_property(material, AI_MATKEY_OPACITY, 1);
  note_undrawn(material, import.model);
  let_maps_replace_colors(draft);
  if (draft.colors[ks]) *draft.colors[ks] *= number_property(material, AI_MATKEY_SHININESS_STRENGTH, 1);
  if (extension == ".dae") drop_collada_inventions(import, material, draft);
  if (extension == ".dae") let_texture_glow(import, draft);
  if (extension == ".3ds" && !property<float>(material, AI_MATKEY_SHININESS)) draft.colors[ks].reset();
  settle_imported_material(draft, import.file, import.model);
  return draft;
}

}  // namespace lambent
