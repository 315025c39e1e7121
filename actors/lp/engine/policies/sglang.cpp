#include "lp/engine/policies/sglang.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

namespace orrery {

/// A request keeps its row in the table of tokens while its KV moves. A small decode pool has
/// spare rows for that.
Seats SglangPolicy::seats(const EngineSettings& settings) const {
  const std::int64_t most = settings.max_num_seqs;
  return {most, settings.role == PoolRole::decode && most <= 32 ? 3 * most : most};
}

bool SglangPolicy::keeps_batch(const Scheduler& scheduler) const {
  return !scheduler.has_head() || (!scheduler.settings().serves_by_priority() &&
                                   (is_full_ || !scheduler.has_seat_for_head()));
}

bool SglangPolicy::takes_turns(const EngineSettings& settings) const {
  return settings.data_parallel_size > 1 &&
         (settings.role == PoolRole::decode
              ? settings.scheduler_rules.adoption_takes_a_step
              : settings.prefill_delay_steps > 0 || settings.tokens_per_decode() > 1);
}

Turn SglangPolicy::next_turn(const RanksOutlook& outlook, const EngineSettings& settings) {
  if (settings.role == PoolRole::decode) {
    return outlook.only_decoding > 0 ? Turn::adopters_wait : Turn::free;
  }
  // The prefill delayer. With nothing to decode, its passes take no time.
  const bool is_mixed = outlook.with_prompts > 0 && outlook.with_prompts < outlook.ranks;
  if (is_mixed && outlook.decoding > 0 && !outlook.has_partial_prompt &&
      ++steps_delayed_ < settings.prefill_delay_steps) {
    return Turn::prompts_wait;
  }
  steps_delayed_ = 0;
  // Ranks that draft cannot do so beside one that prefills.
  const bool prefills = outlook.with_prompts > 0 || outlook.has_partial_prompt;
  return prefills && settings.tokens_per_decode() > 1 ? Turn::decodes_wait : Turn::free;
}

std::vector<SequenceRef> SglangPolicy::outranked_by_head(Scheduler& scheduler) {
  constexpr std::int64_t default_threshold = 10;
  const EngineSettings& settings = scheduler.settings();
  std::vector<SequenceRef> outranked;
  if (!settings.serves_by_priority() || settings.role != PoolRole::both) {
    return outranked;
  }
  const std::int64_t safe_priority =
      scheduler.head().place.priority +
      settings.priority_preemption_threshold.value_or(default_threshold);
  Sequences& running = scheduler.running();
  for (auto sequence = running.begin(); sequence != running.end(); ++sequence) {
    const bool has_last_token_in_flight = sequence->phase == Sequence::Phase::finishing &&
                                          settings.async_scheduling && !sequence->is_aborted;
    if (sequence->place.priority > safe_priority &&
        (scheduler.decodes_now(*sequence) || has_last_token_in_flight)) {
      outranked.push_back(sequence);
    }
  }
  std::ranges::sort(outranked, std::greater(), [](SequenceRef one) { return one->place; });
  return outranked;
}

std::vector<SequenceRef> SglangPolicy::retraction_order(Scheduler& scheduler) {
  std::vector<SequenceRef> order;
  Sequences& running = scheduler.running();
  for (auto sequence = running.begin(); sequence != running.end(); ++sequence) {
    if (scheduler.decodes_now(*sequence)) {
      order.push_back(sequence);
    }
  }
  const bool lags = scheduler.settings().scheduler_rules.projects_decodes;
  std::ranges::sort(order, {}, [&](SequenceRef sequence) {
    const std::int64_t input = sequence->request().input_tokens;
    const std::int64_t tokens = lags ? scheduler.seen_tokens(*sequence) : sequence->known_tokens;
    return std::tuple(input - tokens, input, sequence->admission);
  });
  return order;
}

namespace {

/// SGLang 0.5, and the pools of any release that have a role. It keeps room for a share of what
/// running requests will still produce, and learns that share from running out.
class SglangReservingPolicy : public SglangPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override {
    is_full_ = is_full_ && !scheduler.settings().serves_by_priority();
    SglangPolicy::fill_batch(scheduler);
  }

  bool has_room_for_head(Scheduler& scheduler) override {
    const EngineSettings& settings = scheduler.settings();
    is_full_ = is_full_ || !(settings.role == PoolRole::decode ? fits_for_decoding(scheduler)
                             : settings.enable_prefix_caching  ? fits_with_reserve(scheduler)
                                                               : fits_at_every_peak(scheduler));
    return !is_full_;
  }

  void on_room_freed(const Scheduler& scheduler) override {
    is_full_ = false;
    if (scheduler.is_idle()) {
      share_.reset();
      share_set_at_ = scheduler.decode_steps();
    }
  }

 private:
  // SGLang's defaults for its new-token ratio.
  static constexpr double first_share = 0.7;
  static constexpr double least_share = 0.098;
  static constexpr double share_decay_per_step = (first_share - least_share) / 600;
  static constexpr double caution_with_ranks = 0.3;

  void prepare_head(Scheduler& scheduler) override {
    if (scheduler.has_head() && !scheduler.has_seat_for_head() && !is_full_ &&
        scheduler.batch().decodes.requests == 0) {
      if (const auto outranked = outranked_by_head(scheduler); !outranked.empty()) {
        scheduler.retract(outranked.front());
      }
    }
  }

