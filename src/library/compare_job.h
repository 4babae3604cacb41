#pragma once

#include "library/verdict.h"

namespace lambent {

struct CompareOptions {
  MatchOptions match;
  std::optional<std::string> diff;
  std::optional<std::string> encoding;
  std::optional<std::string> aov;
  std::optional<double> depth_scale;
  std::optional<std::string> junit;
  /// Is shown what `report_page` takes, before the pictures are let go.
  std::function<void(const Report&, const Pairing&, const Comparison&, const StoredImages&)> inspect;
};

inline Options options_of(CompareOptions& options) {
  const Options own{
      {"junit", options.junit, "FILE", "For folders: write the results as JUnit XML"},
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

/// The reference is an image, or a scene or model file, which is opened with `scene_options`. Two folders are a suite.
Verdict compare_with_reference(const ImageInput& reference, const SceneOptions& scene_options, const ImageInput& test,
                               const CompareOptions& options, const Monitor& monitor);

/// Holds each picture below `tests` against the scene or image of its path and stem below `references`, which may be
/// the same folder. A pair that is incomplete or cannot be read fails, and the others go on.
Verdict compare_suite(const Path& references, const SceneOptions& scene_options, const Path& tests,
                      const CompareOptions& options, const Monitor& monitor);

/// Names the mistakes in a rasterizer's image of the scene.
Verdict diagnose_image(const OpenScene& scene, const ImageInput& image, const MatchOptions& given,
                       const Monitor& monitor);

}  // namespace lambent
