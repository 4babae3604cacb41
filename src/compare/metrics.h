#pragma once

#include <functional>
#include <span>

#include "compare/compared_image.h"

namespace lambent {

inline constexpr double one_level = 1.0 / 255;

// The share of a value by which storing it may change it. A float may also have been divided by its alpha.
inline constexpr double half_rounding = 0x1p-11;
inline constexpr double float_rounding = 0x1p-22;

inline constexpr float largest_half = 65504;

/// When two pictures match.
struct Criteria {
  double tolerance = one_level;
  std::optional<std::size_t> max_pixels;  ///< how many may be wrong, in any shape; if empty, a few stray ones
  PixelMask mask;
  double relative_tolerance = 0;  ///< this share of the reference's value is added to the tolerance
  double shift = 0;               ///< in pixels; this and the next need a scene for the reference
  double shadow_slack = 0;        ///< in pixels
  double rounding = 0;            ///< the share of each channel that the images' types may have lost
};

/// Drivers may snap a triangle's corners to this share of a pixel, and so move its edges and all that lies on it.
inline constexpr double default_shift = 1.0 / 16;

/// Gives some pixels of the reference as they are when the whole view is moved by a part of a pixel.
using ShiftedPixels = std::function<std::vector<Vec4f>(const Vec2& shift, std::span<const Pixel> pixels)>;

/// What is known of a reference that was rendered from a scene. Each part may be empty.
struct Leeway {
  ShiftedPixels shifted;
  PixelMask edges;  ///< silhouettes, creases and the edges of shadows
  PixelMask shadow_edges;
  std::vector<ShiftedPixels> mipmap_bounds;  ///< together they span what right drivers make of minified textures
};

/// The largest difference in a channel. Infinity equals itself, and NaN is infinitely far from anything.
inline float error_between(const Vec4f& a, const Vec4f& b) {
  const Vec4f error = glm::mix(glm::abs(a - b), Vec4f{0}, glm::equal(a, b));
  if (glm::any(glm::isnan(error))) return std::numeric_limits<float>::infinity();
  return glm::max(glm::max(error.x, error.y), glm::max(error.z, error.w));
}

/// An error that is the tolerance on paper is not over it, whatever rounding has added.
inline bool is_over(double error, double tolerance) { return error > tolerance + glm::min(tolerance, 2e-7); }

/// All figures are of the pixels that the mask leaves, on a scale of 0 to 1.
struct Comparison {
  bool match = true;
  double max_error = 0;
  Pixel worst{0};
  double rmse = 0;  ///< over red, green and blue, where their difference is finite
  double psnr = infinity;
  double bias = 0;  ///< the mean of test - reference
  std::size_t pixels = 0;
  std::size_t edge_pixels = 0;    ///< the leeway's, or else those at which both pictures have steep colours
  std::size_t over_on_edges = 0;  ///< excused or not
  std::vector<std::size_t> over;  ///< the wrong pixels, in order: over the tolerance, and not excused
  std::vector<float> errors;      ///< for each pixel; 0 where it is masked
  std::vector<std::size_t> excused_by_rounding;
  std::vector<std::size_t> excused_by_shift;
  std::vector<std::size_t> excused_by_mipmaps;
  std::vector<std::size_t> excused_by_shadow_slack;
  std::vector<std::size_t> nans;  ///< the pixels at which either picture has one
  std::size_t wrong_on_edges = 0;
  std::size_t largest_blob = 0;  ///< the most wrong pixels that hang together, by sides or corners
  bool only_strays = true;       ///< the wrong pixels are few and scattered
};

/// A pixel over the tolerance is excused if rounding accounts for it, if it lies in the range of values that the
/// reference takes within `criteria.shift` and under the mipmaps of right drivers, or if it is within
/// `criteria.shadow_slack` of a shadow's edge. NaN is never excused and never matches. Without a leeway or a relative
/// tolerance, the order of the pictures does not matter.
Comparison compare(const ComparedImage& reference, const ComparedImage& test, const Criteria& criteria,
                   const Leeway& leeway = {});

/// A flag for each of `comparison.over`.
PixelMask wrong_pixels_of(const Comparison& comparison);

/// The pixels over the tolerance, excused or not.
std::vector<std::size_t> all_over(const Comparison& comparison);

/// The smallest rectangle around some pixels, or around the wrong ones.
Region region_around(std::span<const Pixel> pixels);
Region region_over(const Comparison& comparison, int width);

/// The mean of LDR-FLIP (Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020) at 67 pixels a
/// degree: 0 for equal pictures, up to 1. Stored integers are read as sRGB, and floats are clamped.
double mean_flip(const ComparedImage& reference, const ComparedImage& test, const PixelMask& mask = {});

/// In levels, from purple for one level or less, through red, to pale yellow on a logarithmic scale.
Vec3 heat_color(double error);

/// The errors in those colours, over a dim grey reference.
Image heat_map(const ComparedImage& reference, const Comparison& comparison);

}  // namespace lambent
