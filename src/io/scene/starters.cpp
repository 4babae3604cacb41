#include "io/scene/starters.h"

#include <fmt/core.h>

#include "io/document/json.h"
#include "io/document/value.h"
#include "io/material_library.h"

namespace lambent {
namespace {

/// All but the materials and the objects.
const std::string studio =
    R"(// Render this with: lambent render FILE. Try a value without editing it: --set camera.orbit.azimuth=90
{
  "version": 1,
  // With "transparent": true, the ground's shadow is in the alpha. "backdrop" names an image to put behind.
  "image": {"width": 800, "height": 600, "samples": 8, "encoding": "srgb", "background": "#f4f4f4", "tone_map": "neutral"},

  // The orbit finds its own distance. A fixed camera is {"position": [0, 2, 6], "look_at": [0, 0, 0]}.
  "camera": {"orbit": {"azimuth": 30, "elevation": 20, "margin": 0.15, "tight": true}, "fov_y": 30},

  // Add "specular_model": "blinn", "phong" or "ggx" for all materials. "frequency" is "pixel", "vertex" or "flat".
  "shading": {"frequency": "pixel", "shadows": true, "smooth_terminator": true},

  // It lies under the lowest point, and shows only its shadow.
  "ground": {"opacity": 1},

  // These suit a model of any size. The other types are "point", "spot" and "hemisphere".
  "ambient": 0.03,
  "lights": [
    {"name": "key", "type": "directional", "to_light": [-0.3, 1, 0.9], "intensity": 0.4, "specular": 1.5, "angle": 8, "samples": 2},
    {"name": "fill", "type": "directional", "to_light": [1, 0.1, 0.35], "intensity": 0.05, "shadows": false},
    {"name": "rim", "type": "directional", "to_light": [-0.6, 0.4, -1], "intensity": 0.1, "specular": 0, "shadows": false},
    {"name": "sky", "type": "environment", "map": "library:studio", "intensity": 0.6, "prefiltered": true}
  ],

)";

std::string quoted_path(const Path& file) {
  if (!is_utf8(file.native()))
    throw InputError{fmt::format("a scene file cannot name {}, since the name is not in UTF-8", file.string()),
                     "rename the file"};
  return quote_json(file.generic_string());
}

}  // namespace

std::string starter_scene() {
  return studio +
         R"(  // A material is written here, or is the path of a material file. Its ambient is its diffuse unless it is set.
  "materials": {
    "red": {"diffuse": [0.7, 0.08, 0.06], "specular": 0.6, "shininess": 80},
    "blue": {"diffuse": "#4a7fc1"}
  },

  // The shapes are "box", "quad", "sphere", "mesh" (with a "file") and "group". Steps of a transform apply in order.
  // A number may be an expression of the time in seconds: {"rotate_y": "= 36 * t"}
  "objects": [
    {"name": "ball", "shape": "sphere", "material": "red", "transform": [{"translate": [-1.1, 1, 0.3]}]},
    {"name": "crate", "shape": "box", "size": 1.5, "material": "blue",
     "transform": [{"rotate_y": -10}, {"translate": [1.3, 0, -0.3]}, {"stand_on": 0}]}
  ]
}
)";
}

std::string model_scene(const Path& model, std::span<const std::string> material_names, int frames) {
  std::string listed;
  for (const std::string& name : material_names)
    listed += fmt::format("    // {}: {{\"diffuse\": [0.7, 0.1, 0.1]}},\n", quote_json(name));
  const std::string animation = frames > 1 ? fmt::format("  \"animation\": {{\"frames\": {}}},\n\n", frames) : "";
  return studio + animation +
         fmt::format(R"(  // An entry named after one of the model's materials changes only the values that it gives.
  "materials": {{
{}  }},

  // For a model whose up is z, add "up": "z". "smooth": 40 rounds edges flatter than 40 degrees.
  "objects": [{{"name": "model", "shape": "mesh", "file": {}, "fix_winding": true, "byte_colors": "srgb"}}]
}}
)",
                     listed, quoted_path(model));
}

std::string material_scene(const Path& material) {
  return studio + fmt::format(R"(  "materials": {{{0}: {1}}},
  "objects": [{{"name": "model", "shape": "sphere", "material": {0}, "transform": [{{"translate": [0, 1, 0]}}]}}]
}}
)",
                              quote_json(scene_stem(material)), quoted_path(material));
}

}  // namespace lambent
