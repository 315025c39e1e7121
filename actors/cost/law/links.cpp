#include "cost/law/links.hpp"

namespace orrery {
namespace {

/// Each GPU of a stage sends to its peer in the next, so a hop is as slow as its slowest pair.
const MachineSpec::Link& link_after(std::int64_t stage, const MachineSpec& machine,
                                    const EngineSettings& settings) {
  const std::int64_t first_gpu = stage * settings.tensor_parallel_size;
  const std::int64_t last_gpu = first_gpu + 2 * settings.tensor_parallel_size - 1;
  const std::int64_t per_node = machine.device.count_per_node;
  return first_gpu / per_node == last_gpu / per_node ? machine.intra_node : machine.inter_node;
}

}  // namespace

std::vector<std::int64_t> stage_layers(const ModelShape& model, const EngineSettings& settings) {
  const std::int64_t stages = settings.pipeline_parallel_size;
  std::vector<std::int64_t> layers(stages, model.layers / stages);
  for (std::int64_t extra = 0; extra < model.layers % stages; ++extra) {
    ++layers[stages - 2 - extra];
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

}  // namespace orrery
