#include "jobs/plan/plan_traffic.hpp"

#include <algorithm>

#include "cluster/topology/overrides.hpp"
#include "cluster/topology/topology.hpp"
#include "jobs/plan/search_space.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

constexpr std::int64_t default_plan_requests = 2000;

TrafficSettings read_with_any_load(Node section, Problems& warnings) {
  const Node* trace = value_at(section, {"trace"});
  if (trace == nullptr && section.is_map()) {
    override_key(section, {"rate"}, 1);
    if (value_at(section, {"requests"}) == nullptr && value_at(section, {"duration"}) == nullptr) {
      override_key(section, {"requests"}, default_plan_requests);
    }
  }
  Problems problems;
  const Traffic traffic = read_traffic(section, {base_folder_of, 1}, problems, warnings);
  if (value_at(section, {"concurrency"}) != nullptr) {
    problems.push_back(
        {value_at(section, {"concurrency"})->where(),
         "traffic.concurrency makes a closed loop, which slows down as the cluster does and so "
         "has no highest rate",
         "Remove it (--set traffic.concurrency=null), or use 'orrery run'."});
  }
  throw_if_any(problems);
  return traffic.sources.at(0).settings;
}

double requests_per_conversation(TrafficSettings traffic, std::int64_t seed) {
  constexpr std::int64_t sample_requests = 100'000;
  if (!traffic.trace) {
    traffic.requests = sample_requests;
  }
  double requests = 0;
  double conversations = 0;
  const auto stream = open_conversations(traffic, Random(seed, "traffic"));
  for (; const std::optional<Conversation> conversation = stream->next(); ++conversations) {
    requests += static_cast<double>(std::ranges::count_if(
        conversation->steps,
        [](const Conversation::Step& step) { return step.request.has_value(); }));
  }
  return requests / conversations;
}

/// Also turns a `duration` into a count, so that every speed-up replays the same requests.
double mean_trace_rate(TrafficSettings& traffic, const Location& where) {
  traffic.requests = traffic.expected_requests;
  traffic.duration.reset();
  traffic.trace->speedup = 1;
  Time last;
  const auto workload = open_workload(traffic, Random(0, "traffic"));
  while (const std::optional<Demand> demand = workload->next()) {
    last = demand->at;
  }
  if (last == Time()) {
    throw InputError(where, "the trace's requests all arrive at once, so it has no rate to raise",
                     "Give more of it, or generate traffic with its lengths.");
  }
  return static_cast<double>(*traffic.requests) / last.seconds();
}

}  // namespace

PlanTraffic read_plan_traffic(const Node* written, std::int64_t seed, Problems& warnings) {
  const Node section = written != nullptr ? *written : Node::map();
  TrafficSettings traffic = read_with_any_load(section, warnings);
  double requests_per_load = 1;
  if (traffic.has_timed_trace()) {
    requests_per_load = mean_trace_rate(traffic, value_at(section, {"trace"})->where());
  } else {
    traffic.rate = 1;
    requests_per_load = traffic.has_conversations() ? requests_per_conversation(traffic, seed) : 1;
  }
  return {to_node(traffic), requests_per_load,
          traffic.trace ? traffic.trace->survey.traits.has_hash_ids || traffic.has_conversations()
                        : traffic.turns || traffic.prefix_tokens > 0,
          outline_of_trace(Traffic{{{traffic}}})};
}

}  // namespace orrery
