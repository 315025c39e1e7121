#pragma once

#include "cli/command.hpp"
#include "cluster/cluster.hpp"

namespace orrery {

/// A topology file, `--set`, and the flags on threads and hosts; then `own`; then a flag for each
/// key.
std::vector<Option> with_topology_options(const std::vector<Option>& own);

/// The file, if there is one, with the flags and each `--set` laid over it.
Node topology_from(const Arguments& arguments);

ClusterOptions cluster_options_from(const Arguments& arguments);

Option threads_option();
std::optional<std::size_t> threads_from(const Arguments& arguments);
/// Throws InputError, naming the flag, unless the text is a duration with a unit.
Time time_in(const std::string& text, const std::string& flag);
/// Throws InputError unless the flag's value, if it is given, is a duration with a unit.
std::optional<Time> time_from(const Arguments& arguments, const std::string& flag);

}  // namespace orrery
