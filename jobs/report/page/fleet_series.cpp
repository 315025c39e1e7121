#include "jobs/report/page/fleet_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jobs/report/page/page.hpp"

namespace orrery {
namespace {

// These keep the page small, however long the run.
constexpr std::int64_t most_fleet_steps = 512;
constexpr std::size_t most_incidents = 200;

/// `changes` says by how much the count changes at each time.
Node replica_steps(const std::map<Time, std::int64_t>& changes, Time end) {
  Node times = Node::list();
  Node counts = Node::list();
  const Time least_gap =
      Time::from_ns(std::ssize(changes) > most_fleet_steps ? end.ns() / most_fleet_steps : 0);
  std::int64_t count = 0;
  for (auto change = changes.begin(); change != changes.end() && change->first < end;) {
    const Time at = change->first;
    for (; change != changes.end() && change->first <= at + least_gap; ++change) {
      count += change->second;
    }
    times.append(plotted(at.seconds()));
    counts.append(count);
  }
  return Node::map(
      {{"time_s", times.append(plotted(end.seconds()))}, {"count", counts.append(count)}});
}

}  // namespace

Node pools_over_time(const Cluster& cluster, const RunResult& result) {
  const Network& network = cluster.network();
  std::map<std::string, std::map<Time, std::int64_t>> changes;
  for (const Shift& shift : result.shifts) {
    auto& of_pool = changes[network.classes()[network.class_of(shift.replica)].name];
    ++of_pool[shift.from];
    --of_pool[shift.until];
  }
  Node pools = Node::list();
  for (const Pool& pool : cluster.deployment().pools) {
    changes[pool.name].try_emplace(Time(), 0);
    pools.append(Node::map(
        {{"name", pool.name},
         {"machine", pool.machine.name},
         {"gpus", pool.replicas * pool.gpus()},
         {"replicas", replica_steps(changes[pool.name], result.results.last_ending_at)}}));
  }
  return pools;
}

Node incidents_of(const Deployment& deployment, Time end) {
  std::multimap<Time, Node> incidents;
  for (const Pool& pool : deployment.pools) {
    const auto add = [&](const auto& incident, Node details) {
      if (incident.at <= end) {
        const Time until = incident.returns_at;
        incidents.emplace(incident.at,
                          details.set("replica", fmt::format("{}-{}", pool.name, incident.member))
                              .set("from_s", incident.at.seconds())
                              .set("until_s", until.is_finite() ? Node(until.seconds()) : Node()));
      }
    };
    for (const Outage& outage : pool.lifecycle.outages) {
      add(outage, Node::map({{"rank", Node()}, {"slowdown", Node()}, {"retries", outage.retries}}));
    }
    for (const Slowdown& slowdown : pool.lifecycle.slowdowns) {
      add(slowdown, Node::map({{"rank", slowdown.rank}, {"slowdown", slowdown.factor}}));
    }
  }
  Node listed = Node::list();
  for (auto next = incidents.begin();
       next != incidents.end() && listed.children().size() < most_incidents; ++next) {
    listed.append(next->second);
  }
  return Node::map({{"count", incidents.size()}, {"listed", listed}});
}

}  // namespace orrery
