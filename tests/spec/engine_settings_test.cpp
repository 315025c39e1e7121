#include "spec/engine/engine_settings.hpp"

#include <doctest/doctest.h>

#include "spec/engine/engine_presets.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

EngineSettings settings_for(const std::string& pool, const std::string& machine = "h100-sxm") {
  return ShippedPool("llama-3.1-8b", pool, machine).settings;
}

std::string pool_refusal(const std::string& pool) {
  return refusal_of([&] { settings_for(pool); });
}

TEST_CASE("defaults are vLLM's for the GPU") {
  const EngineSettings settings = settings_for("");
  CHECK(to_yaml(to_node(settings)) == R"(engine: vllm
engine_version: "0.19"
engine_month: 2026-04
tensor_parallel_size: 1
pipeline_parallel_size: 1
data_parallel_size: 1
enable_expert_parallel: false
role: ~
speculative: ~
dtype: bfloat16
quantization: ~
kv_cache_dtype: auto
max_num_seqs: 1024
max_num_batched_tokens: 8192
max_model_len: 131072
block_size: 16
gpu_memory_utilization: 0.9
enable_prefix_caching: true
enable_chunked_prefill: true
async_scheduling: true
num_gpu_blocks_override: ~
kv_offloading_size: ~
api_server_count: 1
use_flashinfer_sampler: false
long_prefill_token_threshold: 0
all2all_backend: allgather_reducescatter
enable_eplb: false
num_redundant_experts: 0
enable_dbo: false
expert_parallel_size: 0
enforce_eager: false
max_cudagraph_capture_size: 0
stream_interval: 1
scheduler_recv_interval: 1
capacity_scheduler_policy: ~
kv_cache_free_gpu_memory_fraction: ~
max_total_tokens: ~
max_prefill_tokens: 0
enable_mixed_chunk: false
num_reserved_decode_tokens: 0
load_balance_method: least_requests
prefill_delay_steps: 0
batch_wait_steps: 0
batch_wait_max_tokens_ratio: 0
scheduling_policy: fcfs
priority_preemption_threshold: ~
enable_lora: false
max_loras: 1
max_lora_rank: 16
max_cpu_loras: ~
scheduler: modelled
scheduler_cls: ~
unmodelled: ~
)");
  CHECK(to_node(settings).children().size() == engine_keys().size());
  CHECK(settings_for("", "mi300x").max_num_batched_tokens == 8192);
  CHECK(settings_for("", "a100-sxm-80gb").max_num_batched_tokens == 2048);
  CHECK(settings_for("", "a100-sxm-80gb").max_num_seqs == 256);

  ShippedPool small("llama-3.1-8b", "");
  small.machine.device.memory.capacity_bytes = std::int64_t{48} << 30;
  small.resolve("");
  CHECK(small.settings.max_num_seqs == 256);
}

