#include "cluster/topology/hopeless_traffic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

/// Why no pool could serve the request, as an outcome. It errs towards nothing.
std::optional<std::string> sure_failure(const Demand& demand, const std::vector<Pool>& pools) {
  if (demand.input_tokens <= 0 || demand.output_tokens <= 0) {
    return "no_tokens";
  }
  const std::int64_t tokens = demand.input_tokens + demand.output_tokens;
  bool keeps_every_token = true;
  std::int64_t longest = 0;
  std::int64_t kv_tokens = 0;
  for (const Pool& pool : pools) {
    keeps_every_token =
        keeps_every_token && pool.model.layers_keeping(Retention::full) == pool.model.layers;
    longest = std::max(longest, pool.settings.max_model_len);
    kv_tokens = std::max(kv_tokens, pool.memory.kv_tokens);
  }
  if (tokens > longest) {
    return fmt::format("exceeds_max_model_len, which is {}", longest);
  }
  const auto takes_prompt = [&](const Pool& pool) {
    return pool.settings.role != PoolRole::decode &&
           !pool.settings.exceeds_token_budget(demand.input_tokens);
  };
  if (std::ranges::none_of(pools, takes_prompt)) {
    return "exceeds_max_num_batched_tokens, since enable_chunked_prefill is off";
  }
  if (keeps_every_token && tokens - 1 > kv_tokens) {
    return fmt::format("exceeds_kv_cache, which holds {} tokens", kv_tokens);
  }
  return std::nullopt;
}

/// Shows `visit` each request, until it returns false.
template <class Visit>
void visit_requests(const TrafficSettings& traffic, Random random, const Visit& visit) {
  if (!traffic.has_conversations()) {
    const auto workload = open_workload(traffic, random);
    for (auto demand = workload->next(); demand && visit(*demand); demand = workload->next()) {
    }
    return;
  }
  const auto stream = open_conversations(traffic, random);
  while (const auto conversation = stream->next()) {
    for (const Conversation::Step& step : conversation->steps) {
      if (step.request && !visit(*step.request)) {
        return;
      }
    }
  }
}

/// A closed loop with only a duration. A failure frees its place at once, so it sends failing
/// requests as fast as they can travel.
bool is_endless_loop(const TrafficSettings& traffic) {
  return !traffic.expected_requests && !traffic.is_open_loop();
}

bool thinks(const TrafficSettings& traffic) {
  return traffic.think_time_ns.max > 0;
}

std::optional<Problem> only_failures(TrafficSettings traffic, Random random,
                                     const std::vector<Pool>& pools) {
  constexpr std::int64_t sample_requests = 100'000;
  const std::int64_t enough = is_endless_loop(traffic) ? sample_requests / 100 : 1;
  if (!traffic.trace) {
    traffic.requests = std::min(traffic.requests.value_or(sample_requests), sample_requests);
    traffic.rate.reset();
    traffic.rate_curve.clear();
  }
  std::int64_t served = 0;
  std::string example;
  visit_requests(traffic, random, [&](const Demand& demand) {
    const auto failure = sure_failure(demand, pools);
    if (failure && example.empty()) {
      example = fmt::format("one of {} input and {} output tokens, as {}", demand.input_tokens,
                            demand.output_tokens, *failure);
    }
    served += failure ? 0 : 1;
    return served < enough;
  });
  if (served >= enough || example.empty()) {
    return std::nullopt;
  }
  return Problem{{},
                 fmt::format("{} request would fail: the first, {}",
                             served == 0 ? "every" : "nearly every", example),
                 "Change the requests' lengths, or give the engine room for them."};
}

std::optional<Problem> outlasts_replicas(const TrafficSettings& traffic,
                                         const std::vector<Pool>& pools) {
  const Time end = traffic.duration.value_or(Time());
  const auto is_gone = [&](const Pool& pool) {
    return pool.leaves_at.value_or(end) < end ||
           pool.replicas ==
               std::ranges::count_if(pool.lifecycle.outages, [&](const Outage& outage) {
                 return outage.at < end && !outage.returns_at.is_finite();
               });
  };
  if (!is_endless_loop(traffic) || thinks(traffic) || !std::ranges::all_of(pools, is_gone)) {
    return std::nullopt;
  }
  return Problem{
      {},
      "every replica is gone for good before traffic.duration ends, and the closed "
      "loop would then send millions of requests that fail",
      "Give a replica a returns_at, or give the traffic a rate or a number of requests."};
}

/// Like any failure, a rejection is replaced at once.
std::optional<Problem> endless_rejections(const Topology& topology) {
  std::int64_t clients = 0;
  for (const TrafficSource& source : topology.traffic->sources) {
    const ClientPatience& patience = topology.traffic->classes[source.classes[0]].patience;
    if (is_endless_loop(source.settings) && !thinks(source.settings) &&
        (patience.retries == 0 || patience.retry_backoff == Time())) {
      clients += source.settings.concurrency.value_or(0);
    }
  }
  if (clients <= topology.max_outstanding.value_or(clients)) {
    return std::nullopt;
  }
  return Problem{
      {},
      fmt::format("the closed loop has {} clients, but router.max_outstanding is {}: the "
                  "others would send millions of requests that are rejected",
                  clients, *topology.max_outstanding),
      "Give the traffic retries and a retry_backoff, a rate, or a number of requests."};
}

