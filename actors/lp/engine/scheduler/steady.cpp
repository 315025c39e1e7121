// Steps that only decode the same requests, which the engine passes over without composing them.

#include <algorithm>
#include <functional>
#include <utility>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

std::int64_t Scheduler::steady_steps(std::int64_t limit) const {
  if (prefilling_ > 0 || can_start_received() || !unfreed_.empty() || !aborted_.empty() ||
      has_given_up()) {
    return 0;
  }
  if (decoding_->size() == 0) {
    return is_idle() && batch_.empty() ? limit : 0;
  }
  // Others may hit a prompt from when it is published, and its duplicates are freed then.
  const auto is_shared = [](SequenceRef one) { return !one->request().content.empty(); };
  if (sorts_this_step() || !policy_->keeps_batch(*this) ||
      std::ranges::any_of(unpublished_, is_shared)) {
    return 0;
  }
  std::int64_t blocks = kv_.free_blocks() - blocks_to_spare();
  if (tokens_per_decode() == 1) {
    return decoding_->steps_within(blocks, std::min(limit, decoding_->steps_to_change()));
  }
  if (counts_drafts_) {
    if (!decoding_->apart().empty() || !overrunning_.empty() ||
        !covers_drafts(decoding_->size(), settings_.max_num_batched_tokens - drafter_tokens_)) {
      return 0;
    }
    blocks -= decoding_->most_blocks_needed(reach_of_drafts());
  }
  if (kv_.slides() || blocks < 0) {
    return 0;
  }
  const std::int64_t steps =
      std::min(limit, decoding_->engine_steps_within(decoding_->steps_to_change() - 1) + 1);
  return decoding_->engine_steps_within(decoding_->steps_within(blocks, decoding_->gain_in(steps)));
}

BatchView Scheduler::next_steady_batch() const {
  BatchView batch = decoding_->next_batch().view();
  if (settings_.enable_lora) {
    batch.lora = decoding_->adapters().work();
    batch.lora.tokens *= tokens_per_decode();
  }
  return batch;
}

void Scheduler::skip(std::int64_t steps) {
  if (!unpublished_.empty()) {
    publish_prompts(true);
  }
  steps_ += steps;
  if (decoding_->size() == 0) {
    return;
  }
  last_decode_step_ = steps_ - 1;
  decode_steps_ += steps;
  std::int64_t tokens = decoding_->gain_in(steps);
  totals_.generated_tokens += tokens * decoding_->size();
  if (kv_.slides()) {
    slide_through(steps);
  } else if (counts_drafts_) {
    // The room that the last of the steps needs takes in that of the others.
    decoding_->advance(decoding_->gain_in(steps - 1), batch_.finishing);
    decoding_->count_engine_steps(std::exchange(steps, 1) - 1);
    tokens = next_gain();
    kv_.allocate_in_bulk(decoding_->blocks_for_room(room_ahead()));
    note_common_room();
  } else {
    const std::int64_t blocks = decoding_->blocks_needed(tokens);
    kv_.allocate_in_bulk(blocks);
    if (settings_.kv_rules.keeps_radix_tree) {
      const std::int64_t before_last = decoding_->blocks_needed(decoding_->gain_in(steps - 1));
      kv_.keep_vacant(decoding_->size() - (blocks - before_last));
    }
  }
  decoding_->count_engine_steps(steps);
  decoding_->advance(tokens, batch_.finishing);
}

void Scheduler::slide_through(std::int64_t steps) {
  // The order in which windows give up their blocks decides which of them stay cached. It is that
  // of the steps, and within a step that of admission.
  const auto add_visit = [&](SequenceRef sequence, std::int64_t earliest_step) {
    const std::int64_t step = std::max(earliest_step, sequence->blocks.steady_until_tokens -
                                                          decoding_->computed_tokens(*sequence));
    if (step < steps) {
      visits_.push_back({step, sequence->admission, sequence});
      std::push_heap(visits_.begin(), visits_.end(), std::greater());
    }
  };
  for (auto sequence = running_.begin(); sequence != running_.end(); ++sequence) {
    add_visit(sequence, 0);
  }
  while (!visits_.empty()) {
    const DecodeSet::Due visit = visits_.front();
    std::pop_heap(visits_.begin(), visits_.end(), std::greater());
    visits_.pop_back();
    const std::int64_t computed = decoding_->computed_tokens(*visit.sequence) + visit.step;
    // There are blocks for all, so nobody is preempted.
    Round round;
    make_room(visit.sequence, computed, computed + 1, round);
    add_visit(visit.sequence, visit.step + 1);
  }
}

}  // namespace orrery
