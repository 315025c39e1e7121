#include "cost/law/step_law.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/quotient.hpp"
#include "cost/double_pair.hpp"

namespace orrery {
namespace {

std::int64_t step_requests(const BatchView& batch) {
  return batch.decode_requests + std::ssize(batch.prefills);
}

/// `base` + `count` x `each`, for numbers of zero or more.
std::int64_t saturated_sum(std::int64_t base, std::int64_t count, std::int64_t each = 1) {
  std::int64_t sum = 0;
  return __builtin_mul_overflow(count, each, &sum) || __builtin_add_overflow(sum, base, &sum)
             ? std::numeric_limits<std::int64_t>::max()
             : sum;
}

std::int64_t step_tokens(const BatchView& batch, std::int64_t draft_tokens = 0) {
  std::int64_t tokens = saturated_sum(0, batch.decode_requests, 1 + draft_tokens);
  for (const PrefillChunk& chunk : batch.prefills) {
    tokens = saturated_sum(tokens, chunk.new_tokens);
  }
  return tokens;
}

std::int64_t other_ranks_tokens(const StepLaw& law, const BatchView& batch, std::int64_t own) {
  if (law.other_ranks == 0) {
    return 0;
  }
  return batch.group_tokens == 0 ? saturated_sum(0, own, law.other_ranks)
                                 : std::max<std::int64_t>(0, batch.group_tokens - own);
}

PassRows rows_of(const StepLaw& law, const BatchView& batch, std::int64_t tokens,
                 std::int64_t graph) {
  return {std::max(graph, tokens), other_ranks_tokens(law, batch, tokens),
          saturated_sum(step_requests(batch), batch.decode_requests, law.draft_tokens),
          !batch.prefills.empty()};
}

/// The first pass sees all of the step's tokens, and each later pass one for each request.
DraftingLaw drafting_by_rows(const StepLaw& law, const PassRows& verified, const BatchView& batch) {
  const auto pass_s = [&](const PassRows& rows) {
    const ByTerm<double> by_rows = law.drafter.seconds_by_rows(rows);
    return std::accumulate(by_rows.begin(), by_rows.end(), 0.0);
  };
  const std::int64_t requests = step_requests(batch);
  // A batch does not count the other ranks' requests, so they are taken to be like this one's.
  const std::int64_t others =
      std::min(verified.other_tokens,
               saturated_sum(0, std::max<std::int64_t>(1, requests), law.other_ranks));
  return {pass_s({verified.tokens, verified.other_tokens, requests, verified.has_prefill}),
          pass_s({requests, others, requests}), static_cast<double>(law.draft_tokens - 1),
          law.drafter.decode_attention(requests)};
}

/// In the later passes, the step's prompts decode too.
double drafting_s(const StepLaw& law, const PassRows& verified, const BatchView& batch) {
  const DraftingLaw drafting = drafting_by_rows(law, verified, batch);
  const auto window = static_cast<std::int64_t>(law.drafter.window_prefill.window_tokens);
  std::int64_t context_tokens = batch.decode_context_tokens;
  std::int64_t window_tokens = batch.decode_window_tokens;
  const double first_s = drafting.first_pass_s + law.drafter.prefill_s(batch.prefills) +
                         law.drafter.decode_attention(batch.decode_requests)
                             .attention_s(context_tokens, window_tokens);
  for (const PrefillChunk& chunk : batch.prefills) {
    const std::int64_t context = saturated_sum(chunk.cached_tokens, chunk.new_tokens);
    context_tokens = saturated_sum(context_tokens, context);
    window_tokens = saturated_sum(window_tokens, std::min(context, window));
  }
  return first_s +
         drafting.later_passes * (drafting.later_pass_s +
                                  drafting.attention.attention_s(context_tokens, window_tokens));
}

/// Each half reads the weights for itself, and computes while the other half's tokens travel.
[[gnu::noinline]] ByTerm<double> as_micro_batches(const PassLaw& law, const PassRows& rows) {
  // The exchange takes processors from the arithmetic: 20 of an H100's 132 in vLLM.
  constexpr double unhidden_share = 0.15;
  ByTerm<double> by_term =
      law.seconds_by_rows({rows.tokens - rows.tokens / 2, rows.other_tokens - rows.other_tokens / 2,
                           rows.sampled, rows.has_prefill});
  double layers_s = 0;
  for (const term::Index index : {term::elementwise, term::attention_projection, term::mlp,
                                  term::experts, term::all_reduce}) {
    by_term[index] *= 2;
    layers_s += by_term[index];
  }
  by_term[term::all_to_all] =
      overlapped_s(2 * by_term[term::all_to_all], layers_s, unhidden_share) - layers_s;
  return by_term;
}

/// The graph that holds the step, or zero. Sizes are 1, 2, 4, then by 8 up to 256 and by 16.
std::int64_t graph_size(const StepLaw& law, const BatchView& batch, std::int64_t tokens) {
  const std::int64_t largest =
      batch.prefills.empty() ? law.max_decode_graph_tokens : law.max_prefill_graph_tokens;
  if (tokens > largest) {
    return 0;
  }
  const std::int64_t stride = tokens <= 2 ? 1 : tokens <= 4 ? 4 : tokens <= 256 ? 8 : 16;
  return std::min(largest, (tokens + stride - 1) & -stride);
}

DecodeLaw decode_and_host(const StepLaw& law, const BatchView& batch, std::int64_t graph) {
  const auto requests = static_cast<double>(step_requests(batch));
  DecodeLaw decode = law.decode_attention(batch.decode_requests);
  decode.exposed_host_s = law.exposed_host.seconds(requests);
  decode.overlapped_host_s =
      law.overlapped_host.seconds(requests) + (graph == 0 && requests > 0 ? law.eager_launch_s : 0);
  return decode;
}

using Chances = decltype(ExpertsLaw::chances);

[[gnu::noinline]] double share_touched(const Chances& chances, std::int64_t tokens) {
  // With so many, fewer than e^-40 of the experts are missed, which is lost in the rounding.
  if (static_cast<double>(tokens) * std::ranges::min(chances) > 40) {
    return 1;
  }
  // Each expert is missed by all tokens with a chance of (1 - chance) ^ tokens. These powers are
  // found side by side and by squaring, because `std::pow` has not the same bits on every host.
  constexpr double negligible = 0x1p-60;
  constexpr std::size_t pairs = std::tuple_size_v<Chances> / 2;
  DoublePair bases[pairs];
  DoublePair powers[pairs];
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    bases[pair] = 1 - DoublePair{chances[2 * pair], chances[2 * pair + 1]};
    powers[pair] = DoublePair{1, 1};
  }
  for (; tokens > 0; tokens >>= 1) {
#pragma GCC unroll 4
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const DoublePair base = bases[pair] < negligible ? DoublePair{} : bases[pair];
      powers[pair] = (tokens & 1) != 0 ? powers[pair] * base : powers[pair];
      bases[pair] = base * base;
    }
  }
  double untouched = 0;
  for (const DoublePair& power : powers) {
    untouched = untouched + power[0] + power[1];
  }
  return 1 - untouched / static_cast<double>(chances.size());
}

}  // namespace

