#include "fit/least_squares.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <numeric>
#include <unsupported/Eigen/NonLinearOptimization>

namespace lambent {
namespace {

/// The length of the group of residuals that begins at `first`, in tolerances.
float ratio_at(const Linearization& linear, const Residuals& residuals, std::size_t first) {
  const float* group = &residuals[first];
  return (linear.group == 1 ? std::abs(*group)
                            : std::sqrt(std::inner_product(group, group + linear.group, group, 0.0F))) /
         linear.tolerances[first];
}

void subtract_columns(const Unknowns& shares, const std::vector<Residuals>& columns, Residuals& from) {
  for (std::size_t j = 0; j < shares.size(); ++j) {
    const auto share = static_cast<float>(shares[j]);
    for (std::size_t i = 0; share != 0 && i < from.size(); ++i) from[i] -= share * columns[j][i];
  }
}

Eigen::VectorXd column_of(const Unknowns& numbers) { return Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers)); }

Eigen::LLT<Eigen::MatrixXd> factorized(const Quadratic& model) {
  Eigen::MatrixXd hessian(model.gradient.size(), model.gradient.size());
  for (Eigen::Index i = 0; i < hessian.rows(); ++i) {
    hessian.col(i) = column_of(model.hessian[static_cast<std::size_t>(i)]);
    hessian(i, i) += 1e-8 * hessian(i, i) + 1e-9;
  }
  return hessian.llt();
}

/// The problem as Eigen's solver takes it. Its step depends on the residuals only through the model and the cost, so
/// one residual for each unknown and one more for the rest of the cost stand in for those of all the pixels.
class CondensedResiduals {
 public:
  CondensedResiduals(const Quadratic& model, double cost, std::function<double(const Unknowns&)> cost_after)
      : cost_after_{std::move(cost_after)} {
    const Eigen::LLT<Eigen::MatrixXd> factors = factorized(model);
    const Eigen::Index size = factors.rows();
    jacobian_.setZero(size + 1, size);
    jacobian_.topRows(size) = factors.matrixU();
    residuals_.resize(size + 1);
    residuals_.head(size) = factors.matrixL().solve(column_of(model.gradient));
    residuals_[size] = std::sqrt(std::max(cost - residuals_.head(size).squaredNorm(), 0.0));
  }

  [[nodiscard]] Eigen::Index values() const { return residuals_.size(); }

  int operator()(const Eigen::VectorXd& step, Eigen::VectorXd& residuals) const {
    residuals = residuals_;
    if (step.isZero(0)) return 0;
    residuals.setZero();
    residuals[0] = std::sqrt(cost_after_({step.begin(), step.end()}));
    return 0;
  }

  int df(const Eigen::VectorXd& /*step*/, Eigen::MatrixXd& jacobian) const {
    jacobian = jacobian_;
    return 0;
  }

 private:
  std::function<double(const Unknowns&)> cost_after_;
  Eigen::MatrixXd jacobian_;
  Eigen::VectorXd residuals_;
};

}  // namespace

float robust_weight(Loss loss, float ratio) {
  if (loss == Loss::cauchy) return 1 / (1 + ratio * ratio / (cauchy_scale * cauchy_scale));
  return huber_limit / std::max(ratio, huber_limit);
}

float robust_deviation(Residuals sizes) {
  const auto usual = sizes.begin() + std::ssize(sizes) * 4 / 5;
  std::ranges::nth_element(sizes, usual);
  return *usual / 1.28F;  // four in five are within so many deviations
}

Linearization linearize(const ResidualFunction& residuals_at, const Estimate& estimate,
                        std::span<const CentralDifference> differences, const DifferenceReader& read) {
  const Unknowns& at = estimate.at;
  std::vector points(1, at);
  std::vector<std::size_t> sides;  // for each unknown, the points below and above
  for (std::size_t k = 0; k < at.size(); ++k) {
    const auto& [step, along] = differences[k];
    for (const double wanted : {-step, step}) {
      const double move = std::clamp(wanted, estimate.bounds[k].low - at[k], estimate.bounds[k].high - at[k]);
      sides.push_back(move == 0 ? 0 : points.size());
      if (move == 0) continue;
      points.emplace_back(at)[k] += move;
      for (std::size_t j = 0; j < along.size(); ++j) points.back()[j] += move * along[j];
    }
  }
  const std::vector<Residuals> residuals = residuals_at(points);
  for (std::size_t& side : sides) side = residuals[side].empty() ? 0 : side;
  Linearization linear{residuals[0]};
  for (std::size_t k = 0; k < at.size(); ++k) {
    Residuals& column = linear.jacobian.emplace_back(linear.residuals.size());
    const Residuals& below = residuals[sides[2 * k]];
    const Residuals& above = residuals[sides[2 * k + 1]];
    const auto down = static_cast<float>(at[k] - points[sides[2 * k]][k]);
    const auto up = static_cast<float>(points[sides[2 * k + 1]][k] - at[k]);
    if (down + up == 0) continue;
    if (read) read(k, below, linear.residuals, above, down == up);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = (above[i] - below[i]) / (down + up);
    subtract_columns(differences[k].along, linear.jacobian, column);
  }
  return linear;
}

double robust_cost(const Linearization& linear, const Residuals& residuals) {
  if (residuals.empty()) return std::numeric_limits<float>::max();
  double cost = 0;
  for (std::size_t i = 0; i < residuals.size(); i += linear.group) {
    const float ratio = ratio_at(linear, residuals, i);
    if (ratio == 0) continue;
    if (linear.loss == Loss::cauchy) {
      cost += cauchy_scale * cauchy_scale * std::log(1 + ratio * ratio / (cauchy_scale * cauchy_scale));
    } else {
      cost += ratio < huber_limit ? ratio * ratio : huber_limit * (2 * ratio - huber_limit);
    }
  }
  return cost;
}