/// Twice the pace of full steps of short prompts, which no mix of requests reaches.
double most_tokens_per_s(const Pool& pool) {
  constexpr std::int64_t prompt_tokens = 128;
  const std::vector<PrefillChunk> prompts(
      std::clamp<std::int64_t>(pool.settings.max_num_batched_tokens / prompt_tokens, 1, 1024),
      {prompt_tokens, 0});
  CostTally unused;
  const std::int64_t step_ns = pool.plan->price_ns({.prefills = prompts}, unused);
  const std::int64_t steps_at_once =
      pool.replicas * pool.settings.data_parallel_size * pool.settings.pipeline_parallel_size;
  return 2e9 * static_cast<double>(steps_at_once * std::ssize(prompts) * prompt_tokens) /
         static_cast<double>(std::max<std::int64_t>(step_ns, 1));
}

double mean_of(const Lengths& lengths) {
  return lengths.kind == Lengths::Kind::uniform ? static_cast<double>(lengths.min + lengths.max) / 2
                                                : lengths.mean;
}

/// All the turns of a conversation are held in memory from its start.
std::optional<Problem> too_many_turns(const TrafficSettings& traffic) {
  const double turns =
      static_cast<double>(traffic.first_burst()) * mean_of(traffic.turns.value_or(Lengths{}));
  if (turns <= max_requests_at_once) {
    return std::nullopt;
  }
  return Problem{{},
                 fmt::format("the conversations that start together have {:.0f} turns, but at "
                             "most 5,000,000 are held at once",
                             turns),
                 "Give the traffic fewer turns, or a lower concurrency."};
}

/// A request that waits is held in memory. One that waits for the cap on concurrency is not.
std::optional<Problem> endless_backlog(const TrafficSettings& traffic,
                                       const std::vector<Pool>& pools) {
  if (traffic.trace || !traffic.is_open_loop() ||
      traffic.concurrency.value_or(INT64_MAX) <= max_requests_at_once) {
    return std::nullopt;
  }
  const double rate = traffic.rate.value();
  const double turns = mean_of(traffic.turns.value_or(Lengths{}));
  const double by_count = traffic.requests ? static_cast<double>(*traffic.requests) / turns
                                           : std::numeric_limits<double>::infinity();
  const double arrivals =
      traffic.duration ? std::min(by_count, rate * traffic.duration->seconds()) : by_count;
  // A number of requests that the user never wrote is more likely a mistake.
  const double limit = max_requests_at_once / (traffic.requests ? 1.0 : 10.0) / turns;
  if (arrivals <= limit) {
    return std::nullopt;
  }
  double most_rate = 0;
  for (const Pool& pool : pools) {
    most_rate += most_tokens_per_s(pool) / turns /
                 (mean_of(traffic.input_tokens) + mean_of(traffic.output_tokens));
  }
  const double backlog = arrivals * (1 - most_rate / rate);
  if (backlog <= limit) {
    return std::nullopt;
  }
  return Problem{
      {},
      fmt::format("traffic.rate is {:g} a second, but the cluster cannot serve even {:.0f}: over "
                  "{:.0f} requests would wait at once",
                  rate, std::ceil(most_rate), backlog * turns),
      "Lower the rate or send for less long, or add replicas. 'orrery plan' finds the highest "
      "rate."};
}

}  // namespace

std::optional<Problem> hopeless_traffic(const Topology& topology, const Deployment& deployment) {
  for (const TrafficSource& source : topology.traffic->sources) {
    const TrafficSettings& traffic = source.settings;
    const Random random = source.random(Random(topology.seed, "traffic"));
    std::vector<Pool> pools = deployment.pools;
    // Unless its rows name models of their own, only the pools of one model serve it.
    if (source.models.size() == 1 && source.classes.size() == 1) {
      const std::string& model =
          deployment.requested_models[topology.traffic->classes[source.classes[0]].model];
      std::erase_if(pools, [&](const Pool& pool) { return pool.served_model_name != model; });
    }
    // Nobody knows what a user's LPs can serve, or how fast.
    const bool has_own_replicas = std::ranges::any_of(pools, &Pool::has_own_replicas);
    std::optional<Problem> problem =
        has_own_replicas ? std::nullopt : only_failures(traffic, random, pools);
    problem = problem ? problem : outlasts_replicas(traffic, pools);
    problem = problem || !traffic.turns ? problem : too_many_turns(traffic);
    const bool is_bounded =
        has_own_replicas || topology.max_outstanding.value_or(INT64_MAX) <= max_requests_at_once ||
        topology.traffic->classes[source.classes[0]].patience.timeout.is_finite();
    problem = problem || is_bounded ? problem : endless_backlog(traffic, pools);
    if (problem && !source.name.empty()) {
      problem->cause = fmt::format("in the class {}, {}", in_quotes(source.name), problem->cause);
    }
    if (problem) {
      return problem;
    }
  }
  return endless_rejections(topology);
}

}  // namespace orrery
