#pragma once

#include <memory>
#include <string>

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// Checks the trace at `path`, which starts at `base_folder` unless it is absolute, and takes its
/// digest. `named_at` is where the user asked for it. Throws InputError.
TraceSettings survey_trace_file(const std::string& path, const std::string& base_folder,
                                const TraceHints& hints, const Location& named_at);

/// Streams the rows of a trace that has been surveyed. Throws InputError if it has changed since.
std::unique_ptr<Workload> open_trace_file(const TraceSettings& trace);

/// Likewise the conversations of a Weka trace, all at time 0.
std::unique_ptr<ConversationStream> open_agent_trace(const TraceSettings& trace);

}  // namespace orrery
