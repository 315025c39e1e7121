#pragma once

#include <map>

#include "jobs/plan/search_space.hpp"
#include "spec/machine/machine_spec.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

/// What to search when a topology does not say: each pool's layout, the batch limits of a single
/// pool, and the routers that may pay. A key that the topology sets stays.
/// `spreads_prefixes` says that requests which share text may go to different replicas.
std::vector<Dimension> default_space(const Node& topology, const ModelShape& model,
                                     const std::map<std::string, MachineSpec>& machines_by_pool,
                                     bool spreads_prefixes);

}  // namespace orrery
