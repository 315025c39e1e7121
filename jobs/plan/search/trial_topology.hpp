#pragma once

#include <set>

#include "base/node.hpp"
#include "jobs/plan/search/trial.hpp"

namespace orrery {

/// The search for one candidate's highest load, or its size. Any host can do it, with the same
/// result.
struct LoadSearch {
  /// Resolved, so that it names no file but its traces.
  Node topology;
  SearchTerms terms;
};

/// The search's topology with the order's load, length and replicas. A load of 0 leaves the
/// traffic as it is.
Node topology_for(const LoadSearch& search, const TrialOrder& order);

/// A resolved `traffic:` section with each rate, and the speed-up of each trace, multiplied.
Node sped_up(const Node& traffic, double factor);
/// The same that ends after so many requests, or with its trace.
Node with_requests(const Node& traffic, std::int64_t requests);

/// The paths of those that a resolved topology replays.
std::set<std::string> traces_of(const Node& topology);

}  // namespace orrery
