#pragma once

#include <memory>
#include <string>

#include "lp/traffic/trace/speedup.hpp"
#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// The first pass over a trace: checks every row. Throws InputError.
TraceSurvey survey_trace(TraceRows& rows);

/// The second pass: the demands in time order, from time 0.
std::unique_ptr<Workload> replay_trace(std::unique_ptr<TraceRows> rows, const TraceSettings& trace);
/// The same from the survey's own rows.
std::unique_ptr<Workload> replay_kept_rows(const TraceSettings& trace);

/// The error for a trace that is no longer what the first pass saw.
InputError trace_changed(const std::string& file);

}  // namespace orrery
