#include "jobs/report/check_report.hpp"

#include <fmt/core.h>

#include <map>

#include "base/node_of.hpp"
#include "jobs/report/run_text.hpp"
#include "lp/traffic/trace/trace_outline.hpp"

namespace orrery {
namespace {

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
  std::map<std::pair<std::uint32_t, std::size_t>, std::vector<LpId>> lps_by_worker;
  const Membership& membership = cluster.book().latest();
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    lps_by_worker[{membership.host_index[lp],
                   cluster.placement_of(lp) ? cluster.placement_of(lp)->worker : 0}]
        .push_back(lp);
  }
  text += banner(fmt::format("Placement of {} LPs", network.lp_count()), '-');
  for (const auto& [place, lps] : lps_by_worker) {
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

}  // namespace

std::vector<sdk::LpPlacement> placement_of(const Cluster& cluster) {
  std::vector<sdk::LpPlacement> lps;
  for (LpId lp = 0; lp < cluster.network().lp_count(); ++lp) {
    lps.push_back({cluster.network().name(lp), cluster.book().latest().host_of(lp).name});
    if (const std::optional<Placement>& placement = cluster.placement_of(lp)) {
      lps.back().worker = placement->worker;
      lps.back().cpu = placement->cpu;
    }
  }
  return lps;
}

std::vector<sdk::LpChannel> channels_of(const Network& network) {
  std::vector<sdk::LpChannel> channels;
  for (const Channel& channel : network.channels()) {
    channels.push_back({network.classes()[channel.from].name, network.classes()[channel.to].name,
                        channel.kind, channel.lookahead.seconds()});
  }
  return channels;
}

std::string start_commands_text(const sdk::Named<std::string>& commands) {
  std::string text;
  for (const auto& [host, command] : commands) {
    text += "host " + in_quotes(host) + ": " + command + "\n";
  }
  return text.empty() ? "" : banner("Run only with --allow-start-commands", '-') + text;
}

std::string check_text(const Cluster& cluster, const sdk::CheckResult& result) {
  return deployment_text(cluster.topology(), cluster.deployment()) +
         memory_text(cluster.deployment()) + layout_text(cluster) +
         start_commands_text(result.start_commands) +
         (result.fits() ? "\nThe topology is valid, and it fits.\n" : "");
}

Node to_node(const std::vector<sdk::LpPlacement>& lps) {
  return list_of(lps, [](const sdk::LpPlacement& lp) {
    return Node::map(
        {{"name", lp.name}, {"host", lp.host}, {"worker", lp.worker}, {"cpu", lp.cpu}});
  });
}

Node to_node(const sdk::CheckResult& result) {
  const auto model_node = [](const sdk::ModelSize& model) {
    return Node::map({{"name", model.name},
                      {"parameters", model.parameters},
                      {"active_parameters", model.active_parameters},
                      {"kv_bytes_per_token", model.kv_bytes_per_token}});
  };
  const auto channel_node = [](const sdk::LpChannel& channel) {
    return Node::map({{"from", channel.from},
                      {"to", channel.to},
                      {"kind", channel.kind},
                      {"lookahead_s", channel.lookahead_s}});
  };
  return Node::map(
      {{"fits", result.fits()},
       {"model", model_node(result.model)},
       {"model_by_pool", map_of(result.model_by_pool, model_node)},
       {"gpus", result.gpus},
       {"memory", map_of(result.memory, [](const MemoryPlan& plan) { return to_node(plan); })},
       {"trace", to_node(result.trace)},
       {"lps", to_node(result.lps)},
       {"channels", list_of(result.channels, channel_node)},
       {"start_commands", map_of(result.start_commands)}});
}

}  // namespace orrery
