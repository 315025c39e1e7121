#pragma once

#include <string_view>

#include "jobs/calibrate/least_squares.hpp"
#include "spec/machine/timing_fields.hpp"

namespace orrery {

/// A timing field that a fit may move. Its value in the spec, which must be positive, is the prior.
struct FreeField {
  std::string_view path;
  /// How far it may be from that: the standard deviation of its logarithm.
  double spread = 0;
};

struct SpecFit {
  MachineSpec machine;
  /// In the order of the free fields.
  std::vector<Estimate> estimates;
};

/// A machine's errors, each in units of its expected size.
using SpecErrors = std::function<std::vector<double>(const MachineSpec&)>;

/// Moves the free fields, within the bounds that a spec allows, to make the errors small.
SpecFit fit_spec(const MachineSpec& start, std::span<const FreeField> free_fields,
                 const SpecErrors& errors_of, int max_iterations);

}  // namespace orrery
