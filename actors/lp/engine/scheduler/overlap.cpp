// The operations of SGLang and ATOM, which compose a step before they have seen the tokens of the
// one before it.

#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

bool Scheduler::has_token_in_flight(const Sequence& sequence) const {
  return settings_.async_scheduling && sequence.phase != Sequence::Phase::prefilling &&
         sequence.phase != Sequence::Phase::waiting &&
         std::max(sequence.prompt_step, last_decode_step_) + 1 == steps_;
}

void Scheduler::publish_prompts(bool with_step_in_flight) {
  std::erase_if(unpublished_, [&](SequenceRef sequence) {
    if (!with_step_in_flight && has_token_in_flight(*sequence) &&
        sequence->prompt_step + 1 == steps_) {
      return false;
    }
    const PrefillChunk& chunk = sequence->last_chunk;
    kv_.publish(sequence->request(), sequence->blocks, chunk.cached_tokens + chunk.new_tokens);
    return true;
  });
}

bool Scheduler::continue_prompt(std::int64_t budget) {
  const auto sequence = first_prefilling();
  const std::int64_t computed = sequence->computed_tokens;
  const std::int64_t tokens = std::min(sequence->known_tokens, computed + budget);
  if (budget <= 0 || kv_.blocks_to_grow(sequence->blocks, computed, tokens) > kv_.free_blocks()) {
    return false;
  }
  kv_.grow(sequence->request(), sequence->blocks, computed, tokens);
  prefill(sequence, tokens - computed, budget);
  return true;
}

std::int64_t Scheduler::blocks_to_spare() const {
  return defers_output_
             ? std::ssize(kv_.layout().groups) * (1 + std::ssize(finishing_) + std::ssize(aborted_))
             : 0;
}

void Scheduler::continue_decoding() {
  const std::int64_t gain = next_gain();
  const std::int64_t free_before = kv_.free_blocks();
  const bool decodes_in_bulk =
      !kv_.slides() && decoding_->blocks_needed(gain) + blocks_to_spare() <= free_before;
  for (Round round{.next = running_.begin()}; !decodes_in_bulk && round.next != running_.end();) {
    const auto sequence = round.next++;
    const std::int64_t computed = computed_tokens_of(*sequence);
    if (decodes_now(*sequence)) {
      make_room(sequence, computed, std::min(computed + gain, sequence->final_tokens - 1), round);
    } else if (defers_output_ && sequence->phase == Sequence::Phase::finishing) {
      make_room(sequence, computed, computed + 1, round);
    }
  }
  for (std::size_t next = 0; defers_output_ && next < finishing_.size(); ++next) {
    Sequence& sequence = *finishing_[next];
    kv_.grow(sequence.request(), sequence.blocks, sequence.computed_tokens, sequence.known_tokens);
    add_overrun(sequence, tokens_per_decode());
  }
  decode(gain, decodes_in_bulk);
  decode_aborted();
  // SGLang evicts enough for each request to begin a page.
  kv_.keep_vacant(batch_.decode_requests() - (free_before - kv_.free_blocks()));
}

void Scheduler::retract(SequenceRef victim) {
  const std::int64_t lost_tokens = has_token_in_flight(*victim) ? 1 : 0;
  // Only its prompt stays in the cache, if SGLang had got as far as to put it there.
  const bool is_published = std::ranges::count(unpublished_, victim) == 0;
  preempt(victim, is_published ? victim->request().input_tokens : 0, End::back, true);
  victim->known_tokens -= lost_tokens;
  totals_.generated_tokens -= lost_tokens;
}

std::int64_t Scheduler::hashed_tokens_of(const Sequence& sequence) const {
  if (sequence.phase != Sequence::Phase::prefilling && !has_token_in_flight(sequence)) {
    return computed_tokens_of(sequence) + 1;
  }
  return sequence.prompt_step + 1 == steps_
             ? sequence.last_chunk.cached_tokens + sequence.last_chunk.new_tokens
             : computed_tokens_of(sequence);
}

}  // namespace orrery