void Line::add(const Line& other, double times) {
  fixed_s += times * other.fixed_s;
  each_s += times * other.each_s;
}

void Roofline::add(const Roofline& other, double times) {
  floor_s += times * other.floor_s;
  weights_s += times * other.weights_s;
  memory_s_per_row += times * other.memory_s_per_row;
  compute_s_per_row += times * other.compute_s_per_row;
  serial_share = other.serial_share;
}

void DecodeAttention::add(const DecodeAttention& other, double times) {
  by_request.add(other.by_request, times);
  s_per_context_token += times * other.s_per_context_token;
  s_per_window_token += times * other.s_per_window_token;
  s_per_mean_context_token += times * other.s_per_mean_context_token;
}

void ChunkAttention::add(const ChunkAttention& other, double times) {
  window_tokens = other.window_tokens;
  memory_s_per_token += times * other.memory_s_per_token;
  compute_s_per_pair += times * other.compute_s_per_pair;
  s_per_new_token += times * other.s_per_new_token;
  s_per_cached_token += times * other.s_per_cached_token;
}

void ExchangeLaw::add(const ExchangeLaw& other) {
  latency_s += other.latency_s;
  s_per_own_token += other.s_per_own_token;
  s_per_other_token += other.s_per_other_token;
}

void ExpertsLaw::add(const ExpertsLaw& other) {
  const ExpertsLaw before = std::exchange(*this, other);
  routing.add(before.routing, 1);
  weights_s += before.weights_s;
  compute_s_per_token += before.compute_s_per_token;
  moving_s_per_token += before.moving_s_per_token;
}

