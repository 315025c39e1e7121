#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "lp/engine/kv_cache.hpp"
#include "lp/message.hpp"

namespace orrery {

/// A request inside an engine.
struct Sequence {
  enum class Phase : std::uint8_t {
    waiting,
    prefilling,
    decoding,
    /// Its last token is in a step that has not ended. It still holds its blocks and its seat.
    finishing,
    /// Preempted while finishing: it holds nothing, and ends with that step all the same.
    evicted,
  };

  Ending ending;
  Phase phase = Phase::waiting;
  /// Prompt and output tokens so far, with one that a step in flight is sampling.
  std::int64_t known_tokens = 0;
  /// Tokens that have KV.
  std::int64_t computed_tokens = 0;
  /// None of these three counts is kept up while decoding.
  std::int64_t held_blocks = 0;
  /// It is finished when it knows this many.
  std::int64_t final_tokens = 0;
  /// The keys of its blocks, and how many of those that it holds are findable by them.
  std::vector<KvCache::Span> path;
  std::int64_t shared_blocks = 0;
  /// While decoding: the computed tokens before any step, less that step's number.
  std::int64_t decode_offset = 0;
  /// While decoding: whether its context is within the sliding window.
  bool is_in_window = false;
  std::uint32_t lane = 0;
  /// Counts admissions to the engine from 1, so it orders the running requests.
  std::uint64_t admission = 0;

  Time queued_at;
  /// When it was first scheduled.
  Time started_at;
  /// Not kept up while decoding.
  Time last_token_at;
};

using SequenceRef = std::list<Sequence>::iterator;

}  // namespace orrery
