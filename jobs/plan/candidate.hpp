#pragma once

#include "jobs/plan/search/distributed_search.hpp"
#include "jobs/plan/search_space.hpp"
#include "lp/traffic/trace/trace_outline.hpp"

namespace orrery {

using sdk::PlanGoal;

/// Why a candidate is not ranked.
struct Exclusion {
  /// invalid, does_not_fit, cannot_be_priced, misses_slo, cannot_sustain or below_target.
  std::string reason;
  std::string detail;
};

/// One point of the search space.
struct Candidate {
  Choice choice;
  /// The user's topology with the choice made.
  Node written;
  std::optional<Exclusion> exclusion;

  // The rest is for one that can run, at a scale of 1.
  LoadSearch search;
  std::int64_t gpus = 0;
  std::optional<double> cost_per_hour;

  /// Absent until it has been searched.
  std::optional<Finding> finding;
  /// A leader's highest loads with the next seeds. 0 where none passes.
  std::vector<double> loads_by_seed;
  std::optional<TraceOutline> trace;

  /// Whether its load is a trace's speed-up, and not a rate.
  bool is_sped_up() const { return search.topology.at("traffic").find("rate") == nullptr; }
};

/// The topology's candidates, each either ready to search or ruled out. Throws InputError for what
/// is a mistake in any of them, and CancelledError if it is interrupted.
std::vector<Candidate> make_candidates(const Node& topology, const PlanGoal& goal,
                                       const ClusterOptions& options, const PlanWatch& watch);

}  // namespace orrery
