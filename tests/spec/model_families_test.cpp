// Sparse, compressed and hybrid models, mixed formats and Hugging Face ids.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <set>

#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face.hpp"
#include "spec/model/hugging_face_ids.hpp"
#include "spec/model/model_parts.hpp"
#include "tests/support/registry.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

ModelShape model_named(const std::string& name) {
  DirectRegistry registry;
  return read_model_shape(registry.load(SpecKind::model, name).document);
}

EngineSettings one_gpu(const std::string& quantization, const char* cache = "auto") {
  return {.tensor_parallel_size = 1, .quantization = quantization, .kv_cache_dtype = cache};
}

double in_billions(std::int64_t count) {
  return static_cast<double>(count) / 1e9;
}

/// Eight small layers of a family.
ModelShape family_model(const std::string& keys) {
  return read_model_shape(shape_from_hugging_face(
      parse_document("{num_hidden_layers: 8, hidden_size: 64, num_attention_heads: 4, vocab_size: "
                     "1000, max_position_embeddings: 65536, " +
                         keys + "}",
                     "config.json"),
      {}));
}

const std::string small_latents =
    "q_lora_rank: 32, kv_lora_rank: 16, qk_rope_head_dim: 8, qk_nope_head_dim: 8, v_head_dim: 8, "
    "intermediate_size: 128, ";
const std::string small_experts =
    "n_routed_experts: 8, num_experts_per_tok: 2, moe_intermediate_size: 32, n_shared_experts: 1, ";

TEST_CASE("today's models have the parameters that their own code gives them") {
  // Counted in the models that Transformers 5.8 builds.
  for (const auto& each : std::to_array<std::pair<const char*, double>>({
           {"deepseek-v4-flash", 284.332},
           {"gemma-4-31b", 31.273},
           {"glm-5", 743.911},
           {"nemotron-3-super-120b-a12b", 120.669},
           {"qwen3-vl-8b", 8.767},
           {"qwen3.5-27b", 27.357},
       })) {
    const std::string name = each.first;
    CAPTURE(name);
    CHECK(in_billions(parameter_count(model_named(name))) ==
          doctest::Approx(each.second).epsilon(0.003));
  }
}

TEST_CASE("today's models have the sizes on their cards") {
  struct Card {
    const char* name;
    double billions;
    double active_billions;
  };
  for (const Card& card : std::to_array<Card>({{"deepseek-v3.2", 671, 37},
                                               {"deepseek-v4-flash", 284, 13},
                                               {"deepseek-v4-pro", 1600, 49},
                                               {"glm-5", 744, 40},
                                               {"glm-5.2", 743, 39},
                                               {"kimi-k2.5", 1040, 32},
                                               {"llama-3.3-nemotron-super-49b", 49, 49},
                                               {"llama-4-maverick", 400, 17},
                                               {"mimo-v2-flash", 309, 15},
                                               {"minimax-m3", 427, 26},
                                               {"nemotron-3-nano-30b-a3b", 31.6, 3.6},
                                               {"nemotron-3-super-120b-a12b", 120.6, 12.7},
                                               {"qwen3-235b-a22b", 235, 22},
                                               {"qwen3.5-397b-a17b", 397, 17}})) {
    const ModelShape model = model_named(card.name);
    CAPTURE(model.name);
    CHECK(in_billions(parameter_count(model)) == doctest::Approx(card.billions).epsilon(0.02));
    // Cards differ in whether the embedding table counts as active.
    CHECK(in_billions(active_parameter_count(model)) ==
          doctest::Approx(card.active_billions).epsilon(0.06));
  }
}

TEST_CASE("a checkpoint's weights, with its MTP layers, have its published size") {
  // Gigabytes on disk, from vLLM's recipes.
  for (const auto& each : std::to_array<std::pair<const char*, double>>({
           {"deepseek-ai/DeepSeek-V4-Flash", 159.6},
           {"deepseek-ai/DeepSeek-V4-Pro", 865},
           {"moonshotai/Kimi-K2.5", 595},
           {"amd/Kimi-K2.5-MXFP4", 557},
           {"nvidia/GLM-5.2-NVFP4", 465},
       })) {
    const std::string id = each.first;
    CAPTURE(id);
    const ModelShape model = model_named(id);
    EngineSettings settings = one_gpu(model.quantization);
    settings.speculative = {model.mtp_layers, 1, "mtp"};
    const auto drafter = drafter_of(model, settings);
    CHECK(in_billions(shard_of(model, settings).weights_bytes +
                      (drafter ? drafter->weights_bytes : 0)) ==
          doctest::Approx(each.second).epsilon(0.005));
  }
}

