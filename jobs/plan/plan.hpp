#pragma once

#include "jobs/plan/ranking.hpp"
#include "jobs/plan/space/plan_space.hpp"

namespace orrery {

/// The requests that were refused or lost.
std::int64_t failed_in(const Trial& trial);
/// For an exclusion's detail: how a run missed the SLO, and its failures alone.
std::string miss_text(const TrialFigures& figures);
std::string failures_text(const TrialFigures& figures);

struct Plan {
  PlanGoal goal;
  /// In the order of the search space.
  std::vector<Candidate> candidates;
  /// Those that serve, best first, and their standings in the same order.
  std::vector<std::size_t> ranking;
  std::vector<Standing> standings;
  /// False if it was interrupted.
  bool is_complete = false;
  /// As in `sdk::PlanResult`.
  std::vector<Candidate> frontier;
  std::int64_t layouts_estimated = 0;
  std::int64_t points_simulated = 0;

  /// Ranks the candidates of these indices, which have these standings.
  void rank(const std::vector<std::size_t>& serving, const std::vector<Standing>& unranked);
  const Candidate* winner() const { return ranking.empty() ? nullptr : &candidates[ranking[0]]; }
  /// One that shows what was asked.
  const Candidate& example() const { return winner() != nullptr ? *winner() : candidates.at(0); }
};

/// The topology's own hosts, or those that `--nodes` stands for. Throws InputError.
Hosts plan_hosts(const Node& topology, const ClusterOptions& options);

/// Searches and ranks the candidates, on all the hosts. Throws InputError if none of them can run.
Plan make_plan(PlanSpace& space, const PlanGoal& goal, const Hosts& hosts,
               const ClusterOptions& options, const PlanWatch& watch);

}  // namespace orrery
