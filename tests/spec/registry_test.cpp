#include "tests/support/registry.hpp"

#include <doctest/doctest.h>

#include <array>

#include "base/document.hpp"
#include "spec/model/gpu_shard.hpp"
#include "spec/registry_actor.hpp"

namespace orrery::test {
namespace {

struct Registry : DirectRegistry {
  ModelShape model(const Node& reference) {
    return read_model_shape(load(SpecKind::model, reference).document);
  }
};

/// A small config.json, with `changes` laid over it.
std::string config_with(const std::string& changes) {
  Node config = parse_document(
      R"({"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64,
          "num_attention_heads": 4, "intermediate_size": 100, "vocab_size": 1000,
          "max_position_embeddings": 4096, "torch_dtype": "float16", "rope_theta": 1e4})",
      "config.json");
  const Node parsed = parse_document("{" + changes + "}", "changes");
  for (const Node& change : parsed.children()) {
    config.set(change.key(), change);
  }
  return to_yaml(config);
}

ModelShape shape_with(const std::string& changes) {
  Registry registry;
  return registry.model(registry.folder.write("config.json", config_with(changes)));
}

std::string config_refusal(const std::string& changes) {
  return refusal_of([&] { shape_with(changes); });
}

TEST_CASE("a spec that names no architecture or domain has those of its GPU and its node") {
  DirectRegistry registry;
  for (const ShippedSpec& shipped : list_specs(registry.ask(), SpecKind::machine)) {
    Node document = registry.load(SpecKind::machine, shipped.name).document;
    const MachineSpec stated = read_machine_spec(document);
    CHECK(stated.domain_gpus() == (shipped.name.starts_with("gb") ? 72 : 8));
    document.set("device", Node(document.at("device")).erase("architecture"));
    document.set("interconnect", Node(document.at("interconnect")).erase("nvlink_domain_gpus"));
    const MachineSpec implied = read_machine_spec(document);
    CHECK(implied.device.architecture == stated.device.architecture);
    CHECK(implied.domain_gpus() == stated.device.count_per_node);
  }
}

