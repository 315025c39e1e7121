#pragma once

#include "cluster/deployment.hpp"

namespace orrery {

/// Why simulating the traffic would be a waste, if it would: its requests can only fail, or they
/// would pile up by the million. Every pool must fit, and have a plan. It has no location.
std::optional<Problem> hopeless_traffic(const TrafficSettings& traffic, std::int64_t seed,
                                        const Deployment& deployment);

}  // namespace orrery
