#pragma once

#include <string>
#include <unordered_map>

#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// Makes turns of the rows that share a `session_id`, as AIPerf replays them: in file order, and
/// each row's input is added to all that was said before it, answers included.
class Sessions {
 public:
  bool has_begun(const std::string& id) const { return sessions_.contains(id); }
  /// Gives the row its whole prompt and its parent, and a time that is not before its parent's.
  void add_turn(const std::string& id, TraceRow& row);

 private:
  struct Session {
    std::int64_t last_chat_id = -1;
    std::int64_t last_time_ns = 0;
    /// Its last stretch is the session's own, and ends with the last answer.
    Content said;
  };

  std::unordered_map<std::string, Session> sessions_;
  std::int64_t turns_ = 0;
};

}  // namespace orrery
