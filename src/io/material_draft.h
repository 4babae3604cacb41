#pragma once

#include <memory>
#include <optional>

#include "io/files.h"
#include "scene/material.h"

namespace lambent {

/// A map whose image is not loaded yet.
struct MapDraft {
  Path file;                                    ///< for an embedded image, a name for it
  std::shared_ptr<const std::string> embedded;  ///< the bytes of an image file inside a model
  std::optional<Diagnostic> missing;            ///< why there is no image
  Sampler sampler;
  bool alpha_only = false;  ///< for opacity: without alpha in the image there is no map, rather than its first channel
};

/// The values of a material that were written somewhere. Defaults are filled in last, so that one draft can be laid
/// over another key by key.
struct MaterialDraft {
  std::string name;
  std::string path;
  Path mtl;
  std::array<std::optional<Color>, color_count> colors;
  std::optional<double> shininess;
  std::optional<SpecularModel> specular_model;
  std::optional<Color> mirror;
  std::optional<double> opacity;
  std::optional<double> ior;
  std::optional<double> alpha_cutoff;
  std::array<std::optional<MapDraft>, map_count> maps;
};

/// A colour as written, or else its default.
inline Color color_of(const MaterialDraft& draft, std::size_t parameter) {
  if (parameter == ke && draft.maps[ke] && draft.maps[ke]->missing) return Color{0};  // else all of it would glow
  if (draft.colors[parameter]) return *draft.colors[parameter];
  if (draft.maps[parameter] && !draft.maps[parameter]->missing) return Color{1};
  return parameter == ka ? color_of(draft, kd) : Material{}.colors[parameter];
}

}  // namespace lambent
