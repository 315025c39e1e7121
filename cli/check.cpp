#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/control/node_launch.hpp"
#include "jobs/report/layout.hpp"
#include "jobs/report/run_text.hpp"
#include "lp/traffic/trace_outline.hpp"

namespace orrery {
namespace {

/// By host. They are read apart from the rest, so that a fault elsewhere cannot hide them.
Node start_commands_in(const Node& topology) {
  Node commands = Node::map();
  if (const Node* section = topology.find("hosts")) {
    Problems left_to_the_cluster;
    for (const HostTopology& host : read_hosts(*section, left_to_the_cluster).all) {
      if (host.start == HostTopology::Start::command) {
        commands.append(start_command_text(host), host.name);
      }
    }
  }
  return commands;
}

std::string start_commands_text(const Node& commands) {
  std::string text;
  for (const Node& command : commands.children()) {
    text += "host " + in_quotes(command.key()) + ": " + command.text() + "\n";
  }
  return text.empty() ? "" : banner("Run only with --allow-start-commands", '-') + text;
}

ExitStatus check(const Arguments& arguments) {
  const Node topology = topology_from(arguments);
  const Node commands = start_commands_in(topology);
  const Cluster cluster = [&] {
    try {
      return Cluster(topology, cluster_options_from(arguments));
    } catch (const InputError&) {
      if (!commands.children().empty()) {
        print(arguments.has("--json") ? to_json(Node::map({{"start_commands", commands}}))
                                      : start_commands_text(commands));
      }
      throw;
    }
  }();
  log_warnings(cluster.warnings());
  if (Problems refused_by_run; !collect(refused_by_run, [&] { cluster.check_traffic(); })) {
    log_warnings(refused_by_run);
  }
  const Deployment& deployment = cluster.deployment();
  const bool fits = deployment.misfits.empty();
  if (arguments.has("--json")) {
    print(to_json(Node::map({{"fits", fits},
                             {"memory", memory_by_pool(deployment)},
                             {"trace", to_node(outline_of_trace(cluster.topology().traffic))},
                             {"lps", placement_of(cluster)},
                             {"channels", channels_of(cluster.network())},
                             {"start_commands", commands}})));
  } else {
    print(deployment_text(cluster.topology(), deployment) + memory_text(deployment) +
          layout_text(cluster) + start_commands_text(commands) +
          (fits ? "\nThe topology is valid, and it fits.\n" : ""));
  }
  throw_if_any(deployment.misfits);
  return ExitStatus::done;
}

}  // namespace

Command check_command() {
  return {"check", "Validate a topology without running it: memory, LPs, channels and placement",
          "orrery check --model llama-3.1-70b --machine h100-sxm --tensor-parallel-size 4",
          with_topology_options({{"--json", Option::Kind::flag, "", "print JSON"}}), check};
}

}  // namespace orrery
