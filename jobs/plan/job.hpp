#pragma once

#include <atomic>

#include "cluster/cluster.hpp"
#include "jobs/plan/rate_search.hpp"

namespace orrery {

/// The search for one candidate's highest load. Any host can do it, with the same result.
struct Job {
  /// Resolved, so that it names no file but its trace.
  Node topology;
  SearchTerms terms;
};

/// A resolved topology with the order's load, length and replicas.
Node topology_for(Node topology, const TrialOrder& order);

/// Nothing if `stop` was set before the end. Throws what a run throws.
std::optional<Finding> run_job(const Job& job, const ClusterOptions& options,
                               const std::atomic<bool>& stop);

// As they cross a mailbox.
Node to_node(const Job& job);
Job read_job(const Node& node);
Node to_node(const Finding& finding);
Finding read_finding(const Node& node);

}  // namespace orrery
