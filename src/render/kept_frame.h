#pragma once

#include <memory>
#include "render/render.h"

namespace lambent {

/// Whether two scenes have the same shading points and shadows: they differ only in what the lighting equation and the
/// film make of them.
bool has_same_points(Scene a, Scene b);

/// Whether the scene has the same points whatever its materials' shading values and specular models are.
bool shading_keeps_points(const Scene& scene);

/// Renders one scene after another. While their points stay the same, it shades those that it kept and casts no ray.
class KeptFrame {
 public:
  /// Tiles past that much memory are traced each time.
  explicit KeptFrame(std::size_t most_bytes) : most_bytes_{most_bytes} {}

  /// Whether a whole frame with the points of this scene has been rendered.
  [[nodiscard]] bool is_ready_for(const Scene& scene) const;

  /// As `render`.
  Frame render(Scene scene, BvhCache& bvhs, RenderSettings settings);

 private:
  std::size_t most_bytes_;
  std::unique_ptr<const Scene> scene_;
  Stage stage_{};
  std::vector<KeptTile> tiles_;
  bool finished_ = false;
};

}  // namespace lambent
