#pragma once

#include "jobs/plan/search/trial_topology.hpp"

namespace orrery {

// As they travel between a plan and its nodes.
Node to_node(const LoadSearch& search);
LoadSearch read_load_search(const Node& node);
Node to_node(const Finding& finding);
Finding read_finding(const Node& node);

}  // namespace orrery
