#pragma once

#include "jobs/plan/plan.hpp"
#include "orrery/plan.hpp"

namespace orrery {

/// Gives each ranked candidate its evidence and its ranges, and marks those that the model's error
/// could put ahead of the winner.
void add_model_error(const Plan& plan, const ClusterOptions& options,
                     std::vector<sdk::RankedCandidate>& ranked);

void add_model_error(const Candidate& simulated, const ClusterOptions& options,
                     sdk::FrontierPoint& point);

/// A candidate, as far as its lead goes.
struct Contender {
  Standing standing;
  /// By what its highest load may have to be multiplied.
  sdk::Range factors;
  /// With a target: how many times its pools' replicas were multiplied to serve it, and its highest
  /// load over the target.
  double scale = 1;
  std::optional<double> headroom;
};

/// Whether the winner stays ahead when it is as much worse, and the other as much better, as their
/// errors together are likely to make them.
bool lead_outlasts_error(const Contender& winner, const Contender& other);

}  // namespace orrery