TEST_CASE("a batch limit that is left out gives way to those that are set") {
  CHECK(settings_for("max_num_batched_tokens: 512").max_num_seqs == 512);
  CHECK(settings_for("{max_num_seqs: 2, max_model_len: 100}").max_num_batched_tokens == 200);
  CHECK(settings_for("enable_chunked_prefill: false").max_num_batched_tokens == 131'072);
  CHECK(settings_for("{enable-chunked-prefill: no, max-model-len: 64}").max_num_batched_tokens ==
        8192);
}

TEST_CASE("types follow the checkpoint unless they are set") {
  ShippedPool pool("llama-3.1-8b", "{dtype: half, kv_cache_dtype: fp8_e4m3}");
  CHECK(pool.settings.dtype == "float16");
  CHECK(pool.settings.kv_cache_dtype == "fp8");
  pool.model.dtype = "float32";
  pool.model.quantization = pool.model.kv_cache_quantization = "fp8";
  pool.resolve("");
  CHECK(pool.settings.dtype == "bfloat16");
  CHECK(pool.settings.quantization == "fp8");
  CHECK(pool.settings.kv_cache_dtype == "fp8");
}

TEST_CASE("settings that vLLM would not start with are refused") {
  CHECK_CONTAINS(pool_refusal("max_num_batched_tokens: 64\nmax_num_seqs: 65"),
                 "pool.yaml:2: main.max_num_seqs is 65, above max_num_batched_tokens (64)");
  CHECK_CONTAINS(pool_refusal("enable_chunked_prefill: false\nmax_num_batched_tokens: 4096"),
                 "below max_model_len (131072), and chunked prefill is off");
  CHECK_CONTAINS(pool_refusal("max_model_len: 131073"), "Lower it to 131072");
  CHECK_CONTAINS(pool_refusal("tensor_parallel_size: 3"), "does not evenly split 32 attention");
  CHECK_CONTAINS(pool_refusal("tensor_parallel_size: 3"), "Use one of: 1, 2, 4, 8, 16, 32.");
  for (const char* pool : {"engine: tgi", "engine_version: latest", "quantization: gguf",
                           "block_size: 0", "gpu_memory_utilization: 1.1", "max_num_seqs: 1e9",
                           "tensor_parallel_size: 0", "num_gpu_blocks_override: 1e18"}) {
    CHECK_CONTAINS(pool_refusal(pool), "cannot be");
  }
}

TEST_CASE("defaults change with vLLM's release") {
  CHECK_FALSE(settings_for("engine_version: 0.13.0").async_scheduling);
  CHECK(settings_for("engine_version: 0.14.0").async_scheduling);
  CHECK(settings_for("engine_version: 0.22.1").gpu_memory_utilization == 0.92);
  CHECK(settings_for("engine_version: 0.27.0", "mi300x").max_num_batched_tokens == 8192);
  CHECK(settings_for("engine_version: 0.28.0", "mi300x").max_num_batched_tokens == 16'384);
  CHECK(settings_for("engine_version: 0.28.0").max_num_batched_tokens == 8192);
  CHECK(settings_for("engine_version: 0.10.1-rocm", "mi300x").engine_version == "0.10");
}

TEST_CASE("SGLang has its own defaults, and no rule between its two batch limits") {
  const auto sglang = [](const std::string& pool) {
    const ShippedPool base("llama-3.1-8b", "");
    Problems problems;
    const Fields fields(parse_document(pool, "pool.yaml"), engine_keys(), "main", problems);
    EngineSettings settings =
        resolve_engine_settings(fields, read_engine_presets(shipped_file("engines/sglang")),
                                base.machine, base.model, problems);
    CHECK(problems.empty());
    return settings;
  };
  const EngineSettings settings = sglang("engine_version: 0.5.3rc1");
  CHECK(settings.engine == "sglang");
  CHECK(settings.block_size == 1);
  CHECK(settings.max_num_batched_tokens == 8192);
  // It leaves 512 + 1.5 x 8192 + 2 x 256 + 128 MiB of 79.19 GiB.
  CHECK(settings.gpu_memory_utilization == 0.834);
  CHECK(sglang("{max_num_seqs: 128, max_num_batched_tokens: 64}").max_num_seqs == 128);
  CHECK(sglang(to_yaml(to_node(settings))) == settings);
}

TEST_CASE("a quantization method stands for a format, or else for the checkpoint's") {
  CHECK(settings_for("quantization: gptq_marlin").quantization == "int4");
  CHECK(settings_for("quantization: modelopt_fp4").quantization == "nvfp4");
  CHECK(settings_for("quantization: fp4", "mi300x").quantization == "mxfp4");
  CHECK(ShippedPool("gpt-oss-20b", "quantization: fp4").settings.quantization == "mxfp4");
  CHECK(ShippedPool("deepseek-r1", "quantization: modelopt").settings.quantization == "fp8");
  CHECK_CONTAINS(pool_refusal("quantization: compressed-tensors"), "says no width");
}

TEST_CASE("a malformed key is refused once") {
  const std::string refusal = pool_refusal("max_num_batched_tokens: many\nmax_num_seqs: 9000");
  CHECK_CONTAINS(refusal, "cannot be 'many'");
  CHECK(refusal.find("max_num_seqs") == std::string::npos);
}

TEST_CASE("another release and a block override each give a warning") {
  CHECK(ShippedPool("qwen3-8b", "engine_version: v0.19.1rc1").warnings.empty());
  const ShippedPool pool("qwen3-8b", "engine_version: 0.40\nnum_gpu_blocks_override: 100");
  REQUIRE(pool.warnings.size() == 2);
  CHECK_CONTAINS(describe(pool.warnings[0]), "'0.40' has no preset, so vllm 0.36 is used");
  CHECK_CONTAINS(describe(pool.warnings[1]), "pool.yaml:2: main.num_gpu_blocks_override is set");
}

TEST_CASE("the nearest preset is found by number, and presets are checked") {
  Node file = shipped_file("engines/vllm");
  Node releases = file.at("releases");
  Node older = releases.children().front();
  file.set("releases", releases.append(older.set("release", "0.7")));
  const EnginePresets presets = read_engine_presets(file);
  CHECK(presets.nearest(release_number("0.8.5").value_or(0)).release == "0.7");
  CHECK(presets.nearest(release_number("1.0").value_or(0)).release == "0.36");

  file.set("releases", Node::list().append(older.set("defaults", Node::map())));
  const std::string refusal = refusal_of([&] { read_engine_presets(file); });
  CHECK_CONTAINS(refusal, "releases.defaults.block_size is missing");
  CHECK_CONTAINS(refusal, "default_release does not name one preset");
}

TEST_CASE("token counts take vLLM's suffixes") {
  CHECK(settings_for("max_model_len: 8k").max_model_len == 8000);
  CHECK(settings_for("max_model_len: 8K").max_model_len == 8192);
  CHECK(settings_for("max_model_len: 25.6k").max_model_len == 25'600);
  CHECK(settings_for("max_num_batched_tokens: 1M").max_num_batched_tokens == 1'048'576);
  CHECK(settings_for("max_num_batched_tokens: 0.5m").max_num_batched_tokens == 500'000);
  for (const std::string text : {"1.5K", "k", "-8k", "0k", "8kk", "999999M", "1,5k"}) {
    CHECK_CONTAINS(pool_refusal("max_model_len: " + text), "cannot be '" + text + "'");
  }
}

TEST_CASE("a pipeline is synchronous by default, and is refused only where the engine refuses it") {
  CHECK_FALSE(settings_for("pipeline_parallel_size: 2").async_scheduling);
  CHECK(settings_for("{pipeline_parallel_size: 32, tensor_parallel_size: 2}").gpus() == 64);
  CHECK_CONTAINS(pool_refusal("pipeline_parallel_size: 33"), "has only 32 layers");
  for (const std::string other :
       {"data_parallel_size: 2", "role: prefill", "async_scheduling: true",
        "speculative: {num_speculative_tokens: 1, acceptance_length: 1}"}) {
    CHECK(settings_for("pipeline_parallel_size: 2\n" + other).pipeline_parallel_size == 2);
  }
  CHECK_CONTAINS(
      pool_refusal("{pipeline_parallel_size: 2, async_scheduling: true, engine_version: '0.14'}"),
      "vLLM 0.14 refuses that in a pipeline");
  const auto on_sglang = [](const std::string& keys) {
    const ShippedPool pool("llama-3.1-8b", "");
    Problems problems;
    const Fields fields(parse_document("pipeline_parallel_size: 2\n" + keys, "pool.yaml"),
                        engine_keys(), "", problems);
    resolve_engine_settings(fields, read_engine_presets(shipped_file("engines/sglang")),
                            pool.machine, pool.model, problems);
    return problems.empty() ? "" : problems[0].cause;
  };
  CHECK(on_sglang("role: decode").empty());
  CHECK_CONTAINS(on_sglang("async_scheduling: true"), "SGLang has no overlap scheduler");
  CHECK_CONTAINS(on_sglang("speculative: {num_speculative_tokens: 1, acceptance_length: 1}"),
                 "SGLang refuses drafts");
}

TEST_CASE("an expert group needs experts, and enough of them") {
  const auto refusal = [](const std::string& keys) {
    return refusal_of([&] { ShippedPool("gpt-oss-120b", keys); });
  };
  CHECK_CONTAINS(pool_refusal("enable_expert_parallel: true"), "has no experts");
  CHECK_CONTAINS(
      refusal("{enable_expert_parallel: true, tensor_parallel_size: 2, data_parallel_size: 65}"),
      "is set for 130 GPUs, but a layer has only 128 experts");
  CHECK_CONTAINS(refusal("data_parallel_size: 7"), "7 GPUs cannot evenly slice");
}

TEST_CASE("speculation needs a draft length and an acceptance that it can reach") {
  CHECK(
      settings_for("speculative: {num_speculative_tokens: 2, acceptance_length: 3}").speculative ==
      Speculation{2, 3, "eagle"});
  CHECK_CONTAINS(pool_refusal("speculative: {num_speculative_tokens: 2}"),
                 "main.speculative.acceptance_length is missing");
  CHECK_CONTAINS(pool_refusal("speculative: {num_speculative_tokens: 2, acceptance_length: 3.1}"),
                 "from 1 to 3");
  CHECK_CONTAINS(pool_refusal("speculative: {num_speculative_tokens: 2, acceptance_length: 0.8}"),
                 "at least 1");
  CHECK_CONTAINS(pool_refusal("speculative: true"), "not a map of keys");
  CHECK_CONTAINS(pool_refusal("max_num_batched_tokens: 2\n"
                              "speculative: {num_speculative_tokens: 2, acceptance_length: 2}"),
                 "Raise it to 3");
}

TEST_CASE("a CPU tier needs prefix caching, prefixes that can hit, and a host link") {
  CHECK(refusal_of([] { ShippedPool("qwen3.5-35b-a3b", "{}"); }).empty());
  CHECK_CONTAINS(
      refusal_of([] { ShippedPool("qwen3.5-35b-a3b", "kv_offloading_size: 8"); }),
      "kv_offloading_size is set, but vllm 0.19 cannot offload a model with linear attention");
  CHECK_CONTAINS(pool_refusal("{kv_offloading_size: 8, enable_prefix_caching: false}"),
                 "enable_prefix_caching is off");
  ShippedPool pool("llama-3.1-8b", "kv_offloading_size: 8");
  pool.machine.host_link = {};
  pool.resolve("");
  CHECK_CONTAINS(refusal_of([&] { pool.resolve("kv_offloading_size: 8"); }),
                 "has no interconnect.host_link");
}

TEST_CASE("settings survive being written out") {
  for (const char* pool :
       {"", "{max_num_seqs: 1, max_model_len: 5, engine_version: 0.11.0}",
        "{quantization: fp8, kv_cache_dtype: fp8_e5m2, dtype: half, block_size: 3}",
        "{pipeline_parallel_size: 3, kv_offloading_size: 0.5}",
        "{data_parallel_size: 2, role: decode, "
        "speculative: {num_speculative_tokens: 3, acceptance_length: 2.4}}",
        "{gpu_memory_utilization: 0.8123456789, num_gpu_blocks_override: 9, "
        "async_scheduling: off}"}) {
    const EngineSettings settings = settings_for(pool);
    CHECK(settings_for(to_yaml(to_node(settings))) == settings);
    CHECK(read_engine_settings(to_document(settings)) == settings);
  }
  CHECK_CONTAINS(refusal_of([] { read_engine_settings(to_node(settings_for(""))); }),
                 "reserves is missing");
}

}  // namespace
}  // namespace orrery::test
