#pragma once

// A user's policies and cost sources, as Orrery's own. Each holds them to its header's rules.

#include "cluster/topology/extensions.hpp"
#include "orrery/extensions.hpp"

namespace orrery {

std::unique_ptr<RouterPolicy> adapt_router_policy(
    const std::string& name, const std::function<std::unique_ptr<sdk::RouterPolicy>()>& make,
    const RequestNames& names);

std::unique_ptr<OwnScheduling> adapt_scheduling_policy(
    const std::string& name, const std::function<std::unique_ptr<sdk::SchedulingPolicy>()>& make,
    const RequestNames& names);

std::shared_ptr<const Backend> adapt_cost_source(const std::string& name,
                                                 const sdk::CostSource& source,
                                                 const sdk::Deployment& deployment);

}  // namespace orrery
