#pragma once

#include "jobs/plan/candidate.hpp"
#include "jobs/plan/ranking.hpp"

namespace orrery {

/// The requests that were refused or lost.
std::int64_t failed_in(const Trial& trial);

struct Plan {
  PlanGoal goal;
  /// In the order of the search space.
  std::vector<Candidate> candidates;
  /// Those that serve, best first, and their standings in the same order.
  std::vector<std::size_t> ranking;
  std::vector<Standing> standings;
  /// False if it was interrupted.
  bool is_complete = false;

  const Candidate* winner() const { return ranking.empty() ? nullptr : &candidates[ranking[0]]; }
};

/// The topology's own hosts, or those that `--nodes` stands for. Throws InputError.
Hosts plan_hosts(const Node& topology, const ClusterOptions& options);

/// Searches and ranks the candidates, on all the hosts. Throws InputError if none of them can run.
Plan make_plan(std::vector<Candidate> candidates, const PlanGoal& goal, const Hosts& hosts,
               const ClusterOptions& options, const PlanWatch& watch);

}  // namespace orrery
