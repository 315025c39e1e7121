#pragma once

#include "jobs/calibrate/benchmarks.hpp"
#include "orrery/summary.hpp"

namespace orrery {

/// The requests of a measured run. What its file does not say of them is drawn from the seed.
std::vector<Demand> demands_of(const MeasuredRun& run, std::int64_t seed);

/// The benchmarks' topology, with traffic that has the run's load but not yet its lengths.
Node topology_under(const Benchmarks& benchmarks, const MeasuredRun& run);

/// The summary of each run on the simulated cluster. Throws InputError if a run is of another
/// deployment, or a request is not served.
std::vector<sdk::Summary> replay_all(const Benchmarks& benchmarks, JobContext& job);

}  // namespace orrery
