#include "cluster/run/pool_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/served_models.hpp"

namespace orrery {

Addition check_addition(ClusterState& cluster, const Node& request,
                        const std::function<void(const Problem&)>& on_warning) {
  Addition addition{cluster.deployment, cluster.roster};
  Problems problems;
  std::int64_t lps = cluster.roster.lp_count();
  const auto part = [&](std::string_view key) {
    return request.find(key) != nullptr ? request.at(key) : Node::map();
  };
  // The guest runs the new pools, so it is its extensions that they may name.
  take_outline(part("extensions"), addition.deployment.extensions, problems);
  const std::vector<PoolTopology> pools = read_pools(part("engines"), problems);
  for (const PoolTopology& pool : pools) {
    if (cluster.roster.find_pool(pool.name)) {
      problems.push_back({pool.where, "the run already has a pool named " + in_quotes(pool.name),
                          "Give the new pool another name."});
    }
    for (const char* const key : {"joins_at", "leaves_at"}) {
      if (pool.keys.has(key)) {
        pool.keys.refuse(key, "cannot be given to a pool that is attached",
                         "Remove it: the pool joins now, and 'orrery detach' makes it leave.");
      }
    }
    addition.names.push_back(pool.name);
    lps += pool.lps();
  }
  if (lps > max_lps ||
      cluster.roster.classes().size() + pools.size() > max_pools + first_pool_class) {
    problems.push_back(
        {{},
         fmt::format("the run would have over {} LPs or {} pools", max_lps, max_pools),
         "Attach fewer."});
  }
  throw_if_any(problems);
  Problems warnings;
  add_pools(addition.deployment, pools,
            request.find("model") != nullptr ? request.at("model") : Node(), cluster.services,
            problems, warnings);
  std::ranges::for_each(warnings, on_warning);
  throw_if_any(addition.deployment.misfits);
  throw_if_any(addition.deployment.unpriced);
  return addition;
}

HostIndex place_addition(Addition& addition, Address guest, Time now) {
  Roster& roster = addition.roster;
  const auto host = static_cast<HostIndex>(roster.hosts.size());
  std::string name = "attached-" + addition.names[0];
  while (std::ranges::count(roster.hosts, name, &Host::name) > 0) {
    name += "'";
  }
  roster.hosts.push_back({name, guest});
  for (Pool& pool : addition.deployment.pools) {
    if (std::ranges::count(addition.names, pool.name) > 0) {
      pool.joins_at = now;
      roster.add_pool(pool, host);
    }
  }
  return host;
}

ClassId check_detachable(const ClusterState& cluster, const std::string& name) {
  const Roster& roster = cluster.roster;
  std::vector<std::string> staying;
  for (ClassId pool = first_pool_class; pool < roster.classes().size(); ++pool) {
    if (roster.serves_requests(pool) && !roster.classes()[pool].leaves_at) {
      staying.push_back(roster.classes()[pool].name);
    }
  }
  const std::optional<ClassId> pool = roster.find_pool(name);
  if (!pool || !roster.serves_requests(*pool)) {
    throw InputError({}, "the run has no pool of replicas named " + in_quotes(name),
                     suggest(name, staying));
  }
  if (const auto leaves_at = roster.classes()[*pool].leaves_at) {
    throw InputError(
        {},
        fmt::format("pool {} already leaves at {} s", in_quotes(name), seconds_text(*leaves_at)),
        "");
  }
  if (staying.size() == 1) {
    throw InputError({}, "pool " + in_quotes(name) + " is the only one that stays to the end",
                     "Attach another pool first.");
  }
  std::vector<Pool> afterwards = cluster.deployment.pools;
  if (const auto own = std::ranges::find(afterwards, name, &Pool::name); own != afterwards.end()) {
    own->leaves_at = Time();
    const std::string kind = own->settings.role == PoolRole::both ? "model" : "role";
    if (check_roles(afterwards, own->served_model_name, {})) {
      throw InputError({},
                       "pool " + in_quotes(name) + " is the last of its " + kind + " that stays",
                       "Attach another pool with that " + kind + " first.");
    }
  }
  return *pool;
}

void detach_pool(ClusterState& cluster, const std::string& name, Time now) {
  const ClassId lp_class = check_detachable(cluster, name);
  if (const Time joins_at = cluster.roster.classes()[lp_class].joins_at.value_or(now);
      joins_at > now) {
    throw InputError(
        {}, fmt::format("pool {} joins only at {} s", in_quotes(name), seconds_text(joins_at)),
        "Detach it after that.");
  }
  cluster.roster.set_leaving(lp_class, now);
  for (Pool& pool : cluster.deployment.pools) {
    pool.leaves_at = pool.name == name ? now : pool.leaves_at;
  }
}

}  // namespace orrery
