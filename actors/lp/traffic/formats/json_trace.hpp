#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "lp/traffic/formats/agent_log.hpp"
#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// A trace that has a row for each request, or a Weka trace, which has agents' logs.
class JsonTrace : public TraceRows {
 public:
  /// The next sound conversation. Hash ids that are local to it are given `scope`, which is not 0.
  virtual std::optional<AgentLog> next_log(std::uint64_t scope) = 0;
};

/// Whether the text begins as JSON objects do, but for comments.
bool is_json_trace(std::istream& in, const std::string& file);

/// The keys of the first object tell the format. `in` must outlive the result. Throws InputError.
std::unique_ptr<JsonTrace> read_json_trace(std::istream& in, const std::string& file,
                                           const TraceHints& hints);

}  // namespace orrery
