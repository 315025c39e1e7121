#pragma once

#include "jobs/plan/space/candidate_reader.hpp"
#include "jobs/plan/space/candidate_resolver.hpp"
#include "jobs/plan/space/split_layouts.hpp"

namespace orrery {

/// All that a plan may try. The arguments must outlive it.
class PlanSpace {
 public:
  /// Throws InputError for what is a mistake in any candidate, and CancelledError.
  PlanSpace(const Node& topology, const PlanGoal& goal, const ClusterOptions& options,
            const PlanWatch& watch);

  /// Each is either ready to search or ruled out.
  std::vector<Candidate> candidates_for(const std::vector<SplitLayout>& layouts);
  /// The paths of the traces that the candidates replay.
  std::set<std::string> traces() const;

  /// Likewise. For the frontier, they are without the split layouts that `menus` stand for.
  std::vector<Candidate> candidates;
  std::vector<SplitMenu> menus;
  /// The topology's own `autoscale` sections, by pool. The candidates are without them.
  Node autoscales;

 private:
  void explore(const Choice& start, std::vector<Choice>& choices);
  void add_menu(const Choice& start, const CandidateReader::Outline& outline);
  std::vector<PoolOption> options_for(const char* role, const Choice& common, const Node& section,
                                      const PoolSpecs& specs);
  void add_promising_splits();
  void check_scaling() const;
  std::vector<Candidate> read_all(const std::vector<Choice>& choices);

  Node base_;
  const PlanGoal& goal_;
  const ClusterOptions& options_;
  const PlanWatch& watch_;
  CandidateReader reader_;
};

}  // namespace orrery
