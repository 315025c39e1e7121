#include "cluster/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/served_models.hpp"
#include "cost/law/links.hpp"
#include "lp/engine/rank_rules.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

// A pipeline's later stages, or a real engine's ranks, are a class of their own.
static_assert(first_pool_class + 2 * max_pools <= max_classes);

/// With no lookahead, the order within an instant would depend on unrelated timers.
Time relay_of(const MachineSpec& machine) {
  return std::max(Time::from_ns(1), Time::from_seconds(machine.router_relay_s));
}

}  // namespace

Roster::Roster(const Topology& topology, const Deployment& deployment, bool is_steered)
    : relay_(relay_of(deployment.machine)),
      signal_delay_(topology.signal_delay),
      policy_reads_load_(topology.router_reads_load()),
      policy_reads_reports_(topology.router_reads_reports()),
      is_closed_loop_(topology.is_closed_loop()),
      is_dp_aware_(topology.router_is_dp_aware),
      models_(served_model_names(deployment.pools)),
      router_follows_requests_(topology.router_follows_requests()),
      is_endpoint_(topology.is_endpoint),
      gives_head_starts_(topology.allows_head_starts() && !is_steered),
      classes_{{"traffic", {"traffic"}}, {"router", {"router"}}, {"results", {"results"}}},
      places_(classes_.size()) {
  models_.insert(models_.begin(), deployment.requested_models[0]);
  connect(traffic_lp, router_lp, channel_kind::request, relay_);
  if (router_follows_requests_) {
    connect(router_lp, results_lp, channel_kind::ending, relay_);
  }
  if (router_follows_requests_ && is_closed_loop_) {
    connect(router_lp, traffic_lp, channel_kind::reply, relay_);
  }
  if (is_endpoint_) {
    connect(router_lp, traffic_lp, channel_kind::output, relay_);
  }
  if (topology.clients_can_abort()) {
    // The results must hear of it before any ending that came too late for the client.
    connect(traffic_lp, results_lp, channel_kind::abort, Time());
  }
  can_lose_kv_ = std::ranges::any_of(deployment.pools, [](const Pool& pool) {
    return pool.settings.role == PoolRole::prefill && !pool.lifecycle.outages.empty();
  });
  for (const Pool& pool : deployment.pools) {
    add_pool(pool, 0);
  }
  connect_denials();
  for (const HostTopology& host : topology.hosts.all) {
    hosts.push_back({host.name});
  }
  if (hosts.size() > 1 || !topology.hosts.all[0].lps.empty()) {
    places_ = place_lps(topology.hosts, {classes_, channels_});
  }
}

ClassId Roster::add_pool(const Pool& pool, std::uint32_t host) {
  const ClassId added = add_class(pool.name, pool.replicas, pool.joins_at, host);
  if (pool.own_kind && pool.own_kind->peer_lookahead) {
    connect(added, added, channel_kind::peer, *pool.own_kind->peer_lookahead);
  }
  if (!pool.serves_requests()) {
    return added;
  }
  const std::int64_t ranks = pool.settings.data_parallel_size;
  const bool picks_rank = is_dp_aware_ && ranks > 1;
  (*profiles_)[pool.name] = {pool.settings.role == PoolRole::decode, pool.lifecycle,
                             model_number(pool.served_model_name),
                             static_cast<std::uint16_t>(picks_rank ? ranks : 0),
                             pool.settings.max_loras * (picks_rank ? 1 : ranks)};
  connect_router(added, pool, profiles_->at(pool.name));
  connect_replicas(added, relay_of(pool.machine));
  connect_lifecycle(added, pool);
  connect_role(added, pool);
  if (pool.settings.pipeline_parallel_size > 1) {
    add_stages(added, pool, host);
  }
  if (pool.settings.rank_lps() > 0) {
    // The step law has the time that ranks take to agree, so their messages take the least.
    const ClassId parts = add_parts(added, "rank", 0, pool.settings.rank_lps(), host);
    connect(added, parts, channel_kind::rank, Time::from_ns(1));
    connect(parts, added, channel_kind::rank, Time::from_ns(1));
  }
  if (pool.leaves_at) {
    set_leaving(added, *pool.leaves_at);
  }
  return added;
}

void Roster::set_leaving(ClassId pool, Time at) {
  classes_[pool].leaves_at = at;
  if (!classes_[pool].joins_at) {
    connect(pool, router_lp, channel_kind::notice, relay_);
  }
}

ClassId Roster::add_class(const std::string& name, std::int64_t count, std::optional<Time> joins_at,
                          std::uint32_t host) {
  classes_.push_back({name, numbered_members(name, count), joins_at});
  places_.resize(places_.size() + count, host);
  return static_cast<ClassId>(classes_.size() - 1);
}

ClassId Roster::add_parts(ClassId pool, const std::string& kind, std::int64_t first,
                          std::int64_t end, std::uint32_t host) {
  LpClass parts{classes_[pool].name + "." + kind + "s", {}, classes_[pool].joins_at, {}, pool};
  for (const std::string& replica : classes_[pool].members) {
    for (std::int64_t part = first; part < end; ++part) {
      parts.members.push_back(fmt::format("{}.{}-{}", replica, kind, part));
    }
  }
  places_.resize(places_.size() + parts.members.size(), host);
  classes_.push_back(std::move(parts));
  return static_cast<ClassId>(classes_.size() - 1);
}

