// How the driver brings a run up: its port, its nodes and its own LPs.

#include <fmt/core.h>

#include "clock/addresses.hpp"
#include "cluster/control/node_launch.hpp"
#include "cluster/driver.hpp"
#include "cluster/metrics_cadence.hpp"
#include "cluster/placement.hpp"
#include "cluster/run/assignment.hpp"
#include "lp/router/router_lp.hpp"
#include "lp/runtime/breakpoint_lp.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "lp/traffic/traffic_lp.hpp"

namespace orrery {
namespace {

Telemetry telemetry_for(const Topology& topology, const LpOptions& options) {
  Telemetry telemetry =
      topology.metrics_interval || options.on_scrape ? metrics_telemetry(topology) : Telemetry();
  telemetry.sends_slices = options.on_slices != nullptr;
  return telemetry;
}

std::unique_ptr<Lp> make_router(const Topology& topology) {
  std::map<std::string, Lifecycle> lifecycles;
  for (const PoolTopology& pool : topology.pools) {
    lifecycles[pool.name] = pool.lifecycle;
  }
  const auto policy = [&] { return topology.extensions.router_policy(topology.router_policy); };
  return std::make_unique<RouterLp>(Fleet(policy(), policy(), std::move(lifecycles)));
}

}  // namespace

void Driver::open_port() {
  if (!cluster_.credentials_) {
    return;
  }
  const Hosts& declared = cluster_.topology_.hosts;
  const Ticket ticket{declared.address, host_.listen(declared.address, declared.port),
                      cluster_.credentials_->guest};
  if (const auto& path = cluster_.options_.control_file) {
    control_file_.emplace(*path, ticket);
  }
  std::set<std::uint32_t> nodes;
  for (std::uint32_t host = 1; host < declared.all.size(); ++host) {
    nodes.insert(host);
    start_node(host, ticket);
  }
  const auto absent = [&] {
    std::set<std::uint32_t> hosts = nodes;
    std::erase_if(hosts, [&](std::uint32_t host) { return hosts_[host].address != 0; });
    return hosts;
  };
  wait_until([&] { return absent().empty(); }, [&] { return describe_hosts(absent()); });
  cluster_.book_.publish(cluster_.roster_.membership());
  for (const std::uint32_t host : nodes) {
    assign(host, cluster_.book_.latest(), cluster_.deployment_, cluster_.roster_);
  }
  await_ready(nodes, cluster_.book_.latest());
}

void Driver::start_node(std::uint32_t index, Ticket ticket) {
  const HostTopology& host = cluster_.topology_.hosts.all[index];
  if (host.start == HostTopology::Start::manual) {
    return tell(manual_start_news(host, *cluster_.options_.control_file));
  }
  launch_node(host, cluster_.options_.node_program, std::move(ticket), index, nodes_);
}

void Driver::admit_node(const Command& command) {
  const Node* given = command.message.body.find("host");
  const std::string name = given != nullptr ? given->text() : "";
  const std::vector<HostTopology>& declared = cluster_.topology_.hosts.all;
  std::vector<std::string> awaited;
  for (std::uint32_t host = 1; host < declared.size(); ++host) {
    if (hosts_[host].address != 0 || members_.contains(command.peer)) {
      continue;
    }
    if (name.empty() ? declared[host].start == HostTopology::Start::manual
                     : name == hosts_[host].name) {
      hosts_[host].address = command.peer;
      members_[command.peer] = host;
      silence_ = {};
      return;
    }
    awaited.push_back(hosts_[host].name);
  }
  send(command.peer, {.problems = {{{},
                                    "the run is not waiting for " +
                                        (name.empty() ? "a node" : "host " + in_quotes(name)),
                                    awaited.empty() ? "To add engines to it, use 'orrery attach'."
                                                    : suggest(name, awaited)}}});
}

void Driver::assign(std::uint32_t host, const Membership& membership, const Deployment& deployment,
                    const Roster& roster) {
  const Topology& topology = cluster_.topology_;
  Assignment assignment{.host = membership.hosts[host].name,
                        .seed = topology.seed,
                        .model_digest = deployment.model_digest,
                        .aborts_on_refusal = options_.lps.aborts_on_refusal,
                        .telemetry = telemetry_for(topology, options_.lps)};
  std::set<ClassId> classes;
  for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
    if (membership.host_index[lp] == host) {
      assignment.lps.push_back(lp);
      classes.insert(membership.network.class_of(lp));
    }
  }
  for (const Pool& pool : deployment.pools) {
    const ClassId lp_class = roster.find_pool(pool.name).value();
    if (classes.contains(lp_class) ||
        (pool.settings.pipeline_parallel_size > 1 && classes.contains(lp_class + 1))) {
      assignment.pools.push_back(
          {lp_class, pool.machine_digest, pool.settings, pool.resolver, pool.cost_source});
    }
  }
  if (host < topology.hosts.all.size()) {
    const HostTopology& declared = topology.hosts.all[host];
    assignment.threads = cluster_.options_.threads;
    assignment.cores = declared.cores;
    // Local nodes share this machine's cores.
    if (declared.start != HostTopology::Start::local) {
      assignment.useful_workers = useful_workers(topology, std::ssize(assignment.lps));
    }
  }
  send(membership.hosts[host].address,
       {.kind = Control::Kind::assign, .body = to_node(assignment), .membership = membership});
}

