#pragma once

#include "lp/traffic/trace/speedup.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {

/// One of an agent's requests, or one of its sub-agents, as a Weka trace records it.
struct AgentEntry {
  std::optional<Time> at;
  std::optional<Time> took;
  std::optional<Time> think_time;
  std::optional<Demand> request;
  std::vector<AgentEntry> sub_agent;
};

using AgentLog = std::vector<AgentEntry>;

/// Says what each request waits for. Each agent takes the number after `last_speaker`.
Conversation conversation_of(AgentLog log, const Speedup& speedup, std::uint64_t& last_speaker);

/// Drops the requests past the first `most`, and returns how many are left.
std::int64_t keep_requests(Conversation& conversation, std::int64_t most);

}  // namespace orrery
