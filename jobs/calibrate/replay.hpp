#pragma once

#include "jobs/calibrate/benchmarks.hpp"
#include "jobs/calibrate/demands.hpp"
#include "orrery/summary.hpp"

namespace orrery {

/// The topology, with traffic that has the run's load but not yet its lengths.
Node topology_under(Node topology, const MeasuredRun& run);

/// Sends the demands to the simulated cluster, and takes the figures as the run's client took
/// them. Throws InputError if a request is not served.
sdk::Summary replay(const Node& topology, const MeasuredRun& run,
                    const std::vector<Demand>& demands, ClusterOptions options,
                    const std::function<bool()>& keep_going);

/// The summary of each run on the simulated cluster. A run loses the figures that depend on a
/// spread of lengths that its file does not give. Throws InputError if a run is of another
/// deployment, or a request is not served.
std::vector<sdk::Summary> replay_all(Benchmarks& benchmarks, JobContext& job);

}  // namespace orrery
