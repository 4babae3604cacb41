#pragma once

#include <optional>
#include <vector>

#include "scene/camera.h"
#include "scene/light.h"
#include "scene/material.h"
#include "scene/object.h"

namespace lambent {

enum class Rounding : std::uint8_t { nearest, truncate };

enum class ToneMap : std::uint8_t { none, reinhard, aces, agx, neutral, exponential };

/// As files write them.
inline constexpr std::array<std::string_view, 6> tone_map_words{"none", "reinhard", "aces",
                                                                "agx",  "neutral",  "exponential"};

/// Whether colours are mixed as linear light, or as the values that the output stores.
enum class Mixing : std::uint8_t { linear, encoded };

/// What rays that hit nothing see.
struct Skybox {
  std::shared_ptr<const Environment> map;  ///< null for none
  double intensity = 1;
  double rotation = 0;  ///< in degrees about y

  bool operator==(const Skybox&) const = default;
};

/// A flat image that covers the frame, behind everything.
struct Backdrop {
  Texture map;      ///< without an image for none
  Color around{0};  ///< what mirrors show
  bool operator==(const Backdrop&) const = default;
};

struct ImageSettings {
  int width = 800;
  int height = 600;
  int samples = 1;
  Color background{0};
  Skybox skybox;      ///< in place of the background
  Backdrop backdrop;  ///< likewise
  bool transparent = false;
  Encoding encoding;          ///< of the output
  Encoding texture_encoding;  ///< a scene file sets both alike
  Vec2 pixel_center{0.5};
  Rounding rounding = Rounding::nearest;
  bool multisample = false;
  bool sample_y_up = false;
  double exposure = 1;
  ToneMap tone_map = ToneMap::none;
  Mixing blending = Mixing::linear;  ///< of samples, and of see-through surfaces

  bool operator==(const ImageSettings&) const = default;
};

inline bool has_background_image(const ImageSettings& image) { return image.skybox.map || image.backdrop.map.image; }

inline bool is_multisampled(const ImageSettings& image) { return image.multisample && image.samples > 1; }

inline double aspect_of(const ImageSettings& image) { return static_cast<double>(image.width) / image.height; }

/// `projection` is local under a perspective projection and infinite under a parallel one.
enum class Viewer : std::uint8_t { local, infinite, projection };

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
  Viewer viewer = Viewer::projection;
  BackFaces back_faces = BackFaces::flip;
  std::optional<bool> clamp;         ///< if empty, on for integer pixels only
  bool divide_by_pi = false;         ///< all terms but the emissive one
  bool unit_vertex_normals = false;  ///< normals are made unit length in the world before they are blended
  bool modulate = false;             ///< the diffuse map multiplies the lit and clamped colour
  bool separate_specular = false;    ///< with `modulate`, the highlight is added after the map

  bool three_js_ggx = false;  ///< ggx is MeshStandardMaterial
  int max_depth = 8;          ///< rays that may follow a camera ray, one after another
  std::optional<AmbientOcclusion> ambient_occlusion;
  std::optional<double> tolerance;  ///< this and the next are for pictures that are held against the scene
  std::optional<double> shadow_slack;
  bool operator==(const ShadingSettings&) const = default;
};

inline bool has_infinite_viewer(const ShadingSettings& shading, const View& view) {
  return shading.viewer == Viewer::projection ? view.parallel : shading.viewer == Viewer::infinite;
}

/// The first two go from `near` to `far`, and the others by `density`.
enum class FogForm : std::uint8_t { linear, smoothstep, exp, exp2 };

inline constexpr std::array<std::string_view, 4> fog_form_words{"linear", "smoothstep", "exp", "exp2"};

struct Fog {
  FogForm form = FogForm::linear;
  Mixing mixing = Mixing::linear;
  Color color{0};
  double near = 0;
  double far = 1;
  double density = 1;

  bool operator==(const Fog&) const = default;
};

inline bool has_density(const Fog& fog) { return fog.form == FogForm::exp || fog.form == FogForm::exp2; }

/// A plane that shows nothing but the soft shadow that falls on it.
struct Ground {
  Vec3 up{0, 1, 0};  ///< unit length
  double height = 0;
  double opacity = 1;            ///< of the shadow where no light arrives
  double distance = 1;           ///< along the ground from what casts it, at which the shadow has faded out
  bool fades_at_border = false;  ///< of the picture, so that a cut-out has no straight edge
  bool operator==(const Ground&) const = default;
};

/// The graphics APIs whose defaults a scene can take.
inline constexpr std::array<std::string_view, 6> convention_words{"opengl-fixed", "opengl",     "vulkan",
                                                                  "direct3d9",    "direct3d11", "three.js"};

/// All that a picture depends on, at one moment. docs/scene-format.md gives the meaning of each value.
struct Scene {
  ImageSettings image;
  ShadingSettings shading;
  Camera camera;
  Color ambient{0};
  std::optional<Fog> fog;
  std::optional<Ground> ground;
  std::vector<Light> lights;
  std::vector<Material> materials;
  std::vector<Object> objects;

  bool operator==(const Scene&) const = default;
};

/// Whether a camera ray can be followed by others.
inline bool has_bounces(const Scene& scene) {
  return std::ranges::any_of(scene.materials, [](const Material& material) {
    return material.mirror != Color{0} || is_translucent(material);
  });
}

/// Whether a camera ray that meets nothing can see more than the background's colour.
inline bool has_varying_background(const Scene& scene) { return scene.ground || has_background_image(scene.image); }

inline bool casts_shadows(const Scene& scene, std::size_t light) {
  return scene.shading.shadows && scene.lights[light].shadows;
}

inline bool has_ggx(const Scene& scene) {
  return std::ranges::any_of(scene.materials, [](const Material& material) { return is_ggx(material); });
}

inline bool has_environment(const Scene& scene) {
  return std::ranges::count(scene.lights, LightType::environment, &Light::type) > 0;
}

/// The light with its position and directions in the world.
inline Light in_world(const Light& light, const Camera& camera) {
  Light placed = light.space == LightSpace::camera ? transformed(light, camera_to_world(camera)) : light;
  placed.space = LightSpace::world;
  return placed;
}

}  // namespace lambent
