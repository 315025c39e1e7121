#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "orrery/compare.hpp"

namespace orrery {

/// There must be at least one error.
inline sdk::ErrorSizes error_sizes(std::vector<double> errors) {
  for (double& error : errors) {
    error = std::abs(error);
  }
  std::ranges::sort(errors);
  return {(errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2, errors.back()};
}

}  // namespace orrery
