// How drafts are scheduled. See "Drafts" in docs/scheduler.md.

#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

std::int64_t Scheduler::gain_in_step(std::int64_t step) const {
  const double length = settings_.speculative.acceptance_length;
  const auto gained_in = [&](std::int64_t count) {
    return static_cast<std::int64_t>(static_cast<double>(count) * length);
  };
  return length == 1 ? 1 : gained_in(step + 1) - gained_in(step);
}

PrefillChunk Scheduler::next_decode(const Sequence& sequence, std::int64_t budget) const {
  const std::int64_t computed = computed_tokens_of(sequence);
  if (!counts_drafts_) {
    return {budget < tokens_per_decode()
                ? 0
                : std::min(next_gain(), sequence.final_tokens - 1 - computed),
            computed};
  }
  const PrefillChunk before = chunk_in_flight(sequence, computed);
  const std::int64_t assumed = before.cached_tokens + before.new_tokens;
  return {std::min({tokens_per_decode(), budget, settings_.max_model_len - 1 - assumed}), assumed};
}

bool Scheduler::make_room_for_drafts(std::int64_t& budget) {
  const std::int64_t tokens = tokens_per_decode();
  const std::int64_t each = tokens + drafter_tokens_;
  if ((decoding_->size() + std::ssize(overrunning_)) * each - drafter_tokens_ > budget) {
    return false;
  }
  unsteady_ = overrunning_;
  decoding_->list_unsteady(reach_of_drafts(), unsteady_);
  std::int64_t blocks = 0;
  for (const auto sequence : unsteady_) {
    const PrefillChunk chunk = next_decode(*sequence, tokens);
    blocks += kv_.blocks_to_grow(sequence->blocks, 0, chunk.cached_tokens + tokens);
    if (chunk.new_tokens < tokens || blocks > kv_.free_blocks()) {
      return false;
    }
  }
  for (const auto sequence : unsteady_) {
    kv_.grow(sequence->request(), sequence->blocks, 0,
             next_decode(*sequence, tokens).cached_tokens + tokens);
  }
  for (const auto sequence : overrunning_) {
    odd_decodes_.push_back({sequence, tokens});
    budget -= each;
  }
  return true;
}

void Scheduler::add_overrun(const Sequence& sequence, std::int64_t tokens) {
  const std::int64_t window = kv_.layout().window_tokens;
  ++batch_.overruns.decode_requests;
  batch_.overruns.decode_context_tokens += sequence.known_tokens;
  batch_.overruns.decode_window_tokens += std::min(sequence.known_tokens, window);
  batch_.overruns.decode_requests_in_window += sequence.known_tokens <= window ? 1 : 0;
  step_adapters_.add(sequence.adapter, tokens);
}

void Scheduler::schedule_odd_decodes(std::int64_t gain) {
  for (const OddDecode& odd : odd_decodes_) {
    Sequence& sequence = *odd.sequence;
    if (sequence.phase == Sequence::Phase::finishing) {
      sequence.overruns = true;
      add_overrun(sequence, odd.tokens);
      continue;
    }
    step_adapters_.add(sequence.adapter, odd.tokens - tokens_per_decode());
    decoding_->leave(odd.sequence);
    sequence.last_chunk = {odd.tokens, sequence.computed_tokens};
    sequence.rejected_tokens = static_cast<std::int32_t>(
        odd.tokens - std::min({gain, odd.tokens, sequence.final_tokens - sequence.known_tokens}));
    // All members of the set gain alike, so one that gains less is set back first.
    const std::int64_t shortfall = std::max<std::int64_t>(0, gain - odd.tokens);
    sequence.computed_tokens -= shortfall;
    sequence.known_tokens -= shortfall;
    totals_.generated_tokens -= shortfall;
    batch_.decoded_tokens -= shortfall;
    decoding_->join(odd.sequence);
  }
  odd_decodes_.clear();
}

void Scheduler::note_last_decode(SequenceRef sequence, std::int64_t steps) {
  if (!is_after_last_chunk(*sequence, sequence->computed_tokens)) {
    sequence->last_chunk = {tokens_per_decode(), sequence->computed_tokens - steps};
    sequence->rejected_tokens = static_cast<std::int32_t>(tokens_per_decode() - steps);
  }
  // Of a step in flight, the scheduler can count on only one token.
  if (settings_.async_scheduling && lanes_.size() == 1 &&
      sequence->computed_tokens > sequence->last_chunk.cached_tokens + 1) {
    overrunning_.push_back(sequence);
  }
}

std::int64_t Scheduler::padding_for(const Sequence& sequence, std::int64_t computed) const {
  const std::int64_t tokens = tokens_per_decode();
  const bool pads = counts_drafts_ && sequence.known_tokens == computed + 1 && !continues_prompt_ &&
                    (computed > 0 || batch_.decode_requests() > 0) &&
                    computed + tokens < settings_.max_model_len &&
                    tokens + drafter_tokens_ <= settings_.max_num_batched_tokens &&
                    cut_at_state(sequence, computed, 0, tokens) == tokens;
  return pads ? tokens - 1 : 0;
}

}  // namespace orrery
