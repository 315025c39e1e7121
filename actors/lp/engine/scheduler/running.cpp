// The part of a step that goes on with the running requests, and preempts some for their sake.

#include <algorithm>
#include <utility>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

std::int64_t Scheduler::next_chunk(const Sequence& sequence, std::int64_t computed,
                                   std::int64_t shared_prefix_tokens, std::int64_t budget) const {
  const std::int64_t left = sequence.known_tokens - computed;
  const bool is_lifted = settings_.scheduler_rules.lifts_threshold_when_alone &&
                         (!settings_.enable_chunked_prefill || requests() <= 1);
  const std::int64_t threshold = is_lifted ? 0 : policy_->longest_chunk(settings_);
  const std::int64_t wanted = threshold > 0 ? std::min(left, threshold) : left;
  // Without chunked prefill a prompt starts only if the budget covers what it wants.
  const bool is_cut =
      settings_.enable_chunked_prefill || sequence.phase == Sequence::Phase::prefilling;
  std::int64_t chunk = is_cut ? std::min(wanted, budget) : wanted;
  chunk = chunk < wanted ? policy_->cut_chunk(chunk, settings_) : chunk;
  if (settings_.scheduler_rules.cuts_chunks_at_blocks && chunk < wanted &&
      settings_.block_size <= settings_.max_num_batched_tokens) {
    chunk -= leftover(chunk, settings_.block_size);
  }
  return left == 1 ? chunk : cut_at_state(sequence, computed, shared_prefix_tokens, chunk);
}

std::int64_t Scheduler::cut_at_state(const Sequence& sequence, std::int64_t computed,
                                     std::int64_t shared_prefix_tokens, std::int64_t chunk) const {
  const std::int64_t block = kv_.state_block_tokens();
  if (block == 0) {
    return chunk;
  }
  // State is saved only where a chunk ends, so chunks end with blocks until the last full one.
  if (!settings_.kv_rules.caches_only_checkpoints) {
    std::int64_t stop = sequence.known_tokens / block * block;
    if (settings_.kv_rules.saves_state_after_shared_prefix && shared_prefix_tokens > computed) {
      stop = shared_prefix_tokens;
    }
    return stop <= computed ? chunk : std::min(chunk / block * block, stop - computed);
  }
  const std::int64_t prompt_end =
      std::max<std::int64_t>(sequence.request().input_tokens, sequence.known_tokens - 1);
  if (computed >= prompt_end) {
    return chunk;
  }
  std::int64_t end = computed + chunk;
  const std::int64_t threshold = settings_.long_prefill_token_threshold;
  const bool fits_block =
      block <= settings_.max_num_batched_tokens && (threshold == 0 || block <= threshold);
  if (end < prompt_end && (fits_block || end / block * block > computed)) {
    end = std::max(computed, end / block * block);
  }
  for (const std::int64_t stop :
       {computed + block - 1, sequence.known_tokens - 1, shared_prefix_tokens}) {
    end = stop / block * block > computed ? std::min(end, stop / block * block) : end;
  }
  return end - computed;
}

bool Scheduler::has_blocks_for_decoding() const {
  const std::int64_t gain = next_gain();
  // Over several tokens this overstates the need of a request that finishes.
  std::int64_t needed = decoding_->blocks_needed(gain);
  if (needed > kv_.free_blocks() && gain > 1) {
    needed = 0;
    for (const Sequence& sequence : running_) {
      if (decodes_now(sequence)) {
        const std::int64_t computed = decoding_->computed_tokens(sequence);
        needed += kv_.blocks_to_grow(sequence.blocks, computed,
                                     std::min(computed + gain, sequence.final_tokens - 1));
      }
    }
  }
  return needed <= kv_.free_blocks();
}

SequenceRef Scheduler::first_prefilling() {
  auto sequence = running_.end();
  for (std::int64_t left = prefilling_; left > 0;) {
    left -= (--sequence)->phase == Sequence::Phase::prefilling ? 1 : 0;
  }
  return sequence;
}

void Scheduler::continue_running(std::int64_t& budget) {
  continues_prompt_ = false;
  if (running_.empty()) {
    return;
  }
  const std::int64_t gain = next_gain();
  Round round{budget, first_prefilling()};
  // Mostly, those that decode come first and all have room, so they need no visit. But with
  // priorities, a prompt may take one of them out of the step again.
  const auto decodes_come_first = [&] {
    return !by_priority_ && std::distance(round.next, running_.end()) == prefilling_ &&
           std::none_of(round.next, running_.end(),
                        [](const Sequence& one) { return one.is_paused; });
  };
  const bool decodes_in_bulk =
      !kv_.slides() && (prefilling_ == 0 || decodes_come_first()) &&
      (counts_drafts_ ? make_room_for_drafts(round.budget)
                      : decoding_->blocks_needed(gain) <= kv_.free_blocks());
  if (decodes_in_bulk) {
    round.budget -= decoding_->size() * (tokens_per_decode() + drafter_tokens_);
  } else {
    round.next = running_.begin();
    visit_running(round);
  }
  if (counts_drafts_) {
    note_common_room();
  }
  decode(gain, decodes_in_bulk && !counts_drafts_);
  if (round.next != running_.end()) {
    visit_running(round);
  }
  continues_prompt_ = !batch_.prefills.empty();
  budget = round.budget;
}

