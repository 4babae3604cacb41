#include "fit/objective.h"

#include <numeric>
#include <utility>

namespace lambent {
namespace {

/// The levels by which all pixels may be off alike, so that no number of them averages it out: what rounding hides
/// unless noise dithers it, and the part of the noise that neighbours share, as when JPEG lets colours bleed.
double shared_error_of(const Levels& errors, double noise, double rounding) {
  constexpr double by_chance = 0.1;  // of the correlation between neighbours
  const auto bounded = [&](std::size_t i) { return std::clamp<double>(errors[i], -3 * noise, 3 * noise); };
  double squares = 1e-9;
  double products = 0;
  for (std::size_t i = 3; i < errors.size(); ++i) {
    squares += bounded(i) * bounded(i);
    products += bounded(i) * bounded(i - 3);
  }
  const double undithered = std::exp(-4 * std::max(std::pow(noise / rounding, 2) - 0.15, 0.0));
  return rounding / 2 * undithered + noise * (std::clamp(products / squares, by_chance, 1.0) - by_chance) + 1e-9;
}

/// The variances that the scatter between tiles implies. They are the larger where neighbouring errors go together, as
/// JPEG's do. This is the cluster-robust estimate of Liang and Zeger, 1986.
Unknowns variances_between_tiles(const Linearization& linear, const SquareMatrix& covariance) {
  Unknowns variances(covariance.size());
  for (std::size_t first = 0; first < linear.residuals.size(); first += 3 * block_size) {
    const Unknowns gradient = cost_model(linear, first, first + 3 * block_size).gradient;
    for (std::size_t k = 0; k < variances.size(); ++k)
      variances[k] += std::pow(std::inner_product(gradient.begin(), gradient.end(), covariance[k].begin(), 0.0), 2);
  }
  return variances;
}

/// In blocks of that `side`, or else in pixels.
Levels residuals_of(const PixelGrid& grid, Levels levels, int side, bool is_band_passed) {
  std::ranges::transform(grid.wanted, levels, levels.begin(), std::minus{});
  if (side > 0) levels = blurred_blocks(grid, levels, side);
  if (is_band_passed)
    std::ranges::transform(levels, blurred(levels, blocks_size(grid, side).x, gaussian(3)), levels.begin(),
                           std::minus{});
  return levels;
}

}  // namespace

Objective::Objective(SolverTask& task, int stride, int side, bool is_band_passed)
    : task_{task}, stride_{stride}, side_{side}, is_band_passed_{is_band_passed} {
  for (const FitTarget& target : task.targets) {
    const ImageSettings& image = scene_at(task, Unknowns(task.coordinates.size()), target.view).image;
    grids_.push_back(make_pixel_grid(target, image, stride));
    if (side > 0) continue;
    const Levels heights = edge_heights(grids_.back(), target, image);
    edge_heights_.insert(edge_heights_.end(), heights.begin(), heights.end());
  }
}

std::vector<Residuals> Objective::operator()(std::span<const Unknowns> points) {
  constexpr double setting_up = 1.0 / 16;  // of a render, however few its pixels
  task_.renders += static_cast<double>(points.size()) * (setting_up + 1.0 / (stride_ * stride_));
  std::vector<Residuals> residuals(points.size());
  std::vector<std::size_t> valid(points.size());
  std::iota(valid.begin(), valid.end(), 0);
  std::vector<Scene> scenes;
  std::vector<Palette> palettes;
  const auto take_scenes = [&](std::optional<int> view) {
    palettes.clear();
    for (const std::size_t k : std::exchange(valid, {})) {
      try {
        const Scene& scene = scene_at(task_, points[k], view);
        if (scenes.empty() || !task_.rendering.keeps_points) {
          scenes.push_back(scene);
        } else {
          palettes.push_back(lighting_of(scene, {}, false).materials);
        }
        valid.push_back(k);
      } catch (const InputError&) {
        residuals[k].clear();
      }
    }
  };
  for (std::size_t i = 0; i < grids_.size(); ++i) {
    const FitTarget& target = task_.targets[i];
    if (scenes.empty()) take_scenes(target.view);
    if (scenes.empty()) break;
    const PixelGrid& grid = grids_[i];
    const bool is_last = i + 1 == grids_.size() || task_.targets[i + 1].view != target.view;  // it takes the scenes
    std::vector<Prediction> predictions =
        predict(grid, target, is_last ? std::exchange(scenes, {}) : scenes, task_.rendering, palettes);
    for (std::size_t k = 0; k < valid.size(); ++k) {
      const Levels own = residuals_of(grid, std::move(predictions[k].levels), side_, is_band_passed_);
      residuals[valid[k]].insert(residuals[valid[k]].end(), own.begin(), own.end());
    }
  }
  return residuals;
}

PixelLinearization Objective::linearize_at(const Estimate& estimate, std::span<const CentralDifference> differences) {
  // On the brink of the clamp, values that are tied would seem to differ. Such a channel is taken for a huge edge.
  constexpr float brink_height = 1e4;
  // Where the two sides of a difference disagree, an edge of that height has passed.
  Levels jumps(edge_heights_.size());
  const auto find_jumps = [&](std::size_t k, const Levels& below, const Levels& here, const Levels& above, bool even) {
    const bool is_shading = task_.coordinates[k].is_shading;
    for (std::size_t i = 0; i < jumps.size() && (even || !is_shading); ++i) {
      const float jump = std::abs(below[i] + above[i] - 2 * here[i]);
      const float brink = jump > 0.005F + 0.1F * std::abs(below[i] - above[i]) ? brink_height : 0;
      jumps[i] = std::max(jumps[i], is_shading ? brink : jump);
    }
  };
  PixelLinearization linear{linearize(std::ref(*this), estimate, differences, find_jumps)};
  set_tolerances(jumps, linear);
  return linear;
}

void Objective::set_tolerances(const Levels& jumps, PixelLinearization& linear) const {
  constexpr float least_derivative = 0.5;  // levels for a large change
  Levels sizes;
  Levels fitted;
  for (std::size_t first = 0; first < linear.residuals.size(); first += 3) {
    const std::size_t before = sizes.size();
    for (std::size_t i = first; i < first + 3; ++i) {
      const auto changes_it = [&](const Levels& column) { return std::abs(column[i]) > least_derivative; };
      if (std::ranges::any_of(linear.jacobian, changes_it)) sizes.push_back(std::abs(linear.residuals[i]));
    }
    for (std::size_t i = first; i < first + 3 && sizes.size() > before; ++i) fitted.push_back(linear.residuals[i]);
  }
  linear.fitted_count = static_cast<double>(fitted.size());
  if (sizes.empty()) sizes = {0};
  if (side_ > 0) {
    const double squares = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
    const double noise = std::max(std::sqrt(squares / static_cast<double>(sizes.size())), 0.05);
    linear.tolerances.assign(linear.residuals.size(), static_cast<float>(noise));
    return;
  }
  const float step = task_.targets[0].image->format.type == ChannelType::uint8 ? 1 : 0.05F;  // of rounding
  const float noise = std::max(robust_deviation(std::move(sizes)), 0.3F * step);
  linear.shared_error = shared_error_of(fitted, noise, step);
  // Thousands of pixels of one flat face may be off alike. They must not outvote the edges.
  const float least = std::max(noise, task_.moves_edges ? 4 * static_cast<float>(linear.shared_error) : 0);
  // A pixel beside an edge may well land on its other side, so its tolerance is this share of the edge's height.
  constexpr float edge_share = 0.4F;
  for (std::size_t i = 0; i < jumps.size(); ++i) {
    // Noise alone gives second differences of up to some seven deviations.
    const float height = std::max(jumps[i], edge_heights_[i] > 7 * noise ? edge_heights_[i] : 0);
    linear.tolerances.push_back(std::max(least, edge_share * height));
  }
}

std::vector<Confidence> find_confidences(const PixelLinearization& linear) {
  constexpr double tied_inflation = 1e5;      // of its variance, when the others may stand in for it
  constexpr double unseen_uncertainty = 0.5;  // half of a large change
  const Quadratic model = cost_model(linear);
  const SquareMatrix covariance = covariance_of(model);
  const Unknowns between_tiles = variances_between_tiles(linear, covariance);
  std::vector<Confidence> confidences;
  for (std::size_t k = 0; k < covariance.size(); ++k) {
    const double steepest = std::abs(std::ranges::max(linear.jacobian[k], {}, [](float d) { return std::abs(d); }));
    const double hidden = linear.shared_error / std::max(steepest, 1e-9);
    const double uncertainty = 2 * std::sqrt(std::max(covariance[k][k], between_tiles[k])) + hidden;
    Doubt doubt = uncertainty < unseen_uncertainty ? Doubt::none : Doubt::unseen;
    if (covariance[k][k] * model.hessian[k][k] > tied_inflation) doubt = Doubt::tied;
    confidences.push_back({doubt == Doubt::none ? uncertainty : infinity, doubt, steepest});
  }
  return confidences;
}

}  // namespace lambent
