#pragma once

#include <atomic>

#include "cluster/cluster.hpp"
#include "jobs/plan/search/trial_topology.hpp"

namespace orrery {

/// Nothing if `stop` was set before the end. Throws what a run throws.
std::optional<Finding> run_search(const LoadSearch& search, const ClusterOptions& options,
                                  const std::atomic<bool>& stop);

}  // namespace orrery
