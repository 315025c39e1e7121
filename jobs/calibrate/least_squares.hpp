#pragma once

#include <functional>
#include <span>
#include <vector>

namespace orrery {

/// A positive unknown, and what is believed of it before any measurement.
struct Belief {
  double prior = 1;
  /// The standard deviation of its logarithm: 0.1 is about 10%.
  double spread = 1;
  double min = 0;
  double max = 0;
};

struct Estimate {
  double value = 0;
  /// As in the belief. If it is not much smaller than there, the measurements do not pin it down.
  double spread = 0;
};

/// The errors at some values of the unknowns, each in units of its expected size.
/// Their number and order must not change.
using ErrorFunction = std::function<std::vector<double>(std::span<const double> values)>;

/// The values that best suit both errors and beliefs, by damped Gauss-Newton steps on their
/// logarithms. An error far above its expected size counts for little, so outliers are set aside.
std::vector<Estimate> fit_least_squares(std::span<const Belief> beliefs,
                                        const ErrorFunction& errors_at, int max_iterations);

}  // namespace orrery
