#include "cluster/fleet_summary.hpp"

#include <algorithm>

#include "base/node_of.hpp"
#include "cluster/served_models.hpp"

namespace orrery {

sdk::Named<sdk::ModelSummary> models_of(const Deployment& deployment, const RunResult& run) {
  std::map<std::string, sdk::ModelSummary> models;
  for (const Pool& pool : deployment.pools) {
    if (!pool.serves_requests()) {
      continue;
    }
    sdk::ModelSummary& model = models[pool.served_model_name];
    model.pools.push_back(pool.name);
    model.gpu_hours += run.gpu_hours.contains(pool.name) ? run.gpu_hours.at(pool.name) : 0;
    if (const auto totals = run.totals_by_pool.find(pool.name);
        totals != run.totals_by_pool.end()) {
      // In split pools, a request's prompt and its first token pass through both.
      const PoolRole role = pool.settings.role;
      model.prompt_tokens += role == PoolRole::decode ? 0 : totals->second.prompt_tokens;
      model.generated_tokens += role == PoolRole::prefill ? 0 : totals->second.generated_tokens;
      model.preemptions += totals->second.preemptions;
    }
  }
  return {models.begin(), models.end()};
}

std::optional<sdk::LoraSummary> lora_of(const Deployment& deployment, const RunResult& run) {
  if (std::ranges::none_of(deployment.pools,
                           [](const Pool& pool) { return pool.settings.enable_lora; })) {
    return std::nullopt;
  }
  const EngineTotals& totals = run.engines.totals;
  return sdk::LoraSummary{totals.adapter_gpu_loads, totals.adapter_disk_loads,
                          static_cast<double>(totals.adapter_wait_us) / 1e6};
}

std::map<std::string, ServedLoad> loads_by_model(const Topology& topology,
                                                 const Deployment& deployment,
                                                 const sdk::Summary& summary) {
  const auto names_models = [](const TrafficSource& source) { return source.models.size() > 1; };
  if (served_model_names(deployment.pools).size() == 1 || !topology.traffic ||
      std::ranges::any_of(topology.traffic->sources, names_models)) {
    return {};
  }
  std::map<std::string, ServedLoad> loads;
  std::map<std::string, double> completed;
  for (std::size_t index = 0; index < summary.classes.size(); ++index) {
    const sdk::ClassSummary& each = summary.classes[index].second;
    const std::string& model = deployment.requested_models[topology.traffic->classes[index].model];
    ServedLoad& load = loads[model];
    load.concurrency += each.request_throughput.value_or(0) * each.e2el.mean_ms.value_or(0) / 1000;
    load.input_tokens += static_cast<double>(each.total_input_tokens);
    load.output_tokens += static_cast<double>(each.total_output_tokens);
    completed[model] += static_cast<double>(each.completed);
  }
  for (auto& [model, load] : loads) {
    load.input_tokens /= std::max(1.0, completed[model]);
    load.output_tokens /= std::max(1.0, completed[model]);
  }
  return loads;
}

Node to_node(const sdk::Named<sdk::ModelSummary>& models) {
  return map_of(models, [](const sdk::ModelSummary& model) {
    return Node::map({{"pools", list_of(model.pools)},
                      {"gpu_hours", model.gpu_hours},
                      {"prompt_tokens", model.prompt_tokens},
                      {"generated_tokens", model.generated_tokens},
                      {"preemptions", model.preemptions}});
  });
}

Node to_node(const std::optional<sdk::LoraSummary>& lora) {
  return !lora ? Node()
               : Node::map({{"gpu_loads", lora->gpu_loads},
                            {"disk_loads", lora->disk_loads},
                            {"slot_wait_s", lora->slot_wait_s}});
}

}  // namespace orrery
