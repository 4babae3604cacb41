#include "diagnose/search.h"

#include <random>

#include "fit/least_squares.h"
#include "fit/pixel_grid.h"

namespace lambent {
namespace {

/// One stretch of the search, with the same pixels and the same loss throughout.
struct SolverRound {
  std::span<const Pixel> pixels;
  double step_factor = 1;  ///< on the form's steps
  int columns = 0;         ///< if the pixels are a grid
  int blur = 0;            ///< in cells of the grid
  bool is_strict = false;  ///< errors above a few levels count as outliers
};

/// The size of the pixels' errors that make up most of their sum of squares.
double dominant_size(const Residuals& residuals) {
  double squares = 1e-30;
  double fourth_powers = 0;
  for (std::size_t i = 0; i < residuals.size(); i += 3) {
    const Vec3 error{residuals[i], residuals[i + 1], residuals[i + 2]};
    squares += glm::dot(error, error);
    fourth_powers += glm::dot(error, error) * glm::dot(error, error);
  }
  return std::sqrt(fourth_powers / squares);
}

/// The search for one choice's value. Its unknowns are all the numbers of the form.
struct ValueFit {
  const Evidence& evidence;
  const Choices& choices;
  std::size_t which;
  const Fitting& fitting = choices[which].form->fitting;

  /// The image less the guess, in levels.
  [[nodiscard]] Residuals residuals_at(std::span<const double> value, const SolverRound& round) const {
    Choices changed = choices;
    std::ranges::copy(value, changed[which].value.begin());
    const std::vector<Vec4f> predicted =
        predict_pixels(evidence.predictor, guess_of(evidence.faithful, changed), round.pixels);
    Residuals residuals(3 * predicted.size());
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      const std::size_t pixel = pixel_index(evidence.image.width, round.pixels[i]);
      const Vec3f error = Vec3f{evidence.image.pixels[pixel] - predicted[i]} * (255 * weight_at(evidence, pixel));
      if (counts(evidence.criteria.mask, pixel) && std::isfinite(glm::dot(error, error)))
        std::copy_n(&error.x, 3, &residuals[3 * i]);
    }
    const auto taps = static_cast<std::size_t>(round.blur) * 2 + 1;
    return taps > 1 ? blurred(residuals, round.columns, Levels(taps, 1 / static_cast<float>(taps))) : residuals;
  }

  [[nodiscard]] double cost_at(const FormValues& value, const SolverRound& round) const {
    const Residuals residuals = residuals_at(value, round);
    return robust_cost({.tolerances = Residuals(residuals.size(), 16 / cauchy_scale), .loss = Loss::cauchy, .group = 3},
                       residuals);
  }

  [[nodiscard]] FormValues best_start(const SolverRound& round) const {
    const auto costs = list_of(fitting.starts, [&](const FormValues& start) { return cost_at(start, round); });
    return fitting.starts[static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin())];
  }

  [[nodiscard]] FormValues improved(FormValues value, const SolverRound& round) const {
    constexpr int most_steps = 12;
    constexpr double least_scale = 3;  // in levels, well above rounding
    constexpr double settled = 0.98;   // a step that leaves more of the cost than this is the last
    Estimate estimate{{value.begin(), value.end()}, std::vector<Range>(value.size())};
    TrustRegion region{.radius = fitting.moves_edges ? 4.0 : 30.0};  // in steps; colours are nearly linear
    std::vector<CentralDifference> differences;
    for (const double step : fitting.step) {
      differences.push_back({step * round.step_factor});
      region.scales.push_back(step == 0 ? 1 : step * round.step_factor);
    }
    const auto residuals_of = [&](std::span<const Unknowns> points) {
      return list_of(points, [&](const Unknowns& point) { return residuals_at(point, round); });
    };
    for (int count = 0; count < most_steps; ++count) {
      Linearization linear = linearize(residuals_of, estimate, differences);
      const double scale = std::max(least_scale, round.is_strict ? 0 : dominant_size(linear.residuals));
      linear.tolerances.assign(linear.residuals.size(), static_cast<float>(scale) / cauchy_scale);
      linear.loss = Loss::cauchy;
      linear.group = 3;
      const DampedStep step = take_damped_step(residuals_of, linear, estimate, region);
      if (!(step.cost_after < settled * step.cost_before)) break;
      region.radius = std::max(region.radius, 2 * step.length);
    }
    std::ranges::copy(estimate.at, value.begin());
    return value;
  }
};

