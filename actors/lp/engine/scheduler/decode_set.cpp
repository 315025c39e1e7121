#include "lp/engine/scheduler/decode_set.hpp"

#include <algorithm>
#include <functional>

namespace orrery {

DecodeSet::DecodeSet(const KvLayout& kv)
    : groups_(std::ssize(kv.groups)),
      window_tokens_(kv.window_tokens),
      block_size_(std::ranges::min(kv.groups, {}, &KvGroup::block_tokens).block_tokens),
      lookahead_tokens_(kv.groups.back().lookahead_tokens) {}

std::size_t DecodeSet::slot_of(const Sequence& sequence) const {
  // A block is needed when the tokens that have room, step + offset, fill those held.
  const std::int64_t offset = sequence.decode_offset + lookahead_tokens_;
  const std::int64_t over = leftover(std::abs(offset), block_size_);
  return offset > 0 && over > 0 ? block_size_ - over : over;
}

void DecodeSet::count(const Sequence& sequence, std::int64_t sign) {
  all_ = {all_.count + sign, all_.offsets + sign * sequence.decode_offset};
  if (sequence.is_in_window) {
    in_window_ = {in_window_.count + sign, in_window_.offsets + sign * sequence.decode_offset};
  }
  needs_[slot_of(sequence)] += sign * groups_;
  adapters_.add(sequence.adapter, sign);
  cohorts_.add(sequence.request(), sign);
}

void DecodeSet::join(SequenceRef sequence) {
  needs_.resize(block_size_);
  sequence->phase = Sequence::Phase::decoding;
  sequence->decode_offset = sequence->computed_tokens - step_;
  sequence->is_in_window = sequence->computed_tokens < window_tokens_;
  count(*sequence, 1);
  std::int64_t steps = sequence->final_tokens - sequence->known_tokens;
  if (sequence->is_in_window) {
    steps = std::min(steps, window_tokens_ - sequence->computed_tokens);
  }
  changes_.push_back({step_ + steps - 1, sequence->admission, sequence});
  std::push_heap(changes_.begin(), changes_.end(), std::greater());
}

void DecodeSet::leave(SequenceRef sequence) {
  refresh(*sequence);
  count(*sequence, -1);
  // Made the earliest, its entry rises to the top of the heap.
  const auto own = std::ranges::find(changes_, sequence, &Change::sequence);
  own->step = -1;
  std::push_heap(changes_.begin(), std::next(own), std::greater());
  std::pop_heap(changes_.begin(), changes_.end(), std::greater());
  changes_.pop_back();
}

void DecodeSet::refresh(Sequence& sequence) const {
  sequence.computed_tokens = computed_tokens(sequence);
  sequence.known_tokens = sequence.computed_tokens + 1;
}

void DecodeSet::list(std::vector<SequenceRef>& members) const {
  for (const Change& change : changes_) {
    members.push_back(change.sequence);
  }
}

void DecodeSet::list_unsteady(std::int64_t tokens, std::vector<SequenceRef>& members) {
  const std::int64_t reach = step_ + tokens;
  for (Change& change : changes_) {
    if (change.steady_until_step < reach) {
      change.steady_until_step =
          change.sequence->blocks.steady_until_tokens - change.sequence->decode_offset;
      if (change.steady_until_step < reach) {
        members.push_back(change.sequence);
      }
    }
  }
}

void DecodeSet::note(Footprint& footprint) const {
  footprint.add(*this);
  footprint.add_items(needs_);
  footprint.add_items(changes_);
  if (!changes_.empty()) {
    footprint.add(*changes_.front().sequence);
  }
}

BatchView DecodeSet::next_batch() const {
  return {.decode_requests = all_.count,
          .decode_context_tokens = all_.context_tokens(step_),
          .decode_window_tokens =
              in_window_.context_tokens(step_) + (all_.count - in_window_.count) * window_tokens_,
          .decode_requests_in_window = in_window_.count,
          .lora = adapters_.size() > 0 ? adapters_.work() : AdapterWork()};
}

std::int64_t DecodeSet::blocks_needed(std::int64_t steps) const {
  if (needs_.empty()) {
    return 0;
  }
  std::int64_t blocks = 0;
  if (steps >= block_size_) {
    blocks = quotient(steps, block_size_) * all_.count * groups_;
    steps = leftover(steps, block_size_);
  }
  for (std::size_t slot = slot_; steps > 0; --steps, slot = slot_after(slot)) {
    blocks += needs_[slot];
  }
  return blocks;
}

std::int64_t DecodeSet::steps_within(std::int64_t blocks, std::int64_t limit) const {
  if (blocks >= all_.count * groups_ * limit) {
    return limit;
  }
  std::int64_t steps = 0;
  for (std::size_t slot = slot_; steps < limit && needs_[slot] <= blocks; slot = slot_after(slot)) {
    blocks -= needs_[slot];
    ++steps;
  }
  return steps;
}

void DecodeSet::advance(std::int64_t steps, std::vector<SequenceRef>& finished) {
  step_ += steps;
  slot_ = static_cast<std::size_t>(leftover(step_, block_size_));
  while (!changes_.empty() && changes_.front().step < step_) {
    const auto sequence = changes_.front().sequence;
    std::pop_heap(changes_.begin(), changes_.end(), std::greater());
    changes_.pop_back();
    refresh(*sequence);
    count(*sequence, -1);
    if (sequence->known_tokens < sequence->final_tokens) {
      join(sequence);
    } else {
      sequence->phase = Sequence::Phase::finishing;
      finished.push_back(sequence);
    }
  }
}

}  // namespace orrery
