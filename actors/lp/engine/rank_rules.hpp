#pragma once

// What holds for the data-parallel ranks of a replica, whoever's scheduler they run.

#include <algorithm>
#include <array>
#include <limits>

#include "cost/memory/kv_layout.hpp"
#include "cost/price_plan.hpp"
#include "lp/engine/front_end.hpp"
#include "lp/engine/scheduler/batch.hpp"
#include "lp/engine_counts.hpp"

namespace orrery {

/// A prefill pool samples one token, which the decode pool samples again.
inline std::int64_t final_tokens_of(const Request& request, PoolRole role) {
  return request.input_tokens + (role == PoolRole::prefill ? 1 : request.output_tokens);
}

/// Why no rank can ever serve the request, if so.
std::optional<Outcome> rejection_of(const Request& request, const EngineSettings& settings,
                                    const KvLayout& kv);

/// The request is scheduled for the first time, in a step that is composed `now`.
void note_start(Sequence& sequence, PoolRole role, Time now, Time step_start);
/// Accounts for the rest of its time here before its first token.
void close_ttft_parts(Sequence& sequence, PoolRole role);

/// How many requests wait, by obstacle.
using WaitingRequests = std::array<std::int64_t, obstacle_count>;
void count_waits(const WaitingRequests& waiting, Time from, Time until, PoolRole role,
                 EngineTotals& totals);

/// The requests that a rank is yet to finish or to hand on.
struct RankLoad {
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  std::int64_t input_tokens = 0;
};

/// Keeps the requests that have no rank yet, and deals them as the engine does.
class RankDealer {
 public:
  Sequences queue;

  void take_first(Sequences& from) { queue.splice(queue.end(), from, from.begin()); }
  /// Calls `give(rank)`, which must move the first of the queue there, for as long as ranks take
  /// any. `load_of(rank)` must then show it.
  template <class LoadOf, class Give>
  void deal(const EngineSettings& settings, const LoadOf& load_of, const Give& give) {
    std::vector<RankLoad> loads;
    loads.reserve(settings.data_parallel_size);
    while (std::ssize(loads) < settings.data_parallel_size) {
      loads.push_back(load_of(loads.size()));
    }
    const std::int64_t most_requests = fair_share(settings, loads);
    while (!queue.empty()) {
      const std::optional<std::size_t> rank = next_rank(settings, loads, most_requests);
      if (!rank) {
        break;
      }
      give(*rank);
      loads[*rank] = load_of(*rank);
    }
  }

 private:
  std::int64_t fair_share(const EngineSettings& settings, std::span<const RankLoad> loads) const;
  /// Nothing if every rank has `most_requests`.
  std::optional<std::size_t> next_rank(const EngineSettings& settings,
                                       std::span<const RankLoad> loads, std::int64_t most_requests);

  std::size_t dealt_ = 0;
};

/// Ranks that only decode pad their batches to the largest, and wait for the longest contexts.
inline void widen(BatchView& widest, const BatchView& decodes) {
  const auto raise = [](auto& most, auto other) { most = std::max(most, other); };
  raise(widest.decode_requests, decodes.decode_requests);
  raise(widest.decode_context_tokens, decodes.decode_context_tokens);
  raise(widest.decode_window_tokens, decodes.decode_window_tokens);
  raise(widest.decode_requests_in_window, decodes.decode_requests_in_window);
  raise(widest.slowdown, decodes.slowdown);
  if (decodes.lora.adapters > 0) {
    raise(widest.lora.adapters, decodes.lora.adapters);
    raise(widest.lora.tokens, decodes.lora.tokens);
    raise(widest.lora.gpu_loads, decodes.lora.gpu_loads);
    raise(widest.lora.disk_loads, decodes.lora.disk_loads);
  }
}

/// The part of a step that all ranks wait for. `part_of(rank)` is a rank's own, and `group_tokens`
/// are the tokens of all.
template <class PartOf>
BatchView slowest_part(std::size_t ranks, const PartOf& part_of, std::int64_t group_tokens,
                       const PricePlan& plan) {
  // A rank with no work steps too, for its experts' sake, and is as slow as those that decode.
  BatchView slowest{.group_tokens = group_tokens};
  bool has_prompts = false;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    if (const BatchView part = part_of(rank); part.prefills.empty()) {
      widen(slowest, part);
    } else {
      has_prompts = true;
    }
  }
  if (!has_prompts) {
    return slowest;
  }
  CostTally unused;
  std::int64_t longest_ns =
      slowest.decode_requests > 0 || slowest.slowdown > 1 ? plan.price_ns(slowest, unused) : -1;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    BatchView part = part_of(rank);
    part.group_tokens = group_tokens;
    if (const std::int64_t ns = part.prefills.empty() ? -1 : plan.price_ns(part, unused);
        ns > longest_ns) {
      longest_ns = ns;
      slowest = part;
    }
  }
  return slowest;
}

}  // namespace orrery
