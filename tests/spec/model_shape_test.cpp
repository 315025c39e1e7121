#include <doctest/doctest.h>

#include <array>

#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

ModelShape shipped_shape(const std::string& name) {
  return read_model_shape(shipped_file("models/" + name));
}

ModelShape converted_config(const std::string& keys) {
  return read_model_shape(shape_from_hugging_face(parse_document("{" + keys + "}", "c.json"), {}));
}

/// Eight small layers, with more keys.
ModelShape small_model(const std::string& keys) {
  return converted_config(
      "num_hidden_layers: 8, hidden_size: 64, num_attention_heads: 4, num_key_value_heads: 2, "
      "intermediate_size: 128, vocab_size: 1000, max_position_embeddings: 65536, " +
      keys);
}

TEST_CASE("models of every kind have their published sizes") {
  const auto published = std::to_array<std::pair<const char*, double>>({
      {"llama-2-7b", 6.738},
      {"llama-2-70b", 68.98},
      {"mistral-7b", 7.242},
      {"mixtral-8x7b", 46.70},
      {"mixtral-8x22b", 140.6},
      {"qwen3-30b-a3b", 30.53},
      {"qwen3-235b-a22b", 235.1},
      {"gpt-oss-20b", 20.91},
      {"gpt-oss-120b", 116.83},
      {"deepseek-v2-lite", 15.71},
      {"deepseek-r1", 671.0},
      {"kimi-k2", 1026.4},
      {"llama-4-scout", 108.6},
      {"minimax-m2.5", 228.7},
      {"qwen3-coder-480b-a35b", 480.2},
  });
  for (const auto& each : published) {
    const std::string name = each.first;
    CAPTURE(name);
    CHECK(static_cast<double>(parameter_count(shipped_shape(name))) ==
          doctest::Approx(each.second * 1e9).epsilon(0.001));
  }
}

TEST_CASE("a config with MLA and shared experts gives the shape that ships") {
  const ModelShape model = converted_config(
      "model_type: deepseek_v3, num_hidden_layers: 61, hidden_size: 7168, vocab_size: 129280, "
      "num_attention_heads: 128, num_key_value_heads: 128, intermediate_size: 18432, "
      "max_position_embeddings: 163840, q_lora_rank: 1536, kv_lora_rank: 512, v_head_dim: 128, "
      "qk_nope_head_dim: 128, qk_rope_head_dim: 64, first_k_dense_replace: 3, n_shared_experts: 1, "
      "n_routed_experts: 256, num_experts_per_tok: 8, moe_intermediate_size: 2048");
  CHECK(parameter_count(model) == parameter_count(shipped_shape("deepseek-v3")));
  const GpuShard shard = shard_of(model, {.tensor_parallel_size = 8});
  CHECK(shard.mlps.front().layers == 3);
  CHECK(shard.experts.at(0).up.outputs == 2 * 256);
  CHECK(shard.mlps.back().down.inputs == 256);
  CHECK(shard.mixers.front().heads == 16);
  CHECK(shard.mixers.front().projections.front().outputs == 1536 + 576);
}

TEST_CASE("each architecture's way of stating its kinds of layer is read") {
  CHECK(small_model("model_type: mistral, sliding_window: 9").layers_of_kind("window_attention") ==
        8);
  CHECK(small_model("model_type: gemma2").layers_of_kind("window_attention") == 4);
  CHECK(small_model("model_type: qwen2, sliding_window: 9").layers_of_kind("window_attention") ==
        0);
  CHECK(small_model("model_type: qwen2, sliding_window: 9, use_sliding_window: true, "
                    "max_window_layers: 5")
            .layers_of_kind("window_attention") == 3);

  const ModelShape llama4 = small_model(
      "model_type: llama4_text, num_local_experts: 4, num_experts_per_tok: 1, "
      "interleave_moe_layer_step: 2, intermediate_size_mlp: 256");
  CHECK(llama4.layers_of_kind("window_attention") == 6);
  CHECK(llama4.window_tokens() == 8192);
  CHECK(llama4.dense_layers() == 4);
  CHECK(llama4.expert_mlp().intermediate_size == 128);
  CHECK(llama4.groups.front().mlp.intermediate_size == 256);

  const ModelShape gemma4 = small_model(
      "model_type: gemma4_text, sliding_window: 9, head_dim: 16, global_head_dim: 32, "
      "attention_k_eq_v: true, num_global_key_value_heads: 1");
  CHECK(full_and_window_heads(gemma4) == std::vector<std::int64_t>{1, 32, 2, 16});

  CHECK(small_model("model_type: qwen3_next, linear_num_key_heads: 2, linear_num_value_heads: 4, "
                    "linear_key_head_dim: 8, linear_value_head_dim: 8, linear_conv_kernel_dim: 4")
            .layers_of_kind("linear_attention") == 6);
}

TEST_CASE("a nested config takes its types from the outer one, and counts the image encoder") {
  const ModelShape model = converted_config(
      "model_type: gemma3, torch_dtype: float16, text_config: {model_type: gemma3_text, "
      "num_hidden_layers: 6, hidden_size: 64, intermediate_size: 128}, "
      "vision_config: {hidden_size: 10, intermediate_size: 40, num_hidden_layers: 2}");
  CHECK(model.dtype == "float16");
  CHECK(model.vision_parameters == 2 * (4 * 100 + 2 * 400));
}

TEST_CASE("a checkpoint's format applies to all but the modules that it lists") {
  const auto shard_with = [](const std::string& quantization) {
    const ModelShape model =
        small_model("model_type: llama, quantization_config: {" + quantization + "}");
    return shard_of(model, {.tensor_parallel_size = 1, .quantization = model.quantization});
  };
  const GpuShard fp4 = shard_with("quant_algo: NVFP4, ignore: [lm_head, 'layers.*.self_attn*']");
  CHECK(fp4.mlps.front().up.bits_per_weight == 4.5);
  CHECK(fp4.mlps.front().up.quantized_arithmetic);
  CHECK(fp4.mixers.front().projections.front().bits_per_weight == 16);
  CHECK(fp4.lm_head.format == WeightFormat::unquantized);

  CHECK(shard_with("quant_method: awq, bits: 4").mlps.front().up.format == WeightFormat::int4);
  const GpuShard int8 = shard_with(
      "quant_method: compressed-tensors, config_groups: {a: {weights: {type: int, num_bits: 8}}}");
  CHECK(int8.mlps.front().up.format == WeightFormat::int8);
  CHECK_FALSE(int8.mlps.front().up.quantized_arithmetic);
}

TEST_CASE("a shape file whose parts disagree is refused") {
  const auto refusal_with = [](const char* key, const std::string& value) {
    return refusal_of([&] {
      read_model_shape(shipped_file("models/mixtral-8x7b").set(key, parse_document(value, "m")));
    });
  };
  CHECK_CONTAINS(refusal_with("window_attention", "{layers: 33, tokens: 8}"), "more than the 32");
  CHECK_CONTAINS(refusal_with("experts", "{layers: 32, count: 2, active: 3, intermediate_size: 8}"),
                 "3 experts of 2");
  CHECK_CONTAINS(refusal_with("experts", "{layers: 31, count: 2, active: 1, intermediate_size: 8}"),
                 "intermediate_size is missing");
  CHECK_CONTAINS(refusal_with("unquantized", "{attention: true}"), "without quantization");
}

}  // namespace
}  // namespace orrery::test
