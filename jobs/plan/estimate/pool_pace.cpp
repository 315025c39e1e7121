#include "jobs/plan/estimate/pool_pace.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace orrery {
namespace {

/// Prices the steps that one replica takes for requests of the mean size.
class TypicalSteps {
 public:
  TypicalSteps(const Pool& pool, const ModelShape& model, const RequestMix& mix)
      : settings_(pool.settings),
        plan_(*pool.plan),
        kv_(kv_layout(model, pool.settings, pool.memory)),
        mix_(mix),
        cached_(settings_.enable_prefix_caching ? std::llround(mix.shared_tokens) : 0),
        fresh_(std::max<std::int64_t>(1, std::llround(mix.input_tokens) - cached_)),
        context_(std::llround(mix.input_tokens + mix.output_tokens / 2)) {}

  PoolPace pace() const {
    const std::int64_t budget = prompt_tokens_beside(0);
    const std::int64_t lone = std::min(budget, fresh_);
    PoolPace pace{settings_.role, settings_.gpus(), settings_.data_parallel_size};
    pace.lone_prefill_s = step_s(0, lone, lone) * ratio(fresh_, lone) +
                          1e-9 * static_cast<double>(plan_.front_end_ns(cached_ + fresh_));
    pace.prompts_per_s = ratio(budget * lanes(), fresh_) / step_s(0, budget, budget * ranks());
    // What requests share is kept once.
    const std::int64_t blocks_each =
        std::max<std::int64_t>(1, kv_.blocks_for(context_) - cached_ / settings_.block_size);
    const std::int64_t most = std::clamp<std::int64_t>(
        ranks() * std::min({kv_.blocks / blocks_each, settings_.max_num_seqs,
                            settings_.max_num_batched_tokens / settings_.tokens_per_decode()}),
        1, max_requests_at_once);
    for (std::int64_t requests = 1;; requests = std::min(most, next_round_count(requests))) {
      const std::optional<double> tpot = tpot_s(requests);
      if (tpot) {
        pace.samples.push_back({static_cast<double>(requests), *tpot});
      }
      if (!tpot || requests == most) {
        return pace;
      }
    }
  }

 private:
  static double ratio(std::int64_t a, std::int64_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
  }
  std::int64_t ranks() const { return settings_.data_parallel_size; }
  /// The batches that are under way at once.
  std::int64_t lanes() const { return ranks() * settings_.pipeline_parallel_size; }

  std::int64_t prompt_tokens_beside(std::int64_t decodes) const {
    const std::int64_t left =
        settings_.max_num_batched_tokens - decodes * settings_.tokens_per_decode();
    const std::int64_t room = std::clamp<std::int64_t>(
        left, 1, fresh_ * std::clamp<std::int64_t>(settings_.max_num_seqs - decodes, 1, 4096));
    return settings_.enable_chunked_prefill ? room : std::max(fresh_, room / fresh_ * fresh_);
  }

  /// One rank's step. A prompt that is cut is taken to be half done.
  double step_s(std::int64_t decodes, std::int64_t prompt_tokens, std::int64_t all_ranks) const {
    std::vector<PrefillChunk> chunks(prompt_tokens / fresh_, {fresh_, cached_});
    if (const std::int64_t rest = prompt_tokens % fresh_; rest > 0) {
      chunks.push_back({rest, cached_ + (fresh_ - rest) / 2});
    }
    CostTally unused;
    const BatchView batch{.decode_requests = decodes,
                          .decode_context_tokens = decodes * context_,
                          .prefills = chunks,
                          .decode_window_tokens = decodes * std::min(context_, kv_.window_tokens),
                          .group_tokens = ranks() > 1 ? all_ranks : 0};
    return 1e-9 * static_cast<double>(plan_.price_ns(batch, unused));
  }

  /// Nothing if the prompts of so many requests would not fit in the steps of one.
  std::optional<double> tpot_s(std::int64_t requests) const {
    const std::int64_t batch = (requests + lanes() - 1) / lanes();
    const std::int64_t decode_tokens =
        std::max(batch, requests / settings_.pipeline_parallel_size) *
        settings_.tokens_per_decode();
    const double gain = settings_.speculative.acceptance_length;
    const double decoding_s = step_s(batch, 0, decode_tokens);
    // Ranks whose answers are all as long, or that wait for one another, take their prompts
    // together.
    const bool keeps_step =
        mix_.long_output_tokens <= mix_.output_tokens || settings_.prefill_delay_steps > 0;
    // While a request decodes, each of the others is replaced once.
    const double prompts = keeps_step
                               ? static_cast<double>(batch - 1)
                               : ratio(requests / settings_.pipeline_parallel_size - 1, ranks());
    if (settings_.role != PoolRole::both || prompts <= 0) {
      return decoding_s / gain;
    }
    const double steps = mix_.output_tokens / gain;
    const auto at_once = std::llround(std::ceil(keeps_step ? prompts : prompts / steps));
    const std::int64_t chunk =
        std::min<std::int64_t>(at_once * fresh_, prompt_tokens_beside(batch));
    const double share = prompts * ratio(fresh_, chunk) / steps;
    if (share > 1) {
      return std::nullopt;
    }
    // A prompt on any rank holds them all up.
    double unheld = 1;
    for (std::int64_t rank = 0; rank < (keeps_step ? 1 : ranks()); ++rank) {
      unheld *= 1 - share;
    }
    const double all_chunks = static_cast<double>(chunk * ranks()) * share / (1 - unheld);
    const double mixed_s = step_s(batch, chunk, decode_tokens + std::llround(all_chunks));
    return (decoding_s + (1 - unheld) * (mixed_s - decoding_s)) / gain;
  }

  const EngineSettings& settings_;
  const PricePlan& plan_;
  KvLayout kv_;
  RequestMix mix_;
  // Tokens of the mean request: of its prompt, those that are cached and those that are not; and
  // its context half-way through its answer.
  std::int64_t cached_;
  std::int64_t fresh_;
  std::int64_t context_;
};

}  // namespace

double PoolPace::tpot_s(double requests) const {
  const auto above = std::ranges::lower_bound(samples, requests, {}, &Sample::requests);
  if (above == samples.begin() || above == samples.end()) {
    return (above == samples.end() ? samples.back() : samples.front()).tpot_s;
  }
  const Sample& below = *std::prev(above);
  return below.tpot_s + (above->tpot_s - below.tpot_s) * (requests - below.requests) /
                            (above->requests - below.requests);
}

PoolPace pace_of(const Pool& pool, const ModelShape& model, const RequestMix& mix) {
  return TypicalSteps(pool, model, mix).pace();
}

std::int64_t next_round_count(std::int64_t count) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
  return count + std::max<std::int64_t>(1, power / 4);
}

}  // namespace orrery
