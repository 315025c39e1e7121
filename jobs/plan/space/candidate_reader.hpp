#pragma once

#include "jobs/plan/candidate.hpp"
#include "jobs/plan/space/default_space.hpp"

namespace orrery {

/// Finds the mistakes in candidates, and reads each file that they name just once.
/// Its functions throw InputError.
class CandidateReader {
 public:
  /// What decides which layouts are worth trying.
  struct Outline {
    std::map<std::string, PoolSpecs> pools;
    std::int64_t replicas = 0;
    std::shared_ptr<const PlanTraffic> traffic;
    /// The tightest of each bound, over the classes.
    Slo slo;
  };

  CandidateReader(const ClusterOptions& options, const PlanGoal& goal, bool wants_scaling)
      : options_(options), goal_(goal), wants_scaling_(wants_scaling) {}

  Outline outline_of(const Node& written);
  /// The topology of its search has the specs and the traffic filled in, but is not yet resolved.
  Candidate candidate(const Node& base, const Choice& choice);

  Problems warnings;

 private:
  Topology read(Node written, Problems& problems) const;
  std::shared_ptr<const PlanTraffic> traffic_of(const Node& written, const Topology& topology);
  Node with_specs(Node written, const Topology& topology, Problems& problems);

  const ClusterOptions& options_;
  const PlanGoal& goal_;
  bool wants_scaling_;
  ServiceActors services_;
  std::map<SpecKind, std::map<std::string, std::pair<Node, Problems>>> specs_;
  std::map<std::string, std::pair<std::shared_ptr<const PlanTraffic>, Problems>> traffics_;
};

bool has_several_models(const Node& topology);

}  // namespace orrery
