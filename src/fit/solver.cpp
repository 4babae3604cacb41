#include "fit/solver.h"

#include <numeric>

namespace lambent {
namespace {

/// One stage of the search. Sizes are shares of the picture's, which is the root of its area.
struct SearchLevel {
  double spacing;  ///< between the pixels that it looks at
  double block;    ///< the side of the blocks that it blurs; 0 for single pixels
  double step;     ///< of the differences, as a factor on the calibrated steps
  int most_rounds;
  bool is_band_passed = false;
};

constexpr std::array<SearchLevel, 4> blurred_levels{{{1.0 / 64, 1.0 / 12, 3, 15},
                                                     {1.0 / 64, 1.0 / 24, 1.5, 15},
                                                     {1.0 / 128, 1.0 / 48, 0.75, 10},
                                                     {1.0 / 128, 1.0 / 128, 0.4, 6}}};
constexpr SearchLevel starting_level{1.0 / 64, 0, 0.25, 5};
constexpr SearchLevel sparse_level{1.0 / 128, 0, 0.25, 30};
constexpr SearchLevel finest_level{0, 0, 0.25, 10};
constexpr std::array<SearchLevel, 2> band_levels{
    {{1.0 / 128, 1.0 / 128, 0.75, 12, true}, {1.0 / 256, 1.0 / 256, 0.25, 12, true}}};

double largest_magnitude(const Unknowns& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

/// One search, from the start to the end.
class SceneSearch {
 public:
  SceneSearch(SolverTask& task, const SolverOptions& options)
      : task_{task}, options_{options}, estimate_{Unknowns(count_)}, held_(task.free.values.size()) {
    for (const Coordinate& coordinate : coordinates_) estimate_.bounds.push_back(coordinate.bounds);
    double pixels = 0;
    for (const FitTarget& target : task.targets)
      pixels += static_cast<double>(target.pixels.empty() ? pixel_count(*target.image) : target.pixels.size());
    size_ = std::sqrt(pixels / static_cast<double>(task.targets.size()));
    const std::size_t fitting_in_memory = (std::size_t{1} << 23U) / std::max<std::size_t>(count_, 1);
    least_stride_ =
        std::ceil(std::sqrt(pixels / static_cast<double>(std::min(options.most_pixels, fitting_in_memory))));
  }

  /// If edges move, it begins at one of the `blurred_levels`.
  Solution run(std::size_t first_level) {
    calibrate_steps();
    if (task_.moves_edges) {
      for (std::size_t i = first_level; i < blurred_levels.size(); ++i) {
        Objective coarse = objective_for(blurred_levels[i]);
        descend_on(coarse, blurred_levels[i], 0.125 * static_cast<double>(i), 0.125);
      }
    }
    if (!options_.starts.empty()) choose_start();
    if (!task_.moves_edges) {
      Objective sparse = objective_for(sparse_level);
      descend_on(sparse, sparse_level, 0, 0.5);
    }
    Objective finest = objective_for(finest_level);
    const PixelLinearization linear = descend_on(finest, finest_level, 0.5, 0.5);
    confidences_ = find_confidences(linear);
    if (options_.holds_doubtful) {
      for (std::size_t value = held_.size(); value-- > 0;) hold_if_doubtful(finest, linear, value);
    } else {
      restore_unseen(finest, linear);
      restore_ratios(finest);
    }
    const auto places_light = [&](const Coordinate& one) {
      return task_.free.values[one.value].parameter.stale == Stale::visibility;
    };
    const Misfit left = misfit();
    if (!options_.allows_for_bounces || reproduces(left) || std::ranges::none_of(coordinates_, places_light))
      return {solved_values(), left};
    place_by_edges(finest);
    return {solved_values(), misfit()};
  }

 private:
  /// Light that has bounced is smooth, and pulls a light towards where it comes from. It hardly moves the edges of
  /// shadows and highlights, so those alone are fitted. The other values are then found again.
  void place_by_edges(Objective& finest) {
    const Unknowns by_tones = at_;
    for (const SearchLevel& level : band_levels) {
      Objective edges = objective_for(level);
      descend_on(edges, level, 1, 0);
    }
    const Unknowns by_edges = at_;
    const auto with_tones = [&](const auto& is_of_edges) {
      return tabulated(count_, [&](std::size_t k) { return is_of_edges(coordinates_[k]) ? by_edges[k] : by_tones[k]; });
    };
    const auto places = [](const Coordinate& one) { return !one.is_shading; };
    const auto shapes_edges = [&](const Coordinate& one) {
      const std::string_view key = task_.free.values[one.value].parameter.name;
      return places(one) || key == "specular" || key == "shininess" || key == "roughness";
    };
    // Without a shadow or a highlight, the edges gain little, and tell less than the tones do.
    const std::vector<Residuals> left = objective_for(band_levels[0])(std::array{by_tones, with_tones(places)});
    const auto squares = [](const Residuals& all) {
      return std::inner_product(all.begin(), all.end(), all.begin(), 0.0);
    };
    const bool edges_tell = !left[1].empty() && squares(left[1]) < 0.75 * squares(left[0]);
    at_ = edges_tell ? with_tones(shapes_edges) : by_tones;
    if (!edges_tell) return;
    for (std::size_t k = 0; k < count_; ++k) {
      if (shapes_edges(coordinates_[k])) estimate_.bounds[k] = {at_[k], at_[k]};
    }
    hessian_.clear();
    descend_on(finest, finest_level, 1, 0);
  }

  Objective objective_for(const SearchLevel& level) {
    const double stride = std::max(std::round(level.spacing * size_), least_stride_);
    const double side = level.block > 0 ? std::max(std::round(level.block * size_ / stride), 1.0) : 0;
    return {task_, static_cast<int>(stride), static_cast<int>(side), level.is_band_passed};
  }

  [[nodiscard]] std::vector<Vec3> values_of(const Unknowns& at) const {
    return values_at(task_.free.values, coordinates_, at);
  }

  /// `length`, or its opposite if that would take the coordinate past its bound.
  [[nodiscard]] double inward(std::size_t k, double length) const {
    return at_[k] + length <= coordinates_[k].bounds.high ? length : -length;
  }

  /// Finds for each coordinate the step that changes a blurred picture by a few levels. If it moves an edge, that is
  /// by about a 150th of the picture.
  void calibrate_steps() {
    constexpr double wanted_levels = 10;
    constexpr double longest = 0.05;
    Objective objective = objective_for(task_.moves_edges ? blurred_levels[1] : starting_level);
    steps_.assign(count_, longest / 4);
    std::vector<std::size_t> open(count_);
    std::iota(open.begin(), open.end(), 0);
    for (int round = 0; round < 6 && !open.empty(); ++round) {
      std::vector points(1, at_);
      for (const std::size_t k : open) points.emplace_back(at_)[k] = inward(k, steps_[k]);
      const std::vector<Residuals> residuals = objective(points);
      std::vector<std::size_t> still_open;
      for (std::size_t i = 0; i < open.size(); ++i) {
        float effect = 1e-3F;
        for (std::size_t e = 0; e < residuals[i + 1].size(); ++e)
          effect = std::max(effect, std::abs(residuals[i + 1][e] - residuals[0][e]));
        double& step = steps_[open[i]];
        const double before = step;
        step = std::min(step * wanted_levels / effect, longest);
        if (step < before / 2 || step > before * 2) still_open.push_back(open[i]);
      }
      open = still_open;
    }
  }

  /// Takes a few steps from each start, and stays with the one that leaves clearly the least error.
  void choose_start() {
    Objective objective = objective_for(starting_level);
    Unknowns best;
    double least = infinity;
    for (std::size_t i = 0; i <= options_.starts.size(); ++i) {
      for (std::size_t k = 0; k < count_ && i > 0; ++k) {
        const std::size_t value = coordinates_[k].value;
        const std::optional<double>& start = options_.starts[i - 1][value];
        at_[k] = start ? coordinate_at(task_.free.values[value], coordinates_[k], *start) : best[k];
      }
      radius_ = 1;
      const double fitted_count = descend_on(objective, starting_level, 0, 0).fitted_count;
      const Residuals left = objective({&at_, 1})[0];
      const double cost = robust_cost({.tolerances = Residuals(left.size(), 1)}, left);
      if (cost < 0.98 * least) std::tie(best, least) = std::tie(at_, cost);
      task_.renders = 0;                     // the limit is for the search from the best
      if (cost < 0.1 * fitted_count) break;  // rounding to bytes leaves as much
    }
    at_ = best;
  }

  [[nodiscard]] double step_for(const SearchLevel& level, std::size_t k) const {
    const double half_a_pixel = std::min(70 / size_, 1.5);
    return steps_[k] * (coordinates_[k].is_shading ? 0.125 : std::max(level.step, half_a_pixel));
  }

  /// Differences of edges are noisy. Where one coordinate almost undoes others, as a wider lens undoes a step back, the
  /// noise would drown what is left. So each is taken along the valley in which the earlier coordinates make up for it,
  /// by the last Hessian, and over a step that is longer by as much as the pictures change less.
  [[nodiscard]] std::vector<CentralDifference> differences_for(const SearchLevel& level) const {
    const double longest = 0.1 * std::min(level.step, 1.0);
    std::vector<CentralDifference> differences;
    std::vector<Unknowns> valleys;
    for (std::size_t k = 0; k < count_; ++k) {
      CentralDifference& own = differences.emplace_back(CentralDifference{step_for(level, k)});
      const Range& bounds = coordinates_[k].bounds;
      const bool has_room = at_[k] - bounds.low > longest && bounds.high - at_[k] > longest;
      if (coordinates_[k].is_shading || !has_room || hessian_.empty() || hessian_[k][k] < 1) continue;
      Unknowns valley(k + 1);
      valley[k] = 1;
      for (const Unknowns& earlier : valleys) {
        const double share = hessian_product(valley, earlier) / hessian_product(earlier, earlier);
        for (std::size_t i = 0; i < earlier.size(); ++i) valley[i] -= share * earlier[i];
      }
      const double left = hessian_product(valley, valley) / hessian_[k][k];
      own.step = std::min(own.step / std::sqrt(std::max(left, 1e-12)),
                          std::max(longest, own.step) / largest_magnitude(valley));
      own.along.assign(valley.begin(), valley.end() - 1);
      if (left > 1e-6) valleys.push_back(valley);
    }
    return differences;
  }

  [[nodiscard]] double hessian_product(const Unknowns& a, const Unknowns& b) const {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (a[i] != 0) sum += a[i] * std::inner_product(b.begin(), b.end(), hessian_[i].begin(), 0.0);
    }
    return sum;
  }

  PixelLinearization linearize_on(Objective& objective, const SearchLevel& level) const {
    PixelLinearization linear = objective.linearize_at(estimate_, differences_for(level));
    linear.loss = level.spacing == 0 ? Loss::cauchy : Loss::huber;
    return linear;
  }

  /// Takes steps until they no longer matter, and returns the last linearization. It reports the progress from `done`
  /// to `done + share`.
  PixelLinearization descend_on(Objective& objective, const SearchLevel& level, double done, double share) {
    // No step moves an edge's coordinate farther, lest it land on a look-alike, such as the next side of a box.
    constexpr double longest_move = 0.2;
    const bool is_finest = level.spacing == 0;
    PixelLinearization linear;
    radius_ *= 2;
    for (int round = 0; round < level.most_rounds; ++round) {
      if (options_.progress) options_.progress(done + share * (1 - std::pow(0.7, round)));
      if (task_.renders >= options_.most_renders && !(is_finest && round == 0)) break;
      linear = linearize_on(objective, level);
      Unknowns scales(count_);  // how far each coordinate can go before the model fails
      for (std::size_t k = 0; k < count_; ++k)
        scales[k] = coordinates_[k].is_shading ? 0.5 : std::min(4 * step_for(level, k), longest_move / radius_);
      // Blurred pictures leave much open, so there a prior holds the coordinates near their start. It is as strong as
      // if the pictures were a few hundred measurements, and so fades as they come to fit.
      const double prior = level.block > 0 && !level.is_band_passed ? linear.fitted_count / 30 : 0;
      const Unknowns before = at_;
      const DampedStep step = take_damped_step(std::ref(objective), linear, estimate_, {scales, radius_}, prior);
      hessian_ = step.hessian;
      radius_ = std::clamp(2 * step.length, 2.0, 32.0);
      const bool is_coarse = !is_finest && !level.is_band_passed;
      const double least_gain = is_coarse ? 0.005 * linear.fitted_count : static_cast<double>(count_);
      if (step.cost_before - step.cost_after <= least_gain || (is_coarse && has_hardly_moved(before, level))) break;
    }
    return linear;
  }

  [[nodiscard]] bool has_hardly_moved(const Unknowns& before, const SearchLevel& level) const {
    for (std::size_t k = 0; k < count_; ++k) {
      if (!(std::abs(at_[k] - before[k]) < step_for(level, k) * (coordinates_[k].is_shading ? 4 : 0.3))) return false;
    }
    return true;
  }

  /// Whether the cost at `other` exceeds the present one by less than `slack` for each fitted residual.
  static bool fits_as_well(Objective& objective, const PixelLinearization& linear, const Unknowns& other,
                           const Unknowns& present, double slack) {
    const std::vector<Residuals> residuals = objective(std::array{present, other});
    return robust_cost(linear, residuals[1]) < robust_cost(linear, residuals[0]) + 9 + slack * linear.fitted_count;
  }

  /// Puts each coordinate that the pictures do not tell back to its start, unless that clearly fits worse.
  void restore_unseen(Objective& objective, const PixelLinearization& linear) {
    for (std::size_t k = 0; k < count_; ++k) {
      if (confidences_[k].doubt != Doubt::unseen || at_[k] == 0) continue;
      Unknowns restored = at_;
      restored[k] = 0;
      if (fits_as_well(objective, linear, restored, at_, 0.002)) at_ = restored;
    }
  }

  /// Slides tied coordinates along the valley in which the pictures stay the same, to where their values have changed
  /// by factors that are as alike as can be.
  void restore_ratios(Objective& objective) {
    if (std::ranges::count(confidences_, Doubt::tied, &Confidence::doubt) == 0) return;
    for (int round = 0; round < 8; ++round) {
      Quadratic model = cost_model(linearize_on(objective, finest_level));
      double weakest = infinity;
      for (std::size_t k = 0; k < count_; ++k) {
        if (confidences_[k].doubt != Doubt::tied) hold_still(model, k);
        if (model.hessian[k][k] > 0) weakest = std::min(weakest, model.hessian[k][k]);
      }
      for (std::size_t k = 0; k < count_; ++k) {
        if (model.hessian[k][k] > 0) penalize_change(model, k, 1e-4 * weakest);
      }
      Unknowns step = newton_step(model, estimate_);
      const double longest = largest_magnitude(step);
      for (double& length : step) length /= std::max(1.0, 4 * longest);
      const Unknowns moved = moved_by(estimate_, step);
      if (objective({&moved, 1})[0].empty()) return;
      at_ = moved;
      if (longest < 1e-3) return;
    }
  }

  /// Adds `weight` times the squared logarithm of the factor by which a coordinate's value has changed, or the squared
  /// coordinate if the value has no such factor. The channels of a colour share one weight.
  void penalize_change(Quadratic& model, std::size_t k, double weight) const {
    const Coordinate& coordinate = coordinates_[k];
    const FreeValue& value = task_.free.values[coordinate.value];
    const double start = value.start[largest_axis(coordinate.axis)];
    const double now = start + at_[k] * coordinate.scale;
    const bool has_factor = value.parameter.kind == ParameterKind::color && start > 0 && now > 0;
    const double change = has_factor ? std::log(now / start) : at_[k];
    const double derivative = has_factor ? coordinate.scale / now : 1;
    weight /= static_cast<double>(value.axes.size());
    model.hessian[k][k] += weight * derivative * derivative;
    model.gradient[k] += weight * derivative * change;
  }

  /// Takes the coordinates of one value that are in doubt out of the search. They keep their start, unless the others
  /// cannot make up for that. A channel that is lit but all but clamped, as the red of a highlight on red is, keeps its
  /// colour's starting hue instead.
  void hold_if_doubtful(Objective& objective, const PixelLinearization& linear, std::size_t value) {
    const FreeValue& free = task_.free.values[value];
    const Vec3 hue = free.start == Vec3{0} ? Vec3{1} : free.start;
    std::vector<std::size_t> doubtful;
    Vec3 told{0};
    double steepest = 0;
    for (std::size_t k = 0; k < count_; ++k) {
      if (coordinates_[k].value != value) continue;
      if (confidences_[k].doubt == Doubt::none) {
        told += hue * coordinates_[k].axis;
      } else {
        doubtful.push_back(k);
        steepest = std::max(steepest, confidences_[k].steepest);
      }
    }
    if (doubtful.empty()) return;
    // One that shows by more than a few levels is in doubt because the others can stand in for it.
    const double faint = free.parameter.kind == ParameterKind::color ? 5 : 0.7;
    const Doubt doubt = steepest > faint ? Doubt::tied : Doubt::unseen;
    const Unknowns found = at_;
    const Vec3 with_hue = hue * glm::dot(told, values_of(found)[value]) / std::max(glm::dot(told, told), 1e-12);
    for (const Held place : {Held::at_hue, Held::at_start, Held::as_found}) {
      if (place == Held::at_hue && (told == Vec3{0} || steepest == 0)) continue;
      at_ = found;
      const Vec3& wanted = place == Held::at_hue ? with_hue : free.start;
      for (const std::size_t k : doubtful) {
        if (place != Held::as_found)
          at_[k] = coordinate_at(free, coordinates_[k], wanted[largest_axis(coordinates_[k].axis)]);
        estimate_.bounds[k] = {at_[k], at_[k]};
      }
      const PixelLinearization rest = descend_on(objective, finest_level, 1, 0);
      if (place != Held::as_found && !fits_as_well(objective, linear, at_, found, 0.25)) continue;
      confidences_ = find_confidences(rest);
      held_[value] = {.doubt = doubt, .held = place};
      return;
    }
  }

  [[nodiscard]] std::vector<SolvedValue> solved_values() const {
    constexpr double nudge = 1e-6;
    const std::vector<Vec3> values = values_of(at_);
    std::vector<SolvedValue> solved = held_;
    for (std::size_t k = 0; k < count_; ++k) {
      const std::size_t index = coordinates_[k].value;
      SolvedValue& own = solved[index];
      Unknowns nudged = at_;
      nudged[k] += inward(k, nudge);
      const Vec3 derivative = (values_of(nudged)[index] - values[index]) / nudge;
      for (int c = 0; c < 3; ++c) {
        if (derivative[c] != 0)
          own.uncertainty[c] = std::hypot(own.uncertainty[c], derivative[c] * confidences_[k].uncertainty);
      }
      own.value = values[index];
      own.doubt = std::max(own.doubt, confidences_[k].doubt);
    }
    return solved;
  }

  [[nodiscard]] Misfit misfit() const {
    Unknowns nudged = at_;
    for (std::size_t k = 0; k < count_; ++k) nudged[k] += inward(k, 0.01);
    const auto scenes = [&](std::optional<int> view) {
      const Scene found = scene_at(task_, at_, view);
      try {
        return std::pair{found, scene_at(task_, nudged, view)};
      } catch (const InputError&) {
        return std::pair{found, scene_at(task_, Unknowns(count_), view)};
      }
    };
    return measure_misfit(scenes, task_.targets, task_.rendering);
  }

  SolverTask& task_;
  const SolverOptions& options_;
  std::span<const Coordinate> coordinates_ = task_.coordinates;
  std::size_t count_ = coordinates_.size();
  Estimate estimate_;
  Unknowns& at_ = estimate_.at;
  Unknowns steps_;
  SquareMatrix hessian_;  ///< of the cost at the last step
  std::vector<Confidence> confidences_;
  std::vector<SolvedValue> held_;  ///< for each value, why and where it is held
  double size_;
  double least_stride_;
  double radius_ = 1;  ///< of the trust region
};

}  // namespace

Solution solve_scene(const ParametricScene& free, std::span<const FitTarget> targets, const FitRendering& rendering,
                     const SolverOptions& options) {
  SolverTask task{free, targets, rendering, free.scene_with(values_at(free.values, {}, {}), {})};
  Solution first = SceneSearch{task, options}.run(0);
  if (reproduces(first.misfit) || !task.moves_edges || task.renders >= options.most_renders / 4) return first;
  // Much blur can mislead where a small thing is a little off, so a poor fit gets a second try with less.
  return std::ranges::min(first, SceneSearch{task, options}.run(2), {},
                          [](const Solution& solution) { return solution.misfit.rmse; });
}

}  // namespace lambent
