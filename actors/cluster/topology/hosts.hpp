#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "clock/network.hpp"

namespace orrery {

constexpr std::size_t max_hosts = 256;

struct HostTopology {
  enum class Start { local, manual, command };

  std::string name;
  /// Pools, LPs and ranges of LPs, as written.
  std::vector<Node> lps;
  /// One worker for each. Empty leaves the choice to the host.
  std::vector<unsigned> cores;
  Start start = Start::local;
  /// Runs `orrery` on the host; `node -` is added to it.
  std::vector<std::string> command;
  Location where;
};

/// The processes of a run. The first is the one in which `orrery run` was started.
struct Hosts {
  std::vector<HostTopology> all{{"local"}};
  /// Where the first listens. Port 0 is any that is free.
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;
  /// Whether engines are dealt out to all but the first, as `--nodes` does.
  bool deals_engines = false;
};

std::span<const Key> host_keys();

Hosts read_hosts(const Node& section, Problems& problems);
/// What `--nodes` stands for.
Hosts local_nodes(std::size_t count);

/// The index of each LP's host. An LP that is not named is on the first. Throws InputError.
std::vector<std::uint32_t> place_lps(const Hosts& hosts, const Network& network);

}  // namespace orrery
