#pragma once

#include <vector>

#include "base/prefetch.hpp"
#include "cost/batch_view.hpp"
#include "cost/memory/kv_layout.hpp"
#include "lp/engine/scheduler/adapter_slots.hpp"
#include "lp/engine/scheduler/sequence.hpp"
#include "lp/token_gaps.hpp"

namespace orrery {

/// The requests that gain one token in every decode step. It keeps only sums over them, so that a
/// step costs the same whatever their number. A speculative step is several of these steps.
class DecodeSet {
 public:
  explicit DecodeSet(const KvLayout& kv);

  std::int64_t size() const { return all_.count; }
  /// The members that have a LoRA adapter.
  const AdapterCounts& adapters() const { return adapters_; }
  const CohortCounts& cohorts() const { return cohorts_; }
  /// Adds the members to the list, in no useful order.
  void list(std::vector<SequenceRef>& members) const;

  /// Adds the members whose block tables are not steady for `tokens` more than they have computed.
  void list_unsteady(std::int64_t tokens, std::vector<SequenceRef>& members);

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
  BatchView next_batch() const;
  /// The new blocks that all need in the next `steps` steps. It is an upper bound past a change,
  /// or if some groups have larger blocks than others.
  std::int64_t blocks_needed(std::int64_t steps) const;
  /// The most steps, up to `limit`, in which they need no more than `blocks`.
  std::int64_t steps_within(std::int64_t blocks, std::int64_t limit) const;
  /// After this many steps a member finishes or fills the window. The set must not be empty.
  std::int64_t steps_to_change() const { return changes_.front().step - step_ + 1; }

  /// Moves on by some steps, but not past a change. Members that finished in the last leave, and
  /// are added to `finished` in order of admission.
  void advance(std::int64_t steps, std::vector<SequenceRef>& finished);

  void note(Footprint& footprint) const;

  /// The scheduler's count of the steps that it composed for this set, which with drafts decides
  /// how many tokens the next one gains.
  std::int64_t engine_steps = 0;

 private:
  /// The last step before a member finishes or fills the window, whichever is first.
  struct Change {
    std::int64_t step = 0;
    std::uint64_t admission = 0;
    SequenceRef sequence;
    /// At most the step up to which its block table is steady. It saves a look at the sequence.
    std::int64_t steady_until_step = 0;

    bool operator>(const Change& other) const {
      return step != other.step ? step > other.step : admission > other.admission;
    }
  };
  struct Sums {
    std::int64_t count = 0;
    std::int64_t offsets = 0;

    std::int64_t context_tokens(std::int64_t step) const { return count * (step + 1) + offsets; }
  };

  /// Adds the sequence to the sums, or with a sign of -1 takes it out.
  void count(const Sequence& sequence, std::int64_t sign);
  std::size_t slot_of(const Sequence& sequence) const;
  std::size_t slot_after(std::size_t slot) const {
    return slot + 1 == needs_.size() ? 0 : slot + 1;
  }

  std::int64_t groups_;
  std::int64_t window_tokens_;
  /// Of the group with the smallest blocks.
  std::int64_t block_size_;
  std::int64_t lookahead_tokens_;
  /// The blocks that members need in a step, by the step's number modulo the block size.
  /// Empty until the first joins, since a block can be as long as a whole request.
  std::vector<std::int64_t> needs_;
  /// A heap with one entry for each member.
  std::vector<Change> changes_;
  /// The number of the next step, and its slot in `needs_`.
  std::int64_t step_ = 0;
  std::size_t slot_ = 0;
  Sums all_;
  Sums in_window_;
  AdapterCounts adapters_;
  CohortCounts cohorts_;
};

}  // namespace orrery
