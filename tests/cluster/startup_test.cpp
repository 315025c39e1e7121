#include <doctest/doctest.h>

#include "cluster/launch/launch_terms.hpp"
#include "cluster/launch/serve_command.hpp"
#include "jobs/plan/space/default_space.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/pool_facts.hpp"
#include "tests/support/registry.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

Node startup_yaml(const std::string& keys) {
  return parse_document("{" + keys + "}", "pool.yaml");
}

/// A shipped model, with some keys of its shape replaced.
ModelShape altered_model(const std::string& name, const std::string& keys = "") {
  Node shape = shipped_file("models/" + name);
  return reshaped(shape, keys);
}

/// A pool as a run resolves it, with all that is said against it.
struct StartingPool {
  StartingPool(const std::string& name, const std::string& machine, const std::string& keys)
      : StartingPool(altered_model(name), machine, keys) {}

  StartingPool(ModelShape shape, const std::string& machine, const std::string& keys)
      : model(std::move(shape)) {
    Problems problems;
    const Fields fields(with_logged_release(startup_yaml(keys)), engine_keys(), "main", problems);
    pool.engine_document = shipped_file("engines/" + fields.text("engine").value_or("vllm"));
    pool.machine = read_machine_spec(shipped_machine(machine));
    pool.settings = resolve_engine_settings(fields, read_engine_presets(pool.engine_document),
                                            pool.machine, model, warnings);
    if (problems.empty()) {
      pool.memory = plan_memory(pool.machine, model, pool.settings);
      const auto problem =
          check_fit(pool.machine, model, pool.settings, {}, StartupRules(pool.engine_document));
      misfit = problem ? describe(*problem) : "";
    }
    for (const Problem& problem : problems) {
      refusal += describe(problem);
    }
  }

  double kv_gib() const { return static_cast<double>(pool.memory.kv_bytes) / 0x1p30; }

  /// The line, then its notes.
  std::string script() const {
    REQUIRE(refusal == "");
    const ServeCommand command = serve_command(pool, model, std::nullopt);
    std::string text = command.line + " ";
    for (const std::string& note : command.notes) {
      text += "\n# " + note;
    }
    return text;
  }

  ModelShape model;
  Pool pool;
  std::string refusal;
  std::string misfit;
  Problems warnings;
};

const std::string fp8_in_blocks =
    "quantization: fp8, scales: {bits: 32, inputs: 128, outputs: 128}";
const std::string one_draft = "speculative: {num_speculative_tokens: 1, acceptance_length: 1.5}";

TEST_CASE("a width that cuts through a block or group of weights is refused") {
  const ModelShape blocks = altered_model("qwen3-235b-a22b", fp8_in_blocks);
  for (const std::string engine : {"engine: vllm, ", "engine: sglang, "}) {
    const auto refusal = [&](const std::string& keys) {
      return StartingPool(blocks, "h100-sxm", engine + keys).refusal;
    };
    CHECK_CONTAINS(refusal("tensor_parallel_size: 8"), "192 columns of an expert");
    CHECK_CONTAINS(refusal("tensor_parallel_size: 4, data_parallel_size: 2"),
                   "Set enable_expert_parallel");
    CHECK(refusal("tensor_parallel_size: 4").empty());
    CHECK(refusal("tensor_parallel_size: 8, enable_expert_parallel: true").empty());
  }
  // Quantising on load makes one scale for a whole matrix, and MXFP4 experts are padded.
  CHECK(StartingPool("qwen3-235b-a22b", "h100-sxm", "tensor_parallel_size: 8, quantization: fp8")
            .refusal.empty());
  CHECK(StartingPool(altered_model("gpt-oss-120b", "scales: {bits: 8, inputs: 32}"), "h100-sxm",
                     "tensor_parallel_size: 8")
            .refusal.empty());
  // AWQ's groups of 128 become groups of 64 in those 192 columns.
  CHECK(StartingPool(
            altered_model(
                "qwen3-235b-a22b",
                "quantization: int4, quantization_method: awq, scales: {bits: 20, inputs: 128}"),
            "h100-sxm", "tensor_parallel_size: 8")
            .refusal.empty());
  // 11008 / 4 = 2752 = 21.5 x 128.
  const StartingPool groups(
      altered_model("llama-2-7b", "quantization: int4, scales: {bits: 20, inputs: 128}"),
      "h100-sxm", "tensor_parallel_size: 4");
  CHECK_CONTAINS(groups.refusal, "2752 columns of the MLP");
  CHECK_CONTAINS(groups.refusal, "Use a tensor_parallel_size of 1, 2.");
  CHECK_CONTAINS(StartingPool(altered_model("qwen3.5-35b-a3b", fp8_in_blocks), "h100-sxm",
                              "tensor_parallel_size: 8, enable_expert_parallel: true")
                     .refusal,
                 "64 columns of the shared experts");
}

