#include "jobs/calibrate/least_squares.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// A simulated queue is rough at a small scale, so slopes are taken over a wide step.
constexpr double slope_step = 0.06;
constexpr double longest_step = 0.7;
/// Cauchy's loss: an error of this many expected sizes has half the weight of a small one.
constexpr double outlier_scale = 2;

/// The unknowns as the logarithms of their ratios to the priors, and how well they do.
struct Attempt {
  std::vector<double> shifts;
  std::vector<double> errors;
  double loss = 0;
};

class LeastSquares {
 public:
  LeastSquares(std::span<const Belief> beliefs, const ErrorFunction& errors_at)
      : beliefs_(beliefs),
        errors_at_(errors_at),
        size_(std::ssize(beliefs)),
        best_(attempt(std::vector<double>(beliefs.size()))) {}

  /// Whether it gained enough to go on.
  bool iterate() {
    linearise();
    const double loss_before = best_.loss;
    for (int tries = 0; tries < 5 && best_.loss == loss_before; ++tries) {
      Attempt next = attempt(stepped());
      damping_ *= next.loss < best_.loss ? 0.25 : 8;
      if (next.loss < best_.loss) {
        best_ = std::move(next);
      }
    }
    return best_.loss < 0.997 * loss_before;
  }

  std::vector<Estimate> estimates() const {
    const Eigen::LLT<Eigen::MatrixXd> factors(curvature_);
    std::vector<Estimate> all;
    for (Eigen::Index i = 0; i < size_; ++i) {
      const Eigen::VectorXd unit = Eigen::VectorXd::Unit(size_, i);
      const Eigen::VectorXd covariances = factors.solve(unit);
      all.push_back({value_at(i, best_.shifts[i]), std::sqrt(covariances[i])});
    }
    return all;
  }

 private:
  double value_at(std::size_t index, double shift) const {
    const Belief& belief = beliefs_[index];
    return std::clamp(belief.prior * std::exp(shift), belief.min, belief.max);
  }

  Attempt attempt(std::vector<double> shifts) const {
    Attempt trial{std::move(shifts)};
    std::vector<double> values;
    for (std::size_t i = 0; i < beliefs_.size(); ++i) {
      values.push_back(value_at(i, trial.shifts[i]));
      trial.loss += std::pow(trial.shifts[i] / beliefs_[i].spread, 2);
    }
    trial.errors = errors_at_(values);
    for (const double error : trial.errors) {
      trial.loss += outlier_scale * outlier_scale * std::log1p(std::pow(error / outlier_scale, 2));
    }
    return trial;
  }

  std::vector<double> slopes_along(std::size_t index) const {
    std::vector<double> shifts = best_.shifts;
    // Steps go up and down in turn, so that they do not lean one way; and never past a bound.
    double step = iteration_ % 2 == 0 ? slope_step : -slope_step;
    const double there = value_at(index, shifts[index] + step);
    step = there == beliefs_[index].min || there == beliefs_[index].max ? -step : step;
    shifts[index] += step;
    std::vector<double> slopes = attempt(std::move(shifts)).errors;
    for (std::size_t row = 0; row < slopes.size(); ++row) {
      slopes[row] = (slopes[row] - best_.errors[row]) / step;
    }
    return slopes;
  }

  /// Plain loops, because the order of a library's vectorised sums depends on the processor.
  void linearise() {
    std::vector<std::vector<double>> slopes;
    curvature_.setZero(size_, size_);
    gradient_.setZero(size_);
    for (Eigen::Index i = 0; i < size_; ++i) {
      slopes.push_back(slopes_along(i));
      curvature_(i, i) = 1 / std::pow(beliefs_[i].spread, 2);
      gradient_[i] = best_.shifts[i] * curvature_(i, i);
    }
    for (std::size_t row = 0; row < best_.errors.size(); ++row) {
      const double weight = 1 / (1 + std::pow(best_.errors[row] / outlier_scale, 2));
      for (Eigen::Index i = 0; i < size_; ++i) {
        gradient_[i] += weight * slopes[i][row] * best_.errors[row];
        for (Eigen::Index j = 0; j <= i; ++j) {
          curvature_(i, j) += weight * slopes[i][row] * slopes[j][row];
        }
      }
    }
    ++iteration_;
  }

  std::vector<double> stepped() const {
    Eigen::MatrixXd damped = curvature_;
    Eigen::VectorXd gradient = gradient_;
    for (Eigen::Index i = 0; i < size_; ++i) {
      damped(i, i) += damping_ / std::pow(beliefs_[i].spread, 2);
      // An unknown that presses on its bound stays, and the others move without it.
      const double pressed = value_at(i, best_.shifts[i] - std::copysign(1e-9, gradient[i]));
      if (pressed == (gradient[i] > 0 ? beliefs_[i].min : beliefs_[i].max)) {
        damped(i, i) *= 1e12;
      }
    }
    const Eigen::VectorXd step = Eigen::LLT<Eigen::MatrixXd>(damped).solve(gradient);
    std::vector<double> shifts;
    for (Eigen::Index i = 0; i < size_; ++i) {
      const double shift = best_.shifts[i] - std::clamp(step[i], -longest_step, longest_step);
      shifts.push_back(std::log(value_at(i, shift) / beliefs_[i].prior));
    }
    return shifts;
  }

  std::span<const Belief> beliefs_;
  const ErrorFunction& errors_at_;
  Eigen::Index size_;
  Attempt best_;
  /// Only the lower triangle is kept.
  Eigen::MatrixXd curvature_;
  Eigen::VectorXd gradient_;
  double damping_ = 2;
  int iteration_ = 0;
};

}  // namespace

std::vector<Estimate> fit_least_squares(std::span<const Belief> beliefs,
                                        const ErrorFunction& errors_at, int max_iterations) {
  LeastSquares problem(beliefs, errors_at);
  for (int done = 1; problem.iterate() && done < max_iterations; ++done) {
  }
  return problem.estimates();
}

}  // namespace orrery
