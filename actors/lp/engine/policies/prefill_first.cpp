#include "lp/engine/policies/prefill_first.hpp"

namespace orrery {

void PrefillFirstPolicy::fill_batch(Scheduler& scheduler) {
  std::int64_t budget = scheduler.settings().max_num_batched_tokens;
  scheduler.continue_prompts(budget);
  scheduler.start_received(budget);
  while (budget > 0 && scheduler.has_seat_for_head() && has_room_for_head(scheduler) &&
         scheduler.admit_head(budget, Scheduler::Room::prompt)) {
  }
  if (scheduler.batch().prefills.empty()) {
    make_room_for_decoding(scheduler);
    scheduler.continue_running(budget);
  }
}

bool PrefillFirstPolicy::keeps_batch(const Scheduler& scheduler) const {
  // Decoding only takes blocks away, and with them hits.
  return !scheduler.can_admit_head(scheduler.settings().max_num_batched_tokens,
                                   Scheduler::Room::prompt);
}

std::unique_ptr<SchedulingPolicy> make_atom_policy() {
  return std::make_unique<PrefillFirstPolicy>();
}

}  // namespace orrery
