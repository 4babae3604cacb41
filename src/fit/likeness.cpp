#include "fit/fit.h"

namespace lambent {
namespace {

/// The length of a picture's gradient, as the root mean square over its channels.
float gradient_at_block(const Levels& levels, std::size_t width, std::size_t block) {
  float squares = 0;
  for (std::size_t i = 3 * block; i < 3 * block + 3; ++i) {
    for (const std::size_t apart : {std::size_t{3}, 3 * width})
      squares += (levels[i + apart] - levels[i - apart]) * (levels[i + apart] - levels[i - apart]);
  }
  return std::sqrt(squares / 3) / 2;
}

struct LikenessSums {
  double edges = 0;
  double unmatched = 0;
  double count = 0;
  double error_squares = 0;
  double sum = 0;
  double squares = 0;
};

void add_likeness(const Scene& scene, const FitTarget& target, const FitRendering& rendering, LikenessSums& sums) {
  constexpr double usual_side = 280;  // larger pictures are shrunk to this, or their grain would count as edges
  constexpr int border = 5;           // the blur runs out there
  const int side = std::max(static_cast<int>(std::lround(std::sqrt(pixel_count(*target.image)) / usual_side)), 1);
  const PixelGrid grid = make_pixel_grid(target, scene.image, 1);
  const Prediction prediction = predict(grid, target, {scene}, rendering)[0];
  Levels coverage;
  for (const float share : prediction.coverage) coverage.insert(coverage.end(), 3, share);
  const Pixel size = blocks_size(grid, side);
  // With the blocks' own blur, that makes a deviation of 1.5.
  const auto smooth = [&](const Levels& levels) { return blurred(levels, size.x, gaussian(1.32F)); };
  const Levels wanted = blurred_blocks(grid, grid.wanted, side);
  const Levels found = blurred_blocks(grid, prediction.levels, side);
  Levels errors(wanted.size());
  std::ranges::transform(wanted, found, errors.begin(), std::minus{});
  const std::array smoothed{smooth(wanted), smooth(found), smooth(errors),
                            smooth(blurred_blocks(grid, coverage, side))};
  for (int y = border; y < size.y - border; ++y) {
    for (int x = border; x < size.x - border; ++x) {
      const std::size_t block = pixel_index(size.x, {x, y});
      if (smoothed[3][3 * block] < 0.01F) continue;  // the scene has nothing near
      const auto gradient = [&](std::size_t k) {
        return gradient_at_block(smoothed.at(k), static_cast<std::size_t>(size.x), block);
      };
      const float larger = std::max(gradient(0), gradient(1));
      sums.edges += larger > 1 ? 1 : 0;
      sums.unmatched += larger > 1 && gradient(2) > 0.7F * larger ? 1 : 0;
      for (std::size_t i = 3 * block; i < 3 * block + 3; ++i) {
        sums.count += 1;
        sums.error_squares += errors[i] * errors[i];
        sums.sum += wanted[i];
        sums.squares += wanted[i] * wanted[i];
      }
    }
  }
}

}  // namespace

Likeness measure_likeness(const FitProblem& problem, const Fit& fit) {
  LikenessSums sums;
  for (const FitTarget& target : problem.targets)
    add_likeness(fitted_scene(problem, fit, target), target, problem.rendering, sums);
  if (sums.count == 0) return {1, 1};
  return {sums.unmatched / std::max(sums.edges, 1.0),
          std::sqrt(sums.error_squares / std::max(sums.squares - sums.sum * sums.sum / sums.count, 1e-9))};
}

}  // namespace lambent
