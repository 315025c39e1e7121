#pragma once

#include <memory>

#include "cluster/service_actors.hpp"
#include "cluster/topology/topology.hpp"
#include "cost/memory/memory.hpp"
#include "cost/price_plan.hpp"
#include "spec/evidence/machine_origin.hpp"
#include "spec/registry.hpp"

namespace orrery {

/// A pool with everything about it worked out.
struct Pool {
  std::string name;
  /// The most that it can have.
  std::int64_t replicas = 0;
  /// The spec, if it is not the topology's own.
  Node machine_document;
  /// Its document is null for none.
  LoadedSpec price_list;
  MachineSpec machine;
  EngineSettings settings;
  MemoryPlan memory;
  /// Pools with the same machine, settings and prices share a resolver, and so a price plan.
  Address resolver = 0;
  /// Null if no source can price the pool's steps.
  std::shared_ptr<const PricePlan> plan;
  std::string machine_digest;
  std::optional<Time> joins_at;
  std::optional<Time> leaves_at;
  /// Empty for none.
  std::string cost_source;
  Lifecycle lifecycle;
  /// The engine's file of configs/engines.
  Node engine_document;
  /// Whether all the pools that prefill or decode, this among them, fit in one NVLink domain.
  bool keeps_kv_in_domain = false;
  ModelShape model;
  /// The spec, if the pool names one of its own.
  Node model_document;
  std::string model_digest;
  /// By which requests ask for it. The pools of one name serve one model.
  std::string served_model_name;
  /// Absent for a pool of engines.
  std::optional<OwnKind> own_kind;
  MachineOrigin machine_origin = MachineOrigin::written;

  bool serves_requests() const { return !own_kind || own_kind->serves_requests; }
  bool has_own_replicas() const { return own_kind && own_kind->serves_requests; }
  /// Of one replica.
  std::int64_t gpus() const { return !own_kind || own_kind->uses_gpus ? settings.gpus() : 0; }
  std::int64_t first_replicas() const {
    return lifecycle.autoscale ? lifecycle.autoscale->first_replicas : replicas;
  }
};

/// A topology with its specs loaded, and each pool's settings, memory and prices worked out.
struct Deployment {
  Node model_document;
  Node machine_document;
  std::string model_digest;
  std::string machine_digest;
  /// The topology's own. Each pool has the one that it serves.
  ModelShape model;
  MachineSpec machine;
  MachineOrigin machine_origin = MachineOrigin::written;
  /// In order of name.
  std::vector<Pool> pools;
  /// One for each pool that does not fit in memory.
  Problems misfits;
  /// One for each pool that has no plan.
  Problems unpriced;
  Extensions extensions;
  /// The `served_model_name` that each value of `Request::model` asks for. The first is that of
  /// the topology's own model.
  std::vector<std::string> requested_models;
};

/// Loads the specs, and adds each pool's resolver to `services`. Throws InputError with all of
/// `problems`, which is the list that the topology was read with, if there are any.
Deployment resolve_deployment(const Topology& topology, ServiceActors& services, Problems& problems,
                              Problems& warnings);

/// The deployment with new resolvers and plans, from the timing of each pool's `machine`. It can
/// run only in this process, and uses no price list or cost source.
Deployment priced_again(Deployment deployment, ServiceActors& services);

/// Resolves more pools. If `model` is not null, it is that of those that name none. The
/// deployment must serve each pool's model already.
void add_pools(Deployment& deployment, const std::vector<PoolTopology>& pools, const Node& model,
               ServiceActors& services, Problems& problems, Problems& warnings);

}  // namespace orrery
