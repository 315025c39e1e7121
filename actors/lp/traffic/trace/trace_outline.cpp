#include "lp/traffic/trace/trace_outline.hpp"

#include <array>

#include "base/node_of.hpp"

namespace orrery {

std::optional<TraceOutline> outline_of_trace(const std::optional<Traffic>& traffic,
                                             const std::string& name) {
  const TrafficSettings* source = traffic ? traffic->source_named(name) : nullptr;
  if (source == nullptr || !source->trace) {
    return std::nullopt;
  }
  constexpr std::array format_names{"Azure",   "Vidur", "BurstGPT", "CSV",   "Mooncake",
                                    "Bailian", "Weka",  "JSON",     "Orrery"};
  const TraceSettings& trace = *source->trace;
  const TraceTraits& traits = trace.survey.traits;
  TraceOutline outline{.format = traits.has_sessions
                                     ? "AIPerf"
                                     : format_names.at(static_cast<std::size_t>(traits.format)),
                       .requests = trace.survey.rows,
                       .unused_columns = traits.unused_columns};
  if (traits.time_unit || traits.has_arrivals) {
    outline.time_unit = traits.time_unit ? unit_name(*traits.time_unit) : "date";
  }
  if (traits.has_arrivals) {
    outline.span_s = static_cast<double>(trace.span_ns()) / 1e9;
  }
  if (outline.span_s > 0) {
    outline.request_rate = static_cast<double>(outline.requests) / *outline.span_s;
  }
  if (trace.spread_ns() > 0) {
    outline.spread_over_s = static_cast<double>(trace.spread_ns()) / 1e9;
  }
  return outline;
}

Node to_node(const std::optional<TraceOutline>& outline) {
  if (!outline) {
    return {};
  }
  return Node::map({{"format", outline->format},
                    {"time_unit", outline->time_unit},
                    {"requests", outline->requests},
                    {"span_s", outline->span_s},
                    {"request_rate", outline->request_rate},
                    {"spread_over_s", outline->spread_over_s},
                    {"unused_columns", list_of(outline->unused_columns)}});
}

}  // namespace orrery
