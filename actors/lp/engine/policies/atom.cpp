#include <algorithm>
#include <utility>

#include "lp/engine/policies/prefill_first.hpp"

namespace orrery {
namespace {

/// ATOM's policy. Under data parallelism, prompts wait until they are worth a step of all ranks.
class AtomPolicy : public PrefillFirstPolicy {
 public:
  bool keeps_batch(const Scheduler& scheduler) const override {
    // Decoding only takes blocks away, and with them hits.
    return !scheduler.can_admit_head(scheduler.settings().max_num_batched_tokens,
                                     Scheduler::Room::prompt);
  }

  /// A request that was preempted at its end may have outgrown what ATOM can schedule.
  void prepare_head(Scheduler& scheduler) override {
    const KvManager& kv = scheduler.kv();
    while (scheduler.has_waiting()) {
      const auto head = scheduler.waiting().begin();
      if (head->known_tokens <= scheduler.settings().max_model_len &&
          kv.layout().blocks_for(head->known_tokens) <= kv.usable_blocks()) {
        return;
      }
      scheduler.give_up(head);
    }
  }

  std::int64_t longest_chunk(const EngineSettings& settings) const override {
    return settings.enable_chunked_prefill ? settings.long_prefill_token_threshold : 0;
  }

  /// Chunks are cut in units. What is left of the budget below one is used only by an empty step.
  std::int64_t cut_chunk(std::int64_t budget, const EngineSettings& settings) const override {
    const std::int64_t whole = budget - budget % std::max<std::int64_t>(settings.block_size, 64);
    return whole == 0 && budget == settings.max_num_batched_tokens ? budget : whole;
  }

  bool takes_turns(const EngineSettings& settings) const override {
    return settings.role == PoolRole::both && settings.data_parallel_size > 1 &&
           settings.prefill_delay_steps > 0;
  }

  Turn next_turn(const RanksOutlook& outlook, const EngineSettings& settings) override {
    if (holds_prompts(outlook, settings)) {
      ++steps_held_;
      return Turn::prompts_wait;
    }
    steps_held_ = steps_without_growth_ = prompt_tokens_before_ = 0;
    return Turn::free;
  }

 private:
  // The defaults of ATOM's prefill delayer.
  static constexpr double full_cache = 0.9;
  static constexpr double worthwhile_fill = 0.9;
  static constexpr std::int64_t most_steps_without_growth = 10;

  bool holds_prompts(const RanksOutlook& outlook, const EngineSettings& settings) {
    if (outlook.with_prompts == 0 || outlook.decoding == 0 || outlook.has_partial_prompt ||
        outlook.fullest_cache >= full_cache || steps_held_ >= settings.prefill_delay_steps) {
      return false;
    }
    if (outlook.with_prompts < outlook.ranks) {
      return true;
    }
    const bool has_grown =
        outlook.prompt_tokens > std::exchange(prompt_tokens_before_, outlook.prompt_tokens);
    steps_without_growth_ = has_grown ? 0 : steps_without_growth_ + 1;
    return steps_without_growth_ < most_steps_without_growth &&
           static_cast<double>(outlook.prompt_tokens) <
               worthwhile_fill *
                   static_cast<double>(outlook.ranks * settings.max_num_batched_tokens);
  }

  std::int64_t steps_held_ = 0;
  std::int64_t steps_without_growth_ = 0;
  std::int64_t prompt_tokens_before_ = 0;
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_atom_policy() {
  return std::make_unique<AtomPolicy>();
}

}  // namespace orrery
