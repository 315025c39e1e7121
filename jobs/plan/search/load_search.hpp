#pragma once

#include <atomic>

#include "cluster/cluster.hpp"
#include "jobs/plan/search/rate_search.hpp"

namespace orrery {

/// The search for one candidate's highest load. Any host can do it, with the same result.
struct LoadSearch {
  /// Resolved, so that it names no file but its trace.
  Node topology;
  SearchTerms terms;
};

/// A resolved topology with the order's load, length and replicas.
Node topology_for(Node topology, const TrialOrder& order);

/// Nothing if `stop` was set before the end. Throws what a run throws.
std::optional<Finding> run_search(const LoadSearch& search, const ClusterOptions& options,
                                  const std::atomic<bool>& stop);

// As they travel between a plan and its nodes.
Node to_node(const LoadSearch& search);
LoadSearch read_load_search(const Node& node);
Node to_node(const Finding& finding);
Finding read_finding(const Node& node);

}  // namespace orrery
