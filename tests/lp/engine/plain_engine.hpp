#pragma once

#include <vector>

#include "cost/memory/kv_layout.hpp"
#include "cost/price_plan.hpp"
#include "lp/message.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery::test {

struct TimedEnding {
  Time at;
  Ending ending;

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

/// Serves requests, which reach it at their `sent_at`, as plainly as can be: every step visits
/// every request, and every block is an object. It shares no code with the engine.
PlainResult run_plain_engine(const EngineSettings& settings, const KvLayout& kv,
                             const PricePlan& plan, const std::vector<Request>& requests);

}  // namespace orrery::test
