#pragma once

#include "orrery/compare.hpp"

namespace orrery::sdk {

struct CalibrateRequest {
  /// The runs to fit to.
  CompareRequest benchmarks{};
  /// The file to write the fragment to.
  std::optional<std::string> out{};
};

struct FittedCoefficient {
  double before = 0;
  double after = 0;
  /// As a share of `after`.
  double uncertainty = 0;
};

struct CalibrateResult {
  /// The name of the machine that was fitted.
  std::string machine{};
  std::size_t runs = 0;
  /// These two are by the coefficient's path in a machine spec. The second keep their values.
  Named<FittedCoefficient> fitted{};
  Named<double> not_pinned_down{};
  /// By figure.
  Named<ErrorSizes> errors_before{};
  Named<ErrorSizes> errors_after{};
  /// Of each run under a fit that did not see it. Absent if there is only one run.
  std::optional<Named<ErrorSizes>> errors_leave_one_out{};
  /// False if the leave-one-out errors are worse than those before. Nothing is written then.
  bool is_better_than_none = true;
  /// The fit as YAML, to be listed after the machine's other parts. Empty if it is worse than none.
  std::string fragment{};
  /// Among them are the reasons not to trust the fit.
  Problems warnings{};
  /// What `orrery calibrate` prints.
  std::string text{};
};

/// Fits a few of the machine's coefficients to the measured runs.
CalibrateResult calibrate(const CalibrateRequest& request, const JobOptions& options = {});

/// What `orrery calibrate --json` prints.
std::string to_json(const CalibrateResult& result);

}  // namespace orrery::sdk
