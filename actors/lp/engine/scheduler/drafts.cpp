// How drafts are scheduled. See "Drafts" in docs/scheduler.md.

#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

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
  if (!covers_drafts(decoding_->size() + std::ssize(overrunning_), budget)) {
    return false;
  }
  const std::int64_t common_blocks = decoding_->blocks_for_room(room_ahead());
  if (common_blocks > kv_.free_blocks() ||
      ((!overrunning_.empty() || !decoding_->apart().empty()) &&
       !make_room_apart(kv_.free_blocks() - common_blocks, budget))) {
    return false;
  }
  kv_.allocate_in_bulk(common_blocks);
  return true;
}

bool Scheduler::make_room_apart(std::int64_t free_blocks, std::int64_t& budget) {
  const std::int64_t tokens = tokens_per_decode();
  const auto for_each_unsteady = [&](const auto& visit) {
    std::ranges::for_each(overrunning_, visit);
    for (const auto sequence : decoding_->apart()) {
      if (decoding_->computed_tokens(*sequence) + reach_of_drafts() >
          sequence->blocks.steady_until_tokens) {
        visit(sequence);
      }
    }
  };
  bool is_cut = false;
  for_each_unsteady([&](SequenceRef sequence) {
    const PrefillChunk chunk = next_decode(*sequence, tokens);
    free_blocks -= kv_.blocks_to_grow(sequence->blocks, 0, chunk.cached_tokens + tokens);
    is_cut = is_cut || chunk.new_tokens < tokens;
  });
  if (is_cut || free_blocks < 0) {
    return false;
  }
  for_each_unsteady([&](SequenceRef sequence) {
    kv_.grow(sequence->request(), sequence->blocks, 0,
             next_decode(*sequence, tokens).cached_tokens + tokens);
  });
  for (const auto sequence : overrunning_) {
    odd_decodes_.push_back({sequence, tokens});
    budget -= tokens + drafter_tokens_;
  }
  return true;
}

void Scheduler::note_common_room() {
  // Near `max_model_len`, drafts and the room for them are cut.
  decoding_->note_room(room_ahead(),
                       settings_.max_model_len - reach_of_drafts() - tokens_per_decode());
}

void Scheduler::add_overrun(const Sequence& sequence, std::int64_t tokens) {
  const std::int64_t window = kv_.layout().window_tokens;
  ++batch_.overruns.requests;
  batch_.overruns.context_tokens += sequence.known_tokens;
  batch_.overruns.window_tokens += std::min(sequence.known_tokens, window);
  batch_.overruns.requests_in_window += sequence.known_tokens <= window ? 1 : 0;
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