void Scheduler::visit_running(Round& round) {
  const std::int64_t whole_decode = tokens_per_decode();
  const std::int64_t reach = counts_drafts_ ? reach_of_drafts() : next_gain();
  while (round.next != running_.end()) {
    const auto sequence = round.next++;
    // Most decodes have their blocks and their budget, and need nothing else.
    if (decodes_now(*sequence) && round.budget >= whole_decode && !round.has_stopped &&
        decoding_->computed_tokens(*sequence) + reach <= sequence->blocks.steady_until_tokens) {
      round.budget -= whole_decode + drafter_tokens_;
    } else if (decodes_now(*sequence) || sequence->is_paused ||
               std::ranges::count(overrunning_, sequence) > 0) {
      continue_decode(sequence, round);
    } else if (sequence->phase == Sequence::Phase::prefilling) {
      continue_prompt(sequence, round);
    }
  }
}

void Scheduler::continue_decode(SequenceRef sequence, Round& round) {
  if (sequence->has_common_room) {
    decoding_->refresh(*sequence);
  }
  const std::int64_t computed = computed_tokens_of(*sequence);
  const PrefillChunk chunk = next_decode(*sequence, round.has_stopped ? 0 : round.budget);
  if (chunk.new_tokens > 0 &&
      make_room(sequence, computed, chunk.cached_tokens + chunk.new_tokens, round)) {
    if (std::exchange(sequence->is_paused, false)) {
      --prefilling_;
      sequence->lane = static_cast<std::uint32_t>(decoding_ - lanes_.data());
      decoding_->join(sequence);
      batch_.resumed.push_back(sequence);
    }
    const std::int64_t tokens = counts_drafts_ ? chunk.new_tokens : tokens_per_decode();
    round.budget -= tokens + drafter_tokens_;
    if (tokens < tokens_per_decode() || sequence->phase == Sequence::Phase::finishing) {
      odd_decodes_.push_back({sequence, tokens});
    }
  } else if (sequence->phase == Sequence::Phase::decoding) {
    // Unless it is paused, it catches up as a prompt with one token left.
    decoding_->leave(sequence);
    batch_.interrupted.push_back(sequence);
    sequence->phase = Sequence::Phase::prefilling;
    sequence->is_paused = settings_.scheduler_rules.schedules_drafts_as_tokens;
    sequence->last_chunk = {0, computed};
    sequence->rejected_tokens.reset();
    ++prefilling_;
  }
}

void Scheduler::continue_prompt(SequenceRef sequence, Round& round) {
  const std::int64_t computed = sequence->computed_tokens;
  const std::int64_t chunk =
      round.budget <= 0 || round.has_stopped
          ? 0
          : next_chunk(*sequence, computed, sequence->blocks.shared_prefix_tokens, round.budget);
  if (chunk > 0 && make_room(sequence, computed, computed + chunk, round)) {
    prefill(sequence, chunk, round.budget);
  } else if (settings_.scheduler_rules.schedules_drafts_as_tokens) {
    sequence->last_chunk = {0, computed};
  }
}

void Scheduler::continue_prompts(std::int64_t& budget) {
  for (auto sequence = first_prefilling(); sequence != running_.end() && budget > 0; ++sequence) {
    if (sequence->phase == Sequence::Phase::prefilling) {
      const std::int64_t chunk = next_chunk(*sequence, sequence->computed_tokens, 0, budget);
      if (chunk == 0) {
        return;
      }
      prefill(sequence, chunk, budget);
    }
  }
}

bool Scheduler::make_room(SequenceRef sequence, std::int64_t computed, std::int64_t tokens,
                          Round& round) {
  if (tokens <= sequence->blocks.steady_until_tokens) {
    return true;
  }
  kv_.slide(sequence->request(), sequence->blocks,
            settings_.kv_rules.keeps_window_for_steps_in_flight
                ? chunk_in_flight(*sequence, computed).cached_tokens
                : computed);
  // ATOM wants to see a free block one token before it takes it.
  const std::int64_t wanted = tokens + (defers_output_ ? 1 : 0);
  while (kv_.blocks_to_grow(sequence->blocks, computed, wanted) > kv_.free_blocks()) {
    const auto loser = victim();
    // KV that is pulled into its blocks could be overwritten by the step in flight.
    if (guards_pulls_ && chunk_in_flight(*loser, computed_tokens_of(*loser)).new_tokens > 0) {
      round.has_stopped = true;
      return false;
    }
    round.next = loser == round.next ? std::next(loser) : round.next;
    preempt(loser, unschedule(loser, *sequence, round.budget), End::front);
    if (loser == sequence) {
      if (settings_.scheduler_rules.own_victim_ends_step && round.next != running_.end()) {
        round.budget = 0;
      }
      // With the whole cache to itself, it is worth another try only if it got further this time.
      if (running_.empty() && in_transfer_.empty() && received_.empty()) {
        sequence->is_stuck = computed <= std::exchange(sequence->tokens_reached_alone, computed);
      }
      return false;
    }
  }
  kv_.grow(sequence->request(), sequence->blocks, computed, tokens);
  return true;
}

