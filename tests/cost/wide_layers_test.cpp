// Checkpoints that leave single layers or matrices unquantised.

#include <doctest/doctest.h>

#include "base/json.hpp"
#include "cost/memory/memory.hpp"
#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// The shape file of a checkpoint in INT4, with groups of 128.
Node int4_shape(const std::string& sizes, const std::string& ignored) {
  return shape_from_hugging_face(
      parse_document("{" + sizes +
                         ", quantization_config: {config_groups: {g: {weights: {type: int, "
                         "num_bits: 4, group_size: 128}}}, ignore: [" +
                         ignored + "]}}",
                     "config.json"),
      {});
}

std::int64_t int4_weights_bytes(const Node& shape) {
  return shard_of(read_model_shape(shape), {.tensor_parallel_size = 1, .quantization = "int4"})
      .weights_bytes;
}

/// What a weight gains from 4.125 bits to 16.
std::int64_t widening_bytes(std::int64_t weights) {
  return weights * 95 / 64;
}

Toy fp8_toy(const std::string& keys) {
  Toy toy;
  toy.reshape("quantization: fp8, " + keys);
  toy.settings.quantization = "fp8";
  return toy;
}

TEST_CASE("one wide MLP adds 0.58 GB to Qwen3-32B in INT4") {
  const std::string qwen =
      "model_type: qwen3, num_hidden_layers: 64, hidden_size: 5120, num_attention_heads: 64, "
      "num_key_value_heads: 8, intermediate_size: 25600, vocab_size: 151936, "
      "max_position_embeddings: 40960";
  const std::int64_t narrow = int4_weights_bytes(int4_shape(qwen, "lm_head"));
  const Node shape = int4_shape(qwen, R"(lm_head, 're:model\.layers\.0\.mlp\..*')");
  CHECK(to_json(shape.at("unquantized")) == to_json(parse_document("dense_mlp: [0]", "")));
  const std::int64_t matrix = std::int64_t{5120} * 25'600;
  CHECK(int4_weights_bytes(shape) - narrow == widening_bytes(3 * matrix));
  CHECK(int4_weights_bytes(parse_document(to_yaml(shape), "")) == int4_weights_bytes(shape));
  CHECK(int4_weights_bytes(int4_shape(qwen, "'re:.*down_proj', model.layers.5.self_attn.o_proj")) -
            narrow ==
        widening_bytes(64 * matrix + std::int64_t{8192} * 5120));
}

TEST_CASE("a hybrid's wide layer keeps the kind that it has in the checkpoint") {
  const std::string hybrid =
      "model_type: qwen3_next, num_hidden_layers: 8, hidden_size: 256, num_attention_heads: 4, "
      "head_dim: 64, vocab_size: 1000, max_position_embeddings: 4096, linear_num_key_heads: 2, "
      "linear_num_value_heads: 4, linear_key_head_dim: 32, linear_value_head_dim: 32, "
      "linear_conv_kernel_dim: 4, num_experts: 8, num_experts_per_tok: 2, "
      "moe_intermediate_size: 128";
  const Node narrow = int4_shape(hybrid, "lm_head");
  CHECK(narrow.at("linear_attention").at("layers").text() == "6");
  const auto added_bytes = [&](const std::string& layer) {
    return int4_weights_bytes(int4_shape(hybrid, layer)) - int4_weights_bytes(narrow);
  };
  // Layers 3 and 7 have full attention, with a gate.
  const std::int64_t experts = std::int64_t{8} * 3 * 256 * 128;
  CHECK(added_bytes("model.layers.3") == widening_bytes(std::int64_t{256} * 5 * 256 + experts));
  CHECK(added_bytes("model.layers.0") == widening_bytes(std::int64_t{256} * (384 + 128) + experts));
}

TEST_CASE("a wide layer is priced wide, and the others narrow") {
  // The rooflines' coefficients are sums over layers, so two wide layers of ten weigh a fifth.
  const BatchView batch{1, 100};
  const auto check_term = [&](const char* term, const std::string& keys) {
    const auto us = [&](const char* layers) {
      return fp8_toy(keys + layers + "}").us(term, batch);
    };
    CHECK(us("true") > 1.3 * us("false"));
    CHECK(us("[0, 7]") == near(0.2 * us("true") + 0.8 * us("false")));
  };
  check_term("mlp", "unquantized: {dense_mlp: ");
  check_term("attention.projection", "unquantized: {attention: ");
  check_term("mlp.experts",
             "experts: {layers: 10, count: 8, active: 2, intermediate_size: 1000}, "
             "unquantized: {experts: ");
  // 20 launches; 116 M weights in FP8 and 4 M in 16 bits; a token's 280 kB of activations.
  CHECK(fp8_toy("unquantized: {dense_mlp: {down_proj: [3]}}").us("mlp", batch) ==
        near(20 + roofline_us(116 + 8 + 0.28, 116 / 200.0 + 4 / 100.0)));
}

TEST_CASE("a wide layer weighs on its own stage, and splits no KV group") {
  ShippedPool pool("llama-3.1-8b", "{pipeline_parallel_size: 4, quantization: fp8}");
  const auto plan_with = [&](const std::string& kept) {
    pool.reshape("quantization: fp8, unquantized: {" + kept + "}");
    return plan_memory(pool.machine, pool.model, pool.settings);
  };
  const MemoryPlan narrow = plan_with("");
  REQUIRE(narrow.pipeline_stage == 3);
  CHECK(plan_with("dense_mlp: [23]").weights_bytes == narrow.weights_bytes);
  CHECK(plan_with("dense_mlp: [24]").weights_bytes ==
        narrow.weights_bytes + std::int64_t{3} * 4096 * 14'336);
  const MemoryPlan plan = plan_with("attention: [0]");
  CHECK(kv_layout(pool.model, pool.settings, plan).groups.size() == 1);
  CHECK(plan.kv_blocks == narrow.kv_blocks);
}

TEST_CASE("a wrong list of layers is refused by name") {
  const auto refusal = [](const std::string& keys) { return refusal_of([&] { fp8_toy(keys); }); };
  CHECK_CONTAINS(refusal("unquantized: {dense_mlp: [10]}"), "lists '10', which is not a layer");
  CHECK_CONTAINS(refusal("unquantized: {dense_mlp: [1, 1]}"), "lists '1' twice");
  CHECK_CONTAINS(refusal("unquantized: {dense_mlp: 3}"), "nor a list of layers");
  CHECK_CONTAINS(refusal("unquantized: {experts: [3]}"), "layer 3, which has no experts");
  CHECK_CONTAINS(refusal("unquantized: {attention: {out_proj: true}}"), "o_proj");
  CHECK_CONTAINS(
      refusal("window_attention: {layers: [0, 1], tokens: 8}, linear_attention: {layers: "
              "[1], key_heads: 1, value_heads: 1, key_dim: 8, value_dim: 8, conv_kernel: 4}"),
      "lists layer 1, but so does window_attention");
}

}  // namespace
}  // namespace orrery::test
