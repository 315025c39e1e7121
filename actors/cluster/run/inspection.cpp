#include "cluster/run/inspection.hpp"

#include <algorithm>

#include "cost/resolver_actor.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

std::optional<LpId> lp_named(const Network& network, const std::string& name) {
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    if (network.name(lp) == name) {
      return lp;
    }
  }
  return std::nullopt;
}

std::vector<std::string> service_names(const Deployment& deployment) {
  std::vector<std::string> names{"registry"};
  for (const Pool& pool : deployment.pools) {
    names.push_back("resolver:" + pool.name);
  }
  return names;
}

/// The pools that share the resolver of that name. Empty if it names none.
std::vector<const Pool*> pools_priced_by(const Deployment& deployment, const std::string& name) {
  const auto named = std::ranges::find(deployment.pools, name,
                                       [](const Pool& pool) { return "resolver:" + pool.name; });
  std::vector<const Pool*> pools;
  for (const Pool& pool : deployment.pools) {
    if (named != deployment.pools.end() && pool.resolver == named->resolver) {
      pools.push_back(&pool);
    }
  }
  return pools;
}

Node seconds_or_null(Time time) {
  return time.is_finite() ? Node(time.seconds()) : Node();
}

Node describe_registry(const Deployment& deployment, const Ask& registry) {
  std::map<std::string, std::string> kinds{{deployment.model_digest, "model"},
                                           {deployment.machine_digest, "machine"}};
  for (const Pool& pool : deployment.pools) {
    kinds[pool.model_digest] = "model";
    kinds[pool.machine_digest] = "machine";
    if (!pool.price_list.document.is_null()) {
      kinds[pool.price_list.digest] = "price_list";
    }
  }
  Node specs = Node::list();
  for (const auto& [digest, kind] : kinds) {
    const Node document = fetch_spec(registry, digest);
    specs.append(
        Node::map({{"kind", kind},
                   {"name", document.find("name") != nullptr ? document.at("name") : Node()},
                   {"digest", digest}}));
  }
  return Node::map({{"name", "registry"}, {"specs", specs}});
}

}  // namespace

Node describe_lps(const ClusterState& cluster, const std::vector<LpStatus>& table,
                  std::optional<Time> paused_at) {
  const Network& network = cluster.book.latest().network;
  std::map<std::string_view, LpId> ids;
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    ids[network.name(lp)] = lp;
  }
  Node lps = Node::list();
  for (const LpStatus& lp : table) {
    const std::optional<Placement>& placement = cluster.placements.at(ids.at(lp.name));
    lps.append(Node::map({{"name", lp.name},
                          {"state", lp.state},
                          {"now_s", lp.clock.seconds()},
                          {"next_s", seconds_or_null(lp.next)},
                          {"bound_s", seconds_or_null(lp.bound)},
                          {"bound_by", lp.bounded_by.empty() ? Node() : Node(lp.bounded_by)},
                          {"host", lp.host},
                          {"cpu", placement ? Node(placement->cpu) : Node()}}));
  }
  Node services = Node::list();
  for (const std::string& name : service_names(cluster.deployment)) {
    services.append(name);
  }
  return Node::map({{"paused", paused_at.has_value()},
                    {"paused_at_s", seconds_or_null(paused_at.value_or(Time::infinity()))},
                    {"lps", lps},
                    {"services", services}});
}

std::vector<LpId> lps_to_inspect(const ClusterState& cluster, const std::string& name) {
  const Network& network = cluster.book.latest().network;
  if (const std::optional<LpId> lp = lp_named(network, name)) {
    return {*lp};
  }
  std::vector<std::string> known = service_names(cluster.deployment);
  if (std::ranges::count(known, name) == 0) {
    for (const LpClass& lp_class : network.classes()) {
      known.push_back(lp_class.members[0]);
    }
    throw InputError({}, "the run has no actor named " + in_quotes(name), suggest(name, known));
  }
  std::vector<LpId> engines;
  for (const Pool* pool : pools_priced_by(cluster.deployment, name)) {
    const LpId first = network.first_of(cluster.roster.find_pool(pool->name).value());
    for (LpId replica = 0; replica < pool->replicas; ++replica) {
      engines.push_back(first + replica);
    }
  }
  return engines;
}

Node describe_actor(ClusterState& cluster, const std::string& name,
                    const std::vector<LpStatus>& table,
                    const std::vector<Inspection>& inspections) {
  const Network& network = cluster.book.latest().network;
  if (const std::optional<LpId> lp = lp_named(network, name)) {
    Node state = describe_lps(cluster, {table.at(network.rank(*lp))}, {}).at("lps").children()[0];
    for (const Node& entry : inspections[0].state.children()) {
      state.set(entry.key(), entry);
    }
    return state;
  }
  if (name == "registry") {
    return describe_registry(cluster.deployment, cluster.services.registry());
  }
  const std::vector<const Pool*> pools = pools_priced_by(cluster.deployment, name);
  Node pool_names = Node::list();
  for (const Pool* pool : pools) {
    pool_names.append(pool->name);
  }
  std::vector<CostTally> tallies(inspections.size());
  std::ranges::transform(inspections, tallies.begin(), &Inspection::cost);
  const CostMix mix = gather_mix(cluster.services.ask(pools[0]->resolver), tallies);
  return Node::map({{"name", name}, {"pools", pool_names}, {"cost", to_node(summary_of(mix))}});
}

}  // namespace orrery
