#include "cost/law/links.hpp"

namespace orrery {
namespace {

/// The number of the first of a rank's GPUs in a stage. GPUs fill domains in the order of these
/// numbers.
std::int64_t first_gpu(std::int64_t rank, std::int64_t stage, const EngineSettings& settings) {
  return settings.tensor_parallel_size * (settings.worker_rules.places_ranks_within_stages
                                              ? stage * settings.data_parallel_size + rank
                                              : rank * settings.pipeline_parallel_size + stage);
}

/// Each GPU sends to its peer in the next stage. Ranks keep in step, so a hop is as slow as the
/// slowest pair of any rank.
const MachineSpec::Link& link_after(std::int64_t stage, const MachineSpec& machine,
                                    const EngineSettings& settings) {
  const std::int64_t per_domain = machine.domain_gpus();
  for (std::int64_t rank = 0; rank < settings.data_parallel_size; ++rank) {
    const std::int64_t last_gpu =
        first_gpu(rank, stage + 1, settings) + settings.tensor_parallel_size - 1;
    if (first_gpu(rank, stage, settings) / per_domain != last_gpu / per_domain) {
      return machine.inter_node;
    }
  }
  return machine.intra_node;
}

}  // namespace

std::vector<std::int64_t> stage_layers(const ModelShape& model, const EngineSettings& settings) {
  const std::int64_t stages = settings.pipeline_parallel_size;
  std::vector<std::int64_t> layers(stages, model.layers / stages);
  const std::int64_t last = stages - (settings.worker_rules.last_stage_takes_spare_layer ? 1 : 2);
  for (std::int64_t spare = 0; spare < model.layers % stages; ++spare) {
    ++layers[last - spare];
  }
  return layers;
}

Line link_law(const MachineSpec::Link& link) {
  return {link.link_latency_s, 1 / (link.link_bandwidth_bytes_per_s * link.derate)};
}

Line pipeline_hops_law(const MachineSpec& machine, const EngineSettings& settings) {
  Line hops;
  for (std::int64_t stage = 0; stage + 1 < settings.pipeline_parallel_size; ++stage) {
    hops.add(link_law(link_after(stage, machine, settings)), 1);
  }
  return hops;
}

double pipeline_hop_latency_s(const MachineSpec& machine, const EngineSettings& settings) {
  double least_s = 0;
  for (std::int64_t stage = 0; stage + 1 < settings.pipeline_parallel_size; ++stage) {
    const double latency_s = link_after(stage, machine, settings).link_latency_s;
    least_s = stage == 0 ? latency_s : std::min(least_s, latency_s);
  }
  return least_s;
}

std::int64_t near_expert_gpus(const MachineSpec& machine, const EngineSettings& settings) {
  const std::int64_t width = settings.tensor_parallel_size;
  const std::int64_t per_domain = machine.domain_gpus();
  std::int64_t fewest = per_domain;
  for (std::int64_t stage = 0; stage < settings.pipeline_parallel_size; ++stage) {
    const std::int64_t domain_end = (first_gpu(0, stage, settings) / per_domain + 1) * per_domain;
    std::int64_t near = 0;
    for (std::int64_t rank = 0; rank < settings.data_parallel_size; ++rank) {
      near += std::clamp<std::int64_t>(domain_end - first_gpu(rank, stage, settings), 0, width);
    }
    fewest = std::min(fewest, near);
  }
  return fewest;
}

Line kv_transfer_law(const MachineSpec& machine, std::int64_t layers, bool stays_in_domain) {
  const LawCoefficients law = machine.fitted_law.value_or(LawCoefficients{});
  const MachineSpec::Link& near = machine.intra_node;
  const MachineSpec::Link& far = machine.inter_node;
  const double near_bytes_per_s =
      near.link_bandwidth_bytes_per_s * std::min(1.0, near.derate * law.pair_bandwidth_ratio);
  const double far_bytes_per_s = far.link_bandwidth_bytes_per_s *
                                 (law.kv_transfer_derate > 0 ? law.kv_transfer_derate : far.derate);
  return {static_cast<double>(layers) * law.kv_transfer_s_per_layer,
          1 / std::max(far_bytes_per_s, stays_in_domain ? near_bytes_per_s : 0)};
}

}  // namespace orrery