void Roster::add_stages(ClassId pool, const Pool& declared, std::uint32_t host) {
  const ClassId later = add_parts(pool, "stage", 1, declared.settings.pipeline_parallel_size, host);
  const Time latency =
      std::max(Time::from_ns(1),
               Time::from_seconds(pipeline_hop_latency_s(declared.machine, declared.settings)));
  connect(pool, later, channel_kind::stage, latency);
  if (declared.settings.pipeline_parallel_size > 2) {
    connect(later, later, channel_kind::stage, latency);
  }
  connect(later, pool, channel_kind::stage, latency);
  connect(later, results_lp, channel_kind::slices, relay_of(declared.machine));
}

void Roster::connect_router(ClassId pool, const Pool& declared, PoolProfile& profile) {
  const Time relay = relay_of(declared.machine);
  const EngineSettings& settings = declared.settings;
  // Only a request can wait for the front end, and the router sends such a pool nothing else.
  const bool is_fixed = declared.lifecycle.empty() && !declared.joins_at && !declared.leaves_at;
  const bool is_modelled = declared.plan && !declared.own_kind && !settings.is_real();
  if (!gives_head_starts_ || !is_fixed || !is_modelled || settings.role != PoolRole::both) {
    return connect(router_lp, pool, channel_kind::request, relay);
  }
  connect(router_lp, pool, channel_kind::request, relay + head_start(*declared.plan));
  const auto outcome_of = [settings, kv = kv_layout(declared.model, settings, declared.memory)](
                              const Request& request) {
    return rejection_of(request, settings, kv);
  };
  profile.rejects = {outcome_of, relay,
                     policy_reads_load_ ? std::optional(signal_delay_) : std::nullopt};
}

void Roster::connect_denials() {
  Time least_relay = Time::infinity();
  for (const auto& [name, profile] : *profiles_) {
    least_relay = profile.rejects ? std::min(least_relay, profile.rejects->relay) : least_relay;
  }
  if (least_relay.is_finite()) {
    connect(router_lp, results_lp, channel_kind::denial, least_relay);
    if (is_closed_loop_) {
      connect(router_lp, traffic_lp, channel_kind::denial, least_relay);
    }
  }
}

void Roster::connect_replicas(ClassId pool, Time relay) {
  connect(pool, results_lp, channel_kind::ending, relay);
  if (policy_reads_load_) {
    connect(pool, router_lp, policy_reads_reports_ ? channel_kind::report : channel_kind::load,
            signal_delay_);
  }
  if (is_closed_loop_) {
    connect(pool, traffic_lp, channel_kind::reply, relay);
  }
  if (is_endpoint_) {
    connect(pool, traffic_lp, channel_kind::output, relay);
  }
  if (router_follows_requests_) {
    connect(pool, router_lp, channel_kind::reply, relay);
  }
  if (classes_[pool].joins_at) {
    connect(pool, router_lp, channel_kind::notice, relay_);
  }
}

void Roster::connect_lifecycle(ClassId pool, const Pool& declared) {
  const Lifecycle& lifecycle = declared.lifecycle;
  if (lifecycle.autoscale && !policy_reads_load_) {
    connect(pool, router_lp, channel_kind::load, signal_delay_);
  }
  if (!lifecycle.outages.empty() || (can_lose_kv_ && declared.settings.role == PoolRole::decode)) {
    connect(pool, router_lp, channel_kind::retry, signal_delay_);
  }
}

void Roster::connect_role(ClassId pool, const Pool& declared) {
  const PoolRole role = declared.settings.role;
  if (role == PoolRole::both) {
    return;
  }
  if (role == PoolRole::prefill) {
    connect(pool, router_lp, channel_kind::handoff, relay_of(declared.machine));
  }
  const Time latency =
      std::max(Time::from_ns(1), Time::from_seconds(declared.machine.inter_node.link_latency_s));
  for (const SplitPool& other : split_pools_) {
    if (other.role != role && other.model == declared.served_model_name) {
      const Time slower = std::max(latency, other.link_latency);
      connect(pool, other.lp_class, channel_kind::transfer, slower);
      connect(other.lp_class, pool, channel_kind::transfer, slower);
    }
  }
  split_pools_.push_back({pool, role, latency, declared.served_model_name});
}

void Roster::connect(ClassId from, ClassId to, std::string_view kind, Time lookahead) {
  // The router uses what it hears of load and of endings only when it next has something to route.
  const bool is_passive =
      to == router_lp &&
      (kind == channel_kind::load || kind == channel_kind::report || kind == channel_kind::reply);
  channels_.push_back({from, to, std::string(kind), lookahead, is_passive});
}

std::optional<ClassId> Roster::find_pool(const std::string& name) const {
  const auto found =
      std::ranges::find(classes_.begin() + first_pool_class, classes_.end(), name, &LpClass::name);
  return found == classes_.end() ? std::nullopt
                                 : std::optional(static_cast<ClassId>(found - classes_.begin()));
}

std::size_t Roster::model_number(const std::string& name) const {
  return std::ranges::find(models_, name) - models_.begin();
}

bool Roster::serves_requests(ClassId pool) const {
  return std::ranges::any_of(channels_, [&](const Channel& channel) {
    return channel.from == router_lp && channel.to == pool;
  });
}

Membership Roster::membership() const {
  return Membership({classes_, channels_}, hosts, places_);
}

}  // namespace orrery
