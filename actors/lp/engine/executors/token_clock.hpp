#pragma once

#include "lp/distribution.hpp"
#include "lp/engine/scheduler/batch.hpp"

namespace orrery {

/// Times the tokens of an engine's requests, without visiting each request in each step.
/// Decoding requests had their last token together, but for latecomers: those that were prefilled
/// while the others stood still.
class TokenClock {
 public:
  /// With a `keeper`, the buckets of its gaps are counted there.
  explicit TokenClock(Distribution* keeper) { gaps_.count_in(keeper); }

  /// Notes when the preempted requests had their last token.
  void interrupt(const std::vector<SequenceRef>& sequences);
  /// Times the tokens of a step that ends at `end`.
  void step(const Batch& batch, Time end);

  /// Whether every decoding request had its last token at `time`.
  bool are_all_at(Time time) const { return latecomers_.empty() && shared_token_at_ == time; }
  /// Steps that only decode, from when all had their last token until `end`.
  void steady_steps(std::span<const std::int64_t> durations_ns, std::uint64_t requests, Time end) {
    gaps_.add_each(durations_ns, requests);
    shared_token_at_ = end;
  }

  const Distribution& gaps() const { return gaps_; }

 private:
  Time shared_token_at_;
  std::vector<SequenceRef> latecomers_;
  Distribution gaps_;
};

}  // namespace orrery