TEST_CASE("a token's KV bytes are those of the engine's cache specs") {
  const auto bytes = [](const char* name, const char* cache) {
    return shard_of(model_named(name), one_gpu("", cache)).kv_bytes_per_token;
  };
  // A latent of 576 columns, or 656 packed bytes; an indexer's key of 128 bytes and a scale.
  CHECK(bytes("deepseek-v3.2", "auto") == 61 * (1152 + 132));
  CHECK(bytes("deepseek-v3.2", "fp8") == 61 * (656 + 132));
  CHECK(bytes("glm-5.2", "fp8") == 78 * 656 + 21 * 132);
  // An entry of 584 bytes for 4 tokens, with an indexer's, or for 128.
  CHECK(static_cast<double>(bytes("deepseek-v4-pro", "fp8")) ==
        doctest::Approx(30 * (584 + 132) / 4.0 + 31 * 584 / 128.0).epsilon(0.003));
  CHECK(bytes("minimax-m3", "fp8") == 60 * 2 * 4 * 128 + 57 * 256);
  CHECK(bytes("kimi-k3", "auto") == 24 * 1152);
  CHECK(bytes("nemotron-3-super-120b-a12b", "auto") == 8 * 2 * 2 * 128 * 2);
  CHECK(bytes("llama-3.3-nemotron-super-49b", "auto") == 49 * 2 * 8 * 128 * 2);
  CHECK(bytes("mimo-v2-flash", "auto") == (9 * 4 + 39 * 8) * (192 + 128) * 2);
}

TEST_CASE("a recurrent state has the engine's shape") {
  const auto state_bytes = [](const char* name) {
    return shard_of(model_named(name), {.tensor_parallel_size = 2}).mixers.back().state_bytes;
  };
  // Three tokens of the convolution's input in 16 bits, and each head's state in 32.
  CHECK(state_bytes("nemotron-3-nano-30b-a3b") ==
        (3 * (64 * 64 + 2 * 8 * 128) * 2 + 64 * 64 * 128 * 4) / 2);
  CHECK(state_bytes("kimi-k3") == (3 * 3 * 96 * 128 * 2 + 96 * 128 * 128 * 4) / 2);
}

TEST_CASE("each way of saying which layers have an indexer is read") {
  const auto indexers = [](const std::string& keys) {
    const ModelShape model = family_model(
        "model_type: glm_moe_dsa, index_topk: 64, index_n_heads: 2, index_head_dim: "
        "128, " +
        small_latents + keys);
    CHECK(model.window_tokens() == 64);
    CHECK(model.layers_keeping(Retention::full) == 8);
    return (shard_of(model, one_gpu("")).kv_bytes_per_token - std::int64_t{8} * 48) / 132;
  };
  CHECK(indexers("") == 8);
  CHECK(indexers("index_topk_freq: 4, index_skip_topk_offset: 3") == 4);
  CHECK(indexers("index_topk_pattern: FSSSFSSS") == 2);
  CHECK(indexers("indexer_types: [full, shared, full, shared, full, shared, shared, shared]") == 3);
}

TEST_CASE("DeepSeek-V4's layers are read in the maker's keys and in Transformers'") {
  const std::string sizes =
      "model_type: deepseek_v4, head_dim: 64, q_lora_rank: 32, qk_rope_head_dim: 8, o_groups: 2, "
      "o_lora_rank: 16, sliding_window: 8, index_topk: 16, index_n_heads: 2, index_head_dim: 128, "
      "quantization_config: {quant_method: fp8}, " +
      small_experts;
  const ModelShape own = family_model(sizes + "compress_ratios: [0, 0, 4, 128, 4, 128, 4, 128, 0]");
  const std::string pair = ", compressed_sparse_attention, heavily_compressed_attention";
  const ModelShape ported = family_model(
      sizes + "layer_types: [sliding_attention, sliding_attention" + pair + pair + pair + "]");
  const GpuShard shard = shard_of(own, one_gpu("mxfp4"));
  CHECK(shard.mixers == shard_of(ported, one_gpu("mxfp4")).mixers);
  CHECK(own.layers_of_kind("compressed_attention") == 6);
  CHECK(own.window_tokens() == 4 * 16);
  CHECK(shard.experts.at(0).up.bits_per_weight == 4.25);
  CHECK(shard.mlps.at(0).up.bits_per_weight == 8);
  CHECK_CONTAINS(refusal_of([&] { family_model(sizes + "compress_ratios: [4]"); }),
                 "shorter than the layers");
}

