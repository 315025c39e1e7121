#pragma once

#include <utility>
#include <vector>

#include "cost/batch_view.hpp"
#include "lp/engine/scheduler/sequence.hpp"
#include "lp/token_gaps.hpp"

namespace orrery {

/// A decode pool has blocks for a request, and wants the KV of that many tokens.
struct Pull {
  AttemptId attempt = 0;
  std::int64_t tokens = 0;
};

/// What the first of the waiting requests lacks.
enum class Obstacle : std::uint8_t { none, kv_cache, seats, token_budget, adapter_slots };
constexpr std::size_t obstacle_count = 5;

/// Requests that decode in a step. See `BatchView` for the sums.
struct Decodes {
  std::int64_t requests = 0;
  std::int64_t context_tokens = 0;
  std::int64_t window_tokens = 0;
  std::int64_t requests_in_window = 0;

  BatchView view() const {
    return {requests, context_tokens, {}, window_tokens, requests_in_window};
  }
};

/// One step as the scheduler composed it.
struct Batch {
  Decodes decodes;
  /// Of its decoding requests, if it has any.
  CohortCounts decode_cohorts;
  /// Requests that decode once more, since the scheduler does not know that their last token is in
  /// flight. They gain nothing.
  Decodes overruns;
  AdapterWork lora;
  std::vector<PrefillChunk> prefills;
  /// The request of each of those.
  std::vector<SequenceRef> prompts;
  /// What the decoding requests gain.
  std::int64_t decoded_tokens = 0;
  /// Tokens whose KV it loads from the CPU.
  std::int64_t loaded_tokens = 0;
  /// Requests that are decoding, but that this step leaves out.
  std::int64_t stalled_requests = 0;
  bool has_preempted = false;
  /// Whether any of its lists has an entry, once it is composed. Most steps only decode.
  bool lists_requests = false;
  /// Scheduled for the first time.
  std::vector<SequenceRef> started;
  /// They come with their KV and their first token from a prefill pool, and decode from now on.
  std::vector<SequenceRef> adopted;
  /// They were decoding, and were preempted or got no budget.
  std::vector<SequenceRef> interrupted;
  /// They got no budget in an earlier step, and decode again.
  std::vector<SequenceRef> resumed;
  /// Their prefill ends in this step, which yields a token.
  std::vector<SequenceRef> prefilled;
  /// This step yields their last token. In order of admission.
  std::vector<SequenceRef> finishing;
  /// These take no part in the step, so even an empty one may have them.
  std::vector<Pull> pulls;
  std::vector<RequestProgress> failed;

  std::int64_t decode_requests() const { return decodes.requests + overruns.requests; }
  bool empty() const { return decode_requests() == 0 && prefills.empty(); }
  BatchView view() const {
    return {.decode_requests = decode_requests(),
            .decode_context_tokens = decodes.context_tokens + overruns.context_tokens,
            .prefills = prefills,
            .decode_window_tokens = decodes.window_tokens + overruns.window_tokens,
            .decode_requests_in_window = decodes.requests_in_window + overruns.requests_in_window,
            .loaded_tokens = loaded_tokens,
            .lora = lora};
  }
  std::int64_t prefill_tokens() const {
    std::int64_t tokens = 0;
    for (const PrefillChunk& chunk : prefills) {
      tokens += chunk.new_tokens;
    }
    return tokens;
  }
  void close() {
    lists_requests =
        !(prefills.empty() && finishing.empty() && started.empty() && adopted.empty() &&
          interrupted.empty() && resumed.empty() && pulls.empty() && failed.empty());
  }
  /// Keeps its memory, and `lora`, which every step sets if any does.
  void clear() {
    decodes = overruns = {};
    decoded_tokens = loaded_tokens = 0;
    has_preempted = false;
    if (!std::exchange(lists_requests, false)) {
      return;
    }
    prefills.clear();
    pulls.clear();
    failed.clear();
    prompts.clear();
    started.clear();
    adopted.clear();
    interrupted.clear();
    resumed.clear();
    prefilled.clear();
    finishing.clear();
  }
};

}  // namespace orrery
