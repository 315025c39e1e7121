#pragma once

#include <vector>

#include "base/prefetch.hpp"
#include "cost/memory/kv_layout.hpp"
#include "cost/price_plan.hpp"
#include "lp/engine/scheduler/adapter_slots.hpp"
#include "lp/engine/scheduler/batch.hpp"

namespace orrery {

/// The requests that gain one token in every decode step. It keeps only sums over them, so that a
/// step costs the same whatever their number. With drafts, a step of the engine is several of
/// these steps.
class DecodeSet {
 public:
  /// A step at which a member must be looked at. The earliest comes first.
  struct Due {
    std::int64_t step = 0;
    std::uint64_t admission = 0;
    SequenceRef sequence;

    bool operator>(const Due& other) const {
      // By step and then by admission, with no branch.
      return step + (admission > other.admission ? 1 : 0) > other.step;
    }
  };

  /// With `has_common_room`, it also keeps track of the blocks that members hold for their drafts.
  DecodeSet(const KvLayout& kv, double acceptance_length, bool has_common_room);

  std::int64_t size() const { return all_.count; }
  /// The members that have a LoRA adapter.
  const AdapterCounts& adapters() const { return adapters_; }
  const CohortCounts& cohorts() const { return cohorts_; }
  /// Adds the members to the list, in no useful order.
  void list(std::vector<SequenceRef>& members) const;

  /// The sequence decodes from the next step on.
  void join(SequenceRef sequence);
  /// Takes a member out before it has finished.
  void leave(SequenceRef sequence);
  std::int64_t computed_tokens(const Sequence& member) const {
    return step_ + member.decode_offset;
  }
  /// Brings a member's counts up to date.
  void refresh(Sequence& sequence) const;

  /// The decode part of the next step.
  Decodes next_batch() const {
    return {all_.count, all_.context_tokens(step_),
            in_window_.context_tokens(step_) + (all_.count - in_window_.count) * window_tokens_,
            in_window_.count};
  }
  /// Raises each entry to the sums of one of the engine's next steps, with no change among them.
  void raise_contexts(std::span<DecodeContexts> contexts) const;
  /// The new blocks that all need in the next `steps` steps. It is an upper bound past a change,
  /// or if some groups have larger blocks than others.
  std::int64_t blocks_needed(std::int64_t steps) const { return blocks_from(slot_, steps); }
  /// An upper bound on that, for as many steps from any other.
  std::int64_t most_blocks_needed(std::int64_t steps) const {
    return all_.count * groups_ * quotient(steps + block_size_ - 1, block_size_);
  }
  /// The most steps, up to `limit`, in which they need no more than `blocks`.
  std::int64_t steps_within(std::int64_t blocks, std::int64_t limit) const;
  /// After this many steps a member finishes or fills the window.
  std::int64_t steps_to_change() const { return next_change_ - step_ + 1; }

  /// Moves on by some steps, but not past a change. Members that finished in the last leave, and
  /// are added to `finished` in order of admission.
  void advance(std::int64_t steps, std::vector<SequenceRef>& finished) {
    step_ += steps;
    slot_ = static_cast<std::size_t>(leftover(step_, block_size_));
    room_step_ = next_room_step_;
    if (next_change_ < step_) {
      pass_changes(finished);
    }
  }

  // With drafts, what a step of the engine gains follows a pattern whose mean is the acceptance
  // length.

  std::int64_t next_gain() const { return next_gain_; }
  std::int64_t last_gain() const { return last_gain_; }
  /// The tokens that each member gains in the engine's next steps.
  std::int64_t gain_in(std::int64_t engine_steps) const {
    return acceptance_length_ == 1
               ? engine_steps
               : gained_by(engine_steps_ + engine_steps) - gained_by(engine_steps_);
  }
  /// The most steps of the engine that gain no more than `tokens`.
  std::int64_t engine_steps_within(std::int64_t tokens) const;
  /// Moves on in the pattern. It is for the caller to `advance` by what those steps gain.
  void count_engine_steps(std::int64_t engine_steps);

