#pragma once

#include "lp/traffic/trace/trace_outline.hpp"

namespace orrery {

/// A `traffic:` section, made ready for a plan to turn its load up and down.
struct PlanTraffic {
  /// Resolved. It has a `rate`, unless it is a trace with times of its own.
  Node section;
  /// The mean requests per second at a rate, or else a speed-up, of 1.
  double requests_per_load = 1;
  bool shares_prefixes = false;
  std::optional<TraceOutline> trace;
};

/// `written` may be null, for the default. Throws InputError.
PlanTraffic read_plan_traffic(const Node* written, std::int64_t seed, Problems& warnings);

}  // namespace orrery
