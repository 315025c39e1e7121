#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "orrery/cost_source.hpp"
#include "orrery/real_engine.hpp"
#include "orrery/router_policy.hpp"

namespace orrery::sdk {

/// What a program adds to Orrery. A name has letters, digits, `-`, `_` and `.`, and is not one of
/// Orrery's own.
struct Extensions {
  /// For `router.policy`. Each call makes a new policy.
  std::map<std::string, std::function<std::unique_ptr<RouterPolicy>()>> router_policies{};
  /// For a pool's `cost_source`.
  std::map<std::string, CostSource> cost_sources{};
  /// For `scheduler: real`, by the pool's `engine`.
  std::map<std::string, RealEngine> real_engines{};
};

}  // namespace orrery::sdk
