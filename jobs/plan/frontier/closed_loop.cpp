#include "jobs/plan/frontier/closed_loop.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cluster/topology/overrides.hpp"

namespace orrery {
namespace {

constexpr std::array keys_of_pace{"rate",     "burstiness",   "speedup", "concurrency",
                                  "requests", "duration",     "warmup",  "timeout",
                                  "retries",  "retry_backoff"};

/// With fewer, the luck of their lengths would show.
constexpr double least_loop_requests = 100;
constexpr double most_loop_requests = 2'000'000;

}  // namespace

Node without_own_pace(Node section) {
  if (const Node* classes = value_at(section, {"classes"})) {
    throw InputError(classes->where(),
                     "traffic.classes each have a load of their own, but a frontier turns one "
                     "number of clients",
                     "Draw it for one class's lengths: --set 'traffic={input_tokens: 8000, "
                     "output_tokens: 1000}'. Without --frontier, a plan meets every class's SLO.");
  }
  for (const char* key : keys_of_pace) {
    if (value_at(section, {key}) != nullptr) {
      override_key(section, {key}, Node());
    }
  }
  return section;
}

double waves_for(const RequestMix& mix, bool is_split) {
  // A prefill pool idles through the last wave, and the last clients wait for the longest answers.
  return (is_split ? 30 : 20) *
         std::clamp(std::round(mix.long_output_tokens / mix.output_tokens), 1.0, 4.0);
}

std::int64_t most_clients_for(const PlanTraffic& traffic) {
  constexpr double least_waves = 10;
  const double requests =
      std::min(most_loop_requests, static_cast<double>(traffic.most_requests.value_or(INT64_MAX)));
  return std::max<std::int64_t>(
      1, std::llround(requests / least_waves / traffic.mix.requests_per_conversation));
}

Choice closed_loop(const Node& topology, const PlanTraffic& traffic, std::int64_t clients,
                   bool is_split) {
  const double wanted = waves_for(traffic.mix, is_split) * static_cast<double>(clients) *
                        traffic.mix.requests_per_conversation;
  const std::int64_t requests =
      std::llround(std::clamp(wanted, least_loop_requests, most_loop_requests));
  Choice choice{
      {{"traffic", "concurrency"}, clients},
      {{"traffic", "requests"}, std::min(requests, traffic.most_requests.value_or(requests))}};
  // Every request is due at once. A value, unlike a null, also wins over a flag.
  if (traffic.is_sped_up) {
    choice.push_back({{"traffic", "speedup"}, 1'000'000'000});
  } else if (value_at(topology, {"traffic", "rate"}) != nullptr) {
    choice.push_back({{"traffic", "rate"}, "inf"});
  }
  for (const char* key : keys_of_pace) {
    const std::vector<std::string> path{"traffic", key};
    if (value_at(topology, path) != nullptr &&
        std::ranges::count(choice, path, &Setting::path) == 0) {
      choice.push_back({path, Node()});
    }
  }
  if (const std::vector<std::string> cap{"router", "max_outstanding"};
      value_at(topology, cap) != nullptr) {
    choice.push_back({cap, Node()});
  }
  return choice;
}

}  // namespace orrery
