#pragma once

#include <optional>

#include "base/node.hpp"
#include "cluster/cluster.hpp"
#include "orrery/summary.hpp"

// Where a run's time went. See docs/results.md.

namespace orrery {

/// The parts of the mean TTFT. They add up to it exactly, in any order. Empty if there is none.
sdk::Named<double> ttft_breakdown_of(const ResultsReport& results);

/// Absent if no request was completed. The rest of `summary` must have been filled in.
std::optional<sdk::Limit> limit_of(const Topology& topology, const RunResult& run,
                                   const sdk::Summary& summary);

Node to_node(const std::optional<sdk::Limit>& limit);

}  // namespace orrery
