#pragma once

#include <cstdint>
#include <span>

namespace orrery {

/// The part of one prompt that a step computes, and how much of it already has KV.
struct PrefillChunk {
  std::int64_t new_tokens = 0;
  std::int64_t cached_tokens = 0;
};

/// What LoRA adapters add to a step.
struct AdapterWork {
  /// The different adapters in the step, and the tokens that pass through one.
  std::int64_t adapters = 0;
  std::int64_t tokens = 0;
  /// Those that are copied to the GPU before it runs, and those of them that are read from disk.
  std::int64_t gpu_loads = 0;
  std::int64_t disk_loads = 0;
};

/// What one step does, as far as its cost goes.
struct BatchView {
  /// Requests that compute one token each, and under speculation verify their draft tokens too.
  std::int64_t decode_requests = 0;
  /// The sum of their contexts, each with the token being computed.
  std::int64_t decode_context_tokens = 0;
  std::span<const PrefillChunk> prefills;
  /// For a model with a sliding window: that sum again, with each context capped by the window.
  std::int64_t decode_window_tokens = 0;
  /// The decoding requests whose context is within the window. In a run of decode steps,
  /// `decode_window_tokens` grows by this much a step.
  std::int64_t decode_requests_in_window = 0;
  /// Tokens whose KV comes back from the CPU tier before the step runs.
  std::int64_t loaded_tokens = 0;
  /// Under data parallelism the batch is one rank's, and these are the tokens of all ranks.
  /// Zero stands for as many on every rank as on this one.
  std::int64_t group_tokens = 0;
  AdapterWork lora;
  /// How many times longer than usual the step takes on these GPUs.
  double slowdown = 1;
};

}  // namespace orrery
