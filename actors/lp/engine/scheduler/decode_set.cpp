#include "lp/engine/scheduler/decode_set.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace orrery {

DecodeSet::DecodeSet(const KvLayout& kv, double acceptance_length, bool has_common_room)
    : groups_(std::ssize(kv.groups)),
      window_tokens_(kv.window_tokens),
      block_size_(std::ranges::min(kv.groups, {}, &KvGroup::block_tokens).block_tokens),
      lookahead_tokens_(kv.groups.back().lookahead_tokens),
      acceptance_length_(acceptance_length),
      has_common_room_(has_common_room) {
  count_engine_steps(0);
}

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
  needs_[slot_of(sequence)] += static_cast<std::int32_t>(sign);
  adapters_.add(sequence.adapter, sign);
  cohorts_.add(sequence.request(), sign);
}

void DecodeSet::join(SequenceRef sequence) {
  needs_.resize(block_size_);
  if (has_common_room_) {
    apart_.push_back(sequence);
  }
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
  next_change_ = changes_.front().step;
}

void DecodeSet::pop_change() {
  // As `std::pop_heap`, but arithmetic picks the earlier child. A branch would be a coin toss.
  const Due last = changes_.back();
  std::size_t hole = 0;
  for (std::size_t child = 1; child + 1 < changes_.size(); child = 2 * hole + 1) {
    child += static_cast<std::size_t>(changes_[child] > changes_[child + 1]);
    changes_[hole] = changes_[child];
    hole = child;
  }
  changes_.pop_back();
  if (hole < changes_.size()) {
    changes_[hole] = last;
    std::push_heap(changes_.begin(), changes_.begin() + hole + 1, std::greater());
  }
  next_change_ = changes_.empty() ? never : changes_.front().step;
}

void DecodeSet::take_out(SequenceRef sequence) {
  refresh(*sequence);
  count(*sequence, -1);
  if (has_common_room_ && !std::exchange(sequence->has_common_room, false)) {
    std::erase(apart_, sequence);
  }
}

void DecodeSet::leave(SequenceRef sequence) {
  take_out(sequence);
  // Made the earliest, its entry rises to the top of the heap.
  const auto own = std::ranges::find(changes_, sequence, &Due::sequence);
  own->step = -1;
  std::push_heap(changes_.begin(), std::next(own), std::greater());
  pop_change();
}

void DecodeSet::refresh(Sequence& sequence) const {
  sequence.computed_tokens = computed_tokens(sequence);
  sequence.known_tokens = sequence.computed_tokens + 1;
  if (sequence.has_common_room) {
    sequence.blocks.room_tokens =
        std::max(sequence.blocks.room_tokens, room_step_ + sequence.decode_offset);
  }
}

void DecodeSet::list(std::vector<SequenceRef>& members) const {
  for (const Due& change : changes_) {
    members.push_back(change.sequence);
  }
}

std::int64_t DecodeSet::engine_steps_within(std::int64_t tokens) const {
  if (acceptance_length_ == 1) {
    return tokens;
  }
  auto steps = static_cast<std::int64_t>(static_cast<double>(tokens) / acceptance_length_) + 1;
  while (gain_in(steps) > tokens) {
    --steps;
  }
  return steps;
}

void DecodeSet::count_engine_steps(std::int64_t engine_steps) {
  if (acceptance_length_ != 1) {
    engine_steps_ += engine_steps;
    next_gain_ = gain_in(1);
    last_gain_ = -gain_in(-1);
  }
}

std::int64_t DecodeSet::blocks_for_room(std::int64_t ahead) const {
  const std::int64_t room_step = step_ + ahead;
  std::int64_t blocks = blocks_from(leftover(room_step_, block_size_), room_step - room_step_);
  for (const auto sequence : apart_) {
    blocks -= groups_ * (blocks_for(room_step + sequence->decode_offset) -
                         blocks_for(room_step_ + sequence->decode_offset));
  }
  return blocks;
}

void DecodeSet::note_room(std::int64_t ahead, std::int64_t final_tokens) {
  next_room_step_ = step_ + ahead;
  if (!apart_.empty()) {
    std::erase_if(apart_, [&](SequenceRef sequence) {
      sequence->has_common_room = sequence->final_tokens < final_tokens &&
                                  blocks_for(sequence->blocks.room_tokens) ==
                                      blocks_for(next_room_step_ + sequence->decode_offset);
      return sequence->has_common_room;
    });
  }
}

void DecodeSet::note(Footprint& footprint) const {
  footprint.add_until(this, apart_);
  footprint.add_items(needs_);
  footprint.add_items(changes_, 768);
  if (!changes_.empty()) {
    footprint.add(*changes_.front().sequence);
  }
}

void DecodeSet::raise_contexts(std::span<DecodeContexts> contexts) const {
  const Decodes first = next_batch();
  std::int64_t steps = 0;
  for (DecodeContexts& longest : contexts) {
    const std::int64_t gained = gain_in(steps++);
    longest = {
        std::max(longest.context_tokens, first.context_tokens + gained * first.requests),
        std::max(longest.window_tokens, first.window_tokens + gained * first.requests_in_window)};
  }
}

std::int64_t DecodeSet::steps_within(std::int64_t blocks, std::int64_t limit) const {
  if (blocks >= most_blocks_needed(limit)) {
    return limit;
  }
  std::int64_t steps = 0;
  for (std::size_t slot = slot_; steps < limit; ++steps, slot = slot_after(slot)) {
    blocks -= needs_[slot] * groups_;
    if (blocks < 0) {
      break;
    }
  }
  return steps;
}

void DecodeSet::pass_changes(std::vector<SequenceRef>& finished) {
  while (next_change_ < step_) {
    const auto sequence = changes_.front().sequence;
    pop_change();
    if (!changes_.empty()) {
      // Nothing has read the next one since it joined, and all of it will be read as it ends.
      prefetch_object(*changes_.front().sequence);
    }
    take_out(sequence);
    if (sequence->known_tokens < sequence->final_tokens) {
      join(sequence);
    } else {
      sequence->phase = Sequence::Phase::finishing;
      finished.push_back(sequence);
    }
  }
}

}  // namespace orrery
