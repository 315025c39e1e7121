#pragma once

#include "cluster/topology/topology.hpp"
#include "jobs/plan/estimate/request_mix.hpp"
#include "lp/traffic/trace/trace_outline.hpp"
#include "orrery/plan.hpp"

namespace orrery {

/// Traffic whose rate changes, as a fleet is to serve it.
struct ChangingTraffic {
  /// Resolved, and at the target.
  Node section;
  /// Its first rate and its lowest, over its highest.
  double first_share = 1;
  double least_share = 0;
  /// About how many it sends.
  double requests = 0;
};

/// A `traffic:` section, made ready for a plan to turn its load up and down.
struct PlanTraffic {
  /// Resolved. A rate that changes stands at its peak.
  Node section;
  /// Whether a load is a factor on every pace, and not the one rate.
  bool is_sped_up = false;
  bool can_lengthen = true;
  /// The mean requests per second at a load of 1.
  double requests_per_load = 1;
  /// The load to be served.
  std::optional<double> target;
  /// Of a trace.
  std::optional<std::int64_t> most_requests;
  bool shares_prefixes = false;
  std::optional<TraceOutline> trace;
  RequestMix mix;
  /// Those that its classes have of their own.
  std::vector<Slo> slos;
  std::optional<ChangingTraffic> changing;
};

/// The topology may have no `traffic`. With `wants_scaling`, a trace's rate counts as one that
/// changes. Throws InputError.
PlanTraffic read_plan_traffic(const Node& topology, std::int64_t seed, const sdk::PlanGoal& goal,
                              bool wants_scaling, Problems& warnings);

}  // namespace orrery
