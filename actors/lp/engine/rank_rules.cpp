#include "lp/engine/rank_rules.hpp"

namespace orrery {

std::optional<Outcome> rejection_of(const Request& request, const EngineSettings& settings,
                                    const KvLayout& kv) {
  if (request.input_tokens <= 0 || request.output_tokens <= 0) {
    return Outcome::no_tokens;
  }
  if (request.input_tokens + request.output_tokens > settings.max_model_len) {
    return Outcome::exceeds_max_model_len;
  }
  if (settings.exceeds_token_budget(request.input_tokens)) {
    return Outcome::exceeds_max_num_batched_tokens;
  }
  // The last token never gets KV, and one block is never handed out.
  std::int64_t tokens = final_tokens_of(request, settings.role) - 1;
  if (settings.role == PoolRole::both && settings.scheduler_rules.projects_decodes) {
    // SGLang keeps a margin after the prompt, and wants a page and two tokens to spare.
    constexpr std::int64_t margin_tokens = 6;
    if (request.input_tokens + margin_tokens > settings.max_model_len) {
      return Outcome::exceeds_max_model_len;
    }
    const std::int64_t page = settings.block_size;
    tokens = std::max<std::int64_t>(
        request.input_tokens + margin_tokens,
        (request.input_tokens + page - 1) / page * page + page + request.output_tokens + 2);
  } else if (settings.scheduler_rules.defers_output) {
    tokens += 2;  // ATOM runs a step past the end, and wants room for one token more.
  }
  if (kv.blocks_for(tokens) >= kv.blocks) {
    return Outcome::exceeds_kv_cache;
  }
  return std::nullopt;
}

void note_start(Sequence& sequence, PoolRole role, Time now, Time step_start) {
  RequestProgress& progress = sequence.progress;
  progress.queue_time = progress.queue_time + (now - sequence.queued_at);
  if (role != PoolRole::decode) {
    progress.ttft_parts[ttft_part::queue] = step_start - sequence.queued_at;
  }
  sequence.started_at = now;
}

void close_ttft_parts(Sequence& sequence, PoolRole role) {
  auto& parts = sequence.progress.ttft_parts;
  const bool only_decodes = role == PoolRole::decode;
  parts[only_decodes ? ttft_part::decode_queue : ttft_part::prefill] =
      sequence.progress.first_token_at - sequence.queued_at -
      parts[only_decodes ? ttft_part::kv_transfer : ttft_part::queue];
}

void count_waits(const WaitingRequests& waiting, Time from, Time until, PoolRole role,
                 EngineTotals& totals) {
  const std::int64_t waited_us = until.ns() / 1000 - from.ns() / 1000;
  const auto lacking = [&](Obstacle obstacle) {
    return waiting[static_cast<std::size_t>(obstacle)] * waited_us;
  };
  totals.adapter_wait_us += lacking(Obstacle::adapter_slots);
  if (role == PoolRole::decode) {
    totals.decode_kv_wait_us += lacking(Obstacle::kv_cache);
    totals.decode_seat_wait_us += lacking(Obstacle::seats) + lacking(Obstacle::token_budget);
  } else {
    totals.kv_wait_us += lacking(Obstacle::kv_cache);
    totals.seat_wait_us += lacking(Obstacle::seats);
    totals.budget_wait_us += lacking(Obstacle::token_budget);
  }
}

std::int64_t RankDealer::fair_share(const EngineSettings& settings,
                                    std::span<const RankLoad> loads) const {
  if (!settings.scheduler_rules.ranks_share_queue) {
    return std::numeric_limits<std::int64_t>::max();
  }
  // No rank gets more than an even share, or than the fullest has.
  std::int64_t all = std::ssize(queue);
  std::int64_t fullest = 0;
  for (const RankLoad& load : loads) {
    all += load.waiting + load.running;
    fullest = std::max(fullest, load.waiting + load.running);
  }
  const std::int64_t ranks = std::ssize(loads);
  return std::min(settings.max_num_seqs, std::max(fullest, (all + ranks - 1) / ranks));
}

std::optional<std::size_t> RankDealer::next_rank(const EngineSettings& settings,
                                                 std::span<const RankLoad> loads,
                                                 std::int64_t most_requests) {
  const std::string_view method = settings.load_balance_method;
  const bool rotates = method == "round_robin";
  const bool counts_tokens = method == "least_tokens";
  const std::int64_t waiting_weight = settings.scheduler_rules.weighs_waiting_fourfold ? 4 : 1;
  const std::size_t ranks = loads.size();
  const std::size_t next_in_turn = rotates ? dealt_ % ranks : 0;
  std::optional<std::size_t> chosen;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const RankLoad& held = loads[rank];
    const std::int64_t load =
        rotates         ? static_cast<std::int64_t>(rank < next_in_turn ? rank + ranks : rank)
        : counts_tokens ? held.input_tokens
                        : waiting_weight * held.waiting + held.running;
    if (load < least && held.waiting + held.running < most_requests) {
      least = load;
      chosen = rank;
    }
  }
  dealt_ += chosen ? 1 : 0;
  return chosen;
}

}  // namespace orrery
