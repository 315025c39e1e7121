#include "cluster/placement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lp/roles.hpp"

namespace orrery {

std::size_t useful_workers(const Topology& topology, bool is_steered, std::int64_t replicas) {
  // Below this a run is over in about the time that a second worker saves.
  constexpr std::int64_t requests_worth_sharing = 5'000;
  // The router and the authority see every request, which caps what more workers can gain.
  constexpr std::int64_t most_workers = 8;
  const auto is_in_a_cycle = [](const PoolTopology& pool) {
    return pool.joins_at || pool.leaves_at || pool.keys.text("role").value_or("both") != "both" ||
           pool.lps() > pool.replicas || !pool.lifecycle.empty();
  };
  // Real engines, and extensions in Python, take turns with the one Python interpreter of their
  // process.
  if (topology.extensions.take_turns ||
      std::ranges::any_of(topology.pools, &PoolTopology::is_real)) {
    return 1;
  }
  // In these cycles, a round has a few grants, which take less time than to cross between cores.
  if (!topology.traffic || topology.router_follows_requests() ||
      std::ranges::any_of(topology.pools, is_in_a_cycle) ||
      topology.traffic->expected_requests().value_or(requests_worth_sharing) <
          requests_worth_sharing) {
    return 1;
  }
  // From these sizes on, a round holds enough grants for two workers, even where cores are slow to
  // hear each other. It lasts a head start, or else a `signal_delay` through a router that reads
  // load.
  if (topology.allows_head_starts() && !is_steered) {
    return replicas >= 256 ? 2 : 1;
  }
  if (topology.is_closed_loop() || topology.router_reads_load()) {
    return replicas >= 1000 && !topology.is_closed_loop() ? 2 : 1;
  }
  return std::min(most_workers, replicas + 1);
}

std::size_t useful_workers(const Topology& topology, bool is_steered) {
  // Its nodes may need this machine's other cores.
  return topology.hosts.all.size() > 1 ? 1
                                       : useful_workers(topology, is_steered, topology.replicas());
}

std::size_t workers_on(const Cores& cores, std::optional<std::size_t> threads,
                       const std::vector<unsigned>& named_cores) {
  return named_cores.empty() ? threads.value_or(std::max<std::size_t>(1, cores.size()))
                             : named_cores.size();
}

std::size_t home_worker(LpId lp, const Membership& membership, std::size_t worker_count) {
  // Traffic and the router share a worker, as every request passes from one to the other.
  if (lp < results_lp) {
    return 0;
  }
  // In a cycle the authority keeps worker 0 busy, so that takes half as many LPs as each other one.
  const bool is_in_a_cycle =
      membership.distances(membership.network.class_of(lp), router_lp).is_finite();
  const std::size_t turn = lp - router_lp;
  return is_in_a_cycle ? (turn % (2 * worker_count - 1) + 1) / 2 : turn % worker_count;
}

LeasePolicy lease_policy(const Membership& membership, std::size_t workers, bool is_steered) {
  const bool is_alone = workers == 1 && membership.hosts.size() <= 1;
  // Enough for each engine to get a batch of requests with one grant, and to be worth handing to
  // another core. More only takes memory, and no longer fits the processor's cache.
  const std::uint32_t budget =
      std::clamp(12 * membership.network.lp_count(), is_alone ? 640U : 2048U, 1U << 18);
  // A batch for each of router, engines and results, and between hosts as many on their way.
  const std::uint64_t batches = membership.hosts.size() > 1 ? 6 : 3;
  LeasePolicy policy{.send_budget = budget, .backlog_limit = batches * budget, .sink_batch = 64};
  const bool has_head_start =
      std::ranges::count(membership.network.channels(), channel_kind::denial, &Channel::kind) > 0;
  if (has_head_start && membership.network.lp_count() >= 1000) {
    // A fifth of a head start holds enough work for the workers to share. The rest saves grants.
    policy.least_lease_share = 0.8;
  }
  if (is_steered) {
    // A pause, and so a pool that joins, has to wait for the latest clock.
    policy.longest_lead = Time::from_seconds(1);
  } else if (is_alone) {
    // With nobody else to keep busy, a few grants at a time stay in the processor's cache.
    policy.most_running = 32;
  }
  return policy;
}

std::optional<std::string> round_trip_warning(const Membership& membership, std::uint64_t bundles,
                                              std::uint64_t messages) {
  // A round trip takes as long as handling about a hundred messages, and a thousand are noticed.
  if (bundles < 1000 || messages > 50 * bundles) {
    return std::nullopt;
  }
  // The channel that closes the tightest cycle through another host, or else any that leaves one.
  const Network& network = membership.network;
  const Channel* culprit = nullptr;
  const Host* host = nullptr;
  const auto cycle = [&](const Channel& channel) {
    return channel.lookahead + membership.distances(channel.to, channel.from);
  };
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    for (const ChannelId id : network.outlets(network.class_of(lp))) {
      const Channel& channel = network.channels()[id];
      const std::uint32_t own_host = membership.host_index[lp];
      if (own_host != 0 && membership.host_index[network.first_of(channel.to)] != own_host &&
          (culprit == nullptr || cycle(channel) < cycle(*culprit))) {
        culprit = &channel;
        host = &membership.host_of(lp);
      }
    }
  }
  if (culprit == nullptr) {
    return std::nullopt;
  }
  return fmt::format(
      "this placement spends its time waiting on round trips: {} so far, with {:.1f} messages "
      "each. "
      "The '{}' channel from {} on host {} to {} has a lookahead of {}.\n"
      "  The result is unaffected, but the run would be faster with those LPs on the first host.",
      bundles, static_cast<double>(messages) / static_cast<double>(bundles), culprit->kind,
      network.classes()[culprit->from].name, host->name, network.classes()[culprit->to].name,
      duration_text(culprit->lookahead.ns()));
}

}  // namespace orrery
