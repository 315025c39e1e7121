#include "cluster/topology/resolved_topology.hpp"

#include "cluster/topology/lifecycle_keys.hpp"

namespace orrery {
namespace {

Node pool_section(const Pool& pool) {
  Node section = Node::map({{"replicas", pool.first_replicas()}});
  if (pool.lifecycle.autoscale) {
    section.set("autoscale", to_node(*pool.lifecycle.autoscale));
  }
  for (const auto& [key, time] :
       {std::pair("joins_at", pool.joins_at), {"leaves_at", pool.leaves_at}}) {
    if (time) {
      section.set(key, duration_text(time->ns()));
    }
  }
  const Node engine = to_node(pool.settings);
  for (const Node& entry : engine.children()) {
    section.set(entry.key(), entry);
  }
  if (!pool.price_list.document.is_null()) {
    section.set("price_list", pool.price_list.document);
  }
  if (pool.own_kind) {
    section.set("lp_kind", pool.own_kind->name);
  }
  if (!pool.cost_source.empty()) {
    section.set("cost_source", pool.cost_source);
  }
  if (pool.served_model_name != pool.model.name) {
    section.set("served_model_name", pool.served_model_name);
  }
  if (!pool.model_document.is_null()) {
    section.set("model", pool.model_document);
  }
  return pool.machine_document.is_null() ? section : section.set("machine", pool.machine_document);
}

}  // namespace

Node resolved_topology(const Topology& topology, const Deployment& deployment) {
  Node resolved = Node::map({{"version", topology_version}, {"seed", topology.seed}});
  if (topology.traffic && !topology.traffic->sources.empty()) {
    resolved.set("traffic", to_node(*topology.traffic));
  }
  Node router = Node::map({{"policy", topology.router_policy},
                           {"signal_delay", duration_text(topology.signal_delay.ns())},
                           {"dp_aware", topology.router_is_dp_aware}});
  resolved.set("router", topology.max_outstanding
                             ? router.set("max_outstanding", topology.max_outstanding)
                             : router);
  Node pools = Node::map();
  Node failures = Node::list();
  for (const Pool& pool : deployment.pools) {
    pools.set(pool.name, pool_section(pool));
    for (const Outage& outage : pool.lifecycle.outages) {
      failures.append(to_node(outage, pool.name));
    }
    for (const Slowdown& slowdown : pool.lifecycle.slowdowns) {
      failures.append(to_node(slowdown, pool.name));
    }
  }
  resolved.set("engines", pools);
  if (!failures.children().empty()) {
    resolved.set("failures", failures);
  }
  if (topology.slo) {
    resolved.set("slo", to_node(*topology.slo));
  }
  if (topology.metrics_interval) {
    resolved.set("metrics",
                 Node::map({{"interval", duration_text(topology.metrics_interval->ns())}}));
  }
  return resolved.set("model", deployment.model_document)
      .set("machine", deployment.machine_document);
}

}  // namespace orrery
