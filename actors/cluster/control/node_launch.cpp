#include "cluster/control/node_launch.hpp"

#include <fmt/core.h>

#include "base/shell_word.hpp"

namespace orrery {

void check_host_starts(const Hosts& hosts, const ClusterOptions& options, Problems& problems) {
  for (const HostTopology& host : hosts.all) {
    const std::string name = "host " + in_quotes(host.name);
    if (host.start == HostTopology::Start::manual && !options.control_file) {
      problems.push_back({host.where, name + " is started by hand",
                          "Add --control FILE, and run 'orrery node FILE' there with a copy."});
    } else if (host.start == HostTopology::Start::command && !options.allows_start_commands) {
      problems.push_back({host.where, name + " would run: " + start_command_text(host),
                          "If you trust that command, add --allow-start-commands. Or add "
                          "--set hosts=null, which gives the same result on this host alone."});
    } else if (host.start == HostTopology::Start::local && &host != hosts.all.data() &&
               options.node_program.empty()) {
      problems.push_back({host.where, name + " is a local process, but no program is given for it",
                          "Set the option node_program to the path of 'orrery'."});
    }
  }
}

std::string start_command_text(const HostTopology& host) {
  std::string text;
  for (const std::string& word : host.command) {
    // Escaped, so that no control character can hide a part of it, and never shortened.
    const std::string quoted = fmt::format("{:?}", word);
    const bool is_plain = quoted.size() == word.size() + 2 && word.find(' ') == std::string::npos;
    text += (is_plain ? word : quoted) + " ";
  }
  return text + "node -";
}

void launch_node(const HostTopology& host, const std::string& node_program, Ticket ticket,
                 std::uint32_t index, std::map<std::uint32_t, ChildProcess>& nodes) {
  std::vector<std::string> command = host.command;
  if (host.start == HostTopology::Start::local) {
    command = {node_program};
  }
  command.insert(command.end(), {"node", "-"});
  ticket.host = host.name;
  try {
    nodes.try_emplace(index, command).first->second.give_input(ticket_text(ticket));
  } catch (const std::system_error& error) {
    throw InputError(host.where,
                     fmt::format("cannot start host {} with {}: {}", host.name,
                                 in_quotes(command[0]), error.code().message()),
                     "Correct its 'start'.");
  }
}

std::string manual_start_news(const HostTopology& host, const std::string& control_file) {
  return fmt::format("waiting for host {}: run 'orrery node {} --host {}' there", host.name,
                     shell_word(control_file), shell_word(host.name));
}

Problem nodes_beside_hosts() {
  return {{"--nodes"},
          "cannot go with a topology that has hosts",
          "Leave it out, or add --set hosts=null."};
}

std::optional<Problem> version_refusal(const Control& message) {
  if (message.version == own_version()) {
    return std::nullopt;
  }
  return Problem{
      {},
      fmt::format("this run is Orrery {}, and cannot work with Orrery {}", own_version(),
                  in_quotes(message.version)),
      "Install the same package on every host, or build them all from the same sources."};
}

}  // namespace orrery
