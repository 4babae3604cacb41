#pragma once

#include "io/document/value.h"
#include "scene/scene.h"

namespace lambent {

/// The defaults of a scene, which its `convention` chooses.
struct Convention {
  ImageSettings image;
  ShadingSettings shading;
  Light light;  ///< of any type
  Fog fog;      ///< its form is the one for `near` and `far`
  FogForm fog_by_density = FogForm::exp;
  Handedness handedness = Handedness::right;
  bool clip_depth_from_zero = false;
  bool clip_y_down = false;
  std::optional<Encoding> byte_colors = Encoding::linear;  ///< if empty, the image's encoding
};

Convention read_convention(const Value& value);

inline constexpr Range gamma_range{0.1, 10};

/// "linear", "srgb" or a gamma.
Encoding read_encoding(const Value& value, Encoding fallback = {});

// Each lays the keys that are written over the defaults.
ImageSettings read_image_settings(const Value& value, ImageSettings image);
ShadingSettings read_shading_settings(const Value& value, ShadingSettings shading);
std::optional<Fog> read_fog(const Value& value, const Convention& convention, Encoding encoding);

}  // namespace lambent
