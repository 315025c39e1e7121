#include "lp/engine/policies/prefill_first.hpp"

#include <algorithm>

namespace orrery {

void PrefillFirstPolicy::fill_batch(Scheduler& scheduler) {
  std::int64_t budget = scheduler.settings().max_num_batched_tokens;
  const bool may_decode =
      scheduler.turn() != Turn::decodes_wait &&
      (scheduler.turn() != Turn::adopters_wait || scheduler.batch().adopted.empty());
  const bool mixes = scheduler.settings().enable_mixed_chunk && may_decode;
  if (mixes) {
    make_room_for_decoding(scheduler);
    budget =
        std::max(budget, scheduler.decoding_requests() * scheduler.settings().tokens_per_decode());
    scheduler.continue_running(budget);
  } else {
    scheduler.continue_prompts(budget);
  }
  scheduler.start_received(budget);
  for (bool admits = !scheduler.batch().has_preempted;
       admits && has_step_room_for_head(scheduler);) {
    if (budget > 0 && scheduler.turn() != Turn::prompts_wait) {
      prepare_head(scheduler);
    }
    admits = scheduler.admit_head(budget, Scheduler::Room::prompt);
  }
  if (may_decode && !mixes && scheduler.batch().prefills.empty()) {
    make_room_for_decoding(scheduler);
    scheduler.continue_decoding();
  }
}

}  // namespace orrery
