#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/color.h"
#include "image/texture.h"

namespace lambent {

enum class SpecularModel : std::uint8_t { blinn, phong };

inline std::string_view word_for(SpecularModel model) { return model == SpecularModel::blinn ? "blinn" : "phong"; }

/// The parameters of a material, as indices. The colours come first, and diffuse before ambient, whose default it is.
/// The last two are not in the lighting equation, and index maps alone.
enum Parameter : std::uint8_t { kd, ka, ks, ke, ns, of_opacity, of_normal };
inline constexpr std::size_t color_count = 4;
inline constexpr std::size_t parameter_count = 5;
inline constexpr std::size_t map_count = 7;

/// The keys by which files name a parameter and the map that multiplies it.
struct ParameterKeys {
  std::string_view value;
  std::string_view map;
};

inline constexpr std::array<ParameterKeys, map_count> parameter_keys{{{"diffuse", "diffuse_map"},
                                                                      {"ambient", "ambient_map"},
                                                                      {"specular", "specular_map"},
                                                                      {"emissive", "emissive_map"},
                                                                      {"shininess", "shininess_map"},
                                                                      {"opacity", "opacity_map"},
                                                                      {"", "normal_map"}}};

/// Colour maps have the scene's encoding; a map of numbers has none.
inline Encoding map_encoding(std::size_t parameter, Encoding of_colors) {
  return parameter < color_count ? of_colors : Encoding::linear;
}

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
  std::array<Texture, map_count> maps;  ///< the diffuse one stands in for an ambient one that is missing

  bool operator==(const Material&) const = default;
};

/// How messages call a material.
inline const std::string& label_of(const Material& material) {
  return material.name.empty() ? material.path : material.name;
}

inline bool is_see_through(const Material& material) { return material.opacity < 1 || material.maps[of_opacity].image; }

inline bool has_maps(const Material& material) {
  return std::ranges::any_of(material.maps, [](const Texture& map) { return map.image != nullptr; });
}

}  // namespace lambent