double ExpertsLaw::touched_share(std::int64_t tokens) const {
  // All ranks of a step, and its drafter, ask about the same tokens.
  struct Known {
    Chances chances{};
    std::int64_t tokens = 0;
    double share = 0;
  };
  static thread_local std::array<Known, 64> recent;
  Known& known = recent[static_cast<std::size_t>(tokens) % recent.size()];
  if (known.tokens != tokens || known.chances != chances) {
    known = {chances, tokens, share_touched(chances, tokens)};
  }
  return known.share;
}

double ExpertsLaw::seconds(std::int64_t tokens) const {
  if (weights_s == 0) {
    return 0;
  }
  const auto rows = static_cast<double>(tokens);
  double read_share = touched_share(tokens);
  double busiest_rows = rows;
  if (lead > 0) {
    read_share = std::min(1.0, read_share + lead * std::sqrt(read_share * (1 - read_share) / held));
    // A token chooses an expert once at most.
    busiest_rows *=
        std::min(1 + lead * std::sqrt(1 / (choices_per_token * rows) + popularity_variance),
                 held / choices_per_token);
  }
  return routing.seconds(rows) + moving_s_per_token * busiest_rows +
         overlapped_s(weights_s * read_share, compute_s_per_token * busiest_rows, serial_share);
}

double ChunkAttention::seconds(const PrefillChunk& chunk) const {
  const auto added = static_cast<double>(chunk.new_tokens);
  auto cached = static_cast<double>(chunk.cached_tokens);
  // These tokens see all that is before them, and the rest a whole window.
  double unbounded = added;
  if (window_tokens > 0) {
    cached = std::min(cached, window_tokens);
    unbounded = std::min(added, window_tokens - cached);
  }
  const double pairs = unbounded * (cached + unbounded / 2) + (added - unbounded) * window_tokens;
  return std::max(memory_s_per_token * (cached + added), compute_s_per_pair * pairs) +
         s_per_new_token * added + s_per_cached_token * cached;
}

bool StepRange::covers(const BatchView& batch) const {
  const auto is_short = [&](const PrefillChunk& chunk) {
    return chunk.cached_tokens <= max_context_tokens - chunk.new_tokens;
  };
  return batch.loaded_tokens == 0 && step_tokens(batch) <= max_step_tokens &&
         step_requests(batch) <= max_requests &&
         batch.decode_context_tokens <= __int128{max_context_tokens} * batch.decode_requests &&
         std::ranges::all_of(batch.prefills, is_short);
}

std::int64_t StepRange::covered_steps(std::int64_t requests,
                                      std::int64_t first_context_tokens) const {
  if (!covers({requests, first_context_tokens})) {
    return 0;
  }
  return max_context_tokens - quotient(first_context_tokens - 1, requests);
}

