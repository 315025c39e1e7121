#pragma once

#include "cluster/cluster.hpp"
#include "orrery/check.hpp"

namespace orrery {

std::vector<sdk::LpPlacement> placement_of(const Cluster& cluster);
std::vector<sdk::LpChannel> channels_of(const Network& network);

/// All that `check` prints.
std::string check_text(const Cluster& cluster, const sdk::CheckResult& result);
/// Empty if there are none.
std::string start_commands_text(const sdk::Named<std::string>& commands);

Node to_node(const std::vector<sdk::LpPlacement>& lps);
Node to_node(const sdk::CheckResult& result);

}  // namespace orrery
