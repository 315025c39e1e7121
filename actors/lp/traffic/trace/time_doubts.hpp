#pragma once

#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// How a sample of a trace's times lies.
struct TimePattern {
  std::int64_t times = 0;
  std::int64_t distinct_times = 0;
  std::int64_t earliest_ns = 0;
  std::int64_t span_ns = 0;
  /// The largest length of which every time is a multiple.
  std::int64_t divisor_ns = 0;
  /// What the times may have been rounded to; 0 if nothing tells.
  std::int64_t tick_ns = 0;
  /// Whether the way that they are written shows the tick, and not only their gaps.
  bool is_tick_written = false;
  double mean_input_tokens = 0;
};

TimePattern pattern_of(std::vector<std::int64_t> times_ns, const TraceTraits& traits);

/// Why the times may not be in the unit of their format, if there is a reason. It has no location.
std::optional<Problem> doubt_about_unit(const TimePattern& pattern, const TraceTraits& traits);

/// Likewise, why requests that share a time may not have arrived together.
std::optional<Problem> doubt_about_precision(const TimePattern& pattern, const TraceTraits& traits);

}  // namespace orrery