void Scheduler::decode(std::int64_t gain, bool allocates) {
  batch_.decodes = decoding_->next_batch();
  overrunning_.clear();
  if (!odd_decodes_.empty()) {
    schedule_odd_decodes(gain);
  }
  if (decoding_->size() == 0) {
    return;
  }
  if (!decoding_->cohorts().is_plain() || !batch_.decode_cohorts.is_plain()) {
    batch_.decode_cohorts = decoding_->cohorts();
  }
  if (settings_.enable_lora) {
    for (const auto& [adapter, requests] : decoding_->adapters()) {
      step_adapters_.add(adapter, requests * tokens_per_decode());
    }
  }
  ++decode_steps_;
  decoding_->count_engine_steps(1);
  for (std::int64_t gained = 0; gained < gain;) {
    const std::int64_t requests = decoding_->size();
    const std::int64_t steps = std::min(gain - gained, decoding_->steps_to_change());
    if (allocates) {
      kv_.allocate_in_bulk(decoding_->blocks_needed(steps));
    }
    gained += steps;
    totals_.generated_tokens += requests * steps;
    batch_.decoded_tokens += requests * steps;
    const std::size_t finished = batch_.finishing.size();
    decoding_->advance(steps, batch_.finishing);
    for (std::size_t next = finished; counts_drafts_ && next < batch_.finishing.size(); ++next) {
      note_last_decode(batch_.finishing[next], gained);
    }
  }
}

SequenceRef Scheduler::victim() {
  if (own_) {
    return own_victim();
  }
  return by_priority_ ? std::ranges::max_element(running_, {}, &Sequence::place)
                      : std::prev(running_.end());
}

PrefillChunk Scheduler::chunk_in_flight(const Sequence& sequence, std::int64_t computed) const {
  if (!settings_.async_scheduling) {
    return {0, computed};
  }
  if (is_after_last_chunk(sequence, computed)) {
    return sequence.last_chunk;
  }
  if (!counts_drafts_) {
    return {1, computed - 1};
  }
  return {tokens_per_decode(), computed - lanes_[sequence.lane].last_gain()};
}

std::int64_t Scheduler::cached_tokens_of(const Sequence& sequence) const {
  if (defers_output_) {
    return hashed_tokens_of(sequence);
  }
  const std::int64_t computed = computed_tokens_of(sequence);
  const PrefillChunk chunk = chunk_in_flight(sequence, computed);
  if (chunk.new_tokens == 0) {
    return computed;
  }
  // The tokens that the step in flight decodes or samples are not known yet. So a block whose name
  // depends on them cannot have been given it.
  if (!is_after_last_chunk(sequence, computed) || sequence.rejected_tokens) {
    return chunk.cached_tokens;
  }
  return computed -
         (sequence.phase == Sequence::Phase::prefilling ? 0 : kv_.name_lookahead_tokens());
}

std::int64_t Scheduler::unschedule(SequenceRef victim, const Sequence& needy,
                                   std::int64_t& budget) {
  const auto odd = std::ranges::find(odd_decodes_, victim, &OddDecode::sequence);
  // As in vLLM, a block has its name from when it is scheduled, even if it is never computed.
  if (odd != odd_decodes_.end() || (decodes_now(*victim) && victim->admission < needy.admission)) {
    budget += (odd == odd_decodes_.end() ? tokens_per_decode() : odd->tokens) + drafter_tokens_;
    std::erase_if(odd_decodes_, [&](const OddDecode& one) { return one.sequence == victim; });
    if (counts_drafts_ && settings_.async_scheduling) {
      return cached_tokens_of(*victim);
    }
    return computed_tokens_of(*victim) +
           (settings_.async_scheduling ? 0 : 1 - kv_.name_lookahead_tokens());
  }
  if (const auto own = std::ranges::find(batch_.prompts, victim); own != batch_.prompts.end()) {
    budget += victim->last_chunk.new_tokens + drafter_tokens_;
    batch_.prefills.erase(batch_.prefills.begin() + (own - batch_.prompts.begin()));
    batch_.prompts.erase(own);
    std::erase(batch_.prefilled, victim);
  }
  return cached_tokens_of(*victim);
}

}  // namespace orrery
