#pragma once

#include "cluster/deployment.hpp"

namespace orrery {

/// The topology with every default, spec and model shape filled in.
Node resolved_topology(const Topology& topology, const Deployment& deployment);

}  // namespace orrery
