#pragma once

#include <functional>
#include <map>

#include "cost/own_source.hpp"
#include "lp/router/policy.hpp"
#include "orrery/real_engine.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

class Lp;
class OwnScheduling;
struct EnginePool;

/// What the numbers in a request stand for, for a user's code.
struct RequestNames {
  std::vector<std::string> classes;
  /// Of the models from 1 on.
  std::vector<std::string> models;
};

/// What a user's LPs are told of their pool, beside what its engines would be.
struct OwnPool {
  std::string name;
  const MachineSpec& machine;
  const ModelShape& model;
  const RequestNames& names;
};

/// LPs whose code is a user's own.
struct OwnKind {
  using MakeLp = std::function<std::unique_ptr<Lp>(std::uint32_t member)>;

  std::string name;
  /// Whether they are replicas behind the router.
  bool serves_requests = false;
  /// The least delay of a message among them, if they send any.
  std::optional<Time> peer_lookahead;
  bool uses_gpus = false;
  std::function<MakeLp(const EnginePool&, const OwnPool&)> maker_for;
};

/// What a user's program adds to Orrery, by name.
struct Extensions {
  using MakePolicy = std::function<std::unique_ptr<RouterPolicy>(const RequestNames&)>;
  using MakeSource = std::function<std::shared_ptr<const Backend>(
      const MachineSpec&, const ModelShape&, const EngineSettings&)>;
  using MakeScheduling = std::function<std::unique_ptr<OwnScheduling>(const RequestNames&)>;

  std::map<std::string, MakePolicy> router_policies;
  std::map<std::string, MakeSource> cost_sources;
  std::map<std::string, MakeScheduling> scheduling_policies;
  std::map<std::string, OwnKind> lp_kinds;
  std::map<std::string, sdk::RealEngine> real_engines;
  bool take_turns = false;

  /// One of these, or else one of Orrery's own.
  std::unique_ptr<RouterPolicy> router_policy(const std::string& name,
                                              const RequestNames& names = {}) const;

  // Each of these throws InputError for a name that it does not know.

  /// None for an empty name.
  OwnSource cost_source(const std::string& name, const Location& where, const MachineSpec& machine,
                        const ModelShape& model, const EngineSettings& settings) const;
  /// Empty for one of Orrery's own.
  std::function<std::unique_ptr<OwnScheduling>()> scheduling_policy(
      const std::string& name, const Location& where, const RequestNames& names = {}) const;
  const OwnKind& lp_kind(const std::string& name, const Location& where) const;
};

/// What the first host must know of the extensions of a guest that attaches pools.
Node outline_of(const Extensions& extensions);
/// Puts those that such an outline names in their place. They resolve pools, but cannot run them.
void take_outline(const Node& outline, Extensions& extensions, Problems& problems);

}  // namespace orrery
