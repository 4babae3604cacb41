#pragma once

#include "compare/report.h"
#include "io/open_scene.h"

// What the jobs share that hold an image against a reference.
namespace lambent {

struct MatchOptions {
  std::optional<double> tolerance;
  std::optional<std::size_t> max_pixels;
  std::optional<ImageInput> mask;
  std::optional<std::string> report;
  std::optional<double> shift;
  std::optional<double> shadow_slack;
};

inline Options options_of(MatchOptions& options) {
  return {{"tolerance", options.tolerance, "E",
           "The most that a channel may differ, where white is 1; by default 1/255", not_negative},
          {"max_pixels", options.max_pixels, "N",
           "How many pixels may be wrong, in any shape; by default a few stray ones", not_negative},
          {"shift", options.shift, "PIXELS", "Excuse a pixel whose value the scene takes this near; by default 1/16",
           zero_to_one},
          {"shadow_slack",
           options.shadow_slack,
           "PIXELS",
           "Excuse a band this wide on each side of shadows' edges",
           {0, 100}},
          mask_option(options.mask),
          {"report", options.report, "FILE", "Write the result as .json, or as an .html page with both images"}};
}

/// With the scene's own values for those that are not given.
inline MatchOptions with_defaults_of(const Scene& scene, MatchOptions options) {
  if (!options.tolerance) options.tolerance = scene.shading.tolerance;
  if (!options.shadow_slack) options.shadow_slack = scene.shading.shadow_slack;
  return options;
}

/// Reads the mask, if there is one, which the guard then protects.
PixelMask load_mask(const std::optional<ImageInput>& mask, const Image& masked, Guard& guard);

/// An image to be judged, which may hold NaN and infinity.
struct JudgedImage {
  std::shared_ptr<const Image> pixels;
  double rounding = 0;  ///< of the type in which it was stored, as in `Criteria`
  int further_channels = 0;
};

/// The guard protects its file, if it has one. `aov` is as for `read_any_image`.
JudgedImage load_judged(const ImageInput& input, Guard& guard, std::string_view aov = {});

/// `other_rounding` is that of the reference, if it is an image too. A tolerance of 0 allows for no rounding.
Criteria criteria_for(const MatchOptions& options, const JudgedImage& image, Guard& guard, double other_rounding = 0);

/// Refuses a tolerance of 1 or more, unless the pictures' values are larger still: it would let anything pass.
void check_tolerance(const MatchOptions& options, const Pairing& pictures);

/// Refuses a report that is neither .json nor .html, or that would replace an input.
std::optional<Destination> plan_report(const std::optional<std::string>& report, Guard& guard);

/// The mask and the changes to the scene, as a report states them beside its verdict.
std::vector<std::string> conditions_of(const MatchOptions& options, const SceneOptions& scene);

void write_report(const std::optional<Destination>& file, const Verdict& verdict, const Pairing& pictures,
                  const Comparison& comparison, const StoredImages& stored = {});

}  // namespace lambent
