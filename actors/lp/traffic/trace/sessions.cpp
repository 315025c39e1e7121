#include "lp/traffic/trace/sessions.hpp"

#include <algorithm>
#include <utility>

#include "lp/traffic/formats/hash_ids.hpp"

namespace orrery {

void Sessions::add_turn(const std::string& id, TraceRow& row) {
  Demand& turn = row.demand;
  const auto [entry, is_new] = sessions_.try_emplace(id);
  Session& session = entry->second;
  if (is_new) {
    // Only a first prompt can be shared with other sessions: the later ones follow an answer.
    session.said = turn.content;
    session.said.push_back({stretch_key(0, 1, sessions_.size())});
  } else {
    turn.input_tokens =
        std::min(session.said.back().end_token + turn.input_tokens, max_token_count);
    row.time_ns =
        row.has_own_time ? std::max(row.time_ns, session.last_time_ns) : session.last_time_ns;
  }
  session.said.back().end_token = turn.input_tokens + turn.output_tokens;
  session.last_time_ns = row.time_ns;
  turn.content = session.said;
  turn.chat_id = ++turns_;
  turn.parent_chat_id = std::exchange(session.last_chat_id, turn.chat_id);
}

}  // namespace orrery
