#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/color.h"
#include "image/texture.h"

namespace lambent {

enum class SpecularModel : std::uint8_t { blinn, phong, blinn_schlick, ggx, ggx_schlick, ggx_three_js };

inline constexpr std::size_t specular_model_count = 6;

/// As files write them. Each has a file in shading/brdfs/. The last has no word: it is what `three_js_ggx` makes of
/// ggx.
inline constexpr std::array<std::string_view, 5> specular_model_words{"blinn", "phong", "blinn_schlick", "ggx",
                                                                      "ggx_schlick"};

inline std::string_view word_for(SpecularModel model) {
  return model == SpecularModel::ggx_three_js ? "ggx" : specular_model_words.at(static_cast<std::size_t>(model));
}

/// Whether it goes by a material's `Pbr` values, and not by its specular colour and shininess.
constexpr bool is_ggx(SpecularModel model) { return model >= SpecularModel::ggx; }

/// The words of the models that go by the same values as this one.
inline std::span<const std::string_view> models_in_family_of(std::string_view word) {
  const std::span words{specular_model_words};
  const auto first_ggx = static_cast<std::size_t>(SpecularModel::ggx);
  if (std::ranges::count(words.first(first_ggx), word) > 0) return words.first(first_ggx);
  return words.subspan(first_ggx);
}

/// Whether its highlight turns white at grazing angles.
constexpr bool has_fresnel(SpecularModel model) { return model == SpecularModel::blinn_schlick || is_ggx(model); }

/// Whether its highlight is found from H, rather than from R.
constexpr bool uses_halfway(SpecularModel model) { return model != SpecularModel::phong; }

/// The coefficients of a material, as indices. The four colours come first, and each also stands for its term of the
/// lighting equation. Diffuse is before ambient, whose default it is. Those after `ns` index maps alone.
enum Coefficient : std::uint8_t {
  kd,
  ka,
  ks,
  ke,
  ns,
  of_opacity,
  of_normal,
  of_bump,
  of_occlusion,
  of_metallic_roughness,
  of_glossiness,
  of_metallic,
  of_roughness,
  of_specular_color,
  of_specular_strength,
  of_transmission,
  of_clearcoat,
  of_clearcoat_roughness,
  of_clearcoat_normal,
  of_sheen,
  of_sheen_roughness
};
inline constexpr std::size_t color_count = 4;
inline constexpr std::size_t coefficient_count = 5;
inline constexpr std::size_t map_count = 21;

/// In the order in which the lighting equation is written.
inline constexpr std::array all_terms{ke, ka, kd, ks};
inline constexpr std::array all_coefficients{ke, ka, kd, ks, ns};

/// The keys by which files name a coefficient and the map that multiplies it.
struct CoefficientKeys {
  std::string_view value;
  std::string_view map;
};

inline constexpr std::array<CoefficientKeys, map_count> coefficient_keys{
    {{"diffuse", "diffuse_map"},
     {"ambient", "ambient_map"},
     {"specular", "specular_map"},
     {"emissive", "emissive_map"},
     {"shininess", "shininess_map"},
     {"opacity", "opacity_map"},
     {"", "normal_map"},
     {"", "bump_map"},
     {"", "occlusion_map"},
     {"", "metallic_roughness_map"},
     {"", "glossiness_map"},
     {"metallic", "metallic_map"},
     {"roughness", "roughness_map"},
     {"specular_color", "specular_color_map"},
     {"specular_strength", "specular_strength_map"},
     {"transmission", "transmission_map"},
     {"clearcoat", "clearcoat_map"},
     {"clearcoat_roughness", "clearcoat_roughness_map"},
     {"", "clearcoat_normal_map"},
     {"sheen", "sheen_map"},
     {"sheen_roughness", "sheen_roughness_map"}}};

inline bool is_color_map(std::size_t coefficient) {
  return coefficient < color_count || coefficient == of_specular_color || coefficient == of_sheen;
}

/// Unless it has its own, a colour map has the scene's encoding, and a map of numbers none.
inline Encoding map_encoding(const Sampler& sampler, std::size_t coefficient, Encoding of_colors) {
  return sampler.encoding.value_or(is_color_map(coefficient) ? of_colors : Encoding::linear);
}

enum class BackFaces : std::uint8_t;

/// What a mesh's vertex colours multiply. Ambient goes with diffuse.
enum class VertexColors : std::uint8_t { diffuse, emissive };

/// The values of a GGX material besides its base colour, as glTF and its extensions mean them.
struct Pbr {
  double metallic = 0;
  double roughness = 0.5;
  Color specular_color{1};  ///< multiplies a non-metal's reflectance at normal incidence
  double specular_strength = 1;
  double transmission = 0;
  double thickness = 0;  ///< 0 for a thin wall; else the surface encloses a volume
  Color attenuation_color{1};
  double attenuation_distance = infinity;
  double clearcoat = 0;
  double clearcoat_roughness = 0;
  Color sheen{0};
  double sheen_roughness = 0.5;

  bool operator==(const Pbr&) const = default;
};

/// A smoother highlight would be narrower than single precision holds.
inline constexpr double least_roughness = 0.045;

/// That of a GGX material which gives none, so that a non-metal reflects 0.04.
inline constexpr double usual_ggx_ior = 1.5;

struct Material {
  std::string name;
  std::string path;  ///< where --set reaches it; empty for the default material
  std::string mtl;   ///< the MTL file that defines it, if one does
  std::array<Color, color_count> colors{Color{0.8}, Color{0.8}, Color{0}, Color{0}};
  double shininess = 32;
  std::optional<SpecularModel> specular_model;  ///< the scene's if empty, which is then no GGX
  Pbr pbr;
  Color mirror{0};
  double opacity = 1;
  double ior = 1;
  std::optional<double> alpha_cutoff;
  std::optional<BackFaces> back_faces;  ///< the scene's if empty
  VertexColors vertex_colors = VertexColors::diffuse;
  bool vertex_alpha = false;            ///< the alpha of vertex colours multiplies the opacity
  std::array<Texture, map_count> maps;  ///< the diffuse one stands in for an ambient one that is missing

  bool operator==(const Material&) const = default;
};

/// Shininess fills all three components.
inline Color value_of(const Material& material, Coefficient coefficient) {
  return coefficient == ns ? Color{material.shininess} : material.colors[coefficient];
}

/// How messages call a material.
inline const std::string& label_of(const Material& material) {
  return material.name.empty() ? material.path : material.name;
}

inline bool is_ggx(const Material& material) { return material.specular_model && is_ggx(*material.specular_model); }

/// What a GGX non-metal reflects at normal incidence, before its `specular_strength`.
inline Color reflectance_of(const Material& material) {
  return material.pbr.specular_color * std::pow((material.ior - 1) / (material.ior + 1), 2);
}

inline bool is_glass(const Material& material) { return is_ggx(material) && material.pbr.transmission > 0; }

/// Whether what `opacity` lets through is bent. A GGX material's `ior` is for its transmission alone.
inline bool refracts(const Material& material) { return material.ior != 1 && !is_ggx(material); }

inline bool is_see_through(const Material& material) {
  return material.opacity < 1 || is_glass(material) || material.vertex_alpha || material.maps[of_opacity].image;
}

/// Whether a ray can both show it and go on through it. A cut-out is either there or not.
inline bool is_translucent(const Material& material) {
  return is_see_through(material) && (!material.alpha_cutoff || is_glass(material));
}

inline bool has_maps(const Material& material) {
  return std::ranges::any_of(material.maps, [](const Texture& map) { return map.image != nullptr; });
}

}  // namespace lambent
