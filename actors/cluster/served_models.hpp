#pragma once

#include "cluster/deployment.hpp"

namespace orrery {

/// The name of the model that serves requests which name none. `shape_name` is that of its spec.
std::string own_model_name(const Topology& topology, const std::string& shape_name);

/// The `served_model_name` of a pool of the topology, whose spec has that name.
std::string model_name_of(const PoolTopology& pool, const std::string& shape_name,
                          const Topology& topology, const std::string& own_name);

/// The same for a pool that is attached to a run, whose spec has that digest. Throws InputError
/// unless the run serves the model already.
std::string attached_model_name(const PoolTopology& pool, const Node& reference,
                                const std::string& digest, const Deployment& deployment);

/// Of the models that the pools serve, in alphabetical order.
std::vector<std::string> served_model_names(const std::vector<Pool>& pools);

/// Each model needs a pool that stays to the end. If one of its pools has a role, all must, and a
/// prefill pool and a decode pool must stay.
std::optional<Problem> check_roles(const std::vector<Pool>& pools, const std::string& model,
                                   const Location& where);

/// Finds the model for each name that the traffic uses, and checks that its pools can serve it.
void match_traffic(const Topology& topology, Deployment& deployment, Problems& problems,
                   Problems& warnings);

}  // namespace orrery
