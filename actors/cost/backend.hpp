#pragma once

#include <string>
#include <variant>

#include "cost/batch_view.hpp"
#include "cost/step_cost.hpp"

namespace orrery {

/// Why a backend does not price a step. The ladder adds the backend's name.
struct Decline {
  std::string reason;
  /// Set only by a ladder whose sources all declined. They are then reported instead of `reason`.
  Refusals refusals;
};

using Answer = std::variant<StepCost, Decline>;

/// One way to price a step.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Answer price(const BatchView& batch) const = 0;
};

}  // namespace orrery
