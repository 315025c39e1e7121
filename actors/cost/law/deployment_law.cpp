#include "cost/law/deployment_law.hpp"

#include <cmath>

#include "cost/law/attention_laws.hpp"
#include "cost/law/exchanges.hpp"
#include "cost/law/expert_laws.hpp"
#include "cost/law/host_law.hpp"
#include "cost/law/links.hpp"
#include "cost/law/lora_law.hpp"
#include "cost/memory/kv_groups.hpp"
#include "spec/engine/engine_layout.hpp"
#include "spec/model/model_parts.hpp"

namespace orrery {
namespace {

class LawBuilder {
 public:
  LawBuilder(const MachineSpec& machine, const LawCoefficients& coefficients,
             const ModelShape& model, const EngineSettings& settings)
      : machine_(machine),
        coefficients_(coefficients),
        model_(model),
        settings_(settings),
        shard_(shard_of(model, settings)),
        kernels_(machine, coefficients) {}

  StepLaw build() {
    law_.draft_tokens = settings_.speculative.num_speculative_tokens;
    add_pass();
    add_drafter();
    add_transfers();
    if (settings_.enable_lora) {
      law_.lora = lora_law(kernels_, model_, settings_);
    }
    add_host_law(law_, machine_.host, coefficients_, shard_, settings_, {launches_, casts_});
    set_range();
    return law_;
  }

 private:
  static double real(std::int64_t count) { return static_cast<double>(count); }

  void add_pass() {
    // A norm reads and writes a token and its residual. Several streams are first mixed, in
    // kernels of their own.
    const double streams = real(model_.residual_streams);
    add_elementwise(4 * real(model_.hidden_size), real(model_.sublayers()));
    if (streams > 1) {
      add_elementwise(1.5 * streams * real(model_.hidden_size), 2 * real(model_.sublayers()));
    }
    for (const MixerLayers& mixer : shard_.mixers) {
      add_mixer(mixer);
    }
    for (const MlpLayers& mlp : shard_.mlps) {
      add_mlp(mlp);
    }
    for (const ExpertLayers& experts : shard_.experts) {
      add_experts(experts);
    }
    add_all_reduces();
    add_head();
  }

  void add_drafter() {
    if (const auto drafter = drafter_of(model_, settings_)) {
      LawBuilder pass(machine_, coefficients_, drafter->shape, drafter->settings);
      pass.window_tokens_ = window_tokens_;
      pass.add_pass();
      if (drafter->joint.weights() > 0) {
        pass.add_product(pass.law_.mlp, drafter->joint, 1);
      }
      law_.drafter = pass.law_;
    }
  }

  void add_transfers() {
    // A token's hidden state and residual, of which each GPU sends its slice.
    const double sent_bytes = 2 * real(model_.hidden_size) * KernelLaws::activation_bytes /
                              real(settings_.tensor_parallel_size);
    const Line hops = pipeline_hops_law(machine_, settings_);
    law_.pipeline_send = {hops.fixed_s, hops.each_s * sent_bytes};
    if (settings_.kv_offloading_size) {
      // Every stage loads its own layers, side by side with the others.
      const KvGroups groups = kv_groups(model_, settings_);
      law_.s_per_loaded_token = groups.loaded_blocks_per_token * real(groups.block_bytes) /
                                real(settings_.pipeline_parallel_size) *
                                link_law(machine_.host_link).each_s;
    }
  }

  void add_elementwise(double elements_per_token, double repeats) {
    law_.elementwise.add(kernels_.elementwise(elements_per_token * KernelLaws::activation_bytes),
                         repeats);
    launches_ += repeats;
  }

  void add_product(Roofline& sum, const Matrix& matrix, double repeats) {
    sum.add(kernels_.product(matrix), repeats);
    law_.elementwise.add(kernels_.cast(matrix), repeats);
    launches_ += repeats;
    casts_ += kernels_.casts_input(matrix) ? repeats : 0;
  }

  void add_mixer(const MixerLayers& mixer) {
    const double layers = real(mixer.layers);
    for (const Matrix& matrix : mixer.projections) {
      add_product(law_.attention_projection, matrix, layers);
    }
    const MixerKernels one = mixer_kernels(
        kernels_, mixer, {shard_.kv_element_bytes == 1, 1 + law_.draft_tokens, window_tokens_});
    for (const double elements : one.elementwise_elements) {
      add_elementwise(elements, layers);
    }
    law_.prefill_floor_s += layers * one.prefill_floor_s;
    law_.full_prefill.add(one.full_prefill, layers);
    if (one.window_prefill.window_tokens > 0) {
      law_.window_prefill.add(one.window_prefill, layers);
    }
    law_.attention_decode.add(one.decode, layers);
    launches_ += layers * one.launches;
  }

