#pragma once

#include <functional>
#include <span>

#include "scene/table.h"

// Robust non-linear least squares within bounds: the optimiser of `fit` and `diagnose`.
namespace lambent {

/// One number for each unknown.
using Unknowns = std::vector<double>;

/// What is wanted less what is predicted.
using Residuals = std::vector<float>;

/// Gives the residuals at several points, so that they can share work. A point that is impossible gets none.
using ResidualFunction = std::function<std::vector<Residuals>(std::span<const Unknowns>)>;

/// Where a search stands, and where it may go. An unknown whose bounds are equal is held still.
struct Estimate {
  Unknowns at;
  std::vector<Range> bounds;
};

/// A residual counts as its square up to a few tolerances, and then linearly (Huber's loss) or hardly (Cauchy's).
enum class Loss : std::uint8_t { huber, cauchy };

/// In tolerances: where Huber's loss turns linear, and where Cauchy's gives a residual half its weight.
inline constexpr float huber_limit = 2;
inline constexpr float cauchy_scale = 4;

/// The factor on the square of a residual of `ratio` tolerances.
float robust_weight(Loss loss, float ratio);

/// The deviation of normal errors of these sizes, of which one in five may be an outlier.
float robust_deviation(Residuals sizes);

/// The residuals around a point to first order, and how they are weighed.
struct Linearization {
  Residuals residuals;
  std::vector<Residuals> jacobian;  ///< by unknown
  Residuals tolerances;             ///< for each residual, the size that is to be expected of it
  Loss loss = Loss::huber;
  std::size_t group = 1;  ///< so many residuals in a row count as one, as a pixel's channels may
};

/// Where the central difference for one unknown is taken.
struct CentralDifference {
  double step;
  Unknowns along;  ///< how far each of the first few earlier unknowns moves with it
};

/// Is shown the residuals below, at and above the point for an unknown. A bound makes the two sides uneven.
using DifferenceReader = std::function<void(std::size_t unknown, const Residuals& below, const Residuals& here,
                                            const Residuals& above, bool is_even)>;

/// It leaves the tolerances and the loss to the caller.
Linearization linearize(const ResidualFunction& residuals_at, const Estimate& estimate,
                        std::span<const CentralDifference> differences, const DifferenceReader& read = {});

/// The sum of the loss, which for small residuals is that of their squares in units of their tolerances.
double robust_cost(const Linearization& linear, const Residuals& residuals);

/// Row by row.
using SquareMatrix = std::vector<Unknowns>;

/// Gauss-Newton's model of how the cost changes with a step s: s' hessian s + 2 gradient' s.
struct Quadratic {
  SquareMatrix hessian;
  Unknowns gradient;
};

/// Of the residuals from `first` to `end`.
Quadratic cost_model(const Linearization& linear, std::size_t first = 0, std::size_t end = SIZE_MAX);

/// Takes one unknown out of the model, so that no step moves it.
void hold_still(Quadratic& model, std::size_t unknown);

/// The inverse of the Hessian, with a slight ridge so that it always exists.
SquareMatrix covariance_of(const Quadratic& model);

/// The step to the model's minimum. Unknowns that are at a bound and would pass it are first taken out of the model.
Unknowns newton_step(Quadratic& model, const Estimate& estimate);

/// The point that a step leads to, within the bounds.
Unknowns moved_by(const Estimate& estimate, const Unknowns& step);

/// A step is no longer than `radius` when each unknown is measured in its scale.
struct TrustRegion {
  Unknowns scales;
  double radius;
};

struct DampedStep {
  double length;  ///< in scales
  double cost_before;
  double cost_after;
  SquareMatrix hessian;  ///< without the prior
};

/// Moves the estimate by one step of Levenberg-Marquardt. It tries shorter steps until one lowers the cost, and stays
/// if a few tries fail. The cost includes `prior` times the sum of the unknowns' squares.
DampedStep take_damped_step(const ResidualFunction& residuals_at, const Linearization& linear, Estimate& estimate,
                            const TrustRegion& region, double prior = 0);

}  // namespace lambent
