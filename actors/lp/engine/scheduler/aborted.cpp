// How SGLang and ATOM end a request early. One that is aborted ends only with its next token. Its
// client is gone at once, so a copy of it runs on, which nothing outside the scheduler knows of.

#include <algorithm>
#include <utility>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

void Scheduler::leave_running_copy(SequenceRef sequence) {
  const auto copy = running_.insert(sequence, *sequence);
  sequence->blocks = {};
  copy->is_aborted = true;
  if (copy->phase == Sequence::Phase::decoding) {
    decoding_->refresh(*copy);
    copy->last_step = has_token_in_flight(*copy) ? steps_ - 1 : 0;
  }
  if (copy->phase == Sequence::Phase::prefilling) {
    ++prefilling_;
  } else {
    copy->phase = Sequence::Phase::finishing;
  }
  slots_.running.add(copy->adapter, 1);
  std::ranges::replace(unpublished_, sequence, copy);
  aborted_.push_back(copy);
}

void Scheduler::decode_aborted() {
  for (const auto sequence : aborted_) {
    const std::int64_t computed = sequence->computed_tokens;
    // SGLang leaves out a request whose last token is in flight.
    const bool is_over = !defers_output_ && sequence->known_tokens >= sequence->final_tokens;
    if (sequence->phase != Sequence::Phase::finishing || is_over) {
      continue;
    }
    if (kv_.blocks_to_grow(sequence->blocks, computed, computed + 1) <= kv_.free_blocks()) {
      kv_.grow(sequence->request(), sequence->blocks, computed, computed + 1);
      add_overrun(*sequence, tokens_per_decode());
      // ATOM makes no place for a further token of such a request.
      sequence->computed_tokens += defers_output_ ? 0 : 1;
      sequence->known_tokens += defers_output_ ? 0 : 1;
    }
    sequence->last_step = sequence->last_step > 0 ? sequence->last_step : steps_;
  }
}

void Scheduler::end_aborted() {
  std::erase_if(aborted_, [&](SequenceRef sequence) {
    const bool is_evicted = sequence->phase == Sequence::Phase::evicted;
    if (!is_evicted &&
        (sequence->last_step == 0 || sequence->last_step + settings_.steps_in_flight() > steps_)) {
      return false;
    }
    slots_.running.add(sequence->adapter, is_evicted ? 0 : -1);
    release(*sequence, defers_output_ ? sequence->known_tokens : sequence->computed_tokens);
    (is_evicted ? evicted_ : running_).erase(sequence);
    policy_->on_room_freed(*this);
    return true;
  });
}

void Scheduler::give_up(SequenceQueue::Position sequence) {
  given_up_.push_back(sequence->request().attempt_id());
  waiting_.take(sequence, evicted_)->phase = Sequence::Phase::evicted;
}

void Scheduler::end_given_up() {
  for (const AttemptId attempt : std::exchange(given_up_, {})) {
    for (const Sequence& sequence : abort(attempt)) {
      batch_.failed.push_back({sequence.request(), Outcome::exceeds_kv_cache});
    }
  }
}

}  // namespace orrery
