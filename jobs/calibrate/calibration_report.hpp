#pragma once

#include "jobs/calibrate/calibration.hpp"

namespace orrery {

/// What `calibrate --json` prints. It calibrates again for each run that it leaves out.
Node calibration_report(const MachineSpec& start, const Calibration& calibration,
                        std::span<const BenchmarkCase> cases);

std::string calibration_text(const Node& report);

/// Reasons not to trust the fit.
Problems calibration_warnings(const Node& report);

}  // namespace orrery
