#pragma once

#include <map>
#include <memory>

#include "cost/memory/kv_layout.hpp"
#include "cost/price_plan.hpp"
#include "lp/distribution.hpp"
#include "lp/engine/scheduler/own_scheduling.hpp"
#include "lp/router/lifecycle.hpp"
#include "lp/runtime/lp.hpp"
#include "orrery/real_engine.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// What the replicas of one pool share.
struct EnginePool {
  EngineSettings settings;
  KvLayout kv;
  std::shared_ptr<const PricePlan> plan;
  bool aborts_on_refusal = false;
  Telemetry telemetry;
  /// The layers of each pipeline stage.
  std::vector<std::int64_t> stage_layers;
  /// Moving KV to or from another replica, by the bytes of one GPU. The fixed part is the host's,
  /// and leaves the link free.
  Line kv_transfer;
  std::vector<Slowdown> slowdowns;
  /// Empty unless the pool's scheduler is real.
  sdk::RealEngine real_engine;
  /// The replicas of one worker share a histogram of token gaps, because one for each would take
  /// gigabytes in a large fleet.
  std::shared_ptr<Distribution> gap_buckets;
  MakeOwnScheduling own_scheduling;

  /// How long the KV of that many tokens keeps a replica's links busy.
  Time time_on_link(std::int64_t tokens) const {
    const auto bytes = static_cast<double>(kv.blocks_for(tokens) - kv.draft_state_blocks) *
                       static_cast<double>(kv.block_bytes);
    return Time::from_seconds(bytes * kv_transfer.each_s);
  }
};

/// Makes the LPs of one pool.
class PoolLpMaker {
 public:
  explicit PoolLpMaker(EnginePool pool) : pool_(std::move(pool)) {}

  /// The LP of a replica, or of a later pipeline stage or a rank of one. It must stay on that
  /// worker.
  std::unique_ptr<Lp> make(std::size_t worker, bool is_part);

 private:
  EnginePool pool_;
  std::map<std::size_t, std::shared_ptr<const EnginePool>> by_worker_;
};

}  // namespace orrery