ByTerm<double> PassLaw::seconds_by_rows(const PassRows& rows) const {
  ByTerm<double> by_term{};
  const auto tokens = static_cast<double>(rows.tokens);
  if (const std::int64_t routed = saturated_sum(rows.tokens, rows.other_tokens); routed > 0) {
    by_term[term::experts] = experts.seconds(routed);
    by_term[term::all_to_all] = (rows.has_prefill ? prefill_all_to_all : all_to_all)
                                    .seconds(tokens, static_cast<double>(rows.other_tokens));
  }
  if (rows.tokens > 0) {
    by_term[term::elementwise] = elementwise.seconds(tokens);
    by_term[term::attention_projection] = attention_projection.seconds(tokens);
    by_term[term::mlp] = mlp.seconds(tokens);
    by_term[term::all_reduce] = all_reduce.seconds(tokens);
    by_term[term::lm_head] = lm_head.seconds(static_cast<double>(rows.sampled));
    by_term[term::sampling] = sampling.seconds(static_cast<double>(rows.sampled));
  }
  return by_term;
}

double PassLaw::prefill_s(std::span<const PrefillChunk> prefills) const {
  double attention_s = prefills.empty() ? 0 : prefill_floor_s;
  for (const PrefillChunk& chunk : prefills) {
    attention_s += full_prefill.seconds(chunk);
    attention_s += window_prefill.window_tokens > 0 ? window_prefill.seconds(chunk) : 0;
  }
  return attention_s;
}

DecodeLaw PassLaw::decode_attention(std::int64_t requests) const {
  if (requests <= 0) {
    return {};
  }
  const auto decodes = static_cast<double>(requests);
  return {.attention_fixed_s = attention_decode.by_request.seconds(decodes),
          .s_per_context_token = attention_decode.s_per_context_token +
                                 attention_decode.s_per_mean_context_token / decodes,
          .s_per_window_token = attention_decode.s_per_window_token};
}

std::int64_t StepLaw::padded_tokens(const BatchView& batch) const {
  const std::int64_t tokens = step_tokens(batch, draft_tokens);
  return std::max(graph_size(*this, batch, tokens), tokens);
}

DecodeLaw StepLaw::decode_law(const BatchView& batch) const {
  return decode_and_host(*this, batch, graph_size(*this, batch, step_tokens(batch, draft_tokens)));
}

DraftingLaw StepLaw::drafting_law(const BatchView& batch) const {
  if (draft_tokens == 0) {
    return {};
  }
  const std::int64_t tokens = step_tokens(batch, draft_tokens);
  return drafting_by_rows(*this, rows_of(*this, batch, tokens, graph_size(*this, batch, tokens)),
                          batch);
}

// Every step of a run comes here, so its parts are inlined.
[[gnu::flatten]] ByTerm<double> StepLaw::seconds(const BatchView& batch) const {
  const std::int64_t tokens = step_tokens(batch, draft_tokens);
  const std::int64_t graph = graph_size(*this, batch, tokens);
  const PassRows rows = rows_of(*this, batch, tokens, graph);
  const std::int64_t split_from =
      rows.has_prefill ? min_split_prefill_tokens : min_split_decode_tokens;
  ByTerm<double> by_term = split_from > 0 && tokens >= split_from ? as_micro_batches(*this, rows)
                                                                  : seconds_by_rows(rows);
  if (rows.tokens == 0 && rows.other_tokens == 0) {
    return by_term;
  }
  by_term[term::pipeline_send] = pipeline_send.seconds(static_cast<double>(rows.tokens));
  if (draft_tokens > 0) {
    by_term[term::draft] = drafting_s(*this, rows, batch);
  }
  if (batch.loaded_tokens > 0) {
    by_term[term::kv_load] = s_per_loaded_token * static_cast<double>(batch.loaded_tokens);
  }
  by_term[term::attention_prefill] = prefill_s(batch.prefills);
  const DecodeLaw decode = decode_and_host(*this, batch, graph);
  by_term[term::attention_decode] =
      decode.attention_s(batch.decode_context_tokens, batch.decode_window_tokens);
  by_term[term::host] =
      decode.host_s(std::accumulate(by_term.begin(), by_term.begin() + term::host, 0.0));
  return by_term;
}

StepLawWords to_words(const StepLaw& law) {
  return std::bit_cast<StepLawWords>(law);
}

}  // namespace orrery
