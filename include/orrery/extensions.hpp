#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "orrery/cost_source.hpp"
#include "orrery/lp.hpp"
#include "orrery/real_engine.hpp"
#include "orrery/router_policy.hpp"
#include "orrery/scheduling_policy.hpp"

namespace orrery::sdk {

/// What a program adds to Orrery. A name has letters, digits, `-`, `_` and `.`, and is not one of
/// Orrery's own.
struct Extensions {
  /// For `router.policy`. Each call makes a new policy.
  std::map<std::string, std::function<std::unique_ptr<RouterPolicy>()>> router_policies{};
  /// For a pool's `cost_source`.
  std::map<std::string, CostSource> cost_sources{};
  /// For a pool's `scheduling_policy`. Each call makes a new policy.
  std::map<std::string, std::function<std::unique_ptr<SchedulingPolicy>()>> scheduling_policies{};
  /// For a pool's `lp_kind`. The pool gives the LPs their names and their number.
  std::map<std::string, LpKind> lp_kinds{};
  /// For `scheduler: real`, by the pool's `engine`.
  std::map<std::string, RealEngine> real_engines{};
  /// Whether only one thread at a time can run them, as in Python. A run then takes one worker,
  /// unless it is told otherwise.
  bool take_turns = false;
};

}  // namespace orrery::sdk
