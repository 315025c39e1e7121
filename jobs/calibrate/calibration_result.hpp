#pragma once

#include "jobs/calibrate/calibration.hpp"
#include "orrery/calibrate.hpp"

namespace orrery {

/// Fits the machine to the cases, and again for each that it leaves out. The result has no warnings
/// or text yet. Throws InputError if the cases pin down no coefficient.
sdk::CalibrateResult calibration_result(const MachineSpec& start,
                                        std::span<const BenchmarkCase> cases,
                                        const FitWatch& watch);

/// Reasons not to trust the fit.
Problems calibration_warnings(const sdk::CalibrateResult& result);

}  // namespace orrery
