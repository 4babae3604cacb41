// Makes a model of the scene that Assimp has read.

#include <assimp/material.h>
#include <fmt/core.h>

#include "core/text.h"
#include "io/mesh/assimp_import.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/polygons.h"
#include "io/mesh/rig.h"

namespace lambent {
namespace {

/// An imported scene, and the model that is being made of it.
struct Import {
  const Json& scene;
  std::string_view bytes;
  const Path& file;
  Model& model;
};

template <typename Item>
std::vector<Item> items_in(const Json& binary) {
  std::vector<Item> items(binary.get_binary().size() / sizeof(Item));
  std::copy_n(binary.get_binary().data(), items.size() * sizeof(Item), reinterpret_cast<std::uint8_t*>(items.data()));
  return items;
}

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

/// Notes on it, and what it has that is not drawn, go to the model.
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
  if (extension == ".dae") drop_collada_inventions(import, material, draft);
  if (extension == ".3ds" && !property<float>(material, AI_MATKEY_SHININESS)) draft.colors[ks].reset();
  settle_imported_material(draft, import.file, import.model,
                           number_property(material, AI_MATKEY_SHININESS_STRENGTH, 1));
  if (extension == ".dae") let_texture_glow(import, draft);
  return draft;
}

/// It may have no triangles.
Mesh convert_mesh(const Import& import, const Json& source) {
  if (source.at("morphs") == true) import.model.not_drawn.insert("morph targets");
  VertexAttributes attributes;
  for (const auto& [name, values] : source.at("attributes").items()) attributes[name] = items_in<Vec4f>(values);
  apply_skin(attributes, items_in<Mat4>(source.at("blends")));
  Mesh mesh;
  std::vector<Fan> fans;
  const auto list = items_in<std::uint32_t>(source.at("faces"));
  for (std::span faces = list; !faces.empty() && faces[0] < faces.size(); faces = faces.subspan(1 + faces[0])) {
    const std::span corners = faces.subspan(1, faces[0]);
    if (corners.size() < 3) import.model.not_drawn.insert(corners.size() == 2 ? "lines" : "points");
    if (corners.size() >= 3 && std::ranges::max(corners) >= attributes["POSITION"].size())
      fail_in(import.file, "a face has an index past the end of its vertices");
    if (const auto excess = add_polygon(mesh, corners, fans)) fail_in(import.file, *excess);
  }
  mesh = mesh_of_attributes(attributes, std::move(mesh.triangles));
  mend_concave(mesh, fans);
  if (scale_byte_colors(mesh.colors.values)) import.model.has_byte_colors = true;
  return mesh;
}

/// Collada may give a mesh's only set of uvs any number.
void drop_absent_uv_sets(const Mesh& mesh, MaterialDraft& draft) {
  for (std::optional<MapDraft>& map : draft.maps) {
    if (map && !mesh.uvs.values.empty() && find_uvs(mesh, map->sampler.uv_set) == nullptr) map->sampler.uv_set = 0;
  }
}

Mat4 transform_of(const Import& import, const Json& node) {
  return checked_transform(items_in<Mat4>(node.at("transform")).at(0), node.at("name").get<std::string>(), import.file);
}

/// Only the materials that are drawn are converted.
void add_imported_parts(const Import& import) {
  std::map<std::size_t, std::size_t> materials;
  std::size_t copies = 0;
  for (const Json& source : import.scene.at("meshes")) {
    const auto mesh = std::make_shared<const Mesh>(source.is_null() ? Mesh{} : convert_mesh(import, source));
    if (mesh->triangles.empty()) continue;
    const auto [material, is_new] = materials.try_emplace(source.at("material"), materials.size());
    if (is_new) import.model.materials.push_back({convert_material(import, material->first)});
    drop_absent_uv_sets(*mesh, import.model.materials[material->second].draft);
    ModelPart& part = import.model.parts.emplace_back(ModelPart{mesh, {}, {material->second}});
    check_count(copies += source.at("nodes").size(), limits::placements, "copies of meshes", import.file);
    for (const std::size_t node : source["nodes"])
      part.placements.push_back(transform_of(import, import.scene.at("nodes").at(node)));
  }
}

/// Each takes the name of the node that holds its mark.
void place_fixtures(const Import& import, const ColladaFixtures& fixtures) {
  for (const Json& node : import.scene.at("nodes")) {
    const auto found = fixtures.find(node.at("name").get<std::string>());
    if (found == fixtures.end()) continue;
    const std::string name = node.at("parent");
    if (const auto* camera = std::get_if<LookAtCamera>(&found->second))
      import.model.cameras.push_back({name, transformed(*camera, transform_of(import, node))});
    if (const auto* light = std::get_if<Light>(&found->second))
      import.model.lights.emplace_back(transformed(*light, transform_of(import, node))).name = name;
  }
}

}  // namespace

Model import_model(std::string bytes, const Path& file) try {
  const ColladaFixtures fixtures = extension_of(file) == ".dae" ? prepare_collada(bytes, file) : ColladaFixtures{};
  Model model;
  const Json scene = run_assimp(bytes, file, model);
  const Import import{scene, bytes, file, model};
  for (const Json& image : scene.at("images"))
    note_image(image.get<std::string>(), std::array{file.parent_path()}, model);
  if (scene.at("animated") == true) model.not_drawn.insert("animations");
  place_fixtures(import, fixtures);
  add_imported_parts(import);
  return model;
} catch (const Json::exception&) {
  fail_in(file, "it is damaged: it refers to a part that it lacks");
}

}  // namespace lambent