  /// `max_prefill_tokens` never holds the step's first prompt back. Without the radix cache, the
  /// prompt that passes the limit still gets in.
  bool has_step_room_for_head(const Scheduler& scheduler) const override {
    const EngineSettings& settings = scheduler.settings();
    if (settings.max_prefill_tokens == 0 || !scheduler.has_waiting() ||
        scheduler.batch().prefills.empty()) {
      return true;
    }
    const std::int64_t own = settings.enable_prefix_caching
                                 ? scheduler.head().known_tokens - scheduler.hit_of_head().tokens
                                 : 0;
    return scheduler.batch().prefill_tokens() + own < settings.max_prefill_tokens;
  }

  /// A decode pool keeps the same room for each request, however long its output.
  static bool fits_for_decoding(const Scheduler& scheduler) {
    const KvLayout& layout = scheduler.kv().layout();
    const std::int64_t tokens = scheduler.head().known_tokens;
    const std::int64_t prompt = layout.blocks_for(tokens);
    const std::int64_t reserve =
        layout.blocks_for(tokens + scheduler.settings().num_reserved_decode_tokens) - prompt;
    return scheduler.holders() == 0 ||
           prompt - scheduler.hit_of_head().shared_blocks + (scheduler.holders() + 1) * reserve <=
               scheduler.kv().free_blocks();
  }

  /// Without the radix cache, requests of known length are admitted only if none will be retracted.
  /// The cache is fullest just before one of them ends.
  static bool fits_at_every_peak(Scheduler& scheduler) {
    const KvManager& kv = scheduler.kv();
    const Sequence& head = scheduler.head();
    const std::int64_t count = scheduler.running_requests() + 1;
    const std::int64_t groups = std::ssize(kv.layout().groups);
    // Mostly all fit at their full length, with blocks to spare for the rounding below.
    if (count == 1 ||
        scheduler.final_blocks_of_holders() + scheduler.final_blocks(head) + 4 * groups * count <=
            kv.usable_blocks()) {
      return true;
    }
    // The tokens that each will still produce, and those that it has.
    std::vector<std::pair<std::int64_t, std::int64_t>> lengths{
        {head.final_tokens - head.known_tokens, head.known_tokens}};
    for (const Sequence& sequence : scheduler.running()) {
      lengths.emplace_back(sequence.final_tokens - sequence.known_tokens, sequence.known_tokens);
    }
    std::ranges::sort(lengths);
    const std::int64_t block_tokens = kv.layout().groups.back().block_tokens;
    std::int64_t free_tokens =
        (kv.free_blocks() - kv.layout().blocks_for(head.known_tokens)) * block_tokens / groups;
    std::int64_t alive = count;
    for (const auto& [to_come, had] : lengths) {
      if (free_tokens <= (to_come + 1) * alive--) {
        return false;
      }
      free_tokens += had;
    }
    return true;
  }

  static std::int64_t blocks_to_come(const Sequence& sequence, const KvManager& kv) {
    return kv.layout().blocks_for(
               std::min(sequence.known_tokens + most_tokens_foreseen, sequence.final_tokens - 1)) -
           kv.held_blocks(sequence.blocks, sequence.computed_tokens);
  }

  bool fits_with_reserve(Scheduler& scheduler) const {
    const KvManager& kv = scheduler.kv();
    std::int64_t spare = kv.free_blocks() - blocks_to_come(scheduler.head(), kv) +
                         scheduler.hit_of_head().shared_blocks;
    if (spare >= scheduler.running_requests() * 2 * kv.layout().blocks_for(most_tokens_foreseen)) {
      return true;
    }
    std::int64_t foreseen = 0;
    for (const Sequence& sequence : scheduler.running()) {
      if (sequence.phase == Sequence::Phase::decoding) {
        foreseen += blocks_to_come(sequence, kv);
      } else {
        spare -= blocks_to_come(sequence, kv);
      }
    }
    const double caution = scheduler.settings().data_parallel_size > 1 ? caution_with_ranks : 1;
    const auto decay = caution * share_decay_per_step *
                       static_cast<double>(scheduler.decode_steps() - share_set_at_);
    const double share =
        std::max(caution * least_share, share_.value_or(caution * first_share) - decay);
    return share * static_cast<double>(foreseen) <= static_cast<double>(spare);
  }

  void make_room_for_decoding(Scheduler& scheduler) override {
    if (scheduler.has_blocks_for_decoding()) {
      return;
    }
    const auto outputs = [](SequenceRef sequence) {
      return sequence->known_tokens - sequence->request().input_tokens;
    };
    std::vector<SequenceRef> kept = retraction_order(scheduler);
    for (; !scheduler.has_blocks_for_decoding(); kept.pop_back()) {
      scheduler.put_own_victim_last(kept);
      // Only the victim's prompt stays in the cache.
      scheduler.preempt(kept.back(), kept.back()->request().input_tokens, Scheduler::End::back);
    }
    std::int64_t produced = 0;
    std::int64_t asked_for = 1;
    for (const auto sequence : kept) {
      produced += outputs(sequence) + tokens_foreseen_after_retraction;
      asked_for += sequence->request().output_tokens;
    }
    share_ = std::min(1.0, static_cast<double>(produced) / static_cast<double>(asked_for));
    share_set_at_ = scheduler.decode_steps();
    is_full_ = false;
  }

  /// Absent until it has been learnt.
  std::optional<double> share_;
  std::int64_t share_set_at_ = 0;
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_sglang_policy() {
  return std::make_unique<SglangReservingPolicy>();
}

}  // namespace orrery
