#include <algorithm>
#include <tuple>

#include "lp/engine/policies/prefill_first.hpp"

namespace orrery {
namespace {

/// SGLang's policy: it also keeps room for a share of what running requests will still produce,
/// and learns that share from running out.
class SglangPolicy : public PrefillFirstPolicy {
 public:
  bool keeps_batch(const Scheduler& scheduler) const override {
    return is_full_ || !scheduler.has_seat_for_head();
  }

  void on_room_freed(const Scheduler& scheduler) override {
    is_full_ = false;
    if (scheduler.is_idle()) {
      set_share(first_share, scheduler);
    }
  }

 private:
  // SGLang's defaults for its new-token ratio.
  static constexpr double first_share = 0.7;
  static constexpr double least_share = 0.098;
  static constexpr double share_decay_per_step = (first_share - least_share) / 600;
  static constexpr std::int64_t most_tokens_foreseen = 4096;
  static constexpr std::int64_t tokens_foreseen_after_retraction = 20;

  /// Having once found no room, SGLang does not look again until a request has left.
  bool has_room_for_head(Scheduler& scheduler) override {
    is_full_ = is_full_ || !fits_with_reserve(blocks_to_come(scheduler.head(), scheduler.kv()) -
                                                  scheduler.hit_of_head().shared_blocks,
                                              scheduler);
    return !is_full_;
  }

  static std::int64_t blocks_to_come(const Sequence& sequence, const KvManager& kv) {
    return kv.layout().blocks_for(
               std::min(sequence.known_tokens + most_tokens_foreseen, sequence.final_tokens - 1)) -
           kv.held_blocks(sequence.blocks, sequence.computed_tokens);
  }

  bool fits_with_reserve(std::int64_t blocks, Scheduler& scheduler) const {
    const KvManager& kv = scheduler.kv();
    std::int64_t spare = kv.free_blocks() - blocks;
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
    const auto decay =
        share_decay_per_step * static_cast<double>(scheduler.decode_steps() - share_set_at_);
    return std::max(least_share, share_ - decay) * static_cast<double>(foreseen) <=
           static_cast<double>(spare);
  }

  void make_room_for_decoding(Scheduler& scheduler) override {
    if (scheduler.has_blocks_for_decoding()) {
      return;
    }
    const auto outputs = [](SequenceRef sequence) {
      return sequence->known_tokens - sequence->request().input_tokens;
    };
    std::vector<SequenceRef> kept;
    std::list<Sequence>& running = scheduler.running();
    for (auto sequence = running.begin(); sequence != running.end(); ++sequence) {
      if (scheduler.decodes_now(*sequence)) {
        kept.push_back(sequence);
      }
    }
    std::ranges::sort(kept, {}, [&](SequenceRef sequence) {
      return std::tuple(-outputs(sequence), sequence->request().input_tokens, sequence->admission);
    });
    for (; !scheduler.has_blocks_for_decoding(); kept.pop_back()) {
      // Only the victim's prompt stays in the cache.
      scheduler.preempt(kept.back(), kept.back()->request().input_tokens, Scheduler::End::back);
    }
    std::int64_t produced = 0;
    std::int64_t asked_for = 1;
    for (const auto sequence : kept) {
      produced += outputs(sequence) + tokens_foreseen_after_retraction;
      asked_for += sequence->request().output_tokens;
    }
    set_share(std::min(1.0, static_cast<double>(produced) / static_cast<double>(asked_for)),
              scheduler);
    is_full_ = false;
  }

  void set_share(double share, const Scheduler& scheduler) {
    share_ = share;
    share_set_at_ = scheduler.decode_steps();
  }

  double share_ = first_share;
  std::int64_t share_set_at_ = 0;
  bool is_full_ = false;
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_sglang_policy() {
  return std::make_unique<SglangPolicy>();
}

}  // namespace orrery
