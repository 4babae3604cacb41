#pragma once

#include <optional>
#include <vector>

#include "scene/camera.h"
#include "scene/light.h"
#include "scene/material.h"
#include "scene/object.h"

namespace lambent {

struct ImageSettings {
  int width = 800;
  int height = 600;
  int samples = 1;
  Color background{0};
  bool transparent = false;
  Encoding encoding = Encoding::linear;
};

inline double aspect_of(const ImageSettings& image) { return static_cast<double>(image.width) / image.height; }

enum class Viewer : std::uint8_t { local, infinite };
enum class BackFaces : std::uint8_t { flip, keep, cull };

struct ShadingSettings {
  SpecularModel specular_model = SpecularModel::blinn;
  bool shadows = true;
  bool smooth_terminator = false;
  bool facing = true;
  Viewer viewer = Viewer::local;
  BackFaces back_faces = BackFaces::flip;
  std::optional<bool> clamp;  ///< if empty, on for integer pixels only
};

/// All that a picture depends on, at one moment. docs/scene-format.md gives the meaning of each value.
struct Scene {
  ImageSettings image;
  ShadingSettings shading;
  Camera camera;
  Color ambient{0};
  std::vector<Light> lights;
  std::vector<Material> materials;
  std::vector<Object> objects;
};

}  // namespace lambent
