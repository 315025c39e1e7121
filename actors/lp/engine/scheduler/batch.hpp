#pragma once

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

/// One step as the scheduler composed it.
struct Batch {
  /// Its decode part, and the adapters of the whole.
  BatchView decodes;
  /// Of its decoding requests, if it has any.
  CohortCounts decode_cohorts;
  /// Requests that decode once more, since the scheduler does not know that their last token is in
  /// flight. They gain nothing.
  BatchView overruns;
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

  std::int64_t decode_requests() const {
    return decodes.decode_requests + overruns.decode_requests;
  }
  bool empty() const { return decode_requests() == 0 && prefills.empty(); }
  BatchView view() const {
    BatchView whole = decodes;
    whole.decode_requests += overruns.decode_requests;
    whole.decode_context_tokens += overruns.decode_context_tokens;
    whole.decode_window_tokens += overruns.decode_window_tokens;
    whole.decode_requests_in_window += overruns.decode_requests_in_window;
    whole.prefills = prefills;
    whole.loaded_tokens = loaded_tokens;
    return whole;
  }
  std::int64_t prefill_tokens() const {
    std::int64_t tokens = 0;
    for (const PrefillChunk& chunk : prefills) {
      tokens += chunk.new_tokens;
    }
    return tokens;
  }
  /// Keeps its memory.
  void clear() {
    decodes = overruns = {};
    decoded_tokens = loaded_tokens = 0;
    has_preempted = false;
    prefills.clear();
    pulls.clear();
    failed.clear();
    for (auto* list :
         {&prompts, &started, &adopted, &interrupted, &resumed, &prefilled, &finishing}) {
      list->clear();
    }
  }
};

}  // namespace orrery
