#pragma once

#include "jobs/calibrate/measured_runs.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {

/// Whether the lengths varied, and nothing says by how much.
bool has_unknown_spread(const MeasuredRun& run, const MeasuredLengths& lengths);

/// The requests of a measured run, in order of sending. What its file does not say of them is drawn
/// from the seed.
std::vector<Demand> demands_of(const MeasuredRun& run, std::int64_t seed);

}  // namespace orrery
