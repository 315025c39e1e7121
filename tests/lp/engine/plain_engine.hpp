#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cost/memory/kv_layout.hpp"
#include "cost/price_plan.hpp"
#include "lp/message.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery::test {

struct TimedEnding {
  Time at;
  RequestProgress ending;

  bool operator==(const TimedEnding&) const = default;
};

struct PlainResult {
  /// By request id.
  std::vector<TimedEnding> endings;
  std::vector<Time> token_gaps;
  CostTally cost;
};

/// Between the stages of a pipeline.
constexpr Time plain_link_latency = Time::from_ns(2000);

/// In a pool with a role: from the end of a request's prompt, or from asking for its KV, until that
/// has moved.
inline Time plain_transfer_time(std::uint64_t request_id) {
  return Time::from_ns(1 + 3'000'000 * static_cast<std::int64_t>(request_id % 9));
}
/// Whether a decode pool then learns that the KV is lost. The request ends as `replica_lost`.
inline bool plain_transfer_fails(std::uint64_t request_id) {
  return request_id % 7 == 3;
}

/// What befalls an engine from outside.
struct Mishaps {
  /// When the client of a request, by its id, gives up. It then ends as `timed_out`, with only its
  /// `generated_tokens`.
  std::multimap<Time, std::uint64_t> aborts;
  /// From when one rank, or each, takes half as long again.
  Time slow_from = Time::infinity();
  std::optional<std::size_t> slow_rank;
};

/// Serves requests, which reach it at their `sent_at`, as plainly as can be: every step visits
/// every request, and every block is an object. It shares no code with the engine. Its ranks never
/// hold prompts back for each other: worked cases cover that.
PlainResult run_plain_engine(const EngineSettings& settings, const KvLayout& kv,
                             const PricePlan& plan, const std::vector<Request>& requests,
                             const Mishaps& mishaps = {});

}  // namespace orrery::test
