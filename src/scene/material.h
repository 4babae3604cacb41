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

/// The parameters of a material, as indices. The colours come first, and diffuse before ambient, whose default it is.
enum Parameter : std::uint8_t { kd, ka, ks, ke, ns };
inline constexpr std::size_t color_count = 4;
inline constexpr std::size_t parameter_count = 5;

/// The keys by which files name a parameter and the map that multiplies it.
struct ParameterKeys {
  std::string_view value;
  std::string_view map;
};

inline constexpr std::array<ParameterKeys, parameter_count> parameter_keys{{{"diffuse", "diffuse_map"},
                                                                            {"ambient", "ambient_map"},
                                                                            {"specular", "specular_map"},
                                                                            {"emissive", "emissive_map"},
                                                                            {"shininess", "shininess_map"}}};

struct Material {
  std::string name;
  std::array<Color, color_count> colors{Color{0.8}, Color{0.8}, Color{0}, Color{0}};
  double shininess = 32;
  std::optional<SpecularModel> specular_model;  ///< the scene's if empty
  std::array<Texture, parameter_count> maps;    ///< the diffuse one stands in for an ambient one that is missing
};

inline bool has_maps(const Material& material) {
  return std::ranges::any_of(material.maps, [](const Texture& map) { return map.image != nullptr; });
}

}  // namespace lambent