TEST_CASE("remedies and plans take whole experts where slices would not load") {
  const StartingPool small(altered_model("qwen3-235b-a22b", fp8_in_blocks), "l40s",
                           "tensor_parallel_size: 4");
  CHECK_CONTAINS(small.misfit, "with tensor_parallel_size: 8 and enable_expert_parallel: true");
  for (const char* keys : {"", "tensor_parallel_size: 8"}) {
    const Node topology = Node::map({{"engines", Node::map({{"main", startup_yaml(keys)}})}});
    const Dimension layouts =
        default_space(topology, {{"main", {small.model, small.pool.machine}}}, false)[0];
    CHECK(std::ranges::any_of(layouts, [&](const Choice& layout) {
      const Node pool = with_choice(topology, layout).at("engines").at("main");
      return pool.at("tensor_parallel_size").text() == "8" &&
             pool.find("enable_expert_parallel") != nullptr;
    }));
  }
}

TEST_CASE("the releases whose sampler may sort are sized for it") {
  for (const std::string release : {"0.10", "0.11"}) {
    const StartingPool old(
        "gpt-oss-120b", "h100-sxm",
        "gpu_memory_utilization: 0.95, max_num_batched_tokens: 1024, engine_version: " + release);
    CHECK(old.kv_gib() == doctest::Approx(1.7).epsilon(0.05));
    CHECK_CONTAINS(old.misfit, "does not fit");
  }
}

TEST_CASE("two A100 have their own reserve for collectives") {
  // The log is of an installation with FlashInfer.
  const StartingPool pair("qwen2.5-7b", "a100-sxm-80gb",
                          "engine_version: 0.10.0, tensor_parallel_size: 2, "
                          "gpu_memory_utilization: 0.5, use_flashinfer_sampler: true");
  CHECK_CONTAINS(pair.script(), " VLLM_USE_FLASHINFER_SAMPLER=1 ");
  CHECK(pair.kv_gib() == doctest::Approx(31.83).epsilon(0.001));
}

TEST_CASE("vLLM deducts graphs from a larger budget from 0.20") {
  const Pool before = StartingPool("llama-3.1-8b", "h100-sxm", "engine_version: 0.19.1").pool;
  const Pool after = StartingPool("llama-3.1-8b", "h100-sxm", "engine_version: 0.20.0").pool;
  CHECK(before.settings.gpu_memory_utilization == 0.9);
  CHECK(before.memory.cuda_graphs_bytes == 0);
  CHECK(after.settings.gpu_memory_utilization == 0.92);
  CHECK(static_cast<double>(after.memory.cuda_graphs_bytes) / 0x1p30 ==
        doctest::Approx(0.91).epsilon(0.01));
}

TEST_CASE("SGLang's data-parallel attention divides the chunk and leaves a wider margin") {
  const StartingPool ranks("deepseek-r1", "h200-sxm",
                           "engine: sglang, engine_version: '0.5', data_parallel_size: 8, "
                           "enable_expert_parallel: true");
  CHECK(ranks.pool.settings.gpu_memory_utilization == 0.768);
  CHECK(ranks.pool.settings.max_num_batched_tokens == 1024);
  CHECK(static_cast<double>(ranks.pool.memory.kv_tokens) == doctest::Approx(1.44e6).epsilon(0.005));
  CHECK_CONTAINS(ranks.script(), "--chunked-prefill-size 8192 --enable-dp-attention --dp-size 8 ");
  CHECK_CONTAINS(ranks.script(), "--ep-size 8 ");
  CHECK_CONTAINS(
      StartingPool("deepseek-r1", "h200-sxm",
                   "engine: sglang, data_parallel_size: 24, enable_expert_parallel: true")
          .script(),
      "--ep-num-redundant-experts 8 ");
  const StartingPool dense("llama-3.1-8b", "h100-sxm",
                           "engine: sglang, data_parallel_size: 2, kv_offloading_size: 100");
  CHECK_CONTAINS(
      dense.script(),
      "--tp-size 1 --max-running-requests 2048 --chunked-prefill-size 8192 --dp-size 2 ");
  CHECK_CONTAINS(dense.script(), "--hicache-size 108 ");
}

