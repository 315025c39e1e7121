#pragma once

#include "cluster/cluster.hpp"

namespace orrery {

/// Runs a resolved topology, and maps the name of each number in its summary to its value.
/// Nothing if `keep_going` ended the run.
std::optional<Node> figures_of_run(const Node& topology, const ClusterOptions& options,
                                   const std::function<bool()>& keep_going);

/// The names that `figures_of_run` can give for a topology.
std::vector<std::string> figure_names(const Topology& topology);

/// 1 if more of the figure is better, -1 if less is, and 0 if neither.
int better_direction(std::string_view figure);

}  // namespace orrery
