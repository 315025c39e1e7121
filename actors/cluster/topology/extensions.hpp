#pragma once

#include <functional>
#include <map>

#include "cost/own_source.hpp"
#include "lp/router/policy.hpp"
#include "orrery/real_engine.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// What a user's program adds to Orrery, by name.
struct Extensions {
  using MakePolicy = std::function<std::unique_ptr<RouterPolicy>()>;
  using MakeSource = std::function<std::shared_ptr<const Backend>(
      const MachineSpec&, const ModelShape&, const EngineSettings&)>;

  std::map<std::string, MakePolicy> router_policies;
  std::map<std::string, MakeSource> cost_sources;
  std::map<std::string, sdk::RealEngine> real_engines;

  /// One of these, or else one of Orrery's own.
  std::unique_ptr<RouterPolicy> router_policy(const std::string& name) const;
  /// None for an empty name. Throws InputError if there is no such source.
  OwnSource cost_source(const std::string& name, const Location& where, const MachineSpec& machine,
                        const ModelShape& model, const EngineSettings& settings) const;
};

}  // namespace orrery