  void add_mlp(const MlpLayers& mlp) {
    add_product(law_.mlp, mlp.up, real(mlp.layers));
    add_product(law_.mlp, mlp.down, real(mlp.layers));
    add_elementwise(real(mlp.up.outputs) + real(mlp.down.inputs), real(mlp.layers));
  }

  void add_experts(const ExpertLayers& experts) {
    const double layers = real(experts.layers);
    const PoolExchange exchange = pool_exchange(machine_, settings_);
    const std::int64_t ranks = settings_.data_parallel_size;
    law_.experts.add(experts_law(kernels_, experts,
                                 {.ranks = ranks,
                                  .is_dispatched = exchange.decode != Exchange::gather,
                                  .is_balanced = settings_.enable_eplb}));
    launches_ += layers * (kernels_for_experts + 1);
    if (ranks > 1) {
      law_.other_ranks = ranks - 1;
      law_.all_to_all.add(exchange_law(kernels_, exchange.decode, exchange.group, experts));
      law_.prefill_all_to_all.add(
          exchange_law(kernels_, exchange.prefill, exchange.group, experts));
      if (settings_.enable_dbo) {
        const bool splits_any = settings_.worker_rules.splits_small_steps;
        law_.min_split_decode_tokens = splits_any ? 2 : 32;
        law_.min_split_prefill_tokens = splits_any ? 2 : 512;
      }
      launches_ += 2 * layers;
    }
  }

  void add_all_reduces() {
    if (settings_.tensor_parallel_size == 1) {
      return;
    }
    // Only the layers of a dense model that compute in a quantised format send fewer bytes.
    std::int64_t quantized_layers = 0;
    for (const MlpLayers& mlp : shard_.mlps) {
      quantized_layers += shard_.experts.empty() && kernels_.casts_input(mlp.up) ? mlp.layers : 0;
    }
    for (const bool is_quantized : {false, true}) {
      const std::int64_t quantized = std::min(2 * quantized_layers, model_.sublayers());
      const double calls = real(is_quantized ? quantized : model_.sublayers() - quantized);
      if (calls > 0) {
        const AllReduceLaw one = all_reduce_law(kernels_, settings_.tensor_parallel_size,
                                                model_.hidden_size, is_quantized);
        law_.all_reduce.direct.add(one.direct, calls);
        law_.all_reduce.ring.add(one.ring, calls);
        launches_ += calls;
      }
    }
  }

  void add_head() {
    add_product(law_.lm_head, shard_.lm_head, 1);
    // Three passes over a request's logits as 32-bit floats: scale, softmax and draw.
    law_.sampling.add(kernels_.elementwise(4 * real(model_.vocab_size)), 3);
  }

  void set_range() {
    law_.range = {static_cast<std::int64_t>(coefficients_.max_step_tokens),
                  static_cast<std::int64_t>(coefficients_.max_requests),
                  static_cast<std::int64_t>(coefficients_.max_context_tokens)};
  }

  const MachineSpec& machine_;
  const LawCoefficients& coefficients_;
  const ModelShape& model_;
  const EngineSettings& settings_;
  GpuShard shard_;
  KernelLaws kernels_;
  StepLaw law_;
  /// The served model's, also in its drafter's law.
  std::int64_t window_tokens_ = model_.window_tokens();
  double launches_ = 0;
  double casts_ = 0;
};

}  // namespace

StepLaw deployment_law(const MachineSpec& machine, const LawCoefficients& coefficients,
                       const ModelShape& model, const EngineSettings& settings) {
  return LawBuilder(machine, coefficients, model, settings).build();
}

Answer explain_step(const StepLaw& law, const BatchView& batch, const Provenance& provenance) {
  const ByTerm<double> seconds = law.seconds(batch);
  std::vector<CostTerm> terms;
  for (std::size_t index = 0; index < term::count; ++index) {
    const std::string name(term::names[index]);
    if (!std::isfinite(seconds[index])) {
      return Decline{"the machine's figures are too extreme to give " + name + " a finite time"};
    }
    if (seconds[index] > 0) {
      terms.push_back({name, seconds[index], provenance});
    }
  }
  if (terms.empty()) {
    return Decline{"the batch has no work"};
  }
  return StepCost(std::move(terms));
}

std::string unsupported_dtype_reason(const EngineSettings& settings) {
  return settings.dtype == "float32"
             ? "a machine spec has no float32 rate, so dtype must be bfloat16 or float16"
             : "";
}

}  // namespace orrery
