#include "base/json.hpp"
#include "base/node_of.hpp"
#include "cluster/control/node_launch.hpp"
#include "cluster/summary.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/check_report.hpp"
#include "jobs/topology_input.hpp"
#include "lp/traffic/trace/trace_outline.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

/// They are read apart from the rest, so that a fault elsewhere cannot hide them.
sdk::Named<std::string> start_commands_in(const Node& topology) {
  sdk::Named<std::string> commands;
  if (const Node* section = topology.find("hosts")) {
    Problems left_to_the_cluster;
    for (const HostTopology& host : read_hosts(*section, left_to_the_cluster).all) {
      if (host.start == HostTopology::Start::command) {
        commands.emplace_back(host.name, start_command_text(host));
      }
    }
  }
  return commands;
}

sdk::ModelSize size_of(const ModelShape& model, const std::string& name, const Pool& pool) {
  const EngineSettings alone{.tensor_parallel_size = 1,
                             .dtype = pool.settings.dtype,
                             .kv_cache_dtype = pool.settings.kv_cache_dtype};
  return {name, parameter_count(model), active_parameter_count(model),
          shard_of(model, alone).kv_bytes_per_token};
}

sdk::CheckResult check_cluster(const Node& topology, const sdk::Named<std::string>& commands,
                               JobContext& job) {
  const Cluster cluster(topology, job.cluster_options());
  job.warn(cluster.warnings());
  job.warn(cluster.deployment().unpriced);
  if (Problems refused_by_run; !collect(refused_by_run, [&] { cluster.check_traffic(); })) {
    job.warn(refused_by_run);
  }
  sdk::CheckResult result{.misfits = cluster.deployment().misfits,
                          .memory = memory_by_pool(cluster.deployment()),
                          .trace = outline_of_trace(cluster.topology().traffic),
                          .lps = placement_of(cluster),
                          .channels = channels_of(cluster.network()),
                          .start_commands = commands,
                          .warnings = job.take_warnings()};
  const Deployment& deployment = cluster.deployment();
  result.model = size_of(deployment.model, deployment.model.name, deployment.pools.front());
  for (const Pool& pool : deployment.pools) {
    result.gpus += pool.first_replicas() * pool.gpus();
    result.model_by_pool.emplace_back(pool.name, size_of(pool.model, pool.served_model_name, pool));
  }
  result.text = check_text(cluster, result);
  return result;
}

}  // namespace

sdk::CheckResult jobs::check(const sdk::CheckRequest& request, JobContext& job) {
  const Node topology = topology_document(request.topology);
  const sdk::Named<std::string> commands = start_commands_in(topology);
  job.go_on_or_throw(progress_in("topologies checked", 0, 1));
  try {
    sdk::CheckResult result = check_cluster(topology, commands, job);
    job.go_on_or_throw(progress_in("topologies checked", 1, 1));
    return result;
  } catch (const InputError& error) {
    if (commands.empty()) {
      throw;
    }
    sdk::InputErrorWithCommands with_commands(error.problems());
    with_commands.start_commands = commands;
    with_commands.text = start_commands_text(commands);
    with_commands.json = to_json(Node::map({{"start_commands", map_of(commands)}}));
    throw std::move(with_commands);
  }
}

}  // namespace orrery
