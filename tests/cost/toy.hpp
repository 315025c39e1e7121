#pragma once

#include <doctest/doctest.h>

#include "cost/resolver.hpp"
#include "tests/support/shapes.hpp"

namespace orrery::test {

/// Round figures, so that cases can be worked by hand. After derates the GPU moves 1 MB, and does
/// 200 Mflop (400 in FP8), in a microsecond. A kernel takes a microsecond to launch.
struct Toy {
  MachineSpec machine{.name = "toy",
                      .host = {8, 1e-3, 1e-6, 400e-6, 10e-6},
                      .device = {.count_per_node = 2,
                                 .kernel_launch_s = 1e-6,
                                 .memory = {80'000'000'000, 2e12, 0.5},
                                 .compute = {.bf16_flops = 4e14, .fp8_flops = 8e14, .derate = 0.5}},
                      .intra_node = {2e11, 5e-6, 0.5},
                      .inter_node = {2e10, 20e-6, 0.5}};
  Node shape = Node::map();
  ModelShape model = reshaped(
      shape,
      "schema_version: 1, name: toy, layers: 10, hidden_size: 1000, attention_heads: 10, "
      "kv_heads: 2, head_dim: 100, intermediate_size: 4000, vocab_size: 50000, gated_mlp: true, "
      "tied_embeddings: false, max_context_tokens: 8192, dtype: bfloat16");
  EngineSettings settings{.tensor_parallel_size = 1,
                          .dtype = "bfloat16",
                          .kv_cache_dtype = "auto",
                          .max_num_seqs = 256,
                          .max_num_batched_tokens = 2048,
                          .max_model_len = 8192};

  void reshape(const std::string& keys) { model = reshaped(shape, keys); }
  CostResolver resolver() const { return {machine, model, settings}; }

  /// The term's microseconds, or -1 if the step has no such term.
  double us(const std::string& name, const BatchView& batch) const {
    const StepCost cost = resolver().price(batch);
    for (const CostTerm& part : cost.terms()) {
      if (part.name == name) {
        return part.seconds * 1e6;
      }
    }
    return -1;
  }
};

inline double roofline_us(double memory_us, double compute_us) {
  return std::max(memory_us, compute_us) + std::min(memory_us, compute_us) / 4;
}

inline doctest::Approx near(double value) {
  return doctest::Approx(value).epsilon(1e-12);
}

}  // namespace orrery::test
