#pragma once

#include <optional>
#include <vector>

#include "scene/camera.h"
#include "scene/light.h"
#include "scene/material.h"
#include "scene/object.h"

namespace lambent {

enum class Rounding : std::uint8_t { nearest, truncate };

struct ImageSettings {
  int width = 800;
  int height = 600;
  int samples = 1;
  Color background{0};
  bool transparent = false;
  Encoding encoding;          ///< of the output
  Encoding texture_encoding;  ///< a scene file sets both alike
  Vec2 pixel_center{0.5};
  Rounding rounding = Rounding::nearest;
  bool multisample = false;
  bool sample_y_up = false;

  bool operator==(const ImageSettings&) const = default;
};

inline bool is_multisampled(const ImageSettings& image) { return image.multisample && image.samples > 1; }

inline double aspect_of(const ImageSettings& image) { return static_cast<double>(image.width) / image.height; }

enum class Viewer : std::uint8_t { local, infinite };
enum class BackFaces : std::uint8_t { flip, keep, cull };

struct AmbientOcclusion {
  double distance = infinity;
  int samples = 16;
  bool operator==(const AmbientOcclusion&) const = default;
};

struct ShadingSettings {
  SpecularModel specular_model = SpecularModel::blinn;
  Frequency frequency = Frequency::pixel;  ///< for the record: each object has its own
  bool shadows = true;
  bool smooth_terminator = false;
  bool facing = true;
  Viewer viewer = Viewer::local;
  BackFaces back_faces = BackFaces::flip;
  std::optional<bool> clamp;  ///< if empty, on for integer pixels only

  int max_depth = 8;  ///< rays that may follow a camera ray, one after another
  std::optional<AmbientOcclusion> ambient_occlusion;
  bool operator==(const ShadingSettings&) const = default;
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

  bool operator==(const Scene&) const = default;
};

/// Whether a camera ray can be followed by others.
inline bool has_bounces(const Scene& scene) {
  return std::ranges::any_of(scene.materials, [](const Material& material) {
    return material.mirror != Color{0} || is_see_through(material);
  });
}

}  // namespace lambent
