#include "lp/traffic/trace_outline.hpp"

#include <array>

namespace orrery {

std::optional<TraceOutline> outline_of_trace(const std::optional<TrafficSettings>& traffic) {
  if (!traffic || !traffic->trace) {
    return std::nullopt;
  }
  constexpr std::array format_names{"Azure",    "Vidur",   "BurstGPT", "CSV",
                                    "Mooncake", "Bailian", "Weka",     "JSON"};
  const TraceSettings& trace = *traffic->trace;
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
  if (trace.spread_ns() > 0) {
    outline.spread_over_s = static_cast<double>(trace.spread_ns()) / 1e9;
  }
  return outline;
}

Node to_node(const std::optional<TraceOutline>& outline) {
  if (!outline) {
    return {};
  }
  Node unused = Node::list();
  for (const std::string& column : outline->unused_columns) {
    unused.append(column);
  }
  const double span_s = outline->span_s.value_or(0);
  return Node::map({{"format", outline->format},
                    {"time_unit", outline->time_unit},
                    {"requests", outline->requests},
                    {"span_s", outline->span_s},
                    {"request_rate",
                     span_s > 0 ? Node(static_cast<double>(outline->requests) / span_s) : Node()},
                    {"spread_over_s", outline->spread_over_s},
                    {"unused_columns", unused}});
}

}  // namespace orrery
