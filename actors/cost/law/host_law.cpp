#include "cost/law/host_law.hpp"

namespace orrery {
namespace {

double eager_launch_s(const LawCoefficients& host, const GpuShard& shard,
                      const Launches& launches) {
  double layers_s = 0;
  for (const ExpertLayers& experts : shard.experts) {
    layers_s += static_cast<double>(experts.layers) * host.eager_s_per_expert_layer;
  }
  for (const MixerLayers& mixer : shard.mixers) {
    const double each_s = mixer.retention == Retention::state ? host.eager_s_per_state_layer
                          : mixer.latent_key_dim > 0          ? host.eager_s_per_latent_layer
                                                              : 0;
    layers_s += static_cast<double>(mixer.layers) * each_s;
  }
  return launches.kernels * host.eager_s_per_kernel + launches.casts * host.eager_s_per_cast +
         layers_s;
}

void set_graphs(StepLaw& law, const EngineSettings& settings) {
  // This exchange asks the GPU how many tokens came, which a graph cannot wait for.
  const bool exchange_waits = law.other_ranks > 0 && settings.enable_expert_parallel &&
                              settings.all2all_backend == "deepep_high_throughput";
  if (settings.enforce_eager || exchange_waits) {
    return;
  }
  constexpr std::int64_t largest_default = 512;
  const bool holds_prefills = settings.worker_rules.graphs_hold_prefills;
  const std::int64_t decode_tokens =
      std::min(settings.max_num_seqs, largest_default) * (1 + law.draft_tokens);
  const std::int64_t by_default =
      holds_prefills ? std::min(2 * decode_tokens, largest_default) : decode_tokens;
  const std::int64_t given = settings.max_cudagraph_capture_size;
  law.max_decode_graph_tokens = given > 0 ? given : by_default;
  if (holds_prefills) {
    law.max_decode_graph_tokens =
        std::min(law.max_decode_graph_tokens, settings.max_num_batched_tokens);
    law.max_prefill_graph_tokens = law.max_decode_graph_tokens;
  }
}

}  // namespace

void add_host_law(StepLaw& law, const MachineSpec::Host& host, const LawCoefficients& coefficients,
                  const GpuShard& shard, const EngineSettings& settings, const Launches& launches) {
  const auto drafts = static_cast<double>(law.draft_tokens);
  law.exposed_host = {
      coefficients.gap_s + drafts * coefficients.gap_s_per_draft +
          (law.other_ranks > 0 ? coefficients.gap_s_among_ranks : 0),
      coefficients.gap_s_per_request + (drafts > 0 ? coefficients.gap_s_per_drafting_request : 0)};
  const double chunks_per_step = std::min(
      1.0, settings.speculative.acceptance_length / static_cast<double>(settings.stream_interval));
  // Each of the drafter's passes is prepared like a step.
  (settings.async_scheduling ? law.overlapped_host : law.exposed_host)
      .add({host.step_s * (1 + drafts),
            host.step_s_per_request + chunks_per_step * coefficients.stream_s_per_chunk},
           1);
  law.eager_launch_s = eager_launch_s(coefficients, shard, launches);
  law.front_end = {host.front_end_s_per_request, host.front_end_s_per_token};
  law.front_end_delay_s = coefficients.request_delay_s +
                          (settings.role == PoolRole::prefill ? coefficients.handoff_delay_s : 0);
  set_graphs(law, settings);
}

}  // namespace orrery
