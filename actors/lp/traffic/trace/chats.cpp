#include "lp/traffic/trace/chats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/problem.hpp"
#include "lp/traffic/formats/hash_ids.hpp"

namespace orrery {
namespace {

class ChatGatherer : public ConversationStream {
 public:
  ChatGatherer(std::unique_ptr<Workload> rows, Time longest, bool repeats_history)
      : rows_(std::move(rows)), longest_(longest), repeats_history_(repeats_history) {}

  std::optional<Conversation> next() override {
    while (rows_ && (open_.empty() || read_until_ <= open_.front().at + longest_)) {
      if (auto row = rows_->next()) {
        add(std::move(*row));
      } else {
        rows_.reset();
      }
    }
    if (open_.empty()) {
      return std::nullopt;
    }
    Conversation whole = std::move(open_.front());
    open_.pop_front();
    ++first_open_;
    for (const Conversation::Step& step : whole.steps) {
      if (step.request) {
        places_.erase(step.request->chat_id);
      }
    }
    return whole;
  }

 private:
  struct Place {
    std::uint64_t conversation = 0;
    std::size_t step = 0;
  };

  void add(Demand row) {
    read_until_ = row.at;
    Conversation::Step step{.speaker = first_open_ + open_.size()};
    if (const auto parent = places_.find(row.parent_chat_id); parent != places_.end()) {
      step.speaker = parent->second.conversation;
      step.waits_for = {parent->second.step};
      step.delay = row.delay;
    } else {
      open_.push_back({row.at});
    }
    auto& steps = open_[step.speaker - first_open_].steps;
    if (repeats_history_ && row.chat_id > 0) {
      const bool goes_on = !steps.empty() && steps.back().request->input_tokens <= row.input_tokens;
      row.content = {{goes_on ? steps.back().request->content[0].key
                              : stretch_key(0, steps.size(), step.speaker),
                      row.input_tokens + row.output_tokens}};
    }
    places_[row.chat_id] = {step.speaker, steps.size()};
    step.request = std::move(row);
    steps.push_back(std::move(step));
  }

  std::unique_ptr<Workload> rows_;
  Time longest_;
  bool repeats_history_;
  Time read_until_;
  /// Those that may still gain a row, and the number of the first.
  std::deque<Conversation> open_;
  std::uint64_t first_open_ = 1;
  /// Of their rows, by chat id.
  std::unordered_map<std::int64_t, Place> places_;
};

}  // namespace

std::int64_t longest_chat_ns(std::vector<ChatLink> links, const std::string& file) {
  std::ranges::stable_sort(links, {}, &ChatLink::time_ns);
  std::unordered_map<std::int64_t, std::size_t> index_of;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (const auto [other, is_new] = index_of.emplace(links[i].chat_id, i); !is_new) {
      throw InputError(
          {file, links[i].line},
          fmt::format("chat_id {} is also on line {}", links[i].chat_id, links[other->second].line),
          "Give each row an id of its own.");
    }
  }
  std::int64_t longest_ns = 0;
  std::vector<std::int64_t> began_ns;
  for (const ChatLink& link : links) {
    const auto parent = index_of.find(link.parent_chat_id);
    if (parent != index_of.end() && parent->second >= began_ns.size()) {
      throw InputError({file, link.line},
                       fmt::format("the row does not come after its parent, on line {}",
                                   links[parent->second].line),
                       "Mend its timestamp or its parent_chat_id.");
    }
    began_ns.push_back(parent == index_of.end() ? link.time_ns : began_ns[parent->second]);
    longest_ns = std::max(longest_ns, link.time_ns - began_ns.back());
  }
  return longest_ns;
}

std::int64_t longest_named_chat_ns(const std::vector<ChatLink>& links) {
  std::int64_t longest_ns = 0;
  std::unordered_map<std::int64_t, std::pair<std::int64_t, std::int64_t>> spans;
  for (const ChatLink& link : links) {
    auto& [first, last] = spans.try_emplace(link.chat_id, link.time_ns, link.time_ns).first->second;
    first = std::min(first, link.time_ns);
    last = std::max(last, link.time_ns);
    longest_ns = std::max(longest_ns, last - first);
  }
  return longest_ns;
}

std::unique_ptr<ConversationStream> gather_chats(std::unique_ptr<Workload> rows, Time longest,
                                                 bool repeats_history) {
  return std::make_unique<ChatGatherer>(std::move(rows), longest, repeats_history);
}

}  // namespace orrery