  // A request that drafts needs room for tokens ahead of those that it has computed. After its
  // first step that is as many for one member as for another, so they take their blocks together.

  /// The members that do not have the common room, and so must be given blocks one by one.
  const std::vector<SequenceRef>& apart() const { return apart_; }
  /// The new blocks that the others need to have room for `ahead` tokens past their computed ones.
  std::int64_t blocks_for_room(std::int64_t ahead) const;
  /// Every member that stays for the next step has been given that room. It becomes the common
  /// room, also of those apart whose blocks agree with it and who end before `final_tokens`.
  void note_room(std::int64_t ahead, std::int64_t final_tokens);

  void note(Footprint& footprint) const;

 private:
  static constexpr std::int64_t never = std::int64_t{1} << 62;

  struct Sums {
    std::int64_t count = 0;
    std::int64_t offsets = 0;

    std::int64_t context_tokens(std::int64_t step) const { return count * (step + 1) + offsets; }
  };

  /// Adds the sequence to the sums, or with a sign of -1 takes it out.
  void count(const Sequence& sequence, std::int64_t sign);
  /// Takes a member out of all but the heap.
  void take_out(SequenceRef sequence);
  void pop_change();
  void pass_changes(std::vector<SequenceRef>& finished);
  std::int64_t gained_by(std::int64_t engine_steps) const {
    return static_cast<std::int64_t>(static_cast<double>(engine_steps) * acceptance_length_);
  }
  /// Of one group, for a request with room for `tokens`.
  std::int64_t blocks_for(std::int64_t tokens) const {
    return quotient(tokens + lookahead_tokens_ + block_size_ - 1, block_size_);
  }
  /// The new blocks of some steps, the first of which has that slot.
  std::int64_t blocks_from(std::size_t slot, std::int64_t steps) const {
    if (all_.count == 0) {
      return 0;
    }
    std::int64_t members = 0;
    if (steps >= block_size_) {
      members = quotient(steps, block_size_) * all_.count;
      steps = leftover(steps, block_size_);
    }
    for (; steps > 0; --steps, slot = slot_after(slot)) {
      members += needs_[slot];
    }
    return members * groups_;
  }
  std::size_t slot_of(const Sequence& sequence) const;
  std::size_t slot_after(std::size_t slot) const {
    return static_cast<std::int64_t>(slot) + 1 == block_size_ ? 0 : slot + 1;
  }

  std::int64_t groups_;
  std::int64_t window_tokens_;
  /// Of the group with the smallest blocks.
  std::int64_t block_size_;
  std::int64_t lookahead_tokens_;
  /// The members that need a block of each group in a step, by the step's number modulo the block
  /// size. Empty until the first joins, since a block can be as long as a whole request.
  std::vector<std::int32_t> needs_;
  /// A heap with the last step of each member before it finishes or fills the window.
  std::vector<Due> changes_;
  /// The step of the first of those. Most steps need no more of the heap.
  std::int64_t next_change_ = never;
  /// The number of the next step, and its slot in `needs_`.
  std::int64_t step_ = 0;
  std::size_t slot_ = 0;
  Sums all_;
  Sums in_window_;
  CohortCounts cohorts_;
  double acceptance_length_;
  std::int64_t next_gain_ = 1;
  std::int64_t last_gain_ = 1;
  /// A member that is not apart has room for this many tokens and its `decode_offset`.
  std::int64_t room_step_ = 0;
  /// The same from the next step on. Until then, a member may yet leave with the room that it had.
  std::int64_t next_room_step_ = 0;
  bool has_common_room_;
  std::int64_t engine_steps_ = 0;
  std::vector<SequenceRef> apart_;
  AdapterCounts adapters_;
};

}  // namespace orrery
