#pragma once

#include <memory>

#include "cluster/cluster.hpp"
#include "lp/engine/engine_pool.hpp"

namespace orrery {

/// What the first host tells a guest about the LPs that it is to run.
struct Assignment {
  /// The guest fetches the specs by digest from the registry, and the plan from the resolver.
  struct PoolOrder {
    ClassId lp_class = 0;
    std::string machine_digest;
    EngineSettings settings;
    Address resolver = 0;
    /// Empty for none.
    std::string cost_source;
    bool keeps_kv_in_domain = false;
    std::string model_digest;
    std::vector<Slowdown> slowdowns;
  };

  std::string host;
  std::int64_t seed = 0;
  bool aborts_on_refusal = false;
  /// The most workers worth having, the number asked for, and the cores asked for.
  std::size_t useful_workers = 1;
  std::optional<std::size_t> threads;
  std::vector<unsigned> cores;
  std::vector<LpId> lps;
  /// An LP of no pool here is of the guest's own kind.
  std::vector<PoolOrder> pools;
  Telemetry telemetry;
};

/// An actor that is yet to be spawned, and the worker that it is for.
struct PlacedActor {
  Address address = 0;
  std::size_t worker = 0;
  std::unique_ptr<Actor> actor;
};

Node to_node(const Assignment& assignment);
Assignment read_assignment(const Node& node);

EnginePool make_engine_pool(const MachineSpec& machine, const ModelShape& model,
                            const EngineSettings& settings, std::shared_ptr<const PricePlan> plan,
                            bool aborts_on_refusal, const Telemetry& telemetry,
                            bool keeps_kv_in_domain, const std::vector<Slowdown>& slowdowns,
                            const Extensions& extensions);

}  // namespace orrery
