#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cost/batch_view.hpp"
#include "cost/term.hpp"

namespace orrery {

/// The time of a kernel that reads and computes: the longer hides all but a share of the shorter.
inline double overlapped_s(double memory_s, double compute_s, double serial_share) {
  return std::max(memory_s, compute_s) + serial_share * std::min(memory_s, compute_s);
}

/// A fixed time, and a time for each of something.
struct Line {
  double fixed_s = 0;
  double each_s = 0;

  double seconds(double count) const { return fixed_s + each_s * count; }
  void add(const Line& other, double times);
};

/// Matrix products, as a function of the rows (tokens or requests) that they are given.
struct Roofline {
  double floor_s = 0;
  /// Reading the weights, whatever the number of rows.
  double weights_s = 0;
  double memory_s_per_row = 0;
  double compute_s_per_row = 0;
  double serial_share = 0;

  double seconds(double rows) const {
    return floor_s + overlapped_s(weights_s + memory_s_per_row * rows, compute_s_per_row * rows,
                                  serial_share);
  }
  void add(const Roofline& other, double times);
};

/// Routed experts. Only those that some token chooses are read.
struct ExpertsLaw {
  /// Launches, and moving each token to its experts and back.
  Line routing;
  /// Reading every expert.
  double weights_s = 0;
  double compute_s_per_token = 0;
  double serial_share = 0;
  /// The chance that a token chooses a given expert, in each eighth of them by popularity.
  std::array<double, 8> chances{};
  /// Under expert parallelism a layer waits for its busiest GPU. That one is `lead` standard
  /// deviations above the mean, and the times above are for the `held` experts of a GPU.
  double lead = 0;
  double held = 0;
  /// The choices of one token that fall on a GPU: their mean, and its relative variance among GPUs.
  double choices_per_token = 0;
  double popularity_variance = 0;
  /// Moving tokens, on a GPU that is sent only its own. Unlike `routing`, it follows the load.
  double moving_s_per_token = 0;

  /// The expected share of the experts that at least one token chooses.
  double touched_share(std::int64_t tokens) const;
  double seconds(std::int64_t tokens) const;
  /// Adds layers whose tokens are routed in the same way.
  void add(const ExpertsLaw& other);
};

/// Attention over a prompt chunk, in the layers of one kind.
struct ChunkAttention {
  /// How far back a token attends. Zero for no limit.
  double window_tokens = 0;
  /// For each token that the chunk attends to.
  double memory_s_per_token = 0;
  /// For each pair of a new token and one that it attends to.
  double compute_s_per_pair = 0;
  double s_per_new_token = 0;
  double s_per_cached_token = 0;

  double seconds(const PrefillChunk& chunk) const;
  /// Adds layers with the same window.
  void add(const ChunkAttention& other, double times);
};

/// Attention for the decoding requests of a step.
struct DecodeAttention {
  Line by_request;
  double s_per_context_token = 0;
  double s_per_window_token = 0;
  /// Walking one request's context, which more requests do side by side.
  double s_per_mean_context_token = 0;

  void add(const DecodeAttention& other, double times);
};

/// One all-reduce has two algorithms, and takes the faster.
struct AllReduceLaw {
  /// Every GPU sends everything to every other.
  Line direct;
  Line ring;

  double seconds(double tokens) const {
    return std::min(direct.seconds(tokens), ring.seconds(tokens));
  }
};

/// Tokens going to the experts of other data-parallel ranks, and their results coming back.
struct ExchangeLaw {
  double latency_s = 0;
  /// Sending and receiving run side by side.
  double s_per_own_token = 0;
  double s_per_other_token = 0;

  double seconds(double own_tokens, double other_tokens) const {
    return latency_s + std::max(s_per_own_token * own_tokens, s_per_other_token * other_tokens);
  }
  void add(const ExchangeLaw& other);
};

/// The terms that change between consecutive decode steps of one batch, with the rest worked out.
struct DecodeLaw {
  double attention_fixed_s = 0;
  double s_per_context_token = 0;
  double s_per_window_token = 0;
  double exposed_host_s = 0;
  double overlapped_host_s = 0;

  // `Real` is a double, or a vector of them with a lane for each of several steps.

  template <class Real>
  Real attention_over(Real context_tokens, Real window_tokens) const {
    return attention_fixed_s + s_per_context_token * context_tokens +
           s_per_window_token * window_tokens;
  }
  double attention_s(std::int64_t context_tokens, std::int64_t window_tokens) const {
    return attention_over(static_cast<double>(context_tokens), static_cast<double>(window_tokens));
  }
  /// How much the host lengthens a step whose other terms add up to `device_s`.
  template <class Real>
  Real host_s(Real device_s) const {
    const Real unhidden_s = overlapped_host_s - device_s;
    return exposed_host_s + (unhidden_s < Real{} ? Real{} : unhidden_s);
  }
};

/// The same for the drafter's passes in those steps.
struct DraftingLaw {
  /// Without attention.
  double first_pass_s = 0;
  double later_pass_s = 0;
  double later_passes = 0;
  DecodeLaw attention;

