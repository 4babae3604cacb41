#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/color.h"
#include "image/texture.h"

namespace lambent {

enum class SpecularModel : std::uint8_t { blinn, phong, blinn_schlick };

/// As files write them. Each has a file in shading/brdfs/.
inline constexpr std::array<std::string_view, 3> specular_model_words{"blinn", "phong", "blinn_schlick"};

inline std::string_view word_for(SpecularModel model) {
  return specular_model_words.at(static_cast<std::size_t>(model));
}

/// Whether its highlight turns white at grazing angles.
constexpr bool has_fresnel(SpecularModel model) { return model == SpecularModel::blinn_schlick; }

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
  of_glossiness
};
inline constexpr std::size_t color_count = 4;
inline constexpr std::size_t coefficient_count = 5;
inline constexpr std::size_t map_count = 11;

/// In the order in which the lighting equation is written.
inline constexpr std::array all_terms{ke, ka, kd, ks};
inline constexpr std::array all_coefficients{ke, ka, kd, ks, ns};

/// The keys by which files name a coefficient and the map that multiplies it.
struct CoefficientKeys {
  std::string_view value;
  std::string_view map;
};

inline constexpr std::array<CoefficientKeys, map_count> coefficient_keys{{{"diffuse", "diffuse_map"},
                                                                          {"ambient", "ambient_map"},
                                                                          {"specular", "specular_map"},
                                                                          {"emissive", "emissive_map"},
                                                                          {"shininess", "shininess_map"},
                                                                          {"opacity", "opacity_map"},
                                                                          {"", "normal_map"},
                                                                          {"", "bump_map"},
                                                                          {"", "occlusion_map"},
                                                                          {"", "metallic_roughness_map"},
                                                                          {"", "glossiness_map"}}};

/// Colour maps have the scene's encoding; a map of numbers has none.
inline Encoding map_encoding(std::size_t coefficient, Encoding of_colors) {
  return coefficient < color_count ? of_colors : Encoding::linear;
}

enum class BackFaces : std::uint8_t;

/// What a mesh's vertex colours multiply. Ambient goes with diffuse.
enum class VertexColors : std::uint8_t { diffuse, emissive };

struct Material {
  std::string name;
  std::string path;  ///< where --set reaches it; empty for the default material
  std::string mtl;   ///< the MTL file that defines it, if one does
  std::array<Color, color_count> colors{Color{0.8}, Color{0.8}, Color{0}, Color{0}};
  double shininess = 32;
  std::optional<SpecularModel> specular_model;  ///< the scene's if empty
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

inline bool is_see_through(const Material& material) {
  return material.opacity < 1 || material.vertex_alpha || material.maps[of_opacity].image;
}

inline bool has_maps(const Material& material) {
  return std::ranges::any_of(material.maps, [](const Texture& map) { return map.image != nullptr; });
}

}  // namespace lambent
