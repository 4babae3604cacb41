#pragma once

#include <memory>
#include <optional>

#include "io/document/node.h"
#include "scene/material.h"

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
};

/// A JSON object that was laid over a material.
struct MaterialLayer {
  Spot spot;
  bool is_file;             ///< it is the whole of a material file, and else a part of the scene
  bool is_for_all = false;  ///< it is the entry "*", or a file under that
};

/// A material while its layers are laid over each other, key by key. The colours' defaults depend on other keys, so
/// they are filled in last, and the maps are loaded last.
struct MaterialDraft {
  Material material;  ///< all but its colours and maps
  std::array<std::optional<Color>, color_count> colors;
  std::array<std::optional<MapDraft>, map_count> maps;
  std::optional<Color> specular_if_shiny;  ///< a model's specular colour, which counts only at a shininess above 0
  std::vector<MaterialLayer> layers;       ///< the lowest first
};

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