Quadratic cost_model(const Linearization& linear, std::size_t first, std::size_t end) {
  constexpr std::size_t run = 768;  // most unknowns move nothing in so few residuals, and are passed over
  const std::size_t size = linear.jacobian.size();
  Quadratic model{SquareMatrix(size, Unknowns(size)), Unknowns(size)};
  end = std::min(end, linear.residuals.size());
  Unknowns weights(run);
  Unknowns weighted(run);
  for (; first < end; first += run) {
    const std::size_t count = std::min(run, end - first);
    const auto dot_with = [&](const Residuals& other) {
      return std::transform_reduce(weighted.data(), weighted.data() + count, &other[first], 0.0);
    };
    for (std::size_t i = 0; i < count; ++i) {
      const float tolerance = linear.tolerances[first + i];
      weights[i] = i % linear.group > 0 ? weights[i - 1]
                                        : robust_weight(linear.loss, ratio_at(linear, linear.residuals, first + i)) /
                                              (tolerance * tolerance);
    }
    std::vector<std::size_t> moving;
    for (std::size_t k = 0; k < size; ++k) {
      const std::span column = std::span{linear.jacobian[k]}.subspan(first, count);
      if (std::ranges::all_of(column, [](float derivative) { return derivative == 0; })) continue;
      moving.push_back(k);
      std::ranges::transform(column, weights, weighted.begin(), std::multiplies{});
      model.gradient[k] += dot_with(linear.residuals);
      for (const std::size_t other : moving) {
        model.hessian[k][other] += dot_with(linear.jacobian[other]);
        model.hessian[other][k] = model.hessian[k][other];
      }
    }
  }
  return model;
}

void hold_still(Quadratic& model, std::size_t unknown) {
  for (Unknowns& row : model.hessian) row[unknown] = 0;
  std::ranges::fill(model.hessian[unknown], 0);
  model.gradient[unknown] = 0;
}

SquareMatrix covariance_of(const Quadratic& model) {
  const Eigen::LLT<Eigen::MatrixXd> factors = factorized(model);
  SquareMatrix inverse;
  for (Eigen::Index i = 0; i < factors.rows(); ++i) {
    const Eigen::VectorXd row = factors.solve(Eigen::VectorXd{Eigen::VectorXd::Unit(factors.rows(), i)});
    inverse.emplace_back(row.begin(), row.end());
  }
  return inverse;
}

Unknowns newton_step(Quadratic& model, const Estimate& estimate) {
  Eigen::VectorXd step = -column_of(model.gradient);  // first, those that the gradient itself leads out
  for (bool is_first = true, held = true; held; is_first = false) {
    held = is_first;
    for (std::size_t k = 0; k < estimate.at.size(); ++k) {
      const double motion = step[static_cast<Eigen::Index>(k)];
      const Range& bounds = estimate.bounds[k];
      if (!(estimate.at[k] <= bounds.low && motion < 0) && !(estimate.at[k] >= bounds.high && motion > 0)) continue;
      hold_still(model, k);
      held = true;
    }
    if (held) step = -factorized(model).solve(column_of(model.gradient));
  }
  return {step.begin(), step.end()};
}

Unknowns moved_by(const Estimate& estimate, const Unknowns& step) {
  Unknowns at = estimate.at;
  for (std::size_t k = 0; k < at.size(); ++k) {
    if (std::isfinite(step[k])) at[k] = std::clamp(at[k] + step[k], estimate.bounds[k].low, estimate.bounds[k].high);
  }
  return at;
}

DampedStep take_damped_step(const ResidualFunction& residuals_at, const Linearization& linear, Estimate& estimate,
                            const TrustRegion& region, double prior) {
  const auto cost_at = [&](const Unknowns& at, const Residuals& residuals) {
    return robust_cost(linear, residuals) + prior * column_of(at).squaredNorm();
  };
  const double cost = cost_at(estimate.at, linear.residuals);
  Quadratic model = cost_model(linear);
  const SquareMatrix hessian = model.hessian;
  for (std::size_t k = 0; k < estimate.at.size(); ++k) {
    model.hessian[k][k] += prior;
    model.gradient[k] += prior * estimate.at[k];
  }
  newton_step(model, estimate);
  const auto cost_after = [&](const Unknowns& step) {
    const Unknowns at = moved_by(estimate, step);
    return cost_at(at, residuals_at({&at, 1})[0]);
  };
  CondensedResiduals condensed{model, cost, cost_after};
  Eigen::LevenbergMarquardt<CondensedResiduals> solver{condensed};
  solver.parameters.factor = region.radius;
  solver.parameters.maxfev = 6;
  solver.useExternalScaling = true;
  solver.diag = column_of(region.scales).cwiseInverse();
  Eigen::VectorXd step = Eigen::VectorXd::Zero(std::ssize(estimate.at));
  if (solver.minimizeInit(step) != Eigen::LevenbergMarquardtSpace::NotStarted) return {0, cost, cost, hessian};
  solver.minimizeOneStep(step);
  estimate.at = moved_by(estimate, {step.begin(), step.end()});
  return {step.cwiseProduct(solver.diag).norm(), cost, solver.fnorm * solver.fnorm, hessian};
}

}  // namespace lambent
