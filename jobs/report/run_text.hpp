#pragma once

#include <string>

#include "cluster/deployment.hpp"
#include "orrery/summary.hpp"

namespace orrery {

/// All that `run` prints.
std::string run_text(const Topology& topology, const Deployment& deployment,
                     const sdk::Summary& summary);

// The parts that other reports have too.

/// The model and each pool's settings, with the defaults that were taken.
std::string deployment_text(const Topology& topology, const Deployment& deployment);
std::string memory_text(const Deployment& deployment);
/// What was understood of a trace. Empty if there is none.
std::string trace_outline_text(const std::optional<sdk::TraceOutline>& trace);
/// `title` in the middle of a rule.
std::string banner(const std::string& title, char rule);

}  // namespace orrery