/// Up to `count` from each list, in an order in which their rays are traced well.
std::vector<Pixel> drawn_from(const std::vector<std::size_t>& some, const std::vector<std::size_t>& others, int count,
                              int width) {
  std::mt19937 random;  // NOLINT(cert-*): the same pixels on every run
  std::vector<std::size_t> chosen;
  for (const auto* list : {&some, &others}) std::ranges::sample(*list, std::back_inserter(chosen), count, random);
  return in_tile_order(chosen, width);
}

}  // namespace

ValueSolver::ValueSolver(const Evidence& evidence) : evidence_{evidence} {
  const PixelMask& ignored = evidence.fringes;  // they tell nothing of colours
  constexpr double grid_pixels = 2500;
  constexpr double steep = 12 * one_level;
  const ComparedImage& image = evidence.image;
  const auto width = static_cast<std::size_t>(image.width);
  std::vector<std::size_t> wrong = evidence.comparison.over;
  std::vector<std::size_t> inside;
  std::vector<std::size_t> edges;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    if (evidence.map.zones[i] == Zone::interior && (ignored.empty() || !ignored[i])) inside.push_back(i);
    if (i < width || i + width >= image.pixels.size()) continue;
    if (error_between(image.pixels[i - 1], image.pixels[i + 1]) > steep ||
        error_between(image.pixels[i - width], image.pixels[i + width]) > steep)
      edges.push_back(i);
  }
  on_edges_ = drawn_from(edges, wrong, 1280, image.width);
  if (!ignored.empty()) std::erase_if(wrong, [&](std::size_t i) { return ignored[i]; });
  for_colors_ = drawn_from(wrong, inside, 512, image.width);

  const Region over = region_over(evidence.comparison, image.width);
  const Pixel low = glm::max(over.corner - over.size / 8, 0);
  const Pixel size = glm::min(over.corner + over.size + over.size / 8, Pixel{image.width, image.height}) - low;
  grid_spacing_ = std::max(1, static_cast<int>(std::ceil(std::sqrt(1.0 * size.x * size.y / grid_pixels))));
  grid_columns_ = (size.x + grid_spacing_ - 1) / grid_spacing_;
  for (int y = 0; y < size.y; y += grid_spacing_) {
    for (int x = 0; x < size.x; x += grid_spacing_) grid_.push_back(low + Pixel{x, y});
  }
}

Choices ValueSolver::solve(Choices choices, std::size_t which) const {
  const ValueFit fit{evidence_, choices, which};
  FormValues value{};
  if (!choices[which].form->fitting.moves_edges) {
    value = fit.improved(fit.best_start({for_colors_}), {for_colors_});
    value = fit.improved(value, {.pixels = for_colors_, .step_factor = 0.3, .is_strict = true});
  } else {
    // A blurred picture shows which way an edge must move from far off. Single pixels then place it.
    const auto on_grid = [&](int blur) { return SolverRound{grid_, 0.7 * blur * grid_spacing_, grid_columns_, blur}; };
    value = fit.best_start(on_grid(2));
    for (const int blur : {5, 2, 1}) value = fit.improved(value, on_grid(blur));
    const bool is_promising = fit.cost_at(value, on_grid(1)) < 0.6 * fit.cost_at({}, on_grid(1));
    constexpr double finest = 0.04;  // of a pixel, within the shift that a comparison excuses
    for (int round = 0; is_promising && grid_spacing_ * 0.4 / std::pow(3, round) > finest; ++round)
      value = fit.improved(value, {on_edges_, grid_spacing_ * 0.4 / std::pow(3, round)});
  }
  choices[which].value = value;
  return choices;
}

}  // namespace lambent