TEST_CASE("what a release or a GPU lacks is refused, and its nearest neighbour is not") {
  struct Row {
    std::string model;
    std::string machine;
    std::string keys;
    std::string refused;
    std::string allowed;
    std::string cause;
  };
  const std::string llama = "llama-3.1-8b";
  const std::string qwen = "qwen3.5-35b-a3b";
  const std::string release = "engine_version: ";
  for (const Row& row : std::vector<Row>{
           {llama, "b200", "quantization: ", "int8", "fp8", "no INT8 kernel"},
           {llama, "rtx-pro-6000", "engine: sglang, quantization: ", "int8", "int4",
            "no INT8 kernel"},
           {"qwen3-30b-a3b", "mi355x", "quantization: nvfp4, " + release, "0.19", "0.20",
            "on ROCm"},
           {"gpt-oss-20b", "h100-sxm", "dtype: ", "float16", "bfloat16", "only bfloat16"},
           {llama, "h100-sxm", "quantization: fp8, dtype: ", "float32", "float16", "16-bit"},
           {llama, "h100-sxm", "kv_cache_dtype: float16, " + release, "0.17", "0.18", "not offer"},
           {"deepseek-v2-lite", "l40s", "kv_cache_dtype: fp8, " + release, "0.17", "0.18", "MLA"},
           {llama, "h100-sxm", "block_size: 48, " + release, "0.17", "0.18", "not offer"},
           {llama, "h100-sxm", "gpu_memory_utilization: ", "1", "0.98", "more than is free"},
           {llama, "h100-sxm", "kv_offloading_size: 8, " + release, "0.10", "0.11", "no CPU tier"},
           {qwen, "b200", "role: decode, " + release, "0.21", "0.22", "cannot transfer"},
           {llama, "h100-sxm", "engine_version: '0.11', block_size: ", "8", "16", "multiple of 16"},
           {qwen, "b200", release, "0.16", "0.17", "cannot load Qwen3.5"},
           {llama, "b200", fmt::format("{}, async_scheduling: true, {}", one_draft, release),
            "0.11", "0.12", "cannot draft"},
           {llama, "b200", "engine: sglang, block_size: 64, max_num_batched_tokens: ", "1000",
            "1024", "a multiple"},
           {llama, "b200", "engine: sglang, kv_offloading_size: 8, role: ", "decode", "prefill",
            "no radix cache"},
           {qwen, "b200", "engine: sglang, enable_expert_parallel: true, data_parallel_size: ", "6",
            "8", "as many experts"}}) {
    CAPTURE(row.keys);
    CHECK_CONTAINS(StartingPool(row.model, row.machine, row.keys + row.refused).refusal, row.cause);
    CHECK(StartingPool(row.model, row.machine, row.keys + row.allowed).refusal == "");
  }
  CHECK(StartingPool(llama, "h100-sxm", "quantization: int8").refusal.empty());
  CHECK(StartingPool(altered_model(llama, "quantization: int8, weight_only: true"), "b200", "")
            .refusal.empty());
  CHECK_CONTAINS(
      StartingPool(altered_model(llama, "quantization: fp8, quantization_method: modelopt"),
                   "a100-sxm-80gb", "")
          .refusal,
      "capability 8.9");
}

TEST_CASE("a spec that states no vendor or architecture goes by its name, and by no GPU's rules") {
  StartingPool pool("llama-3.1-8b", "b200", "quantization: int8");
  MachineSpec& machine = pool.pool.machine;
  CHECK(pool_facts(machine, pool.model, pool.pool.settings).at("vendor").text() == "nvidia");
  Node document = DirectRegistry().load(SpecKind::machine, "b200").document;
  Node device = document.at("device");
  document.set("name", "my-MI300X");
  CHECK(read_machine_spec(document).device.vendor == "nvidia");
  machine =
      read_machine_spec(document.set("device", device.erase("vendor").erase("compute_capability")));
  CHECK(pool_facts(machine, pool.model, pool.pool.settings).at("vendor").text() == "amd");
  CHECK(StartupRules(pool.pool.engine_document).allow(machine, pool.model, pool.pool.settings));
}

