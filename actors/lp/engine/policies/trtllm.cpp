#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {
namespace {

/// TensorRT-LLM's policy. Its capacity scheduler says who may hold blocks. Of those, every decode
/// is in the step, and then prompts in order for as long as the token budget lasts.
class TrtllmPolicy : public SchedulingPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override {
    std::int64_t budget = scheduler.settings().max_num_batched_tokens;
    const bool takes_more = !awaits_end_of_batch(scheduler);
    scheduler.continue_running(budget);
    scheduler.start_received(budget);
    if (!takes_more) {
      return scheduler.note_obstacle(Obstacle::seats);
    }
    while (!scheduler.batch().has_preempted && !scheduler.has_partial_prompt() &&
           scheduler.admit_head(budget, Scheduler::Room::prompt)) {
    }
  }

  /// A request that waits for its KV counts against the batch size, but needs no token yet.
  Seats seats(const EngineSettings& settings) const override {
    Seats most{std::min(settings.max_num_seqs,
                        settings.max_num_batched_tokens / settings.tokens_per_decode())};
    if (settings.role == PoolRole::decode) {
      most.with_transfers = settings.max_num_seqs;
    }
    return most;
  }

  /// Decoding uses only blocks that were promised, so who finds no room finds none until a request
  /// has left.
  bool has_room_for_head(Scheduler& scheduler) override {
    is_full_ = is_full_ || (!may_evict(scheduler) && !fits_to_the_end(scheduler));
    return !is_full_;
  }
  void on_room_freed(const Scheduler& /*scheduler*/) override { is_full_ = false; }

  bool keeps_batch(const Scheduler& scheduler) const override {
    return is_full_ || !scheduler.has_seat_for_head() || awaits_end_of_batch(scheduler);
  }
  bool serves_in_order() const override { return true; }

  bool takes_turns(const EngineSettings& settings) const override {
    return settings.role == PoolRole::both &&
           (settings.data_parallel_size > 1 ? settings.prefill_delay_steps
                                            : settings.batch_wait_steps) > 0;
  }

  Turn next_turn(const RanksOutlook& outlook, const EngineSettings& settings) override {
    const bool holds = !outlook.has_partial_prompt &&
                       (outlook.ranks > 1 ? waits_for_other_ranks(outlook, settings)
                                          : waits_for_more_tokens(outlook, settings));
    return holds ? Turn::prompts_wait : Turn::free;
  }

 private:
  static bool may_evict(const Scheduler& scheduler) {
    return scheduler.settings().capacity_scheduler_policy == "max_utilization";
  }
  static bool awaits_end_of_batch(const Scheduler& scheduler) {
    return scheduler.running_requests() > scheduler.prefilling_requests() &&
           scheduler.settings().capacity_scheduler_policy == "static_batch";
  }

  /// Whether the head could get all its blocks, after those that hold some have got all theirs.
  bool fits_to_the_end(Scheduler& scheduler) {
    const KvManager& kv = scheduler.kv();
    const std::int64_t unshared =
        scheduler.final_blocks_of_holders() + scheduler.final_blocks(scheduler.head());
    may_share_ = may_share_ || (kv.is_caching() && !scheduler.head().request().content.empty());
    if (unshared <= kv.usable_blocks() || !may_share_) {
      return unshared <= kv.usable_blocks();
    }
    std::int64_t promised = unshared - scheduler.hit_of_head().shared_blocks;
    for (const Sequences* holders : scheduler.holder_lists()) {
      for (const Sequence& holder : *holders) {
        promised -= kv.held_blocks(holder.blocks, holder.computed_tokens);
      }
    }
    return promised <= kv.free_blocks();
  }

  /// `attention_dp_config`. Its timeout runs whether or not any prompt waits.
  bool waits_for_other_ranks(const RanksOutlook& outlook, const EngineSettings& settings) {
    const bool all_decode = outlook.decoding == outlook.ranks;
    if (outlook.with_prompts < outlook.ranks) {
      const bool waits = ++steps_unbalanced_ < settings.prefill_delay_steps && all_decode;
      steps_unbalanced_ = waits ? steps_unbalanced_ : 0;
      return waits;
    }
    steps_unbalanced_ = 0;
    return all_decode && waits_a_step(true, settings);
  }

  /// `batch_wait_timeout_iters` and `batch_wait_max_tokens_ratio`.
  bool waits_for_more_tokens(const RanksOutlook& outlook, const EngineSettings& settings) {
    const double enough_tokens =
        settings.batch_wait_max_tokens_ratio * static_cast<double>(settings.max_num_batched_tokens);
    return outlook.with_prompts > 0 && outlook.decoding > 0 &&
           waits_a_step(
               static_cast<double>(outlook.prompt_tokens + outlook.decode_tokens) < enough_tokens,
               settings);
  }

  bool waits_a_step(bool wants_more, const EngineSettings& settings) {
    const bool waits = wants_more && steps_batching_ < settings.batch_wait_steps;
    steps_batching_ = waits ? steps_batching_ + 1 : 0;
    return waits;
  }

  bool is_full_ = false;
  /// Whether any request so far could have blocks in common with another.
  bool may_share_ = false;
  std::int64_t steps_unbalanced_ = 0;
  std::int64_t steps_batching_ = 0;
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_trtllm_policy() {
  return std::make_unique<TrtllmPolicy>();
}

}  // namespace orrery
