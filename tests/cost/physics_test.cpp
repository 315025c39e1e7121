// What must hold for every shipped machine and model, whatever constants were fitted.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <numeric>

#include "cost/law/fitted_law.hpp"
#include "spec/engine/engine_layout.hpp"
#include "spec/model/gpu_shard.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/registry.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// One step of one deployment.
struct DrawnStep {
  MachineSpec machine;
  ModelShape model;
  EngineSettings settings;
  std::int64_t decodes = 0;
  std::int64_t context = 0;
  std::int64_t prompt = 0;

  ByTerm<double> terms() const {
    const PrefillChunk chunk{prompt, 0};
    return FittedLaw(machine, model, settings)
        .law()
        .seconds({decodes, decodes * context, {&chunk, prompt > 0 ? 1U : 0U}});
  }
  double device_s() const {
    const ByTerm<double> all = terms();
    return std::accumulate(all.begin(), all.begin() + term::host, 0.0);
  }
  double total_s() const { return device_s() + terms()[term::host]; }
  std::string text() const {
    return fmt::format("{} ({}) on {}, TP {} x DP {}, EP {} by {}: {} decodes at {}, prompt {}",
                       model.name, settings.quantization, machine.name,
                       settings.tensor_parallel_size, settings.data_parallel_size,
                       settings.enable_expert_parallel, settings.all2all_backend, decodes, context,
                       prompt);
  }
};

void draw_layout(DrawnStep& step, Dice& dice) {
  EngineSettings& settings = step.settings;
  settings.quantization = step.model.quantization;
  settings.tensor_parallel_size = dice.one_of({1, 2, 4, 8, 16});
  while (!splits_evenly(step.model, settings.tensor_parallel_size)) {
    settings.tensor_parallel_size /= 2;
  }
  if (step.model.has_experts()) {
    settings.enable_expert_parallel = !dice.one_in(3);
    settings.data_parallel_size = dice.one_of({1, 2, 8, 24, 48});
    settings.all2all_backend =
        dice.one_of({"allgather_reducescatter", "deepep_auto", "deepep_low_latency", "mori",
                     "flashinfer_nvlink_one_sided", "flashinfer_nvlink_two_sided"});
    if (!shares_experts(step.model, settings)) {
      settings.data_parallel_size = 1;
      settings.enable_expert_parallel = false;
    }
  }
}

/// A step for each pair of a shipped machine and a shipped model.
const std::vector<DrawnStep>& drawn_steps() {
  static const std::vector<DrawnStep> steps = [] {
    DirectRegistry registry;
    std::vector<ModelShape> models;
    for (const ShippedSpec& model : list_specs(registry.ask(), SpecKind::model)) {
      models.push_back(read_model_shape(registry.load(SpecKind::model, model.name).document));
    }
    Dice dice(14);
    std::vector<DrawnStep> all;
    for (const ShippedSpec& machine : list_specs(registry.ask(), SpecKind::machine)) {
      const ShippedPool pool("llama-3.1-8b", "", machine.name);
      for (const ModelShape& model : models) {
        DrawnStep& step = all.emplace_back(DrawnStep{pool.machine, model, pool.settings});
        draw_layout(step, dice);
        step.prompt = dice.one_of({0, 0, 0, 100, 1000, 8000});
        step.decodes = dice.between(step.prompt > 0 ? 0 : 1, dice.one_of({4, 64, 500}));
        step.context = dice.between(1, 8000);
      }
    }
    return all;
  }();
  return steps;
}

TEST_CASE("no MLP, expert or reading of a cache beats the GPU's peaks") {
  for (const DrawnStep& step : drawn_steps()) {
    const MachineSpec::Device& device = step.machine.device;
    const auto tokens = static_cast<double>(step.decodes + step.prompt);
    // The least time of some rows of a matrix, which is read `reads` times.
    const auto least_s = [&](const Matrix& matrix, double reads, double rows) {
      const double bf16 = device.compute.bf16_flops;
      const double peak = !matrix.quantized_arithmetic ? bf16
                          : matrix.format == WeightFormat::fp4
                              ? device.compute.fp4_flops.value_or(bf16)
                              : device.compute.fp8_flops.value_or(2 * bf16);
      return std::max(
          reads * static_cast<double>(matrix.bytes()) / device.memory.bandwidth_bytes_per_s,
          2 * rows * static_cast<double>(matrix.weights()) / peak);
    };
    const GpuShard shard = shard_of(step.model, step.settings);
    double mlp_s = 0;
    for (const MlpLayers& mlp : shard.mlps) {
      mlp_s += static_cast<double>(mlp.layers) *
               (least_s(mlp.up, 1, tokens) + least_s(mlp.down, 1, tokens));
    }
    double experts_s = 0;
    for (const ExpertLayers& experts : shard.experts) {
      const double reads =
          static_cast<double>(experts.active) / static_cast<double>(experts.spread);
      const double rows = reads * tokens * static_cast<double>(step.settings.data_parallel_size);
      experts_s += static_cast<double>(experts.layers) *
                   (least_s(experts.up, reads, rows) + least_s(experts.down, reads, rows));
    }
    const ByTerm<double> terms = step.terms();
    CHECK_MESSAGE(terms[term::mlp] >= mlp_s, step.text());
    CHECK_MESSAGE(terms[term::experts] >= experts_s, step.text());
    if (step.model.name.starts_with("llama-3")) {
      CHECK_MESSAGE(terms[term::attention_decode] * device.memory.bandwidth_bytes_per_s >=
                        static_cast<double>(step.decodes * step.context * shard.kv_bytes_per_token),
                    step.text());
    }
  }
}