TEST_CASE("a Nemotron layer is a mixer or an MLP, and its experts may have a latent") {
  const std::string sizes =
      "model_type: nemotron_h, mamba_num_heads: 8, mamba_head_dim: 16, n_groups: 2, "
      "ssm_state_size: 4, conv_kernel: 4, intermediate_size: 128, moe_latent_size: 16, "
      "moe_shared_expert_intermediate_size: 96, " +
      small_experts;
  const ModelShape model = family_model(sizes + "hybrid_override_pattern: M-*E");
  CHECK(model.sublayers() == 4);
  const int mamba = 64 * (2 * 128 + 2 * 8 + 8) + 128 * 64;
  const int experts = 64 * 8 + 8 * 2 * 16 * 32 + 2 * 64 * 16 + 2 * 64 * 96;
  CHECK(parameter_count(model) ==
        mamba + 2 * 64 * 128 + 4 * 64 * 64 + experts + 5 * 64 + 2 * 64'000);
  CHECK(parameter_count(model) - active_parameter_count(model) == 6 * 2 * 16 * 32);
  CHECK(parameter_count(family_model(sizes + "layers_block_type: [mamba, mlp, attention, moe]")) ==
        parameter_count(model));
  CHECK_CONTAINS(refusal_of([&] { family_model(sizes + "hybrid_override_pattern: M*X"); }),
                 "a layer of kind 'X'");
  CHECK_CONTAINS(refusal_of([&] { family_model(sizes + "hybrid_override_pattern: M-"); }),
                 "no KV cache");
}

TEST_CASE("searched layers differ in their heads and widths, or lack a part") {
  std::string blocks =
      "{attention: {n_heads_in_group: 2}, ffn: {ffn_mult: 7}}, "
      "{attention: {n_heads_in_group: 4}, ffn: {no_op: true}}";
  for (int layer = 2; layer < 8; ++layer) {
    blocks += ", {attention: {no_op: true}, ffn: {ffn_mult: 1}}";
  }
  const ModelShape model =
      family_model("model_type: nemotron-nas, block_configs: [" + blocks + "]");
  CHECK(shard_of(model, one_gpu("")).kv_bytes_per_token == (2 + 1) * 2 * 16 * 2);
  // Two thirds of 7 x 64 is rounded up to 512.
  CHECK(parameter_count(model) ==
        64 * (4 * 64 + 3 * 32) + 3 * 64 * (512 + 6 * 256) + (9 + 1) * 64 + 2 * 64'000);
}

TEST_CASE("each matrix has the format that its checkpoint gives it") {
  const auto bits = [](const std::string& quantization) {
    const ModelShape model =
        family_model("model_type: glm4_moe, intermediate_size: 128, num_nextn_predict_layers: 1, " +
                     small_experts + "quantization_config: {" + quantization + "}");
    EngineSettings settings = one_gpu(model.quantization);
    settings.speculative = {1, 1, "mtp"};
    const GpuShard shard = shard_of(model, settings);
    return std::vector{shard.mixers.at(0).projections.back().bits_per_weight,
                       shard.mlps.at(0).up.bits_per_weight, shard.experts.at(0).up.bits_per_weight,
                       shard.lm_head.bits_per_weight,
                       drafter_of(model, settings).value().shard.experts.at(0).up.bits_per_weight};
  };
  std::string listed = "lm_head: {quant_algo: W4A16_NVFP4}";
  for (int layer = 0; layer < 8; ++layer) {
    listed += fmt::format(
        ", model.layers.{0}.mlp.experts: {{quant_algo: NVFP4}}, "
        "model.layers.{0}.self_attn.o_proj: {{quant_algo: MXFP8}}",
        layer);
  }
  CHECK(bits("quant_algo: MIXED_PRECISION, quantized_layers: {" + listed + "}") ==
        std::vector{8.25, 16.0, 4.5, 4.5, 16.0});
  CHECK(
      bits(
          "quant_method: compressed-tensors, config_groups: {"
          "a: {targets: ['re:.*mlp.experts.*'], weights: {type: int, num_bits: 4, group_size: 32}},"
          "b: {targets: [Linear], weights: {type: float, num_bits: 8}}}") ==
      std::vector{8.0, 8.0, 4.5, 16.0, 4.5});
  CHECK(bits("quant_method: quark, exclude: ['model.layers.8.*'], "
             "global_quant_config: {weight: {dtype: fp4, group_size: 32}}, "
             "layer_quant_config: {'*self_attn*': {weight: {dtype: fp8_e4m3}}}") ==
        std::vector{8.0, 4.25, 4.25, 16.0, 16.0});
  CHECK(bits("quant_method: gptq, bits: 4, group_size: 32, dynamic: {'+:.*attn.*': {bits: 8}}") ==
        std::vector{8.5, 4.5, 4.5, 16.0, 4.5});
}

TEST_CASE("a pool's format leaves wide what published checkpoints in it do") {
  const auto bits = [](const char* name, const char* format) {
    const GpuShard shard = shard_of(model_named(name), one_gpu(format));
    const std::vector<Matrix>& attention = shard.mixers.front().projections;
    return std::vector{attention.front().bits_per_weight, attention.back().bits_per_weight,
                       shard.mlps.empty() ? 0 : shard.mlps.back().up.bits_per_weight};
  };
  // The first and last matrix of attention, and the shared experts.
  CHECK(bits("deepseek-r1", "nvfp4") == std::vector{16.0, 4.5, 4.5});
  CHECK(bits("deepseek-r1", "mxfp4") == std::vector{16.0, 16.0, 4.25});
  CHECK(bits("glm-5", "nvfp4") == std::vector{16.0, 16.0, 4.5});
  CHECK(bits("kimi-k2.5", "nvfp4") == std::vector{16.0, 16.0, 4.5});
  CHECK(bits("kimi-k2", "int4") == std::vector{16.0, 16.0, 16.0});
  CHECK(bits("minimax-m2.5", "nvfp4") == std::vector{16.0, 16.0, 0.0});
  CHECK(bits("qwen3.5-397b-a17b", "nvfp4") == std::vector{16.0, 16.0, 16.0});
  CHECK(bits("qwen3.5-397b-a17b", "fp8") == std::vector(3, 8 + 32.0 / 128 / 128));
  CHECK(bits("llama-3.3-70b", "fp8") == std::vector{8.0, 8.0, 8.0});
  CHECK(bits("qwen3-235b-a22b", "nvfp4") == std::vector{4.5, 4.5, 0.0});
}

TEST_CASE("every id that ships gives a valid shape, and none is listed twice") {
  const Node known = shipped_file("hugging-face/ids");
  const std::vector<std::string> ids = known_ids(known);
  CHECK(std::set(ids.begin(), ids.end()).size() == ids.size());
  for (const Node& entries : known.at("models").children()) {
    const Node shape = shipped_file("models/" + entries.key());
    for (const Node& entry : entries.children()) {
      Node one = known;
      one.set("models", Node::map({{entries.key(), Node::list().append(entry)}}));
      const std::string id = known_ids(one).at(0);
      CAPTURE(id);
      CHECK(is_hugging_face_id(id));
      CHECK(refusal_of([&] {
              read_model_shape(
                  shape_of_known_id(one, id, [&](const std::string&) { return Node(shape); }));
            }).empty());
    }
  }
}

TEST_CASE(
    "an id resolves in any case of letters, to its own format, unless a folder has its name") {
  CHECK(model_named("qwen/qwen3-32b").name == "qwen3-32b");
  CHECK(model_named("Qwen/Qwen3-32B-FP8").scales == Scales{32, 128, 128});
  const ModelShape fp4 = model_named("nvidia/DeepSeek-R1-0528-NVFP4-v2");
  CHECK(fp4.has_unquantized_mtp);
  CHECK(shard_of(fp4, one_gpu("nvfp4")).weights_bytes ==
        shard_of(model_named("deepseek-r1"), one_gpu("nvfp4")).weights_bytes);
  DirectRegistry registry;
  registry.folder.write("Qwen/Qwen3-32B/config.json", to_yaml(shipped_file("models/qwen3-8b")));
  CHECK(registry.load(SpecKind::model, "Qwen/Qwen3-32B").document.at("name").text() == "qwen3-8b");
}

}  // namespace
}  // namespace orrery::test
