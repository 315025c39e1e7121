#include "jobs/report/layout.hpp"

#include <fmt/core.h>

#include <map>

#include "jobs/report/run_text.hpp"

namespace orrery {

Node placement_of(const Cluster& cluster) {
  Node lps = Node::list();
  for (LpId lp = 0; lp < cluster.network().lp_count(); ++lp) {
    const std::optional<Placement>& placement = cluster.placement_of(lp);
    lps.append(Node::map({{"name", cluster.network().name(lp)},
                          {"host", cluster.book().latest().host_of(lp).name},
                          {"worker", placement ? Node(placement->worker) : Node()},
                          {"cpu", placement ? Node(placement->cpu) : Node()}}));
  }
  return lps;
}

Node channels_of(const Network& network) {
  Node channels = Node::list();
  for (const Channel& channel : network.channels()) {
    channels.append(Node::map({{"from", network.classes()[channel.from].name},
                               {"to", network.classes()[channel.to].name},
                               {"kind", channel.kind},
                               {"lookahead_s", channel.lookahead.seconds()}}));
  }
  return channels;
}

std::string layout_text(const Cluster& cluster) {
  constexpr std::size_t most_names = 6;
  const Network& network = cluster.network();
  std::string text = banner("Channels, with their lookaheads", '-');
  for (const Channel& channel : network.channels()) {
    text += fmt::format("{:<40} {}\n",
                        fmt::format("{} -> {} ({}):", network.classes()[channel.from].name,
                                    network.classes()[channel.to].name, channel.kind),
                        duration_text(channel.lookahead.ns()));
  }
  std::map<std::pair<std::uint32_t, std::size_t>, std::vector<LpId>> residents;
  const Membership& membership = cluster.book().latest();
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    residents[{membership.host_index[lp],
               cluster.placement_of(lp) ? cluster.placement_of(lp)->worker : 0}]
        .push_back(lp);
  }
  text += banner(fmt::format("Placement of {} LPs", network.lp_count()), '-');
  for (const auto& [place, lps] : residents) {
    text += "host " + membership.hosts[place.first].name;
    if (const std::optional<Placement>& placement = cluster.placement_of(lps[0])) {
      text += fmt::format(", worker {} ({})", placement->worker,
                          placement->cpu ? fmt::format("CPU {}", *placement->cpu) : "not bound");
    }
    text += ":";
    for (std::size_t i = 0; i < std::min(most_names, lps.size()); ++i) {
      text += (i == 0 ? " " : ", ") + network.name(lps[i]);
    }
    text += lps.size() > most_names ? fmt::format(" and {} more\n", lps.size() - most_names) : "\n";
  }
  return text;
}

}  // namespace orrery
