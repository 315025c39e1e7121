#pragma once

#include <array>
#include <variant>

#include "base/node.hpp"
#include "cost/cost_tally.hpp"
#include "lp/distribution.hpp"
#include "lp/engine_counts.hpp"
#include "lp/message.hpp"
#include "lp/token_gaps.hpp"

namespace orrery {

struct TrafficReport {
  std::int64_t sent = 0;
  /// Requests that were due, but still waited for the cap on concurrency when `duration` ended.
  /// By class.
  std::vector<std::int64_t> never_sent;
};

struct EngineReport {
  std::int64_t steps = 0;
  EngineTotals totals;
  TokenGaps itl;
  CostTally cost;
  /// Its last metrics, if it kept any.
  SampleRef sample;
};

/// Tokens and latencies are those of completed requests. Those of the warm-up count only in
/// `warmup_requests` and `last_ending_at`.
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
  /// The part of the TTFTs that came before the client's last attempt.
  double retry_wait_sum_ns = 0;
  /// By how the attempt before had ended.
  std::array<std::int64_t, outcome_count> retries_by_outcome{};
  /// Computed for attempts that timed out.
  std::int64_t wasted_input_tokens = 0;
  std::int64_t wasted_output_tokens = 0;
  std::int64_t warmup_requests = 0;
  /// The same for each class, if there are two or more.
  std::vector<ResultsReport> classes;

  const ResultsReport& of_class(std::size_t index) const {
    return classes.empty() ? *this : classes[index];
  }
};

/// A time for which a replica held its GPUs.
struct Shift {
  LpId replica = 0;
  Time from;
  Time until = Time::infinity();
};

struct RouterReport {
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