void Driver::await_answers(const std::set<std::uint32_t>& hosts, const Membership& membership) {
  const auto silent = [&] {
    std::set<std::uint32_t> left = hosts;
    std::erase_if(left, [&](std::uint32_t host) {
      return answers_.contains(membership.hosts[host].address) ||
             !guests_.contains(membership.hosts[host].address);
    });
    return left;
  };
  wait_until([&] { return silent().empty(); },
             [&] { return describe_hosts(silent(), membership); });
}

void Driver::await_ready(const std::set<std::uint32_t>& hosts, const Membership& membership) {
  await_answers(hosts, membership);
  for (const std::uint32_t host : hosts) {
    auto answer = answers_.extract(membership.hosts[host].address);
    if (!answer || answer.mapped().kind != Control::Kind::ready) {
      Problems problems = answer ? answer.mapped().problems : Problems{{{}, "it has gone"}};
      for (Problem& problem : problems) {
        problem.cause = fmt::format("host {}: {}", membership.hosts[host].name, problem.cause);
      }
      throw InputError(problems);
    }
    const std::vector<Node>& seats = answer.mapped().body.children();
    cluster_.placements_.resize(membership.network.lp_count());
    auto seat = seats.begin();
    for (LpId lp = 0; lp < membership.network.lp_count() && seat != seats.end(); ++lp) {
      if (membership.host_index[lp] == host) {
        cluster_.placements_[lp] =
            Placement{static_cast<std::size_t>(as_integer(seat->at("worker")).value()),
                      as_integer(seat->at("cpu"))};
        ++seat;
      }
    }
  }
}

void Driver::spawn_local_lps() {
  const Topology& topology = cluster_.topology_;
  const Deployment& deployment = cluster_.deployment_;
  const Membership& membership = cluster_.book_.latest();
  LeasePolicy leases = lease_policy(membership, cluster_.worker_count_, control_file_.has_value());
  leases.enabled = options_.uses_leases;
  host_.spawn(authority_address, 0,
              make_authority_actor(cluster_.book_, {.leases = leases,
                                                    .on_grant = options_.on_grant,
                                                    .on_stall = options_.on_warning,
                                                    .pause_at = options_.pause_at,
                                                    .breakpoint = options_.breakpoint}));
  std::vector<Address> spawned{authority_address};
  const auto spawn = [&](LpId id, std::unique_ptr<Lp> lp) {
    if (options_.breakpoint && options_.breakpoint->lp == id) {
      lp = with_breakpoint(std::move(lp), *options_.breakpoint);
    }
    host_.spawn(spawned.emplace_back(address_of(id)), cluster_.placements_[id]->worker,
                make_lp_actor(cluster_.book_, id, topology.seed, std::move(lp)));
  };
  spawn(traffic_lp, std::make_unique<TrafficLp>(*topology.traffic));
  spawn(router_lp, make_router(topology));
  const LpOptions& lps = options_.lps;
  const Telemetry telemetry = telemetry_for(topology, lps);
  spawn(results_lp,
        std::make_unique<ResultsLp>(topology.slo.value_or(Slo{}),
                                    ResultSinks{lps.on_request, lps.on_scrape, lps.on_slices},
                                    telemetry.pushes));
  LpId id = first_pool_class;
  for (const Pool& pool : deployment.pools) {
    PoolLpMaker maker(make_engine_pool(pool.machine, deployment.model, pool.settings, pool.plan,
                                       lps.aborts_on_refusal, telemetry));
    for (std::int64_t lp = 0; lp < pool.replicas * pool.settings.pipeline_parallel_size;
         ++lp, ++id) {
      if (membership.host_index[id] == 0) {
        spawn(id, maker.make(cluster_.placements_[id]->worker, lp >= pool.replicas));
      }
    }
  }
  reports_.resize(id);
  has_reported_.resize(id);
  has_started_ = true;
  for (const Address address : spawned) {
    host_.start(address);
  }
}

}  // namespace orrery
