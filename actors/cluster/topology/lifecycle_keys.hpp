#pragma once

#include "cluster/topology/topology.hpp"

namespace orrery {

std::span<const Key> autoscale_keys();
/// Those of an entry of `failures`.
std::span<const Key> outage_keys();

/// Reads the pool's `autoscale` key. Its `replicas` become the most that it can have.
void read_autoscale(PoolTopology& pool, Problems& problems);
/// Gives each pool its outages from a `failures` key.
void read_failures(const Node& section, std::vector<PoolTopology>& pools, Problems& problems);

Node to_node(const Autoscale& autoscale);
/// An entry of `failures`.
Node to_node(const Outage& outage, const std::string& pool);
Node to_node(const Slowdown& slowdown, const std::string& pool);

}  // namespace orrery
