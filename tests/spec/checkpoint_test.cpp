#include <doctest/doctest.h>
#include <fmt/core.h>

#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

const std::string dense_checkpoint =
    "num_hidden_layers: 12, hidden_size: 1024, num_attention_heads: 8, num_key_value_heads: 4, "
    "intermediate_size: 4096, vocab_size: 1000, max_position_embeddings: 65536, ";

/// The sizes of Kimi K2.
const std::string sparse_checkpoint =
    "model_type: kimi_k2, num_hidden_layers: 61, hidden_size: 7168, vocab_size: 163840, "
    "num_attention_heads: 64, intermediate_size: 18432, max_position_embeddings: 262144, "
    "q_lora_rank: 1536, kv_lora_rank: 512, v_head_dim: 128, qk_nope_head_dim: 128, "
    "qk_rope_head_dim: 64, first_k_dense_replace: 1, n_shared_experts: 1, n_routed_experts: 384, "
    "num_experts_per_tok: 8, moe_intermediate_size: 2048, ";

ModelShape checkpoint_shape(const std::string& keys) {
  return read_model_shape(shape_from_hugging_face(parse_document("{" + keys + "}", "c.json"), {}));
}

ModelShape quantized_llama(const std::string& keys) {
  return checkpoint_shape(dense_checkpoint + "model_type: llama, quantization_config: {" + keys +
                          "}");
}

std::string tensor_group(const std::string& weights) {
  return "quant_method: compressed-tensors, config_groups: {g: {targets: [Linear], weights: {" +
         weights + "}}}";
}

const std::string groups_of_32 = tensor_group("type: int, num_bits: 4, group_size: 32");

TEST_CASE("a weight's bits include its share of the scales and zero points") {
  const auto bits = [](const std::string& keys) {
    const ModelShape model = quantized_llama(keys);
    return shard_of(model, {.tensor_parallel_size = 1, .quantization = model.quantization})
        .mlps.front()
        .up.bits_per_weight;
  };
  CHECK(bits(groups_of_32) == 4.5);
  CHECK(bits(tensor_group("type: int, num_bits: 4, group_size: 64, symmetric: false")) ==
        4 + 20.0 / 64);
  CHECK(bits(tensor_group("type: int, num_bits: 8, group_size: 128")) == 8.125);
  CHECK(bits(tensor_group("type: int, num_bits: 4, strategy: channel")) == 4 + 16.0 / 1024);
  CHECK(bits(tensor_group("type: float, num_bits: 8, group_size: 32")) == 8.25);
  CHECK(bits(tensor_group("type: float, num_bits: 4, group_size: 32")) == 4.25);
  CHECK(bits(tensor_group("type: float, num_bits: 8, block_structure: [128, 128]")) ==
        8 + 1.0 / 512);
  CHECK(bits("quant_method: awq, bits: 4, group_size: 64, zero_point: true") == 4 + 20.0 / 64);
  CHECK(bits("quant_method: gptq, bits: 4, group_size: 32, sym: true") == 4.5);
  CHECK(bits("quant_method: gptq, bits: 8, group_size: 32, sym: false") == 8.75);
  CHECK(bits("quant_method: gptq, bits: 4, group_size: -1") == 4 + 16.0 / 1024);
  CHECK(bits("quant_method: quark, global_quant_config: {weight: {dtype: int4, group_size: 32, "
             "symmetric: false}}") == 4.625);
  CHECK(bits("quant_method: fp8") == 8);
  CHECK_CONTAINS(refusal_of([&] { bits("quant_method: awq, group_size: many"); }), "scales.inputs");
}

TEST_CASE("a trillion weights in groups of 32 take 71 GiB on each of eight GPUs") {
  for (const char* dense :
       {R"('re:.*mlp\.(gate|up|gate_up|down)_proj.*')", "'model.layers.0.mlp*'",
        "'re:.*mlp.gate_proj.*', 're:.*mlp.up_proj.*', 're:.*mlp.down_proj.*'"}) {
    const ModelShape model =
        checkpoint_shape(fmt::format("{}quantization_config: {{{}, ignore: [lm_head, "
                                     "'re:.*self_attn.*', 're:.*shared_experts.*', {}]}}",
                                     sparse_checkpoint, groups_of_32, dense));
    CHECK(model.groups.front().formats.contains("dense_mlp"));
    const GpuShard shard = shard_of(model, {.tensor_parallel_size = 8, .quantization = "int4"});
    CHECK(static_cast<double>(shard.weights_bytes) / 0x1p30 ==
          doctest::Approx(71.0).epsilon(0.002));
  }
}

