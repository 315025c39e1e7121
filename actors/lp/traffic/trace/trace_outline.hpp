#pragma once

#include "lp/traffic/traffic.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery {

using sdk::TraceOutline;

/// Of the trace of the class with that name or, with no name, of the section's own. Nothing if
/// there is none.
std::optional<TraceOutline> outline_of_trace(const std::optional<Traffic>& traffic,
                                             const std::string& name = "");

/// The `trace` object of summary.json, or null.
Node to_node(const std::optional<TraceOutline>& outline);

}  // namespace orrery
