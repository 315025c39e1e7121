#include "cluster/sureness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "base/document.hpp"
#include "cluster/served_models.hpp"
#include "spec/evidence/weigh.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

const EvidenceTable& evidence_in_use() {
  static const EvidenceTable table = [] {
    const char* const path = std::getenv("ORRERY_EVIDENCE");
    return path != nullptr && *path != '\0' ? read_evidence_table(read_document(path))
                                            : shipped_evidence();
  }();
  return table;
}

std::vector<std::string> mechanisms_of(const Deployment& deployment, const Pool& served) {
  const ModelShape& model = served.model;
  std::set<std::string> found;
  for (const LayerGroup& group : model.groups) {
    std::string kind(group.mixer->kind);
    std::ranges::replace(kind, '_', ' ');
    found.insert(kind + " layers");
  }
  for (const Pool& pool : deployment.pools) {
    if (pool.served_model_name != served.served_model_name || !pool.serves_requests()) {
      continue;
    }
    const EngineSettings& engine = pool.settings;
    found.insert((engine.quantization.empty() ? engine.dtype == "float32" ? "32-bit" : "16-bit"
                                              : engine.quantization) +
                 " weights");
    for (const auto& [name, is_used] :
         {std::pair("experts", model.has_experts()),
          {"an FP8 cache", engine.kv_cache_dtype == "fp8"},
          {"a CPU tier", engine.kv_offloading_size.has_value()},
          {"two micro-batches", engine.enable_dbo},
          {"LoRA adapters", engine.enable_lora},
          {"balanced experts", engine.enable_eplb},
          {"a separate draft model", !engine.speculative.model.empty()},
          {"eager decoding", engine.enforce_eager && engine.role != PoolRole::prefill},
          {"TP across nodes", engine.tensor_parallel_size > pool.machine.device.count_per_node},
          {"a price list", !pool.price_list.document.is_null()},
          {"a cost source of your own", !pool.cost_source.empty()},
          {"a scheduling policy of your own",
           engine.scheduling_policy != "fcfs" && !engine.serves_by_priority()},
          {"LPs of your own", pool.own_kind.has_value()},
          {"split pools of unlike machines",
           engine.role != PoolRole::both && pool.machine.name != served.machine.name}}) {
      if (is_used) {
        found.insert(name);
      }
    }
  }
  return {found.begin(), found.end()};
}

sdk::RunTraits traits_of(const Deployment& deployment, const Pool& pool, const ServedLoad& all,
                         const std::map<std::string, ServedLoad>& by_model) {
  const bool has_own_load = by_model.contains(pool.served_model_name);
  const ServedLoad& load = has_own_load ? by_model.at(pool.served_model_name) : all;
  const ModelShape& model = pool.model;
  const EngineSettings& engine = pool.settings;
  double replicas = 0;
  for (const Pool& each : deployment.pools) {
    replicas += each.settings.role == PoolRole::prefill || !each.serves_requests() ||
                        (has_own_load && each.served_model_name != pool.served_model_name)
                    ? 0
                    : static_cast<double>(std::max<std::int64_t>(1, each.first_replicas()));
  }
  // Without experts, data-parallel ranks share nothing, and each is like a replica.
  const double ranks_apart =
      model.has_experts() ? 1 : static_cast<double>(engine.data_parallel_size);
  const auto point = [](double value) {
    const double whole = std::max(1.0, std::round(value));
    return sdk::Range{whole, whole};
  };
  const bool has_experts = model.has_experts();
  return {.model = model.name,
          .model_type = model.model_type,
          .parameters = parameter_count(model),
          .machine = pool.machine.name,
          .engine = engine.engine,
          .layout = engine.pipeline_parallel_size > 1                   ? "pipeline"
                    : has_experts && engine.data_parallel_size > 1      ? "attention-dp"
                    : has_experts && engine.expert_parallel_width() > 1 ? "tp-ep"
                                                                        : "tp",
          .split_pools = engine.role != PoolRole::both,
          .drafts = engine.speculative.num_speculative_tokens > 0,
          .mechanisms = mechanisms_of(deployment, pool),
          .gpus = point(static_cast<double>(engine.gpus()) / ranks_apart),
          .concurrency = point(load.concurrency / replicas / ranks_apart),
          .input_tokens = point(load.input_tokens),
          .output_tokens = point(load.output_tokens)};
}

}  // namespace

Sureness sureness_of(const Deployment& deployment, const ServedLoad& load,
                     const std::map<std::string, ServedLoad>& by_model) {
  const auto machine_of = [&](const Pool& pool) -> const Node& {
    return pool.machine_document.is_null() ? deployment.machine_document : pool.machine_document;
  };
  MachineOrigin origin = MachineOrigin::shipped;
  std::vector<std::string> unmodelled;
  for (const Pool& pool : deployment.pools) {
    origin = std::max(origin, pool.machine_origin);
    std::ranges::copy_if(
        pool.settings.unmodelled, std::back_inserter(unmodelled),
        [&](const std::string& flag) { return std::ranges::count(unmodelled, flag) == 0; });
  }
  std::optional<Sureness> least;
  const auto doubt = [](const Sureness& sureness) {
    const sdk::Range& tpot = sureness.factors.mean_tpot_ms.value();
    return std::pair(sureness.evidence.level, tpot.high / tpot.low);
  };
  for (const Pool& pool : deployment.pools) {
    if (pool.settings.role == PoolRole::prefill || !pool.serves_requests()) {
      continue;
    }
    const sdk::RunTraits traits = traits_of(deployment, pool, load, by_model);
    const Weighed weighed = weigh(traits, origin, own_runs_of(machine_of(pool)), evidence_in_use());
    Sureness sureness{{weighed.level, weighed.nearest, unmodelled, traits}, weighed.factors};
    if (served_model_names(deployment.pools).size() > 1) {
      sureness.evidence.nearest.insert(
          0, "For " + pool.served_model_name + ", the least sure model: ");
    }
    if (!least || doubt(sureness) > doubt(*least)) {
      least = std::move(sureness);
    }
  }
  return least.value_or(Sureness());
}

std::optional<sdk::Range> range_around(const std::optional<double>& predicted,
                                       const std::optional<sdk::Range>& factors) {
  if (!predicted || !factors) {
    return std::nullopt;
  }
  return sdk::Range{*predicted * factors->low, *predicted * factors->high};
}

}  // namespace orrery
