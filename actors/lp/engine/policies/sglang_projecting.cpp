#include <algorithm>
#include <iterator>

#include "lp/engine/policies/sglang.hpp"
#include "lp/engine/policies/sglang_admission.hpp"

namespace orrery {
namespace {

/// SGLang from 1.0, for requests of known length. It admits one if the cache will hold all to their
/// ends. So only the rounding of pages makes it retract.
class SglangProjectingPolicy : public SglangPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override {
    const EngineSettings& settings = scheduler.settings();
    const bool had_decodes = scheduler.running_requests() > scheduler.prefilling_requests();
    is_full_ = is_full_ && had_decodes && !settings.serves_by_priority();
    if (scheduler.prefilling_requests() > 0 ||
        (!is_full_ && scheduler.has_waiting() &&
         (scheduler.has_seat_for_head() || settings.serves_by_priority()))) {
      add_prompts(scheduler);
    }
    if (is_full_) {
      scheduler.note_obstacle(Obstacle::kv_cache);
    }
    const bool prefills = !scheduler.batch().prefills.empty();
    const bool may_decode = scheduler.turn() != Turn::decodes_wait;
    if (!prefills && (may_decode || scheduler.has_partial_prompt())) {
      decode(scheduler);
    } else if (may_decode && settings.enable_mixed_chunk && settings.enable_chunked_prefill &&
               has_room_to_decode(scheduler)) {
      scheduler.continue_decoding();
      is_full_ = false;
    }
    // The mark is kept on the batch of decoding requests, and not beside a prompt that is part-way.
    is_full_ = is_full_ && had_decodes && !scheduler.has_partial_prompt();
  }

  /// Other ranks may ask this between two steps.
  bool has_room_for_head(Scheduler& scheduler) override {
    return is_admitting_ ||
           (!is_full_ &&
            SglangAdmission(scheduler, misses_).head_fits(scheduler.hit_of_head(), {}));
  }

 private:
  // Every so many looks at the queue, SGLang renews the prefixes of the first requests in it.
  static constexpr std::int64_t looks_between_renewals = 32;
  static constexpr std::ptrdiff_t most_renewed = 128;

  void add_prompts(Scheduler& scheduler) {
    const Sequences& waiting = scheduler.waiting();
    if (!waiting.empty() && looks_++ % looks_between_renewals == 0) {
      for (auto next = std::next(waiting.begin(), std::min(std::ssize(waiting), most_renewed));
           next != waiting.begin();) {
        --next;
        scheduler.kv().renew(next->request(), next->known_tokens);
      }
    }
    is_admitting_ = true;
    is_full_ = SglangAdmission(scheduler, misses_).fill_step();
    is_admitting_ = false;
    if (waiting.empty()) {
      misses_.clear();
    }
  }

  /// SGLang finds this out by evicting, so a no leaves nothing in the cache.
  static bool has_room_to_decode(Scheduler& scheduler) {
    const bool has_room = scheduler.has_blocks_for_decoding();
    if (!has_room) {
      scheduler.kv().keep_vacant(scheduler.kv().usable_blocks());
    }
    return has_room;
  }

  void decode(Scheduler& scheduler) {
    if (!has_room_to_decode(scheduler)) {
      is_full_ = false;
      if (scheduler.has_finishing()) {
        return;  // They free their blocks when the step in flight ends.
      }
      const std::int64_t page = scheduler.settings().block_size;
      std::vector<SequenceRef> kept = retraction_order(scheduler);
      do {
        scheduler.put_own_victim_last(kept);
        scheduler.retract(kept.back());
        // The last one lacks room only for a prompt that is part-way, and SGLang fails it.
        if (kept.size() == 1 && scheduler.running_requests() == scheduler.prefilling_requests()) {
          scheduler.give_up(kept.back());
        }
        kept.pop_back();
        scheduler.kv().keep_vacant(
            (std::ssize(kept) * tokens_foreseen_after_retraction + page - 1) / page);
      } while (!has_room_to_decode(scheduler));
    }
    scheduler.continue_decoding();
  }

  SglangAdmission::Misses misses_;
  std::int64_t looks_ = 0;
  bool is_admitting_ = false;
};

}  // namespace

std::unique_ptr<SchedulingPolicy> make_sglang_projecting_policy() {
  return std::make_unique<SglangProjectingPolicy>();
}

}  // namespace orrery
