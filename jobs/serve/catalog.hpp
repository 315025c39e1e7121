#pragma once

#include "cluster/cluster.hpp"
#include "jobs/serve/served_model.hpp"

namespace orrery {

struct ServedReplica {
  std::string name;
  std::shared_ptr<const Pool> pool;
  /// As its own port serves it.
  ServedModel model;
};

/// What an endpoint serves. It never changes, so any thread may read it: a pool that is attached
/// makes a new one.
struct Catalog {
  explicit Catalog(const Cluster& cluster);

  /// The first is for requests that name none.
  std::vector<ServedModel> models;
  std::map<LpId, ServedReplica> replicas;
  /// The longest that a message from a replica or the router takes to the endpoint.
  Time longest_delay;
};

}  // namespace orrery
