#include "cluster/control/node_launch.hpp"

#include <fmt/core.h>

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

Problem nodes_beside_hosts() {
  return {{"--nodes"},
          "cannot go with a topology that has hosts",
          "Leave it out, or add --set hosts=null."};
}

}  // namespace orrery
