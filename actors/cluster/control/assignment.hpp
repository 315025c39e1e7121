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
    /// Empty for a pool of engines.
    std::string lp_kind;
  };

  std::string host;
  std::int64_t seed = 0;
  bool aborts_on_refusal = false;
  /// The most workers worth having, the number asked for, and the cores asked for.
  std::size_t useful_workers = 1;
  std::optional<std::size_t> threads;
  std::vector<unsigned> cores;
  std::vector<LpId> lps;
  std::vector<PoolOrder> pools;
  Telemetry telemetry;
  RequestNames names;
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

/// Makes a replica of a pool, or a part of one, for the worker that it will stay on.
using MakePoolLp =
    std::function<std::unique_ptr<Lp>(std::size_t worker, std::uint32_t member, bool is_part)>;

/// For a pool of the kind `lp_kind`, or of engines if that is empty. Throws InputError if
/// `extensions` lack what the pool names.
MakePoolLp lp_maker_for(EnginePool engines, const std::string& lp_kind, const OwnPool& pool,
                        const Extensions& extensions);

}  // namespace orrery
