#pragma once

#include <map>

#include "jobs/plan/search_space.hpp"
#include "spec/machine/machine_spec.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

struct PoolSpecs {
  ModelShape model;
  MachineSpec machine;
};

enum class PoolUse : std::uint8_t {
  /// The only pool, whose batch limits are tried too.
  alone,
  /// The same in a closed loop, where fewer clients stand for fewer seats.
  closed_loop,
  /// Several pools multiply, so each gets fewer choices for its experts, and no limits.
  among_others,
  /// A prefill or decode pool, among whose choices an estimate is to choose.
  split,
};

/// The layouts and batch limits to try for a pool. A key that the topology sets stays.
Dimension pool_choices(const Node& topology, const std::string& pool, const ModelShape& model,
                       const MachineSpec& machine, PoolUse use);

/// What to search when a topology does not say: each pool's choices, and the routers that may pay.
/// `spreads_prefixes` says that requests which share text may go to different replicas.
std::vector<Dimension> default_space(const Node& topology,
                                     const std::map<std::string, PoolSpecs>& pools,
                                     bool spreads_prefixes, PoolUse use_of_one = PoolUse::alone);

}  // namespace orrery
