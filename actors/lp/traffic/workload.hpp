#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "clock/time.hpp"
#include "lp/content.hpp"

namespace orrery {

/// The most tokens that a prompt or an answer can have.
constexpr std::int64_t max_token_count = (std::int64_t{1} << 31) - 1;

constexpr std::int64_t max_priority = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t max_adapters = std::numeric_limits<std::uint16_t>::max();
/// The most classes, and the most models.
constexpr std::int64_t max_traffic_names = std::numeric_limits<std::uint8_t>::max();

/// What a trace's row says of its request, in place of what its class says.
struct Labels {
  static constexpr std::int32_t no_priority = std::numeric_limits<std::int32_t>::min();

  std::int32_t priority = no_priority;
  /// These count the trace's own names from 1. They and the timeout are 0 if the row has none.
  std::uint16_t adapter = 0;
  std::uint8_t traffic_class = 0;
  std::uint8_t model = 0;
  Time timeout;
  std::uint16_t replica = 0;
  /// Its `conversation` for the router, though its turns do not wait for one another.
  std::uint32_t session = 0;

  bool operator==(const Labels&) const = default;
};

/// A request that the clients want to send.
struct Demand {
  /// The earliest time of sending. It never goes back from one demand of a workload to the next.
  Time at;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  Content content;
  /// In a trace of turns: the row's own name, and that of the row which it continues. Where rows
  /// name only their conversation, both are its number.
  std::int64_t chat_id = 0;
  std::int64_t parent_chat_id = -1;
  /// The pause after the answer to that row.
  Time delay;
  Labels labels;

  bool operator==(const Demand&) const = default;
};

/// A stream of demands, generated or read from a trace.
class Workload {
 public:
  virtual ~Workload() = default;
  /// The next demand, or nothing at the end.
  virtual std::optional<Demand> next() = 0;
};

/// Requests that wait for one another.
struct Conversation {
  /// It begins `delay` after the last of `waits_for` has ended, and ends when its request does.
  struct Step {
    /// Earlier steps. With none, the delay counts from the conversation's start.
    std::vector<std::size_t> waits_for;
    Time delay;
    /// Without one, the step ends as it begins.
    std::optional<Demand> request;
    /// The request's `conversation`. A sub-agent has its own.
    std::uint64_t speaker = 0;
  };

  /// The earliest start. It never goes back from one conversation of a stream to the next.
  Time at;
  /// The last has a request.
  std::vector<Step> steps;
};

class ConversationStream {
 public:
  virtual ~ConversationStream() = default;
  /// The next conversation, or nothing at the end.
  virtual std::optional<Conversation> next() = 0;
};

}  // namespace orrery
