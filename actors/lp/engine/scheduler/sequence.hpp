#pragma once

#include <compare>
#include <cstdint>
#include <list>
#include <optional>

#include "base/recycler.hpp"
#include "cost/batch_view.hpp"
#include "lp/engine/kv/kv_manager.hpp"
#include "lp/message.hpp"

namespace orrery {

/// Where a request stands among those that wait. The least goes first.
struct Place {
  /// Zero, unless the scheduler serves by priority.
  std::int64_t priority = 0;
  std::int64_t ticket = 0;

  auto operator<=>(const Place&) const = default;
};

/// A request inside an engine.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector allocates nothing when it is moved.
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

  Sequence() = default;
  Sequence(RequestProgress&& so_far, Time ready_at)
      : progress(std::move(so_far)), queued_at(ready_at) {}

  RequestProgress progress;
  Phase phase = Phase::waiting;
  /// Prompt and output tokens so far, with one that a step in flight is sampling.
  std::int64_t known_tokens = 0;
  /// Tokens that have KV. While it decodes, only its decode set knows these two counts.
  std::int64_t computed_tokens = 0;
  /// It is finished when it knows this many.
  std::int64_t final_tokens = 0;
  /// The latest part of its prompt that was scheduled, or a later decode that was not like those
  /// of the others. It has no new tokens once a step has passed the request over.
  PrefillChunk last_chunk;
  /// If that has drafts: those of its tokens that are not accepted.
  std::optional<std::int32_t> rejected_tokens;
  /// The scheduler's number of the step that had the latest part of its prompt.
  std::int64_t prompt_step = 0;
  /// The same of the step that samples its last token, or zero while that is not known.
  std::int64_t last_step = 0;
  BlockTable blocks;
  /// While decoding: the computed tokens before any step, less that step's number.
  std::int64_t decode_offset = 0;
  /// While decoding: whether its context is within the sliding window.
  bool is_in_window = false;
  /// While decoding with drafts: whether its decode set knows what it has room for, and not its
  /// block table.
  bool has_common_room = false;
  /// While prefilling: whether it has in fact been decoding, and was left out of a step.
  bool is_paused = false;
  /// While finishing: whether it is also in the step after that of its last token.
  bool overruns = false;
  /// Whether it is only what is left of an aborted request, which has been reported already.
  bool is_aborted = false;
  /// Whether it ran out of blocks twice with the cache to itself, and got no further the second
  /// time.
  bool is_stuck = false;
  /// The request's, if the engine has LoRA slots.
  std::uint16_t adapter = 0;
  std::uint32_t lane = 0;
  std::int64_t tokens_reached_alone = 0;
  /// Counts admissions to the engine from 1, so it orders the running requests.
  std::uint64_t admission = 0;
  Place place;

  /// When it is through the front end.
  Time queued_at;
  /// When it was first scheduled.
  Time started_at;
  /// When its client was last sent tokens. Not kept up while it decodes and sends every token.
  Time last_token_at;
  /// In a pipeline: its steps since then.
  std::int64_t unsent_steps = 0;

  const Request& request() const { return progress.request; }
};

using Sequences = std::list<Sequence, Recycler<Sequence>>;
using SequenceRef = Sequences::iterator;

}  // namespace orrery
