#pragma once

// A real engine's own scheduler, for pools with `scheduler: real`. The Python package supplies
// these; python/orrery/engines/protocol.py explains each field.

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "orrery/request.hpp"

namespace orrery::sdk {

/// Each is something's number, and a count of tokens.
using TokenCounts = std::vector<std::pair<std::uint64_t, std::int64_t>>;
using RequestIds = std::vector<std::uint64_t>;

/// What has reached one data-parallel rank since its last turn.
struct RankOrder {
  struct Arrival {
    std::uint64_t id = 0;
    Time at{};
    std::int64_t input_tokens = 0;
    std::int64_t output_tokens = 0;
    TokenCounts content{};
    std::int32_t priority = 0;
    std::uint16_t adapter = 0;
  };

  /// Whether the rank first loses its requests and its cache.
  bool restarts = false;
  std::vector<Arrival> arrivals{};
  RequestIds ended_transfers{};
  RequestIds aborts{};
};

/// What one turn of the engine's loop did, and what the rank holds after it.
struct RankTurn {
  std::vector<std::int64_t> decode_contexts{};
  std::vector<std::pair<std::int64_t, std::int64_t>> prefills{};
  TokenCounts adapter_tokens{};
  TokenCounts started{};
  RequestIds preempted{};
  TokenCounts pulls{};
  bool waited = false;
  RequestIds tokens{};
  RequestIds finished{};
  bool has_work = false;
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::int64_t used_blocks = 0;
};

/// Takes one turn. It is always called on the same thread.
using RankLoop = std::function<RankTurn(const RankOrder&)>;

/// Each function may throw InputError.
struct RealEngine {
  /// Of the engine that is installed.
  std::function<std::string()> version{};
  /// From a JSON object with the rank's `index`, its pool's `settings` and its `kv` cache.
  std::function<RankLoop(const std::string& rank)> start{};
};

}  // namespace orrery::sdk