TEST_CASE("each field of a machine spec reaches its own member") {
  const MachineSpec spec = read_machine_spec(parse_document(R"(
schema_version: 1
name: box
provenance: {method: "transferred-from:other", fragments: [a.yaml]}
host: {cores: 2, front_end_s_per_request: 3, front_end_s_per_token: 4, step_s: 5,
       step-s-per-request: 6}
device:
  count_per_node: 7
  kernel_launch_s: 8
  memory: {capacity_bytes: 9e9, bandwidth_bytes_per_s: 1e12, derate: 0.1}
  compute: {bf16_flops: 2e12, fp8_flops: 3e12, derate: 0.2}
  runtime_constants: {driver_and_collective_reserve_bytes: {1: 0, "4": 10}}
  software_pinned_to: {rocm: "7.0"}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 4e12, link_latency_s: 11, derate: 0.3}
  inter_node: {link_bandwidth_bytes_per_s: 5e12, link_latency_s: 12, derate: 0.4}
  router_relay_s: 13
)",
                                                            "m.yaml"));
  const auto& [host, device] = std::pair(spec.host, spec.device);
  CHECK(spec.name == "box");
  CHECK(std::vector{host.cores, device.count_per_node, device.memory.capacity_bytes} ==
        std::vector<std::int64_t>{2, 7, 9'000'000'000});
  CHECK(std::vector{host.front_end_s_per_request, host.front_end_s_per_token, host.step_s,
                    host.step_s_per_request, device.kernel_launch_s, spec.intra_node.link_latency_s,
                    spec.inter_node.link_latency_s,
                    spec.router_relay_s} == std::vector<double>{3, 4, 5, 6, 8, 11, 12, 13});
  CHECK(std::vector{device.memory.bandwidth_bytes_per_s, device.compute.bf16_flops,
                    device.compute.fp8_flops.value_or(0),
                    spec.intra_node.link_bandwidth_bytes_per_s,
                    spec.inter_node.link_bandwidth_bytes_per_s} ==
        std::vector{1e12, 2e12, 3e12, 4e12, 5e12});
  CHECK(std::vector{device.memory.derate, device.compute.derate, spec.intra_node.derate,
                    spec.inter_node.derate} == std::vector{0.1, 0.2, 0.3, 0.4});
  CHECK(device.driver_and_collective_reserve_bytes == MachineSpec::WidthTable{{1, 0}, {4, 10}});
}

TEST_CASE("shipped models have their published parameter counts") {
  Registry registry;
  CHECK(parameter_count(registry.model("llama-3.1-8b")) == 8'030'261'248);
  CHECK(parameter_count(registry.model("llama-3.1-70b")) == 70'553'706'496);
  CHECK(parameter_count(registry.model("llama-3.1-405b")) == 405'853'388'800);
  // Less Qwen3's query and key norms, 256 weights a layer.
  CHECK(parameter_count(registry.model("qwen3-8b")) == 8'190'735'360 - 9216);
  CHECK(parameter_count(registry.model("qwen3-14b")) == 14'768'307'200 - 10'240);
  CHECK(parameter_count(registry.model("qwen3-32b")) == 32'762'123'264 - 16'384);
}

TEST_CASE("a config.json is sized as its architecture says") {
  // Two layers of four 64 x 64 matrices, three of 64 x 100 and two norms; a norm; two tables.
  constexpr int whole = 2 * (4 * 4096 + 3 * 6400 + 128) + 64 + 2 * 64'000;
  CHECK(parameter_count(shape_with("")) == whole);
  CHECK(parameter_count(shape_with("tie_word_embeddings: true")) == whole - 64'000);
  CHECK(parameter_count(shape_with("model_type: phi")) == whole - 2 * 6400);
  CHECK(shape_with("model_type: gemma, num_key_value_heads: 1").tied_embeddings);
  CHECK(shape_with("head_dim: null").default_layer.mixer->head_dim == 16);
  CHECK(shape_with("head_dim: 128").default_layer.mixer->head_dim == 128);
  CHECK(shape_with("").dtype == "float16");
  CHECK(shape_with("torch_dtype: null, dtype: bfloat16").dtype == "bfloat16");
}

TEST_CASE("RoPE scaling stretches the context as it does in vLLM") {
  CHECK(shape_with("rope_scaling: {rope_type: llama3, factor: 8}").max_context_tokens == 4096);
  CHECK(shape_with("rope_scaling: {type: linear, factor: 2.0}").max_context_tokens == 8192);
  CHECK(shape_with("rope_scaling: {type: yarn, factor: 4, original_max_position_embeddings: 3000}")
            .max_context_tokens == 12'000);
  CHECK_CONTAINS(config_refusal("rope_scaling: {type: linear, factor: 1e300}"), "cannot be");
  CHECK_CONTAINS(config_refusal("rope_scaling: {type: linear, factor: NaN}"),
                 "rope_scaling.factor cannot be 'NaN'");
}

TEST_CASE("a config's key that an editor has spoilt is refused, not passed over") {
  for (const char* entry : {"\u201chead_dim\u201d: 8", "\"head_dim \": 8",
                            "/* a */ \"head_dim\": 8", "rope_scaling: {\"\u00a0factor\": 2}"}) {
    CHECK_CONTAINS(config_refusal(entry), "has a stray quote, space or comment");
  }
  CHECK(config_refusal(R"("a note": 1, label2id: {"cat ": 0})").empty());
}

TEST_CASE("a feature that is not modelled is refused by name") {
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"index_topk: 2048", "an indexer of this kind without latent attention"},
      {"mamba_d_state: 16", "Mamba"},
      {"layer_types: [full_attention, conv]", "a layer of kind 'conv'"},
      {"text_config: {cross_attention_layers: [1]}", "cross-attention"},
      {"num_local_experts: 8", "num_experts_per_tok is missing"},
      {"kv_lora_rank: 512", "qk_rope_head_dim is missing"},
      {"quantization_config: {quant_method: bitsandbytes}", "'bitsandbytes'"},
      {"quantization_config: {quant_method: gptq, bits: 3}", "'gptq'"},
      {"quantization_config: {quant_method: awq, bits: NaN}", "'awq'"},
      {"quantization_config: {quant_method: fp8, ignored_layers: [layers.0.mlp.up_proj]}",
       "only some modules that an engine joins"},
      {"model_type: falcon", "'falcon' is an unknown architecture"},
      {"num_hidden_layers: null", "num_hidden_layers is missing"},
      {"num_attention_heads: 0", "num_attention_heads cannot be '0'"},
      {"num_key_value_heads: 3", "3 KV heads cannot serve 4"},
  });
  for (const auto& each : cases) {
    CHECK_CONTAINS(config_refusal(each.first), each.second);
  }
}

TEST_CASE("a window that is off or spans the context is full attention") {
  CHECK(
      shape_with("sliding_window: 64, use_sliding_window: false").layers_keeping(Retention::full) ==
      2);
  CHECK(shape_with("sliding_window: 4096").layers_keeping(Retention::full) == 2);
  CHECK(
      shape_with("layer_types: [full_attention, full_attention]").layers_keeping(Retention::full) ==
      2);
}

TEST_CASE("FP8 is found in the config or beside it") {
  CHECK(shape_with("quantization_config: {quant_method: fp8}").quantization == "fp8");
  CHECK(shape_with("quantization_config: {quant_method: compressed-tensors, ignore: [lm_head], "
                   "config_groups: {a: {weights: &f {type: float, num_bits: 8}, "
                   "input_activations: *f}}}")
            .quantization == "fp8");

  Registry registry;
  registry.folder.write("fp8/config.json", config_with(""));
  registry.folder.write("fp8/hf_quant_config.json",
                        R"({"quantization": {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8"}})");
  CHECK(registry.model("fp8").quantization == "fp8");
  CHECK(registry.model("fp8/config.json").kv_cache_quantization == "fp8");

  registry.folder.write("fp4.json", config_with(""));
  registry.folder.write("fp4.hf_quant_config.json", R"({"quantization": {"quant_algo": "NVFP4"}})");
  CHECK(registry.model("fp4.json").quantization == "nvfp4");
}

TEST_CASE("a name, a path and the inlined document load the same spec") {
  Registry registry;
  for (const SpecKind kind : {SpecKind::machine, SpecKind::model, SpecKind::engine}) {
    const std::vector<ShippedSpec> specs = list_specs(registry.ask(), kind);
    CHECK_FALSE(specs.empty());
    for (const ShippedSpec& spec : specs) {
      const LoadedSpec loaded = registry.load(kind, spec.name);
      const std::string text = to_yaml(loaded.document);
      registry.folder.write("mine/copy.yaml", text);
      CHECK(loaded.document.at("name").text() == spec.name);
      CHECK(registry.load(kind, "mine/copy.yaml").digest == loaded.digest);
      CHECK(registry.load(kind, parse_document(text, "resolved.yaml")).digest == loaded.digest);
      CHECK(to_yaml(fetch_spec(registry.ask(), loaded.digest)) == text);
    }
  }
  const LoadedSpec converted =
      registry.load(SpecKind::model, registry.folder.write("config.json", config_with("")));
  CHECK(registry.load(SpecKind::model, converted.document).digest == converted.digest);
  CHECK(registry.load(SpecKind::model, "qwen3-8b").digest != converted.digest);
  CHECK_CONTAINS(list_specs(registry.ask(), SpecKind::model).front().summary, "671.0B parameters");
}

TEST_CASE("the registry answers bad requests with their cause") {
  Registry registry;
  const std::string unknown =
      registry.refusal(SpecKind::machine, Node("h100").locate({"t.yaml", 4}));
  CHECK_CONTAINS(unknown, "t.yaml:4: unknown machine 'h100'");
  CHECK_CONTAINS(unknown, "Did you mean 'h100-sxm'?");
  CHECK_CONTAINS(registry.refusal(SpecKind::model, "Qwen/Qwen3-33B"), "mean 'Qwen/Qwen3-32B'?");
  CHECK_CONTAINS(registry.refusal(SpecKind::machine, Node::list().append("a.yaml")),
                 "unknown machine 'a.yaml'");
  CHECK_CONTAINS(registry.refusal(SpecKind::model, Node()), "no model is named");
  CHECK_CONTAINS(registry.refusal(SpecKind::model, "."), "config.json");
  CHECK_CONTAINS(registry.refusal(SpecKind::model, Node::map()), "layers is missing");
  CHECK_CONTAINS(refusal_of([&] { fetch_spec(registry.ask(), "00"); }), "no spec has the digest");
  const Ask garbled = [&](const Frame& /*frame*/) { return registry.ask()(Frame(16, '\x7f')); };
  CHECK_CONTAINS(refusal_of([&] { fetch_spec(garbled, "00"); }), "the spec registry failed");
}

}  // namespace
}  // namespace orrery::test
