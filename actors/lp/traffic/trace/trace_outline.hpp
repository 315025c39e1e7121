#pragma once

#include "lp/traffic/traffic_settings.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery {

using sdk::TraceOutline;

/// Nothing for traffic that is absent or generated.
std::optional<TraceOutline> outline_of_trace(const std::optional<TrafficSettings>& traffic);

/// The `trace` object of summary.json, or null.
Node to_node(const std::optional<TraceOutline>& outline);

}  // namespace orrery
