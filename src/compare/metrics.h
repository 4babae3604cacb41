#pragma once

#include "compare/picture.h"

namespace lambent {

inline constexpr double one_level = 1.0 / 255;

/// When two pictures match.
struct Criteria {
  double tolerance = one_level;
  std::optional<std::size_t> max_pixels;  ///< if empty, 0.5% of the edge pixels and 3 others
  PixelMask mask;
};

/// The largest difference in a channel.
inline float error_between(const Vec4f& a, const Vec4f& b) {
  const Vec4f error = glm::abs(a - b);
  return glm::max(glm::max(error.x, error.y), glm::max(error.z, error.w));
}

/// An error that is the tolerance on paper is not over it, whatever rounding has added.
inline bool is_over(double error, double tolerance) { return error > tolerance + glm::min(tolerance, 2e-7); }

/// All figures are of the pixels that the mask leaves, on a scale of 0 to 1.
struct Comparison {
  bool match = true;
  double max_error = 0;
  Pixel worst{0};
  double rmse = 0;  ///< over red, green and blue
  double psnr = infinity;
  double bias = 0;  ///< the mean of test - reference
  std::size_t pixels = 0;
  std::size_t edge_pixels = 0;  ///< whose 3 x 3 neighbours in the reference span more than 6 levels of 255
  std::size_t over_on_edges = 0;
  std::vector<std::size_t> over;  ///< the pixels over the tolerance, in order
  std::vector<float> errors;      ///< for each pixel; 0 where it is masked
};

Comparison compare(const Picture& reference, const Picture& test, const Criteria& criteria);

/// The smallest rectangle around the pixels that are over the tolerance.
Region region_over(const Comparison& comparison, int width);

/// The errors in colour, from purple through red to pale yellow on a logarithmic scale, over a dim grey reference.
Image heat_map(const Picture& reference, const Comparison& comparison);

}  // namespace lambent
