#include "cluster/run/gather.hpp"

#include <fmt/core.h>

#include "base/invariant.hpp"
#include "cluster/summary.hpp"
#include "cost/resolver_actor.hpp"

namespace orrery {
namespace {

/// Engines end every request, so one that is missing is held by a user's LP, if any serves them.
void blame_own_kinds(const std::vector<Pool>& pools, std::int64_t missing) {
  std::string names;
  for (const Pool& pool : pools) {
    if (pool.has_own_replicas()) {
      names += (names.empty() ? "" : " or ") + in_quotes(pool.name);
    }
  }
  if (missing > 0 && !names.empty()) {
    throw InputError(
        {}, fmt::format("the LPs of {} never completed {} of their requests", names, missing),
        "Complete each one, and do not rely on a daemon timer for it.");
  }
}

std::map<std::string, double> gpu_hours_between(Time start, Time end,
                                                const std::vector<Shift>& shifts,
                                                const Deployment& deployment,
                                                const Network& network) {
  std::map<std::string, double> replica_seconds;
  for (const Shift& shift : shifts) {
    replica_seconds[network.classes()[network.class_of(shift.replica)].name] +=
        (std::clamp(shift.until, start, end) - std::clamp(shift.from, start, end)).seconds();
  }
  std::map<std::string, double> hours;
  for (const Pool& pool : deployment.pools) {
    if (pool.gpus() > 0) {
      // The router keeps no shifts for LPs that serve no requests. They stay from when they join.
      const Time stay = end - std::min(pool.joins_at.value_or(Time()), end);
      const double seconds = pool.serves_requests()
                                 ? replica_seconds[pool.name]
                                 : static_cast<double>(pool.replicas) * stay.seconds();
      hours[pool.name] = seconds * static_cast<double>(pool.gpus()) / 3600;
    }
  }
  return hours;
}

}  // namespace

RunResult gather_result(const ClockNews& end, std::vector<Report> reports, ClusterState& cluster,
                        const Ask& authority) {
  const Deployment& deployment = cluster.deployment;
  const Network& network = cluster.book.latest().network;
  RunResult result{end};
  if (auto* results = std::get_if<ResultsReport>(&reports[results_lp])) {
    result.results = std::move(*results);
  }
  result.last_scrape.at = result.results.last_ending_at;
  if (end.complete) {
    const auto& traffic = std::get<TrafficReport>(reports[traffic_lp]);
    result.never_sent = traffic.never_sent;
    blame_own_kinds(deployment.pools,
                    traffic.sent - ended_count(result.results) - result.results.warmup_requests);
    check_every_request_ended(traffic, result.results, authority);
  }
  if (const auto* router = std::get_if<RouterReport>(&reports[router_lp])) {
    const Time last = result.results.last_ending_at;
    result.shifts = router->shifts;
    result.gpu_hours = gpu_hours_between(std::min(cluster.topology.warmup(), last), last,
                                         router->shifts, deployment, network);
  }
  for (const Pool& pool : deployment.pools) {
    std::vector<CostTally> tallies;
    const LpId first = network.first_of(cluster.roster.find_pool(pool.name).value());
    for (LpId replica = first; replica < first + pool.replicas; ++replica) {
      if (const auto* engine = std::get_if<EngineReport>(&reports[replica])) {
        if (engine->sample && (replica < first + pool.first_replicas() || engine->steps > 0)) {
          result.last_scrape.targets.push_back({replica, engine->sample});
        }
        result.engines.steps += engine->steps;
        EngineTotals totals = engine->totals;
        if (pool.settings.role == PoolRole::decode) {
          // A decode pool's cache hits save a transfer but no compute, so they are not counted.
          totals.queried_tokens = totals.hit_tokens = 0;
        }
        result.engines.totals.add(totals);
        result.totals_by_pool[pool.name].add(totals);
        result.engines.itl.merge(engine->itl);
        tallies.push_back(engine->cost);
      }
    }
    result.cost.add(gather_mix(cluster.services.ask(pool.resolver), tallies));
  }
  return result;
}

void check_every_request_ended(const TrafficReport& traffic, const ResultsReport& results,
                               const Ask& authority) {
  const std::int64_t ended = ended_count(results) + results.warmup_requests;
  if (ended == traffic.sent) {
    return;
  }
  const std::string reason =
      fmt::format("the run finished with {} requests sent and {} ended", traffic.sent, ended);
  ClockNews news;
  while (news.kind != ClockNews::Kind::aborted) {  // Earlier news may still be under way.
    news = decode_news(authority(to_authority::abort(reason)));
  }
  throw InvariantError(news.abort_message);
}

}  // namespace orrery
