#pragma once

#include "jobs/calibrate/calibration.hpp"
#include "orrery/calibrate.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {

/// Fits the machine to the runs, which `cell` describes. The result has no warnings or text yet.
/// Throws InputError if the runs pin down no coefficient.
sdk::CalibrateResult calibration_result(const FitProblem& problem, const MeasuredCell& cell,
                                        const FitWatch& watch);

/// Reasons not to trust the fit.
Problems calibration_warnings(const sdk::CalibrateResult& result);

}  // namespace orrery