TEST_CASE("a faster GPU, a faster link and a load balancer never slow a step") {
  using Change = void (*)(DrawnStep&);
  const std::vector<Change> changes{
      [](DrawnStep& step) { step.machine.device.memory.bandwidth_bytes_per_s *= 1.5; },
      [](DrawnStep& step) { step.machine.device.compute.bf16_flops *= 1.5; },
      [](DrawnStep& step) { step.machine.intra_node.link_bandwidth_bytes_per_s *= 2; },
      [](DrawnStep& step) { step.machine.inter_node.link_bandwidth_bytes_per_s *= 2; },
      [](DrawnStep& step) { step.machine.intra_node.link_latency_s /= 2; },
      [](DrawnStep& step) { step.settings.enable_eplb = true; }};
  for (const DrawnStep& step : drawn_steps()) {
    const double before_s = step.total_s();
    for (std::size_t index = 0; index < changes.size(); ++index) {
      DrawnStep changed = step;
      changes[index](changed);
      CHECK_MESSAGE(changed.total_s() <= before_s * (1 + 1e-12), "change ", index, ", ",
                    step.text());
    }
  }
}

TEST_CASE(
    "a GPU with faster memory is as fast as its sibling, within the scatter of their tables") {
  for (const auto& [slower, faster] : {std::pair("h100-sxm", "h200-sxm"), {"mi300x", "mi325x"}}) {
    const MachineSpec better = read_machine_spec(shipped_machine(faster));
    for (DrawnStep step : drawn_steps()) {
      if (step.machine.name == slower) {
        const double before_s = step.device_s();
        step.machine = better;
        CHECK_MESSAGE(step.device_s() <= 1.1 * before_s, step.text());
      }
    }
  }
}

TEST_CASE("fewer bytes never slow a step, but for the casts that they need") {
  for (DrawnStep wide : drawn_steps()) {
    if (!wide.model.quantization.empty()) {
      continue;
    }
    const ByTerm<double> before = wide.terms();
    for (const char* format : {"fp8", "nvfp4"}) {
      DrawnStep narrow = wide;
      narrow.settings.quantization = format;
      const ByTerm<double> after = narrow.terms();
      for (const term::Index index : {term::attention_projection, term::mlp, term::all_to_all}) {
        CHECK_MESSAGE(after[index] <= before[index], term::names[index], ", ", narrow.text());
      }
    }
    wide.settings.kv_cache_dtype = "fp8";
    CHECK_MESSAGE(wide.terms()[term::attention_decode] <= before[term::attention_decode],
                  wide.text());
  }
}

TEST_CASE("more work never takes less time, and a tenth more never takes a quarter longer") {
  for (DrawnStep step : drawn_steps()) {
    // Graphs pad a step, which is a cliff that engines do have.
    step.settings.enforce_eager = true;
    step.decodes = (step.decodes + 9) / 10 * 10;
    const double before_s = step.device_s();
    step.decodes += step.decodes / 10;
    step.prompt += step.prompt / 10;
    CHECK_MESSAGE(step.device_s() >= before_s, step.text());
    CHECK_MESSAGE(step.device_s() <= 1.25 * before_s, step.text());
  }
}

DrawnStep llama_step(const std::string& machine, const std::string& keys) {
  const ShippedPool pool("llama-3.1-8b", keys, machine);
  return {pool.machine, pool.model, pool.settings};
}

TEST_CASE("FP8 weights speed up a prompt, and an FP8 cache speeds up long decodes") {
  for (const char* machine : {"b200", "b300", "gb200", "gb300", "h100-sxm", "h200-sxm", "mi355x"}) {
    DrawnStep wide = llama_step(machine, "");
    DrawnStep weights = llama_step(machine, "quantization: fp8");
    wide.prompt = weights.prompt = 1000;
    CHECK_MESSAGE(weights.total_s() <= wide.total_s(), machine);

    DrawnStep cache = llama_step(machine, "kv_cache_dtype: fp8");
    wide.prompt = 0;
    wide.decodes = cache.decodes = 32;
    wide.context = cache.context = 8000;
    CHECK_MESSAGE(cache.total_s() < wide.total_s(), machine);
  }
}

}  // namespace
}  // namespace orrery::test
