#pragma once

#include "cluster/cluster.hpp"

namespace orrery {

/// Each pool's `name`, `machine` and most `gpus`, and its `replicas`: the `count` of those that
/// hold GPUs from each `time_s` on.
Node pools_over_time(const Cluster& cluster, const RunResult& result);

/// The outages and slowdowns that began by `end`: their `count`, and the first of them, `listed`.
Node incidents_of(const Deployment& deployment, Time end);

}  // namespace orrery
