#pragma once

#include <memory>
#include <string>

#include "lp/traffic/workload.hpp"

namespace orrery {

/// How a row of a trace is tied to another.
struct ChatLink {
  std::int64_t time_ns = 0;
  std::int64_t chat_id = 0;
  std::int64_t parent_chat_id = 0;
  int line = 0;
};

/// The longest time from a conversation's first row to its last. `links` are in file order.
/// Throws InputError for a repeated id, or a row that comes before its parent.
std::int64_t longest_chat_ns(std::vector<ChatLink> links, const std::string& file);

/// The same for rows that name only their conversation, by a number from 1.
std::int64_t longest_named_chat_ns(const std::vector<ChatLink>& links);

/// Gathers rows into conversations, none of which lasts more than `longest`.
/// A row whose parent is not in the trace begins one. With `repeats_history`, a prompt begins with
/// all that was said before it, unless it is shorter than the prompt before.
std::unique_ptr<ConversationStream> gather_chats(std::unique_ptr<Workload> rows, Time longest,
                                                 bool repeats_history);

}  // namespace orrery
