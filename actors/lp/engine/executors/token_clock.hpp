#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "base/prefetch.hpp"
#include "lp/engine/scheduler/batch.hpp"

namespace orrery {

/// The decode steps whose tokens a client gets together. The first token and the last go at once.
std::int64_t steps_between_chunks(const EngineSettings& settings);

/// Times the tokens of an engine's requests, without visiting each request in each step.
///
/// If every token is sent at once, decoding requests had their last together, but for latecomers:
/// those that got a token while the others stood still. Otherwise they stand in a queue, in the
/// order in which their next chunks are due.
class TokenClock {
 public:
  /// With a `keeper`, the buckets of the first cohort's gaps are counted there.
  TokenClock(Distribution* keeper, std::int64_t stream_steps) : stream_steps_(stream_steps) {
    gaps_.first.count_in(keeper);
  }

  /// Notes who starts and stops decoding before the step, even if that is empty.
  void regroup(const Batch& batch);
  /// The request gets no more tokens.
  void forget(SequenceRef sequence) {
    cancel_chunk(sequence);
    std::erase(latecomers_, sequence);
  }
  /// Times the tokens of a step that ends at `end`.
  void step(const Batch& batch, Time end) {
    // Mostly, all that decode have waited for as long, and nothing else happens.
    if (batch.lists_requests || batch.stalled_requests > 0 || gathers() || !latecomers_.empty()) {
      return step_with_changes(batch, end);
    }
    if (batch.decodes.requests > 0) {
      add_gaps(batch.decodes.requests, batch.decode_cohorts, end - shared_token_at_);
    }
    shared_token_at_ = end;
  }

  /// Whether every decoding request had its last token at `time`.
  bool are_all_at(Time time) const { return latecomers_.empty() && shared_token_at_ == time; }
  /// Steps that only decode, from when all had their last token until `end`.
  void steady_steps(std::span<const std::int64_t> durations_ns, std::int64_t requests,
                    const CohortCounts& cohorts, Time end);

  const TokenGaps& gaps() const { return gaps_; }
  void note(Footprint& footprint) const { footprint.add_until(this, gaps_.others); }

 private:
  struct Chunk {
    /// The decode step after which it is sent.
    std::int64_t due = 0;
    SequenceRef sequence;
  };

  bool gathers() const { return stream_steps_ > 1; }
  void step_with_changes(const Batch& batch, Time end);
  void add_gaps(std::int64_t requests, const CohortCounts& cohorts, Time gap) {
    cohorts.for_each(requests,
                     [&](Cohort cohort, std::uint64_t count) { gaps_.of(cohort).add(gap, count); });
  }
  void await_chunk(SequenceRef sequence);
  /// Returns whether the request had a chunk to come.
  bool cancel_chunk(SequenceRef sequence);
  /// Sends the chunks that are due after one more decode step.
  void send_chunks(Time end);
  void send_every_token(const Batch& batch, Time end);

  std::int64_t stream_steps_;
  Time shared_token_at_;
  std::vector<SequenceRef> latecomers_;
  TokenGaps gaps_;
  std::int64_t decode_steps_ = 0;
  std::list<Chunk> chunks_;
  std::unordered_map<const Sequence*, std::list<Chunk>::iterator> chunk_of_;
  /// Of the requests of a step that are no latecomers. It is a member only to keep its memory.
  CohortCounts punctual_;
};

}  // namespace orrery
