#pragma once

#include <memory>

#include "lp/runtime/lp.hpp"

namespace orrery::test {

/// Runs LPs on one list of events, with no authority, and returns the last live instant.
/// Lookaheads must be positive. Of the network it reads only the names and the channels.
Time run_sequentially(const Network& network, const std::vector<std::unique_ptr<Lp>>& lps);

}  // namespace orrery::test
