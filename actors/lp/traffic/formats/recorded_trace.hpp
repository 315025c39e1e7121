#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "clock/time.hpp"

namespace orrery {

/// The key that begins each row of the trace which `orrery serve` records. Unlike the times of
/// other traces, these count from the start of the run, and not from the first row.
constexpr std::string_view recorded_time_key = "received_at_ns";
constexpr std::int64_t recorded_block_tokens = 16;

/// A request of a real client. What is 0 or empty is left out of its row.
struct RecordedRequest {
  Time received_at;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::span<const std::uint64_t> hash_ids;
  std::string model;
  std::uint16_t adapter = 0;
  std::int32_t priority = 0;
  std::uint32_t session = 0;
  /// To whose own port it came.
  std::string replica;
  /// After how long its client hung up.
  std::optional<Time> timeout;
};

/// A line of JSON.
std::string recorded_row(const RecordedRequest& request);

}  // namespace orrery
