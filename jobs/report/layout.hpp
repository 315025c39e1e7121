#pragma once

#include "cluster/cluster.hpp"

namespace orrery {

/// Each LP's `name`, `host`, `worker` and `cpu`. What is not known, or not bound, is null.
Node placement_of(const Cluster& cluster);

/// Each channel's `from`, `to`, `kind` and `lookahead_s`. A pool stands for all of its LPs.
Node channels_of(const Network& network);

/// Both, for people.
std::string layout_text(const Cluster& cluster);

}  // namespace orrery
