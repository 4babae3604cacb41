#pragma once

#include <memory>
#include <optional>
#include <set>

#include "io/document/node.h"
#include "scene/scene_keys.h"

namespace lambent {

/// A map whose image is not loaded yet.
struct MapDraft {
  Path file;                                    ///< for an embedded image, a name for it; empty for `pixels`
  std::shared_ptr<const std::string> embedded;  ///< the bytes of an image file inside a model
  std::optional<Diagnostic> missing;            ///< why there is no image
  Sampler sampler;
  std::shared_ptr<const Image> pixels;  ///< in place of a file: the image itself
  bool alpha_only =
      false;  ///< for opacity and glossiness: without alpha in the image there is no map, rather than its first channel
  bool may_hold_normals = false;  ///< for bumps: it is a normal map if its image looks like one
  bool may_be_cut_out = false;    ///< for diffuse: its alpha is the opacity if it looks like a cut-out's

  // Factors that are worked into the material when it is loaded.
  Color base_color{1};    ///< metallic-roughness
  double metallic = 1;    ///< metallic-roughness
  double roughness = 1;   ///< metallic-roughness
  double glossiness = 1;  ///< glossiness
};

/// Whether a map of that kind is its image's alpha, if that has any.
inline bool is_in_alpha(std::size_t kind) {
  return kind == of_opacity || kind == of_glossiness || kind == of_specular_strength || kind == of_sheen_roughness;
}

/// A JSON object that was laid over a material.
struct MaterialLayer {
  Spot spot;
  bool is_file;                           ///< it is the whole of a material file, and else a part of the scene
  bool is_for_all = false;                ///< it is the entry "*", or a file under that
  std::optional<std::size_t> gltf_index;  ///< it is that material of a glTF file, which the spot names
};

/// A material while its layers are laid over each other, key by key. The colours' defaults depend on other keys, so
/// they are filled in last, and the maps are loaded last.
struct MaterialDraft {
  Material material;  ///< all but its colours and maps
  std::array<std::optional<Color>, color_count> colors;
  std::array<std::optional<MapDraft>, map_count> maps;
  std::optional<Color> specular_if_shiny;  ///< a model's specular colour, which counts only at a shininess above 0
  std::vector<MaterialLayer> layers;       ///< the lowest first
  std::set<std::string_view> given;        ///< keys whose values count even if they are the defaults
  std::pair<Color, double> phong_mirror_and_ior{Color{0}, 1};  ///< of a model's GGX material, should it become Phong
  bool is_specular_glossiness = false;                         ///< its `Pbr` stands for those values of glTF
  bool was_ggx = false;                                        ///< at some layer, so its `Pbr` values are no mistake
  std::optional<bool> asks_for_ggx;  ///< what the scene's layers say, by a model's name or by a Phong value
};

/// A value that has been left out becomes 1 when it gets a map, so that the map shows as it is.
inline void let_map_show(MaterialDraft& draft, std::size_t kind) {
  Pbr usual;
  const Keys keys = keys_of(draft.material.pbr);
  const Keys defaults = keys_of(usual);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const std::string_view name = keys[k].name;
    const bool is_mapped = name == coefficient_keys[kind].value ||
                           (kind == of_metallic_roughness && name == "metallic") ||
                           ((kind == of_metallic_roughness || kind == of_glossiness) && name == "roughness");
    if (is_mapped && !draft.given.contains(name) && keys[k].field.get() == defaults[k].field.get())
      keys[k].field.set(Vec3{1});
  }
}

/// A colour as written, or else its default.
inline Color color_of(const MaterialDraft& draft, std::size_t coefficient) {
  if (coefficient == ke && draft.maps[ke] && draft.maps[ke]->missing) return Color{0};  // else all of it would glow
  if (draft.colors[coefficient]) return *draft.colors[coefficient];
  if (coefficient == ks && draft.specular_if_shiny)
    return draft.material.shininess > 0 ? *draft.specular_if_shiny : Color{0};
  if (draft.maps[coefficient] && !draft.maps[coefficient]->missing) return Color{1};
  return coefficient == ka ? color_of(draft, kd) : Material{}.colors[coefficient];
}

}  // namespace lambent
