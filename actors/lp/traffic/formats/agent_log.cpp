#include "lp/traffic/formats/agent_log.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

using StepList = std::vector<std::size_t>;

/// When the entry ended, on the clock of its log.
Time logged_end(const AgentEntry& entry) {
  const Time start = entry.at.value_or(Time());
  if (entry.took || entry.sub_agent.empty()) {
    return start + entry.took.value_or(Time());
  }
  // Only a difference is used, since some traces time a sub-agent on its parent's clock.
  const Time first = entry.sub_agent.front().at.value_or(Time());
  return start + (std::max(first, logged_end(entry.sub_agent.back())) - first);
}

class StepWriter {
 public:
  StepWriter(const Speedup& speedup, std::uint64_t& last_speaker)
      : speedup_(speedup), last_speaker_(&last_speaker) {}

  /// Adds an agent that starts after `start`. Returns the steps with which it ends.
  StepList add_agent(AgentLog& log, const StepList& start) {
    const std::uint64_t speaker = ++*last_speaker_;
    StepList last_turn = start;
    std::optional<Time> last_turn_end;
    // Sub-agents that overlap make a wave, which starts after the turn or the wave before it.
    StepList before_wave = start;
    StepList wave;
    Time wave_end;
    for (AgentEntry& entry : log) {
      if (entry.request) {
        const Time think_time = speedup_.arrival(think_time_of(entry, last_turn_end).ns());
        wave.push_back(add({last_turn, think_time}));
        before_wave =
            last_turn = {add({std::move(wave), Time(), std::move(entry.request), speaker})};
        last_turn_end = logged_end(entry);
        wave = {};
        wave_end = Time();
      } else if (!entry.sub_agent.empty()) {
        if (!wave.empty() && entry.at && *entry.at > wave_end) {
          before_wave = {add({std::exchange(wave, {})})};
        }
        wave_end = std::max(wave_end, logged_end(entry));
        const StepList ends = add_agent(entry.sub_agent, before_wave);
        wave.insert(wave.end(), ends.begin(), ends.end());
      }
    }
    return wave.empty() ? last_turn : wave;
  }

  Conversation conversation;

 private:
  static Time think_time_of(const AgentEntry& entry, std::optional<Time> last_turn_end) {
    if (entry.think_time || !entry.at || !last_turn_end) {
      return entry.think_time.value_or(Time());
    }
    return std::max(*entry.at, *last_turn_end) - *last_turn_end;
  }

  std::size_t add(Conversation::Step step) {
    conversation.steps.push_back(std::move(step));
    return conversation.steps.size() - 1;
  }

  Speedup speedup_;
  std::uint64_t* last_speaker_;
};

}  // namespace

Conversation conversation_of(AgentLog log, const Speedup& speedup, std::uint64_t& last_speaker) {
  StepWriter writer(speedup, last_speaker);
  writer.add_agent(log, {});
  return std::move(writer.conversation);
}

std::int64_t keep_requests(Conversation& conversation, std::int64_t most) {
  std::int64_t requests = 0;
  std::size_t steps = 0;
  for (std::size_t i = 0; i < conversation.steps.size() && requests < most; ++i) {
    if (conversation.steps[i].request) {
      ++requests;
      steps = i + 1;
    }
  }
  conversation.steps.resize(steps);
  return requests;
}

}  // namespace orrery
