#include <fmt/core.h>

#include "core/text.h"
#include "io/mesh/assimp_import.h"
#include "io/mesh/companions.h"

namespace lambent {
namespace {

constexpr std::array<aiTextureType, coefficient_count> map_types{aiTextureType_DIFFUSE, aiTextureType_AMBIENT,
                                                                 aiTextureType_SPECULAR, aiTextureType_EMISSIVE,
                                                                 aiTextureType_SHININESS};

/// Assimp's keys are macros that stand for all three of the last arguments.
template <typename T>
std::optional<T> property(const aiMaterial& material, const char* key, unsigned type, unsigned index) {
  T value{};
  return material.Get(key, type, index, value) == aiReturn_SUCCESS ? std::optional{value} : std::nullopt;
}

/// The shortest decimal that the float stands for, so that a value is as it was written.
double as_written(float value) { return parse_number<double>(fmt::format("{}", value)).value_or(value); }

std::optional<double> number_property(const aiMaterial& material, const char* key, unsigned type, unsigned index) {
  const auto number = property<float>(material, key, type, index);
  return number ? std::optional{as_written(*number)} : std::nullopt;
}

std::optional<Color> color_property(const aiMaterial& material, const char* key, unsigned type, unsigned index) {
  const auto color = property<aiColor4D>(material, key, type, index);
  return color ? std::optional{Color{as_written(color->r), as_written(color->g), as_written(color->b)}} : std::nullopt;
}

Sampler sampler_of(const aiMaterial& material, aiTextureType type, Model& model) {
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
          .offset = {transform.mTranslation.x, transform.mTranslation.y}};
}

MapDraft locate_map(const Import& import, const std::string& written) {
  const auto [embedded, index] = import.scene.GetEmbeddedTextureAndIndex(written.c_str());
  if (embedded != nullptr && embedded->mHeight == 0) {
    // A file's own name is no folder, so this cannot be the name of another file.
    return {
        .file = import.file / fmt::format("embedded-{}.{}", index, static_cast<const char*>(embedded->achFormatHint)),
        .embedded =
            std::make_shared<const std::string>(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth)};
  }
  return find_uri_map(written, import.file, import.model.missed);
}

std::optional<MapDraft> map_of(const Import& import, const aiMaterial& material, aiTextureType type) {
  const auto written = property<aiString>(material, AI_MATKEY_TEXTURE(type, 0));
  if (!written || written->length == 0) return std::nullopt;
  if (material.GetTextureCount(type) > 1) import.model.not_drawn.insert("texture layers above the first");
  if (static_cast<unsigned>(property<int>(material, AI_MATKEY_UVWSRC(type, 0)).value_or(0)) != uv_set_of(material)) {
    import.model.not_drawn.insert("maps on a second set of uvs");
    return std::nullopt;
  }
  MapDraft map = locate_map(import, written->C_Str());
  map.sampler = sampler_of(material, type, import.model);
  if (!std::isfinite(glm::dot(map.sampler.scale, map.sampler.offset)))
    fail_in(import.file, "a texture's transform is not finite");
  return map;
}

void note_undrawn(const aiMaterial& material, Model& model) {
  constexpr std::array<std::pair<aiTextureType, const char*>, 8> maps{
      {{aiTextureType_HEIGHT, "bump maps"},
       {aiTextureType_DISPLACEMENT, "displacement maps"},
       {aiTextureType_OPACITY, "transparency maps"},
       {aiTextureType_LIGHTMAP, "light and occlusion maps"},
       {aiTextureType_REFLECTION, "reflection maps"},
       {aiTextureType_METALNESS, "metallic and roughness maps"},
       {aiTextureType_DIFFUSE_ROUGHNESS, "metallic and roughness maps"},
       {aiTextureType_UNKNOWN, "metallic and roughness maps"}}};
  for (const auto& [type, name] : maps) {
    if (material.GetTextureCount(type) > 0) model.not_drawn.insert(name);
  }
}

/// Assimp makes up values for what a Collada file leaves out, and for what its kind of shading does not have.
void drop_collada_inventions(const Import& import, const aiMaterial& material, MaterialDraft& draft) {
  const auto model = property<int>(material, AI_MATKEY_SHADING_MODEL);
  const auto file_has = [&](std::string_view tag) { return import.bytes.find(tag) != std::string_view::npos; };
  if (draft.colors[ka] == Color{0.1} && !file_has("<ambient")) draft.colors[ka].reset();
  if (model == aiShadingMode_Gouraud || (draft.colors[ks] == Color{0.4} && !file_has("<specular")))
    draft.colors[ks].reset();
  if (model == aiShadingMode_NoShading) draft.colors = {Color{0}, {}, {}, draft.colors[ke]};
}

void add_effects(const Import& import, const aiMaterial& material, MaterialDraft& draft) {
  draft.maps[of_normal] = map_of(import, material, aiTextureType_NORMALS);
  if (!draft.maps[of_normal]) draft.maps[of_normal] = map_of(import, material, aiTextureType_NORMAL_CAMERA);
  const double opacity = number_property(material, AI_MATKEY_OPACITY).value_or(1);
  if (opacity == 0) {
    import.model.not_drawn.insert("full transparency, by which many exporters mean none");
  } else if (opacity < 1) {
    draft.material.opacity = std::max(opacity, 0.0);
  }
}

}  // namespace

unsigned uv_set_of(const aiMaterial& material) {
  const auto* found =
      std::ranges::find_if(map_types, [&](aiTextureType type) { return material.GetTextureCount(type) > 0; });
  const aiTextureType type = found == map_types.end() ? aiTextureType_NORMALS : *found;
  return static_cast<unsigned>(property<int>(material, AI_MATKEY_UVWSRC(type, 0)).value_or(0));
}

MaterialDraft convert_material(const Import& import, unsigned index) {
  const aiMaterial& material = *import.scene.mMaterials[index];
  const std::string extension = extension_of(import.file);
  const std::string name = material.GetName().C_Str();
  // Assimp adds a material of its own for faces that have none.
  if (name == AI_DEFAULT_MATERIAL_NAME) return {};
  MaterialDraft draft{
      .material = {.name = name.empty() ? fmt::format("material_{}", index) : name,
                   .shininess = number_property(material, AI_MATKEY_SHININESS).value_or(Material{}.shininess)},
      .colors = {color_property(material, AI_MATKEY_COLOR_DIFFUSE), color_property(material, AI_MATKEY_COLOR_AMBIENT),
                 color_property(material, AI_MATKEY_COLOR_SPECULAR),
                 color_property(material, AI_MATKEY_COLOR_EMISSIVE)}};
  for (std::size_t i = 0; i < coefficient_count; ++i) draft.maps[i] = map_of(import, material, map_types[i]);
  if (!draft.maps[kd]) draft.maps[kd] = map_of(import, material, aiTextureType_BASE_COLOR);
  note_undrawn(material, import.model);
  if (extension == ".dae") drop_collada_inventions(import, material, draft);
  correct_habits(draft, import.file, import.model.notes);
  add_effects(import, material, draft);
  check_material_values(draft, import.file);
  return draft;
}

}  // namespace lambent
