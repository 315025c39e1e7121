#pragma once

#include <memory>
#include <vector>

#include "cost/price_plan.hpp"
#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

/// The schedulers of one replica's data-parallel ranks, which take every step together.
class Ranks {
 public:
  /// Both must outlive it.
  Ranks(const EngineSettings& settings, const KvLayout& kv);

  std::size_t size() const { return schedulers_.size(); }
  Scheduler& operator[](std::size_t rank) const { return *schedulers_[rank]; }
  auto begin() const { return schedulers_.begin(); }
  auto end() const { return schedulers_.end(); }

  Scheduler& least_loaded() const;
  /// Has every rank compose its part of a step, and adds the KV that they ask for to `pulls`.
  /// Returns whether any has work.
  bool compose(std::size_t lane, Time now, std::vector<Pull>& pulls) const;
  /// Of the step that was composed last: the part of the rank that the others wait for.
  BatchView slowest_batch(const PricePlan& plan) const;

  /// The work in that step, over all ranks.
  struct Work {
    std::int64_t prefill_tokens = 0;
    std::int64_t decode_requests = 0;
    std::int64_t accepted_draft_tokens = 0;
  };
  Work work() const;

 private:
  std::vector<std::unique_ptr<Scheduler>> schedulers_;
};

}  // namespace orrery
