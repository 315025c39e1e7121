#include "cluster/cluster.hpp"

#include "cluster/control/first_host.hpp"
#include "cluster/control/node_launch.hpp"
#include "cluster/placement.hpp"
#include "cluster/run/door.hpp"
#include "cluster/run/run.hpp"
#include "cluster/topology/hopeless_traffic.hpp"
#include "cost/resolver_actor.hpp"
#include "lp/traffic/generator.hpp"

namespace orrery {
namespace {

Topology read_with_nodes(const Node& document, const ClusterOptions& options, Problems& problems,
                         Problems& warnings) {
  Topology topology = read_topology(document, problems, warnings, options.extensions);
  if (options.is_endpoint) {
    topology.is_endpoint = true;
    topology.traffic = Traffic();
  }
  if (options.trace && topology.traffic) {
    topology.traffic->sources.at(0).settings.trace = options.trace;
  }
  if (options.nodes > 0 && document.find("hosts") != nullptr && !document.at("hosts").is_null()) {
    problems.push_back(nodes_beside_hosts());
  } else if (options.nodes > 0) {
    topology.hosts = local_nodes(options.nodes);
  }
  return topology;
}

/// All are spawned before any starts, so that each can reach the others.
void start_actors(std::vector<PlacedActor> actors, HostIo& host) {
  for (PlacedActor& each : actors) {
    host.spawn(each.address, each.worker, std::move(each.actor));
  }
  for (const PlacedActor& each : actors) {
    host.start(each.address);
  }
}

}  // namespace

ClusterState::ClusterState(const Node& document, ClusterOptions given)
    : options(std::move(given)),
      where(document.where()),
      topology(read_with_nodes(document, options, problems, warnings)),
      cores(options.binds_workers
                ? options.threads.value_or(useful_workers(topology, options.is_steered()))
                : 0,
            topology.hosts.all[0].cores),
      worker_count(workers_on(cores, options.threads, topology.hosts.all[0].cores)),
      deployment(options.deployment ? priced_again(*options.deployment, services)
                                    : resolve_deployment(topology, services, problems, warnings)),
      roster(topology, deployment, options.is_steered()) {
  const std::vector<std::string>& models = deployment.requested_models;
  for (std::size_t model = 1; topology.is_endpoint && model < models.size(); ++model) {
    topology.traffic->models.push_back({models[model]});
  }
  book.publish(roster.membership());
  for (LpId lp = 0; lp < book.latest().network.lp_count(); ++lp) {
    const std::size_t worker = home_worker(lp, book.latest(), worker_count);
    const bool is_here = book.latest().host_index[lp] == 0;
    placements.push_back(is_here ? std::optional(Placement{worker, cores.cpu_of(worker)})
                                 : std::nullopt);
  }
}

void Cluster::check_runnable() const {
  check_can_start();
  check_traffic();
}

void Cluster::check_traffic() const {
  if (!state_.topology.traffic || !state_.deployment.misfits.empty() ||
      !state_.deployment.unpriced.empty()) {
    return;
  }
  if (const auto problem = hopeless_traffic(state_.topology, state_.deployment)) {
    throw InputError(state_.where, problem->cause, problem->remedy);
  }
}

void Cluster::check_can_start() const {
  Problems problems = state_.deployment.misfits;
  problems.insert(problems.end(), state_.deployment.unpriced.begin(),
                  state_.deployment.unpriced.end());
  if (!state_.topology.traffic) {
    problems.push_back({state_.where, "there is no traffic",
                        "Give a trace, or requests, rate, input_tokens and output_tokens: under "
                        "'traffic:' in a file, or as flags such as --requests 1000 --rate 8."});
  }
  if (state_.topology.traffic && state_.topology.traffic->first_burst() > max_requests_at_once) {
    problems.push_back(too_many_at_once());
  }
  check_host_starts(state_.topology.hosts, state_.options, problems);
  throw_if_any(problems);
}

StepCost Cluster::price(const Pool& pool, const BatchView& batch) {
  return price_step(state_.services.ask(pool.resolver), batch);
}

RunResult Cluster::run(const RunOptions& given) {
  check_can_start();
  RunOptions options = given;
  bool goes_on = true;
  for (TrafficSource& source : state_.topology.traffic->sources) {
    const Random random = source.random(Random(state_.topology.seed, "traffic"));
    goes_on = rehearse_arrivals(source.settings, random, given.keep_going) && goes_on;
  }
  if (!goes_on) {
    // It was interrupted while checking the traffic. The run is paused at time 0, where it notices
    // the interruption itself and ends with an empty result.
    options.pause_at = Time();
    options.on_news = {};
  }
  FirstHost first_host(state_.topology.hosts, state_.options, state_.book, state_.worker_count,
                       run_coordinator_options(options));
  HostIo& host = first_host.actors();
  host.pin(state_.cores);
  state_.services.move_to(host);
  Run run(state_, options, first_host.coordinator(),
          {[&](std::vector<PlacedActor> actors) { start_actors(std::move(actors), host); },
           [&] { return host.bundles_received(); }});
  std::optional<Door::Opening> opening;
  if (options.door != nullptr) {
    opening.emplace(*options.door, host);
  }
  first_host.start(run, options.keep_going, options.on_news);
  first_host.serve_until(run, [&] { return run.is_over(); });
  return run.result(host.ask(authority_address));
}

void Cluster::adopt_trace(const std::string& path) {
  Problems problems;
  Problems warnings;
  state_.topology.traffic =
      read_traffic(Node::map({{"trace", path}}), {base_folder_of}, problems, warnings);
  throw_if_any(problems);
}

}  // namespace orrery
