#include "core/limits.h"
#include "io/mesh/companions.h"
#include "io/mesh/gltf/gltf_file.h"
#include "scene/scene.h"

namespace lambent {
namespace {

const MapDraft& gltf_image(GltfFile& file, const Value& source) {
  const std::size_t index = whole_number_of(source);
  if (const auto known = file.images.find(index); known != file.images.end()) return known->second;
  const Value image = element_of(file.root["images"], source, "image");
  const std::string_view uri = uri_of(image);
  if (!uri.empty() && !uri.starts_with("data:"))
    return file.images.emplace(index, find_uri_map(uri, file.path, file.model.missed)).first->second;
  std::string bytes = uri.empty() ? std::string{view_bytes(file, image["bufferView"])} : data_uri_bytes(image["uri"]);
  spend(file, bytes.size(), 1);
  MapDraft map = embedded_map(file.path, fmt::format("image-{}", index), std::move(bytes));
  return file.images.emplace(index, std::move(map)).first->second;
}

Sampler gltf_sampler(const Value& source) {
  constexpr double gl_nearest = 9728;
  constexpr double gl_first_mipmap_filter = 9984;
  constexpr std::size_t gl_clamp_to_edge = 33071;
  constexpr std::size_t gl_mirrored_repeat = 33648;
  const auto wrap = [](std::size_t mode) {
    if (mode == gl_mirrored_repeat) return Wrap::mirror;
    return mode == gl_clamp_to_edge ? Wrap::clamp : Wrap::repeat;
  };
  const auto number = [](const Value& value) { return value.get_if<double>() != nullptr ? number_of(value) : 0; };
  const Filter magnified = number(source["magFilter"]) == gl_nearest ? Filter::nearest : Filter::bilinear;
  Sampler sampler{magnified, wrap(whole_number_of(source["wrapS"], 0)), wrap(whole_number_of(source["wrapT"], 0))};
  if (number(source["minFilter"]) < gl_first_mipmap_filter) return sampler;
  sampler.filter = Filter::trilinear;
  if (std::fmod(number(source["minFilter"]), 2) == 0) sampler.min_filter = Filter::nearest;  // NEAREST_MIPMAP_*
  if (magnified == Filter::nearest) sampler.mag_filter = magnified;
  return sampler;
}

/// KHR_texture_transform scales and rotates about the image's top left corner, with v running down from there.
void add_texture_transform(const Value& transform, Sampler& sampler) {
  const double angle = number_of(transform["rotation"], 0);
  const Vec2 offset = vector_of(transform["offset"], Vec2{0});
  sampler.scale = vector_of(transform["scale"], Vec2{1});
  sampler.rotation = glm::degrees(angle);
  sampler.offset = {offset.x + std::sin(angle) * sampler.scale.y, 1 - offset.y - std::cos(angle) * sampler.scale.y};
}

double as_share(double value) { return std::clamp(value, 0.0, 1.0); }

/// Gives the material its map of that kind. `info` is what it has under a key such as "normalTexture".
void add_gltf_map(GltfFile& file, const Value& info, Coefficient kind, MaterialDraft& draft) {
  if (!info["index"]) return;
  const Value& root = file.root;
  const Value texture = element_of(root["textures"], info["index"], "texture");
  Value image = texture["extensions"]["EXT_texture_webp"]["source"];
  if (!image) image = texture["source"];
  // With no other image it is the KTX2 one, whose error says how to convert it.
  if (!image) image = texture["extensions"]["KHR_texture_basisu"]["source"];
  if (!image) texture.fail("this texture has no image of a kind that Lambent reads");
  MapDraft& map = draft.maps[kind].emplace(gltf_image(file, image));
  map.alpha_only = is_in_alpha(kind);
  if (texture["sampler"]) map.sampler = gltf_sampler(element_of(root["samplers"], texture["sampler"], "sampler"));
  const Value transform = info["extensions"]["KHR_texture_transform"];
  add_texture_transform(transform, map.sampler);
  map.sampler.uv_set = whole_number_of((transform["texCoord"] ? transform : info)["texCoord"], 0);
  if (map.sampler.uv_set >= limits::uv_sets)
    info.fail(
        fmt::format("a map reads uv set {}, which is past the limit of {} sets", map.sampler.uv_set, limits::uv_sets));
  if (kind == of_normal || kind == of_clearcoat_normal)
    map.sampler.strength = std::clamp(number_of(info["scale"], 1), -limits::magnitude, limits::magnitude);
  if (kind == of_occlusion) map.sampler.strength = as_share(number_of(info["strength"], 1));
}

Color color_from(const Value& list, const Color& fallback) {
  return glm::clamp(vector_of(list, fallback), 0.0, limits::magnitude);
}

void add_metallic_roughness(GltfFile& file, const Value& source, MaterialDraft& draft) {
  draft.material.pbr.metallic = as_share(number_of(source["metallicFactor"], 1));
  draft.material.pbr.roughness = as_share(number_of(source["roughnessFactor"], 1));
  draft.given.insert({"metallic", "roughness"});
  add_gltf_map(file, source["metallicRoughnessTexture"], of_metallic_roughness, draft);
}

/// It is a non-metal that reflects its specular colour at normal incidence.
void add_specular_glossiness(GltfFile& file, const Value& source, MaterialDraft& draft) {
  const double glossiness = as_share(number_of(source["glossinessFactor"], 1));
  draft.is_specular_glossiness = true;
  draft.material.pbr.specular_color =
      color_from(source["specularFactor"], Color{1}) / reflectance_of({.ior = usual_ggx_ior});
  add_gltf_map(file, source["specularGlossinessTexture"], of_specular_color, draft);
  add_gltf_map(file, source["specularGlossinessTexture"], of_glossiness, draft);
  std::optional<MapDraft>& map = draft.maps[of_glossiness];
  if (map) map->glossiness = glossiness;
  draft.material.pbr.roughness = map ? 1 : 1 - glossiness;
}

/// The extensions of a metallic-roughness material.
void add_layers(GltfFile& file, const Value& extensions, MaterialDraft& draft) {
  Pbr& pbr = draft.material.pbr;
  const auto add = [&](const Value& layer, const std::string& name, double& value, double fallback, Coefficient kind) {
    value = as_share(number_of(layer[name + "Factor"], fallback));
    add_gltf_map(file, layer[name + "Texture"], kind, draft);
  };
  if (const Value specular = extensions["KHR_materials_specular"]) {
    add(specular, "specular", pbr.specular_strength, 1, of_specular_strength);
    pbr.specular_color = color_from(specular["specularColorFactor"], Color{1});
    add_gltf_map(file, specular["specularColorTexture"], of_specular_color, draft);
  }
  if (const Value coat = extensions["KHR_materials_clearcoat"]) {
    add(coat, "clearcoat", pbr.clearcoat, 0, of_clearcoat);
    add(coat, "clearcoatRoughness", pbr.clearcoat_roughness, 0, of_clearcoat_roughness);
    add_gltf_map(file, coat["clearcoatNormalTexture"], of_clearcoat_normal, draft);
  }
  if (const Value sheen = extensions["KHR_materials_sheen"]) {
    add(sheen, "sheenRoughness", pbr.sheen_roughness, 0, of_sheen_roughness);
    pbr.sheen = color_from(sheen["sheenColorFactor"], Color{0});
    add_gltf_map(file, sheen["sheenColorTexture"], of_sheen, draft);
  }
  if (const Value ior = extensions["KHR_materials_ior"]["ior"]) {
    constexpr double endless = 100;  // 0 stands for that
    draft.material.ior = number_of(ior) < 1 ? endless : std::min(number_of(ior), endless);
    draft.given.insert("ior");
  }
  add(extensions["KHR_materials_transmission"], "transmission", pbr.transmission, 0, of_transmission);
  const Value volume = extensions["KHR_materials_volume"];
  pbr.thickness = std::clamp(number_of(volume["thicknessFactor"], 0), 0.0, limits::magnitude);
  pbr.attenuation_color = color_from(volume["attenuationColor"], Color{1});
  if (const double distance = number_of(volume["attenuationDistance"], 0); distance > 0)
    pbr.attenuation_distance = distance;
}

std::string convert_unlit(MaterialDraft& draft) {
  draft.colors[ke] = std::exchange(draft.colors[kd], Color{0});
  draft.maps[ke] = std::exchange(draft.maps[kd], std::nullopt);
  draft.material.vertex_colors = VertexColors::emissive;
  draft.material.specular_model = SpecularModel::blinn;  // which has no highlight without a specular colour
  return "unlit: its base colour is taken as emissive";
}

void add_gltf_alpha(const Value& source, double alpha, MaterialDraft& draft) {
  const AlphaMode mode = alpha_mode_of(source);
  if (mode == AlphaMode::opaque) return;
  const double cutoff = number_of(source["alphaCutoff"], 0.5);
  draft.material.opacity = mode == AlphaMode::mask && cutoff > 1 ? 0 : as_share(alpha);
  if (mode == AlphaMode::mask) draft.material.alpha_cutoff = as_share(cutoff);
  if (draft.maps[kd]) draft.maps[of_opacity].emplace(*draft.maps[kd]).alpha_only = true;
}

/// What all materials but unlit ones have.
void add_lit_values(GltfFile& file, const Value& source, MaterialDraft& draft) {
  draft.colors[ke] = vector_of(source["emissiveFactor"], Color{0}) *
                     number_of(source["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 1);
  add_gltf_map(file, source["emissiveTexture"], ke, draft);
  add_gltf_map(file, source["normalTexture"], of_normal, draft);
  add_gltf_map(file, source["occlusionTexture"], of_occlusion, draft);
}

}  // namespace

AlphaMode alpha_mode_of(const Value& material) {
  return read_word<AlphaMode>(material["alphaMode"], {"OPAQUE", "MASK", "BLEND"}, AlphaMode::opaque);
}

MaterialDraft convert_gltf_material(GltfFile& file, const Value& source, std::string name) {
  const BackFaces back_faces = read_flag(source["doubleSided"], false) ? BackFaces::flip : BackFaces::cull;
  MaterialDraft draft{{.name = std::move(name), .back_faces = back_faces}};
  const Value metallic = source["pbrMetallicRoughness"];
  const Value glossy = source["extensions"]["KHR_materials_pbrSpecularGlossiness"];
  const Vec4 base = vector_of(glossy ? glossy["diffuseFactor"] : metallic["baseColorFactor"], Vec4{1});
  draft.colors[kd] = base;
  add_gltf_map(file, glossy ? glossy["diffuseTexture"] : metallic["baseColorTexture"], kd, draft);
  add_gltf_alpha(source, base.w, draft);
  if (source["extensions"]["KHR_materials_unlit"]) {
    file.model.notes.push_back({{file.path.string()}, draft.material.name, convert_unlit(draft)});
  } else {
    draft.material.specular_model = SpecularModel::ggx;
    if (glossy) add_specular_glossiness(file, glossy, draft);
    if (!glossy) add_metallic_roughness(file, metallic, draft);
    if (!glossy) add_layers(file, source["extensions"], draft);
    add_lit_values(file, source, draft);
  }
  check_material_values(draft, file.path);
  return draft;
}

}  // namespace lambent
