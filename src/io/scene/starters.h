#pragma once

#include <span>
#include <string>

#include "io/files.h"

namespace lambent {

/// The built-in scene's `lights` where it has a GGX material, since a metal shows nothing but its surroundings. It then
/// has no ambient light.
inline constexpr std::string_view ggx_lights = R"([
    {"name": "key", "type": "directional", "to_light": [-0.3, 1, 0.9], "intensity": 0.3},
    {"name": "fill", "type": "directional", "to_light": [1, 0.1, 0.35], "intensity": 0.05, "specular": 0, "shadows": false},
    {"name": "rim", "type": "directional", "to_light": [-0.6, 0.4, -1], "intensity": 0.1, "specular": 0, "shadows": false},
    {"name": "sky", "type": "environment", "map": "library:studio", "intensity": 0.7, "prefiltered": true}
  ])";

// The text of the scenes that Lambent writes itself. Paths are as the scene is to name them.

/// A few shapes to start from.
std::string starter_scene();

/// A framing camera and studio lights around a model. A comment lists `material_names`.
std::string model_scene(const Path& model, std::span<const std::string> material_names, bool is_ggx = false);

/// The same camera and lights around a ball of the material, which is named after the file's stem.
std::string material_scene(const Path& material, bool is_ggx = false);

}  // namespace lambent
