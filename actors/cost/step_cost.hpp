#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cost/provenance.hpp"

namespace orrery {

/// The nearest whole number of nanoseconds to a time of zero or more, or else the largest.
inline std::int64_t rounded_ns(double seconds) {
  const double half_up_ns = seconds * 1e9 + 0.5;
  return half_up_ns < 0x1p63 ? static_cast<std::int64_t>(half_up_ns)
                             : std::numeric_limits<std::int64_t>::max();
}

/// The duration of a step whose terms add up to `total_s`. It is never zero, so time advances.
inline std::int64_t step_duration_ns(double total_s) {
  return std::max<std::int64_t>(1, rounded_ns(total_s));
}

/// One named part of a step's time.
struct CostTerm {
  std::string name;
  double seconds;
  Provenance provenance;

  bool operator==(const CostTerm&) const = default;
};

/// The time of one step, as the terms that make it up.
class StepCost {
 public:
  /// Throws std::invalid_argument for an empty list, a blank or repeated name, a negative or
  /// non-finite time, or a term that a fallback source priced at zero.
  explicit StepCost(std::vector<CostTerm> terms);

  const std::vector<CostTerm>& terms() const { return terms_; }
  /// The sum of the terms, added in order so that it rounds the same way everywhere.
  double total_s() const;
  std::int64_t duration_ns() const { return step_duration_ns(total_s()); }

  bool operator==(const StepCost&) const = default;

 private:
  std::vector<CostTerm> terms_;
};

}  // namespace orrery