TEST_CASE("a list of modules is matched against their names") {
  const auto kept = [](const std::string& keys) {
    const auto parts = quantized_llama(keys).default_layer.formats;
    return std::string(parts.contains("attention") ? "attention" : "") +
           (parts.contains("dense_mlp") ? "mlp" : "");
  };
  const auto ignoring = [&](const std::string& list) {
    return kept(groups_of_32 + ", ignore: [" + list + "]");
  };
  CHECK(ignoring(R"('re:model\.layers\.\d+\.mlp\..*')") == "mlp");
  CHECK(ignoring("'re:.*[qkvo]_proj$'") == "attention");
  CHECK(ignoring("'re:^(?!.*mlp).*'") == "attention");
  CHECK(ignoring("qkv_proj, o_proj") == "attention");
  CHECK(ignoring("'language_model.model.layers.?.mlp', 'model.language_model.layers.1[01].mlp*'") ==
        "mlp");
  CHECK(
      ignoring("'re:mlp', 're:.*mlp.gate$', mlp.gate, 're:visual.*', model.layers.12.mlp").empty());
  CHECK(ignoring("vision_tower.layers.0.self_attn.q_proj, 'mtp.layers.0*'").empty());
  CHECK(kept("quant_method: awq, modules_to_not_convert: [attn, gate]") == "attention");
  CHECK(kept("quant_method: gptq, dynamic: {'-:.*attn.*': {}}") == "attention");
  CHECK(kept("config_groups: {g: {targets: ['re:.*mlp.*'], weights: {type: int, num_bits: 4}}}") ==
        "attention");

  const auto wide_layers = [](const std::string& entry, const char* matrices) {
    const ModelShape model = quantized_llama(groups_of_32 + ", ignore: [" + entry + "]");
    std::vector<std::int64_t> layers;
    for (const LayerGroup& group : model.groups) {
      layers = group.formats.contains(matrices) ? group.layers : layers;
    }
    return layers;
  };
  using Layers = std::vector<std::int64_t>;
  CHECK(wide_layers(R"('re:model\.layers\.0\.mlp\..*')", "dense_mlp") == Layers{0});
  CHECK(wide_layers(R"('re:.*layers\.[0-2]\..*')", "attention") == Layers{0, 1, 2});
  CHECK(wide_layers("'*.layers.1*'", "dense_mlp") == Layers{1, 10, 11});
  CHECK(wide_layers("'re:.*down_proj'", "dense_mlp.down_proj").size() == 12);
  CHECK_CONTAINS(refusal_of([&] { ignoring("model.layers.11.mlp.up_proj"); }),
                 "layers.11.mlp.gate_proj is quantised, but model.layers.11.mlp.up_proj is not");
  CHECK_CONTAINS(refusal_of([&] { ignoring("'re:(mlp'"); }), "cannot be read");
  CHECK_CONTAINS(refusal_of([&] { ignoring("'re:(.*)*x'"); }), "too long to match");
  CHECK_CONTAINS(refusal_of([&] {
                   checkpoint_shape(sparse_checkpoint + "quantization_config: {" + groups_of_32 +
                                    ", ignore: ['*.experts.7.*']}");
                 }),
                 "experts.7.gate_proj is not");
}

TEST_CASE("static scales for the KV cache do not make it FP8") {
  CHECK(
      quantized_llama("quant_method: fp8, kv_cache_scheme: static").kv_cache_quantization.empty());
}

TEST_CASE("an image encoder's sizes are read under any of their usual names") {
  const auto weights = [](const std::string& keys) {
    return checkpoint_shape("text_config: {" + dense_checkpoint +
                            "model_type: llama}, vision_config: {" + keys + "}")
        .vision_parameters;
  };
  CHECK(weights("vt_hidden_size: 10, vt_intermediate_size: 40, vt_num_hidden_layers: 2") == 2400);
  CHECK(weights("embed_dim: 10, hidden_size: 1024, mlp_ratio: 4, depth: 2") == 2400);
  CHECK(weights("model_type: clip_vision_model") == 12 * 12 * 768 * 768);
  CHECK_CONTAINS(refusal_of([&] { weights("patch_size: 14"); }),
                 "vision_config: hidden_size is missing");
}

TEST_CASE("per_layer_config gives the shape that Gemma 4's own keys do") {
  const auto gemma = [](const std::string& keys) {
    std::string types;
    for (int layer = 0; layer < 12; ++layer) {
      types += layer % 6 == 5 ? "full_attention," : "sliding_attention,";
    }
    const ModelShape model =
        checkpoint_shape(dense_checkpoint +
                         "model_type: gemma4_text, sliding_window: 9, head_dim: 16, "
                         "attention_k_eq_v: true, layer_types: [" +
                         types + "], " + keys);
    return full_and_window_heads(model);
  };
  const std::string full = "{head_dim: 32, num_key_value_heads: 1}";
  const std::vector<std::int64_t> sizes{1, 32, 4, 16};
  CHECK(gemma("global_head_dim: 32, num_global_key_value_heads: 1") == sizes);
  CHECK(gemma("per_layer_config: {'05': " + full + ", '11': " + full + "}") == sizes);
  CHECK_CONTAINS(refusal_of([&] { gemma("per_layer_config: {'05': " + full + "}"); }),
                 "differs among layers");
  CHECK_CONTAINS(refusal_of([&] { gemma("per_layer_config: {'3': {intermediate_size: 8}}"); }),
                 "its own 'intermediate_size'");
}

TEST_CASE("a checkpoint declares its MTP layers, and a shape that is silent has one with experts") {
  CHECK(checkpoint_shape(sparse_checkpoint).mtp_layers == 0);
  CHECK(checkpoint_shape(sparse_checkpoint + "num_nextn_predict_layers: 1").mtp_layers == 1);
  CHECK(read_model_shape(shipped_file("models/mixtral-8x7b").erase("mtp_layers")).mtp_layers == 1);
  CHECK(read_model_shape(shipped_file("models/qwen3-8b")).mtp_layers == 0);
}

}  // namespace
}  // namespace orrery::test
