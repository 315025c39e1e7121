#include "cluster/run/start_up.hpp"

#include "clock/addresses.hpp"
#include "cluster/control/assignment.hpp"
#include "cluster/metrics_cadence.hpp"
#include "cluster/placement.hpp"
#include "cluster/run/door.hpp"
#include "lp/router/router_lp.hpp"
#include "lp/runtime/breakpoint_lp.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/traffic/endpoint_lp.hpp"
#include "lp/traffic/traffic_lp.hpp"

namespace orrery {
namespace {

Telemetry telemetry_for(const Topology& topology, const Deployment& deployment,
                        const LpOptions& options) {
  Telemetry telemetry = topology.metrics_interval || options.on_scrape || topology.is_endpoint
                            ? metrics_telemetry(topology, deployment.pools)
                            : Telemetry();
  telemetry.sends_slices = options.on_slices != nullptr;
  return telemetry;
}

std::unique_ptr<Lp> make_router(const Topology& topology, const Deployment& deployment,
                                const Roster& roster) {
  const auto policy = [&] {
    return topology.extensions.router_policy(topology.router_policy, topology.request_names());
  };
  std::vector<std::size_t> models;
  for (const std::string& name : deployment.requested_models) {
    models.push_back(roster.model_number(name));
  }
  return std::make_unique<RouterLp>(Fleet(policy, roster.profiles(), models),
                                    topology.max_outstanding);
}

}  // namespace

Control assign_message(const ClusterState& cluster, const LpOptions& options, HostIndex host,
                       const Membership& membership, const Deployment& deployment,
                       const Roster& roster) {
  const Topology& topology = cluster.topology;
  Assignment assignment{.host = membership.hosts[host].name,
                        .seed = topology.seed,
                        .aborts_on_refusal = options.aborts_on_refusal,
                        .telemetry = telemetry_for(topology, deployment, options),
                        .names = topology.request_names()};
  std::set<ClassId> classes;
  for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
    if (membership.host_index[lp] == host) {
      assignment.lps.push_back(lp);
      const ClassId own = membership.network.class_of(lp);
      classes.insert(membership.network.classes()[own].part_of.value_or(own));
    }
  }
  for (const Pool& pool : deployment.pools) {
    const ClassId lp_class = roster.find_pool(pool.name).value();
    if (classes.contains(lp_class)) {
      assignment.pools.push_back({lp_class, pool.machine_digest, pool.settings, pool.resolver,
                                  pool.cost_source, pool.keeps_kv_in_domain, pool.model_digest,
                                  pool.lifecycle.slowdowns,
                                  pool.own_kind ? pool.own_kind->name : ""});
    }
  }
  if (host < topology.hosts.all.size()) {
    const HostTopology& declared = topology.hosts.all[host];
    assignment.threads = cluster.options.threads;
    assignment.cores = declared.cores;
    // Local nodes share this machine's cores.
    if (declared.start != HostTopology::Start::local) {
      assignment.useful_workers =
          useful_workers(topology, cluster.options.is_steered(), std::ssize(assignment.lps));
    }
  }
  return {.kind = Control::Kind::assign, .body = to_node(assignment), .membership = membership};
}

void note_placements(ClusterState& cluster, HostIndex host, const Membership& membership,
                     const Node& placements) {
  cluster.placements.resize(membership.network.lp_count());
  auto next = placements.children().begin();
  for (LpId lp = 0; lp < membership.network.lp_count() && next != placements.children().end();
       ++lp) {
    if (membership.host_index[lp] == host) {
      cluster.placements[lp] =
          Placement{static_cast<std::size_t>(as_integer(next->at("worker")).value()),
                    as_integer(next->at("cpu"))};
      ++next;
    }
  }
}

std::vector<PlacedActor> first_host_actors(const ClusterState& cluster, const RunOptions& options) {
  const Topology& topology = cluster.topology;
  const Deployment& deployment = cluster.deployment;
  const Membership& membership = cluster.book.latest();
  LeasePolicy leases = lease_policy(membership, cluster.worker_count, cluster.options.is_steered());
  leases.enabled = options.uses_leases;
  std::vector<PlacedActor> actors;
  actors.push_back(
      {authority_address, 0,
       make_authority_actor(
           cluster.book, {.leases = leases,
                          .on_grant = options.on_grant,
                          .on_stall = options.on_warning,
                          .pause_at = options.pause_at,
                          .breakpoint = options.breakpoint,
                          .pacing = options.door != nullptr
                                        ? std::optional(Pacing{traffic_lp, options.door->on_report})
                                        : std::nullopt})});
  const auto add = [&](LpId id, std::unique_ptr<Lp> lp) {
    if (options.breakpoint && options.breakpoint->lp == id) {
      lp = with_breakpoint(std::move(lp), *options.breakpoint);
    }
    actors.push_back({address_of(id), cluster.placements[id]->worker,
                      make_lp_actor(cluster.book, id, topology.seed, std::move(lp))});
  };
  if (options.door != nullptr) {
    add(traffic_lp, std::make_unique<EndpointLp>(options.door->on_output));
  } else {
    add(traffic_lp, std::make_unique<TrafficLp>(*topology.traffic));
  }
  add(router_lp, make_router(topology, deployment, cluster.roster));
  const LpOptions& lps = options.lps;
  const Telemetry telemetry = telemetry_for(topology, deployment, lps);
  add(results_lp, std::make_unique<ResultsLp>(
                      topology.slos(), ResultSinks{lps.on_request, lps.on_scrape, lps.on_slices},
                      telemetry.pushes));
  const RequestNames names = topology.request_names();
  LpId id = first_pool_class;
  for (const Pool& pool : deployment.pools) {
    const MakePoolLp make =
        lp_maker_for(make_engine_pool(pool.machine, pool.model, pool.settings, pool.plan,
                                      lps.aborts_on_refusal, telemetry, pool.keeps_kv_in_domain,
                                      pool.lifecycle.slowdowns, topology.extensions),
                     pool.own_kind ? pool.own_kind->name : "",
                     {pool.name, pool.machine, pool.model, names}, topology.extensions);
    for (std::int64_t lp = 0; lp < pool.replicas * pool.settings.lps_per_replica(); ++lp, ++id) {
      if (membership.host_index[id] == 0) {
        add(id, make(cluster.placements[id]->worker, static_cast<std::uint32_t>(lp),
                     lp >= pool.replicas));
      }
    }
  }
  return actors;
}

std::string describe_hosts(const std::set<HostIndex>& hosts, const Membership& membership) {
  std::vector<LpStatus> lps;
  for (const HostIndex host : hosts) {
    const std::size_t before = lps.size();
    for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
      if (membership.host_index[lp] == host) {
        lps.push_back({.name = membership.network.name(lp), .host = membership.hosts[host].name});
      }
    }
    if (lps.size() == before) {
      lps.push_back({.name = "no LPs", .host = membership.hosts[host].name});
    }
  }
  return lps_by_host(lps);
}

}  // namespace orrery
