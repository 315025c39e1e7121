#include "cli/guest_arguments.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/plan/search/plan_node.hpp"

namespace orrery {
namespace {

ExitStatus serve_as_node(const Arguments& arguments) {
  return as_guest(arguments, [&](const std::string& file, JobContext& job) {
    const ServeOptions options{.threads = threads_from(arguments),
                               .extensions = job.cluster_options().extensions,
                               .on_plan = serve_plan};
    const Ticket ticket = load_ticket(file);
    connect_as_host(ticket, options, job)
        .serve({Control::Kind::serve,
                Node::map({{"host", arguments.value("--host").value_or(ticket.host)}})},
               options);
    return ExitStatus::done;
  });
}

}  // namespace

Command node_command() {
  return {"node",
          "Serve as one of the hosts of a run or a plan, until it ends",
          "orrery node run.control --host gpu-1",
          {control_file_option(),
           {"--host", Option::Kind::value, "NAME", "which host (default: the next that is manual)"},
           threads_option(),
           plugin_option()},
          serve_as_node};
}

}  // namespace orrery
