#pragma once

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// What was understood of a whole trace, as it was recorded: before any speed-up or cut.
struct TraceOutline {
  std::string format;
  /// A unit, or `date`. Absent for a trace with no times.
  std::optional<std::string> time_unit;
  std::int64_t requests = 0;
  /// From the first arrival to the last. Absent if the trace does not give them.
  std::optional<double> span_s;
  /// The tick over which requests that share a time are spread, if they are.
  std::optional<double> spread_over_s;
  std::vector<std::string> unused_columns;
};

/// Nothing for traffic that is absent or generated.
std::optional<TraceOutline> outline_of_trace(const std::optional<TrafficSettings>& traffic);

/// The `trace` object of summary.json, or null.
Node to_node(const std::optional<TraceOutline>& outline);

}  // namespace orrery
