#pragma once

#include "library/verdict.h"

namespace lambent {

struct CompareOptions {
  MatchOptions match;
  std::optional<std::string> diff;
  std::optional<std::string> encoding;
  std::optional<std::string> aov;
  std::optional<double> depth_scale;
};

inline Options options_of(CompareOptions& options) {
  const Options own{
      {"diff", options.diff, "FILE", "Write a heat map of the errors"},
      {"encoding", options.encoding, "WORD", "Of an integer image that faces floats: linear, srgb or a gamma"},
      {"aov", options.aov, "NAME", "TEST holds this AOV, such as window_depth, normal or uv"},
      {"depth_scale",
       options.depth_scale,
       "N",
       "The distance of one level in an integer image of depths; by default 0.001",
       {1e-30}}};
  return options_of(options.match) + own;
}

/// Holds an image against a scene, rendered at its size.
Verdict compare_with_scene(const OpenScene& scene, const ImageInput& test, const CompareOptions& options,
                           const Monitor& monitor);

/// The reference is an image, or a scene or model file, which is opened with `scene_options`.
Verdict compare_with_reference(const ImageInput& reference, const SceneOptions& scene_options, const ImageInput& test,
                               const CompareOptions& options, const Monitor& monitor);

/// Names the mistakes in a rasterizer's image of the scene.
Verdict diagnose_image(const OpenScene& scene, const ImageInput& image, const MatchOptions& options,
                       const Monitor& monitor);

}  // namespace lambent
