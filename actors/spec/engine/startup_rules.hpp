#pragma once

#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// What an engine refuses as it starts, other than a lack of memory: the `startup_rules` of its
/// file in configs/engines.
class StartupRules {
 public:
  StartupRules() = default;
  explicit StartupRules(const Node& engine_document);

  /// Refusals go to `pool.refuse`.
  void check(const Fields& pool, const MachineSpec& machine, const ModelShape& model,
             const EngineSettings& settings, Problems& warnings) const;
  /// Whether no rule refuses the settings.
  bool allow(const MachineSpec& machine, const ModelShape& model,
             const EngineSettings& settings) const;

 private:
  Node rules_;
};

}  // namespace orrery
