#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {
namespace {

/// vLLM's first-come-first-served policy: prefill and decode share each step's token budget.
class VllmPolicy : public SchedulingPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override {
    std::int64_t budget = scheduler.settings().max_num_batched_tokens - scheduler.drafter_tokens();
    scheduler.continue_running(budget);
    if (!scheduler.start_received(budget)) {
      return;
    }
    while (scheduler.has_waiting() && !scheduler.batch().has_preempted &&
           scheduler.admit_head(budget, Scheduler::Room::chunk)) {
    }
  }

  /// Unless drafts are cut to fit, every running request must fit into a step with its draft.
  Seats seats(const EngineSettings& settings) const override {
    if (settings.scheduler_rules.schedules_drafts_as_tokens) {
      return {settings.max_num_seqs};
    }
    return {std::min(settings.max_num_seqs,
                     settings.max_num_batched_tokens / settings.tokens_per_decode())};
  }

  bool keeps_batch(const Scheduler& scheduler) const override {
    if (!scheduler.has_seat_for_head()) {
      return true;
    }
    // Decoding takes blocks away, and with them hits, so a head that has no room stays without.
    // But a sliding window gives blocks back, and a first chunk may fit after a shorter hit.
    const EngineSettings& settings = scheduler.settings();
    return !scheduler.kv().slides() &&
           !(settings.kv_rules.admits_on_first_chunk && scheduler.hit_of_head().tokens > 0) &&
           !scheduler.can_admit_head(
               settings.max_num_batched_tokens - scheduler.decoding_requests(),
               Scheduler::Room::chunk);
  }

  bool serves_in_order() const override { return true; }
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_vllm_policy() {
  return std::make_unique<VllmPolicy>();
}

}  // namespace orrery
