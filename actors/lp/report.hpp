#pragma once

#include <array>
#include <variant>

#include "base/node.hpp"
#include "cost/cost_tally.hpp"
#include "lp/distribution.hpp"
#include "lp/engine_counts.hpp"
#include "lp/message.hpp"

namespace orrery {

struct TrafficReport {
  std::int64_t sent = 0;
  /// Requests that were due, but still waited for the cap on concurrency when `duration` ended.
  std::int64_t never_sent = 0;
};

struct EngineReport {
  std::int64_t steps = 0;
  EngineTotals totals;
  Distribution itl;
  CostTally cost;
  /// Its last metrics, if it kept any.
  SampleRef sample;
};

/// Tokens and latencies are those of completed requests.
struct ResultsReport {
  std::array<std::int64_t, outcome_count> count_by_outcome{};
  std::int64_t met_slo = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  Time last_ending_at;
  Distribution ttft;
  Distribution tpot;
  Distribution e2el;
  /// Of the requests that waited for the cap on concurrency, completed or not.
  Distribution cap_wait;
  /// Requests that would have met the SLO but for that wait.
  std::int64_t missed_by_cap_wait = 0;
  std::array<double, ttft_part::count> ttft_part_sums_ns{};
};

/// A time for which a replica held its GPUs.
struct Shift {
  LpId replica = 0;
  Time from;
  Time until = Time::infinity();
};

struct RouterReport {
  std::int64_t retries = 0;
  std::vector<Shift> shifts;
};

/// An LP's state in the middle of a run.
struct Inspection {
  Node state = Node::map();
  /// An engine's steps so far.
  CostTally cost;
};

/// What an LP tells the driver: an inspection when asked, or another kind once the run is over.
using Report = std::variant<std::monostate, TrafficReport, EngineReport, ResultsReport,
                            RouterReport, Inspection>;

}  // namespace orrery
