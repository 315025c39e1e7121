#pragma once

#include "jobs/plan/estimate/pool_pace.hpp"
#include "jobs/plan/plan_traffic.hpp"
#include "jobs/plan/search/distributed_search.hpp"
#include "jobs/plan/search_space.hpp"

namespace orrery {

using sdk::PlanGoal;

/// Why a candidate is not ranked.
struct Exclusion {
  /// One of those that `sdk::RuledOutCandidate` lists.
  std::string reason;
  std::string detail;
};

struct CandidatePool {
  std::string name;
  std::string machine;
  std::int64_t replicas = 1;
  std::int64_t gpus_per_replica = 1;
  std::optional<double> price_per_gpu_hour;
  /// Only where an estimate is wanted.
  std::optional<PoolPace> pace;
};

/// One point of the search space.
struct Candidate {
  Choice choice;
  /// The user's topology with the choice made.
  Node written;
  std::shared_ptr<const PlanTraffic> traffic;
  std::optional<Exclusion> exclusion;

  // The rest is for one that can run.
  LoadSearch search;
  /// In order of name, at a scale of 1.
  std::vector<CandidatePool> pools;

  /// Absent until it has been searched.
  std::optional<Finding> finding;
  /// A leader's highest loads with the next seeds. 0 where none passes.
  std::vector<double> loads_by_seed;
  /// Once it is tried on the whole of a rate that changes: what it needed for the peak alone.
  std::optional<std::int64_t> gpus_for_peak;

  /// Whether its load is a trace's speed-up, and not a rate.
  bool is_sped_up() const { return traffic->is_sped_up; }
  /// Those of its pools, each once.
  std::string machine() const;
  /// These are of the size that was found, once it has been searched.
  std::int64_t gpus() const;
  std::optional<double> cost_per_hour() const;
  /// The run that its finding describes.
  Node topology_found() const { return topology_for(search, finding.value().order); }
};

/// If it has more GPUs than the goal allows.
std::optional<Exclusion> exclusion_for_size(const Candidate& candidate, const PlanGoal& goal);

}  // namespace orrery
