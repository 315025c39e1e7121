#pragma once

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// Reads the keys of `traffic:` that say how its trace is read, and surveys the trace. Nothing if
/// it is unsound. Times that are in doubt are refused.
std::optional<TraceSettings> read_trace_settings(const Fields& traffic,
                                                 const SourceOptions& options, Problems& problems,
                                                 Problems& warnings);

/// Adds those keys to a section, so that it reads the trace in the same way.
void write_trace_settings(const TraceSettings& trace, Node& traffic);

}  // namespace orrery