TEST_CASE("the default drafter is the MTP layer only of a model that has one") {
  const auto method = [](const char* model) {
    return StartingPool(model, "b200", one_draft).pool.settings.speculative.method;
  };
  CHECK(method("gpt-oss-120b") == "eagle");
  CHECK(method("kimi-k2") == "eagle");
  CHECK(method("deepseek-r1") == "mtp");
  const StartingPool written(
      "gpt-oss-120b", "b200",
      "speculative: {method: mtp, num_speculative_tokens: 1, acceptance_length: 1.5}");
  CHECK(written.refusal.empty());
  REQUIRE(written.warnings.size() == 1);
  CHECK_CONTAINS(written.warnings[0].cause, "would not start");
}

TEST_CASE("the command names the exchange that was priced, as its release spells it") {
  const auto script = [](const std::string& keys) {
    return StartingPool(
               "deepseek-r1", "h200-sxm",
               "enable_expert_parallel: true, all2all_backend: deepep_low_latency, " + keys)
        .script();
  };
  CHECK_CONTAINS(script("data_parallel_size: 32"), " --all2all-backend deepep_low_latency ");
  const std::string old = script("data_parallel_size: 32, engine_version: 0.10.2");
  CHECK(old.starts_with("/usr/bin/env VLLM_ALL2ALL_BACKEND=deepep_low_latency "));
  CHECK(old.find("--all2all-backend") == std::string::npos);
  CHECK(old.find("--nnodes") == std::string::npos);
  CHECK_CONTAINS(script("data_parallel_size: 32, engine: sglang"),
                 " --moe-a2a-backend deepep --deepep-mode low_latency ");
  CHECK(script("tensor_parallel_size: 8").find("all2all") == std::string::npos);
}

TEST_CASE("the command for a CPU tier or a split pool is one that its release starts with") {
  const auto script = [](const std::string& keys) {
    return StartingPool("llama-3.1-8b", "h100-sxm", keys).script();
  };
  CHECK_CONTAINS(script("kv_offloading_size: 8, engine_version: 0.19"),
                 " --kv-offloading-size 8 --disable-hybrid-kv-cache-manager ");
  CHECK_CONTAINS(script("role: decode, engine_version: 0.19"),
                 R"("kv_consumer"}' --disable-hybrid-kv-cache-manager )");
  CHECK(script("kv_offloading_size: 8, engine_version: 0.22").find("hybrid") == std::string::npos);
  // A block of 16 tokens takes 2 MiB.
  CHECK_CONTAINS(script("kv_offloading_size: 8, engine_version: 0.13"),
                 R"({"num_cpu_blocks": 4096})");
  const std::string both = script("kv_offloading_size: 8, role: prefill");
  CHECK_CONTAINS(both, "MultiConnector");
  CHECK_CONTAINS(both, R"({"cpu_bytes_to_use": 8589934592})");
  CHECK(both.find("--kv-offloading-size") == std::string::npos);
  CHECK(script("kv_cache_dtype: bfloat16, engine_version: 0.10").find("--kv-cache-dtype") ==
        std::string::npos);
}

TEST_CASE("code in a checkpoint is named in a comment, and never trusted by the command") {
  for (const char* model : {"kimi-k2", "minimax-m2.5"}) {
    const std::string script = StartingPool(model, "b200", "tensor_parallel_size: 4").script();
    CHECK_CONTAINS(script, "--trust-remote-code");
    CHECK(script.find("--trust-remote-code") > script.find('\n'));
  }
  CHECK(StartingPool("qwen3-8b", "b200", "").script().find("trust") == std::string::npos);
}

TEST_CASE("the engines' files name only facts that exist") {
  const StartingPool pool("llama-3.1-8b", "h100-sxm", "");
  const Node facts =
      launch_facts_of(pool.pool.machine, pool.model, pool.pool.settings).set("cpu_blocks", 0);
  const auto visit = [&](const auto& self, const Node& node) -> void {
    for (const Node& child : node.children()) {
      CHECK_NOTHROW(applies_to(child, facts));
      CHECK_NOTHROW(text_with_facts(node, child.key(), facts));
      self(self, child);
    }
  };
  for (const std::string engine : {"vllm", "sglang", "trtllm", "atom"}) {
    visit(visit, shipped_file("engines/" + engine));
    visit(visit, shipped_file("launch/" + engine));
  }
  visit(visit, shipped_file("launch/common"));
  CHECK_THROWS_AS(applies_to(startup_yaml("when: {colour: red}"), facts), InputError);
}

}  // namespace
}  // namespace orrery::test
