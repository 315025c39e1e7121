#include "cluster/cluster.hpp"

#include "cluster/control/node_launch.hpp"
#include "cluster/driver.hpp"
#include "cluster/placement.hpp"
#include "cluster/topology/hopeless_traffic.hpp"
#include "cost/resolver_actor.hpp"
#include "host/thread_room.hpp"
#include "lp/traffic/generator.hpp"

namespace orrery {
namespace {

Topology read_with_nodes(const Node& document, const ClusterOptions& options, Problems& problems,
                         Problems& warnings) {
  Topology topology = read_topology(document, problems, warnings, options.extensions);
  if (options.nodes > 0 && document.find("hosts") != nullptr && !document.at("hosts").is_null()) {
    problems.push_back(nodes_beside_hosts());
  } else if (options.nodes > 0) {
    topology.hosts = local_nodes(options.nodes);
  }
  return topology;
}

}  // namespace

Cluster::Cluster(const Node& document, ClusterOptions options)
    : options_(std::move(options)),
      where_(document.where()),
      topology_(read_with_nodes(document, options_, problems_, warnings_)),
      cores_(options_.binds_workers ? options_.threads.value_or(useful_workers(topology_)) : 0,
             topology_.hosts.all[0].cores),
      worker_count_(workers_on(cores_, options_.threads, topology_.hosts.all[0].cores)),
      services_(options_.configs_folder),
      deployment_(resolve_deployment(topology_, services_, problems_, warnings_)),
      roster_(topology_, deployment_) {
  book_.publish(roster_.membership());
  for (LpId lp = 0; lp < network().lp_count(); ++lp) {
    const std::size_t worker = home_worker(lp, worker_count_);
    const bool is_here = book_.latest().host_index[lp] == 0;
    placements_.push_back(is_here ? std::optional(Placement{worker, cores_.cpu_of(worker)})
                                  : std::nullopt);
  }
}

std::optional<ActorHost::NetworkRole> Cluster::network_role() const {
  if (!credentials_) {
    return std::nullopt;
  }
  return ActorHost::NetworkRole{credentials_->first_host, &book_};
}

void Cluster::check_runnable() const {
  check_can_start();
  check_traffic();
}

void Cluster::check_traffic() const {
  if (!topology_.traffic || !deployment_.misfits.empty() || !deployment_.unpriced.empty()) {
    return;
  }
  if (const auto problem = hopeless_traffic(*topology_.traffic, topology_.seed, deployment_)) {
    throw InputError(where_, problem->cause, problem->remedy);
  }
}

void Cluster::check_can_start() const {
  Problems problems = deployment_.misfits;
  problems.insert(problems.end(), deployment_.unpriced.begin(), deployment_.unpriced.end());
  if (!topology_.traffic) {
    problems.push_back({where_, "there is no traffic",
                        "Give a trace, or requests, rate, input_tokens and output_tokens: under "
                        "'traffic:' in a file, or as flags such as --requests 1000 --rate 8."});
  }
  if (topology_.traffic && topology_.traffic->first_burst() > max_requests_at_once) {
    problems.push_back(too_many_at_once());
  }
  check_host_starts(topology_.hosts, options_, problems);
  throw_if_any(problems);
}

StepCost Cluster::price(const Pool& pool, const BatchView& batch) {
  return price_step(services_.ask(pool.resolver), batch);
}

RunResult Cluster::run(const RunOptions& given) {
  check_can_start();
  RunOptions options = given;
  if (!rehearse_arrivals(*topology_.traffic, Random(topology_.seed, "traffic"), given.keep_going)) {
    // The run is held at its start, until it sees the interruption too.
    options.pause_at = Time();
    options.on_news = {};
  }
  if (topology_.hosts.all.size() > 1 || options_.control_file) {
    credentials_ = make_credentials();
  }
  host_ = std::make_unique<ActorHost>(with_room_for(worker_count_), network_role());
  host_->pin(cores_);
  services_.move_to(*host_);
  try {
    RunResult result = Driver(*this, options).run();
    host_.reset();
    return result;
  } catch (...) {
    host_.reset();
    throw;
  }
}

}  // namespace orrery
