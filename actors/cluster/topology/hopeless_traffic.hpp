#pragma once

#include "cluster/deployment.hpp"

namespace orrery {

/// Why simulating the traffic would be a waste, if it would: its requests can only fail, or they
/// would pile up by the million. Every pool must fit, and have a plan. It has no location.
std::optional<Problem> hopeless_traffic(const Topology& topology, const Deployment& deployment);

}  // namespace orrery
