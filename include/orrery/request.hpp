#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace orrery::sdk {

/// Simulated time since the run began, or a span of it.
using Time = std::chrono::nanoseconds;

/// Numbers by name, which `orrery inspect` shows under `values`.
using Values = std::map<std::string, double>;

/// Stands for the tokens of a prompt from the end of the stretch before, up to `end_token`.
/// Two prompts that have the same key at a position are the same up to that position.
struct Stretch {
  std::uint64_t key = 0;
  std::int64_t end_token = 0;
};

struct Request {
  /// No two requests of a run share one. A client's retry has its own.
  std::uint64_t id = 0;
  /// When the client sent it. Latencies count from here.
  Time sent_at{};
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// The same for all turns of a conversation, and 0 for a request that stands alone.
  std::uint64_t conversation = 0;
  /// Its place in its conversation, from 0.
  std::int64_t turn = 0;
  /// Lower goes first, as in vLLM.
  std::int64_t priority = 0;
  /// Empty in traffic that has no classes.
  std::string traffic_class{};
  /// As the traffic names it. Empty for the topology's own model.
  std::string model{};
  /// Its LoRA adapter, from 1, or 0 for none.
  std::int64_t adapter = 0;
  /// What its prompt may share with others. Tokens past the last stretch are its alone.
  std::vector<Stretch> prompt{};

  /// A hash for each full block of the prompt, as a router would compute from its tokens. Two
  /// requests have the same hash for a block if they agree up to its end, in model and adapter too.
  /// Throws std::invalid_argument unless `block_tokens` is above zero.
  std::vector<std::uint64_t> block_hashes(std::int64_t block_tokens) const;
};

}  // namespace orrery::sdk
