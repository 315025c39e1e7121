#include "lp/traffic/formats/recorded_trace.hpp"

#include <fmt/format.h>

#include "base/json.hpp"

namespace orrery {

std::string recorded_row(const RecordedRequest& request) {
  std::string row =
      fmt::format(R"({{"{}":{},"input_length":{},"output_length":{})", recorded_time_key,
                  request.received_at.ns(), request.input_tokens, request.output_tokens);
  const auto add = [&](std::string_view key, bool is_given, const auto& value) {
    row += is_given ? fmt::format(R"(,"{}":{})", key, value) : "";
  };
  add("model", !request.model.empty(), json_string(request.model));
  add("adapter", request.adapter != 0, request.adapter);
  add("priority", request.priority != 0, request.priority);
  add("session", request.session != 0, request.session);
  add("replica", !request.replica.empty(), json_string(request.replica));
  add("timeout_ns", request.timeout.has_value(), request.timeout.value_or(Time()).ns());
  return row + fmt::format(",\"hash_ids\":[{}]}}\n", fmt::join(request.hash_ids, ","));
}

}  // namespace orrery