  double seconds(std::int64_t context_tokens, std::int64_t window_tokens) const {
    const double attention_s = attention.attention_s(context_tokens, window_tokens);
    return first_pass_s + attention_s + later_passes * (later_pass_s + attention_s);
  }
};

/// What LoRA adapters add to a step. Each coefficient is for all layers.
struct LoraLaw {
  /// Launches, in a step that has any adapter.
  double floor_s = 0;
  /// Reading one adapter's weights.
  double s_per_adapter = 0;
  /// Those beside routed experts are read only where a token goes: all of an adapter's, at most.
  double experts_s_per_adapter = 0;
  double experts_s_per_token = 0;
  /// For a token that has an adapter: its activations, and its arithmetic.
  double memory_s_per_token = 0;
  double compute_s_per_token = 0;
  /// Bringing one adapter from CPU memory to the GPU, and from disk to CPU memory.
  double gpu_load_s = 0;
  double disk_load_s = 0;

  double seconds(const AdapterWork& work) const {
    const auto tokens = static_cast<double>(work.tokens);
    const auto adapters = static_cast<double>(work.adapters);
    const double weights_s = s_per_adapter * adapters + std::min(experts_s_per_adapter * adapters,
                                                                 experts_s_per_token * tokens);
    return floor_s +
           std::max(weights_s + memory_s_per_token * tokens, compute_s_per_token * tokens);
  }
  double load_s(const AdapterWork& work) const {
    return gpu_load_s * static_cast<double>(work.gpu_loads) +
           disk_load_s * static_cast<double>(work.disk_loads);
  }
};

/// The steps that a law was fitted on.
struct StepRange {
  std::int64_t max_step_tokens = 0;
  std::int64_t max_requests = 0;
  /// Of a prompt chunk, and of the decoding requests on average.
  std::int64_t max_context_tokens = 0;

  bool covers(const BatchView& batch) const;
  /// How many steps of a decode run it covers. They are the first.
  std::int64_t covered_steps(std::int64_t requests, std::int64_t first_context_tokens) const;
};

/// The rows of one pass through a model.
struct PassRows {
  /// After padding.
  std::int64_t tokens = 0;
  /// Those of the other data-parallel ranks.
  std::int64_t other_tokens = 0;
  /// Tokens whose logits are wanted.
  std::int64_t sampled = 0;
  bool has_prefill = false;
};

/// The kernels of one pass through a model. Each coefficient is for all layers.
struct PassLaw {
  /// By tokens.
  Line elementwise;
  Roofline attention_projection;
  Roofline mlp;
  ExpertsLaw experts;
  AllReduceLaw all_reduce;
  /// In a step that only decodes, and in one with a prompt chunk.
  ExchangeLaw all_to_all;
  ExchangeLaw prefill_all_to_all;
  /// By sampled tokens.
  Roofline lm_head;
  Line sampling;
  double prefill_floor_s = 0;
  ChunkAttention full_prefill;
  ChunkAttention window_prefill;
  DecodeAttention attention_decode;

  /// The terms that do not depend on contexts.
  ByTerm<double> seconds_by_rows(const PassRows& rows) const;
  double prefill_s(std::span<const PrefillChunk> prefills) const;
  /// Without the host's part.
  DecodeLaw decode_attention(std::int64_t requests) const;
};

/// The coefficients that price the steps of one deployment, however they were obtained.
struct StepLaw : PassLaw {
  PassLaw drafter;
  /// A decoding request verifies this many tokens beside its own, and the drafter has a pass for
  /// each.
  std::int64_t draft_tokens = 0;
  /// The data-parallel ranks beside this one that share its experts.
  std::int64_t other_ranks = 0;
  /// From how many tokens a step runs as two micro-batches, if it only decodes and if it has a
  /// prompt chunk. Zero if it never does.
  std::int64_t min_split_decode_tokens = 0;
  std::int64_t min_split_prefill_tokens = 0;
  /// By tokens, over all of a pipeline's hops.
  Line pipeline_send;
  /// Zero without a CPU tier.
  double s_per_loaded_token = 0;
  LoraLaw lora;
  /// Host time that adds to the GPU's, and host time that runs beside it.
  Line exposed_host;
  Line overlapped_host;
  /// Launching a step that has no graph, kernel by kernel. It also runs beside the GPU.
  double eager_launch_s = 0;
  /// The front end's time for one request, by input token.
  Line front_end;
  /// A further time, in which the front end is free for other requests.
  double front_end_delay_s = 0;
  /// The most tokens in a graph, for a decode-only step and for a step with a prompt chunk.
  std::int64_t max_decode_graph_tokens = 0;
  std::int64_t max_prefill_graph_tokens = 0;
  StepRange range;

  /// The time of each term; zero for work that the step does not do.
  ByTerm<double> seconds(const BatchView& batch) const;
  /// These give the same bits as `seconds` does for this batch at any context. It must only decode.
  DecodeLaw decode_law(const BatchView& batch) const;
  DraftingLaw drafting_law(const BatchView& batch) const;
  /// The tokens that the step computes, with a graph's padding.
  std::int64_t padded_tokens(const BatchView& batch) const;
};

/// The bits of a law, with which a fit tells whether two laws are the same.
using StepLawWords = std::array<std::uint64_t, sizeof(StepLaw) / sizeof(std::uint64_t)>;

StepLawWords to_words(const StepLaw& law);

}  // namespace orrery
