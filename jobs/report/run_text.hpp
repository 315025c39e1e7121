#pragma once

#include <string>

#include "cluster/cluster.hpp"

namespace orrery {

// The parts of what `run` and `check` print.

/// The model and each pool's settings, with the defaults that were taken.
std::string deployment_text(const Topology& topology, const Deployment& deployment);
/// The table of `vllm bench serve`.
std::string benchmark_text(const Topology& topology, const Node& summary);
std::string memory_text(const Deployment& deployment);
/// Step time by term and by provenance, from the `cost` object of a summary.
std::string cost_text(const Node& cost);

/// `title` in the middle of a rule.
std::string banner(const std::string& title, char rule);

/// What was understood of a trace, from the `trace` of a summary or a plan. Empty for null.
std::string trace_outline_text(const Node& trace);

}  // namespace orrery
