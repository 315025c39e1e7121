#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// The `median` and `worst` size of some relative errors. Null if there are none.
inline Node error_sizes(std::vector<double> errors) {
  if (errors.empty()) {
    return {};
  }
  for (double& error : errors) {
    error = std::abs(error);
  }
  std::ranges::sort(errors);
  return Node::map({{"median", (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2},
                    {"worst", errors.back()}});
}

}  // namespace orrery
