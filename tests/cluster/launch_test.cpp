#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/launch/flag_table.hpp"
#include "cluster/launch/launch_keys.hpp"
#include "cluster/launch/launch_terms.hpp"
#include "cluster/launch/serve_command.hpp"
#include "spec/registry.hpp"
#include "tests/support/deployment.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

/// A topology of one pool, once its launch line is read.
struct Launched {
  explicit Launched(const std::string& line, const std::string& beside = "",
                    const std::string& top = "") {
    Node keys = parse_document("{" + beside + "}", "t.yaml").set("launch", line);
    Problems problems;
    topology = without_launch_lines(
        parse_document("{" + top + "}", "t.yaml").set("engines", Node::map({{"main", keys}})),
        problems);
    for (const Problem& problem : problems) {
      refusal += describe(problem) + "\n";
    }
  }

  const Node& pool() const { return topology.at("engines").at("main"); }

  /// Checks that the pool has these keys and, but for `engine`, no others.
  void check_keys(const std::string& keys) const {
    CHECK(refusal == "");
    CHECK(sorted(Node(pool()).erase("engine")) ==
          sorted(parse_document("{" + keys + "}", "expected")));
  }

  static std::string sorted(const Node& value) {
    std::map<std::string, std::string> entries;
    for (const Node& entry : value.children()) {
      entries[entry.key()] += sorted(entry) + " ";
    }
    std::string text = value.text();
    for (const auto& [key, entry] : entries) {
      text += fmt::format("{}: {}", key, entry);
    }
    return text;
  }

  Node topology;
  std::string refusal;
};

TEST_CASE("a launch line means the same however it is pasted") {
  for (const std::string line : {
           "vllm serve qwen3-8b --tensor-parallel-size 2 --max-model-len 32000",
           "vllm serve --trust-remote-code qwen3-8b -tp=2 --max_model_len=32k --port 8000",
           "vllm serve --port 8000 qwen3-8b --tensor-parallel 2 --max-model-len '32k' \"$@\"",
           "\ufeff$ HF_HOME=/x /opt/bin/vllm serve \"qwen3-8b\" \\ \r\n  -tp 2 \\ # two GPUs\r\n"
           "  # --enforce-eager \\\r\n  --max-model-len\u00a032k > log 2>&1 &\r\n",
           "# Start it\nexport A=b; cd /x && nohup python3 -m vllm.entrypoints.openai.api_server\n"
           "  --model qwen3-8b -tp 4\n  -tp 2 --max-model-len \u201c32k\u201d | tee log",
           "docker pull vllm/vllm-openai:latest\ndocker run --gpus all -p 8000:8000 -v $(pwd):/x "
           "-e HF_TOKEN=<your token> vllm/vllm-openai:latest --model qwen3-8b -tp 2 "
           "--max-model-len 32k",
           "docker run --entrypoint bash vllm/vllm-openai -lc 'vllm serve qwen3-8b -tp 2 "
           "--max-model-len 32k'",
           "echo enforce-eager: true >$F\ncat >${F} <<EOF\ntensor-parallel-size: 8\nmax_model_len: "
           "32k\nEOF\n"
           "vllm serve qwen3-8b -tp 2 --config $F",
           "python -m dynamo.vllm --model qwen3-8b -tp 2 --max-model-len 32k "
           "--dyn-tool-call-parser x",
           "vllm serve qwen3-8b --port 8000 `\r\n  -tp 2 `\r\n  --max-model-len 32k",
           "vllm serve qwen3-8b --port 8000 ^\n  -tp 2 ^\n  --max-model-len 32k",
           "$ vllm serve qwen3-8b \\\n> -tp=2 \\\n>   --max-model-len=32k",
           "```bash\rvllm serve qwen3-8b --port 8000\r-tp 2 --max-model-len 32k\r```",
           "vllm serve qwen3-8b --port 8000 \u200b-tp 2 --host a \u2013max\u2011model-len 32k",
       }) {
    CAPTURE(line);
    const Launched launched(line);
    launched.check_keys("tensor_parallel_size: 2, max_model_len: 32000");
    CHECK(launched.topology.at("model").text() == "qwen3-8b");
    CHECK(launched.pool().at("engine").text() == "vllm");
  }
  Launched("docker run lmsysorg/sglang:v0.5.9-cu130 sglang serve --model qwen3-8b")
      .check_keys("engine_version: 0.5.9, max_prefill_tokens: 16384");
}

TEST_CASE("each flag has its own engine's meaning") {
  const std::string sglang = "python -m sglang.launch_server --model-path deepseek-r1 ";
  Launched(sglang +
           "--tp 8 --dp 8 --enable-dp-attention --max-running-requests 1024 --chunked-prefill-size "
           "32768")
      .check_keys(
          "tensor_parallel_size: 1, data_parallel_size: 8, max_num_seqs: 128, "
          "max_num_batched_tokens: 4096");
  Launched(sglang + "--tp 16 --attn-dp-size 4 --moe-a2a-backend deepep --deepep-mode normal")
      .check_keys(
          "tensor_parallel_size: 4, data_parallel_size: 4, enable_expert_parallel: true, "
          "all2all_backend: deepep_high_throughput");
  // Without attention ranks, --dp makes whole copies, which share no experts.
  Launched(sglang + "--tp 8 --dp 2 --ep 4 --max-running-requests 64 --chunked-prefill-size -1")
      .check_keys(
          "tensor_parallel_size: 8, replicas: 2, enable_expert_parallel: true, "
          "expert_parallel_size: 4, max_num_seqs: 64, enable_chunked_prefill: false");
  Launched(
      "vllm serve deepseek-r1 -tp 2 -dp 8 -ep --enable-eplb --eplb-config "
      "'{\"num_redundant_experts\":32}'")
      .check_keys(
          "tensor_parallel_size: 2, data_parallel_size: 8, enable_expert_parallel: true, "
          "enable_eplb: true, num_redundant_experts: 32");
  Launched(
      "python -m atom.entrypoints.openai_server --model deepseek-r1 -tp 8 --enable-dp-attention "
      "--kv_cache_dtype fp8 --no-enable_prefix_caching")
      .check_keys(
          "tensor_parallel_size: 1, data_parallel_size: 8, kv_cache_dtype: fp8, "
          "enable_prefix_caching: false");
}

TEST_CASE(
    "TensorRT-LLM's file is read with its line, and wins only in the releases where it does") {
  const ScratchFolder folder;
  const std::string line =
      "trtllm-serve deepseek-r1 --tp_size 16 --ep_size 16 --max_batch_size 64 "
      "--extra_llm_api_options " +
      folder.write("o.yaml", R"(
enable_attention_dp: true
max_batch_size: 32
print_iter_log: true
cuda_graph_config: {enable_padding: true, batch_sizes: [1, 64, 8]}
kv_cache_config: {dtype: fp8, enable_block_reuse: false}
moe_config: {backend: WIDEEP, load_balancer: {num_slots: 288}}
speculative_config: {decoding_type: MTP, num_nextn_predict_layers: 3}
)");
  const std::string drafts = "speculative: {acceptance_length: 2.5}";
  Launched(line, drafts)
      .check_keys(
          "tensor_parallel_size: 1, data_parallel_size: 16, enable_expert_parallel: true, "
          "max_num_seqs: 64, "
          "max_cudagraph_capture_size: 256, kv_cache_dtype: fp8, enable_prefix_caching: false, "
          "num_redundant_experts: 32, unmodelled: [moe_config.backend=WIDEEP], "
          "speculative: {method: mtp, num_speculative_tokens: 3, acceptance_length: 2.5}");
  CHECK(Launched(line, "engine_version: 1.2").pool().at("max_num_seqs").text() == "32");
  CHECK(Launched(line + " --set max_batch_size=7").pool().at("max_num_seqs").text() == "7");
  CHECK_CONTAINS(Launched(line + ".lost").refusal, "which is no file here");
}

TEST_CASE("a line with drafts gets an acceptance length, and says so") {
  for (const char* drafts :
       {R"(--speculative-config '{"method": "deepseek_mtp", "num_speculative_tokens": 2}')",
        "-sc {method:mtp,num_speculative_tokens:2}",
        "-sc.method mtp --speculative_config.num_speculative_tokens=2"}) {
    const Launched launched(std::string("vllm serve deepseek-r1 ") + drafts);
    // One token, then one with a chance of 3/4, and one with 9/16.
    CHECK(Launched::sorted(launched.pool().at("speculative")) ==
          "acceptance_length: 2.31 method: mtp num_speculative_tokens: 2 ");
    CHECK_CONTAINS(to_json(launched.pool().at("unmodelled")),
                   "assumed: speculative.acceptance_length is 2.31");
  }
}

TEST_CASE("a drafter is the line's own if that can be read, and otherwise one layer") {
  const auto drafts = [](const std::string& flags) {
    return Launched::sorted(
        Launched("sglang serve --model qwen3-32b --speculative-num-steps 1 " + flags)
            .pool()
            .at("speculative"));
  };
  CHECK_CONTAINS(drafts("--speculative-algorithm STANDALONE --speculative-draft-model qwen3-8b"),
                 "method: draft_model model: qwen3-8b ");
  CHECK_CONTAINS(drafts("--speculative-algorithm EAGLE3 --speculative-draft-model /no/head"),
                 "method: eagle3 num_speculative_tokens: 1 ");
}

TEST_CASE("keys beside a line win, also over a value that is a variable") {
  const Launched launched("vllm serve $MODEL -tp ${TP} --max-num-seqs 8 --enforce-eager",
                          "tensor-parallel-size: 4, max_num_seqs: 16, enforce_eager: null",
                          "model: qwen3-8b");
  launched.check_keys("tensor_parallel_size: 4, max_num_seqs: 16, enforce_eager: true");
  CHECK(launched.topology.at("model").text() == "qwen3-8b");
  CHECK_CONTAINS(Launched("vllm serve qwen3-8b", "engine: sglang").refusal,
                 "the launch line starts vllm");
}

TEST_CASE("a line that stretches the model's context may pass its length") {
  const std::string line = "vllm serve qwen3-8b --max-model-len 131072";
  CHECK(Launched(line).topology.at("model").is_scalar());
  CHECK(Launched(line + R"( --hf-overrides '{"rope_parameters": {"factor": 4.0}}')")
            .topology.at("model")
            .at("max_context_tokens")
            .text() == "131072");
}

TEST_CASE("every cause of a refusal comes at once, and a listed flag is let through") {
  const std::string line =
      "TP=2; vllm serve qwen3-8b --cpu-offload-gb 10 --max-num-seqz 4 -tp $TP --block-size big "
      "--kv-cache-dtype nvfp4 --speculative-config '{\"method\": ' --port 1 $MORE";
  for (const char* cause :
       {"--cpu-offload-gb asks for weights in CPU memory", "Did you mean 'max-num-seqs'?",
        "-tp has a variable", "--block-size cannot be 'big'", "--kv-cache-dtype cannot be 'nvfp4'",
        "--speculative-config has a value that is not a map",
        "a word after --port is a variable"}) {
    CHECK_CONTAINS(Launched(line).refusal, cause);
  }
  Launched("vllm serve qwen3-8b --cpu-offload-gb 0 -dcp 1").check_keys("");
  Launched("vllm serve qwen3-8b --cpu-offload-gb 4 --novel 3 --attention-backend FLASHINFER",
           "unmodelled: [--cpu-offload-gb, 'nov*']")
      .check_keys("unmodelled: [--cpu-offload-gb, --novel, --attention-backend=FLASHINFER]");
  Launched(
      "vllm serve qwen3-8b --scheduling-policy priority --enable-lora --max-loras 8 "
      "--max-lora-rank 64 --max-cpu-loras 32 --lora-modules a=/x b=/y")
      .check_keys(
          "scheduling_policy: priority, enable_lora: true, max_loras: 8, max_lora_rank: 64, "
          "max_cpu_loras: 32");
  CHECK_CONTAINS(Launched("sglang serve --tp 8 --attn-dp-size 3").refusal,
                 "cannot divide 8 GPUs among 3");
  CHECK_CONTAINS(Launched("vllm bench serve").refusal, "starts no server");
  CHECK_CONTAINS(Launched("vllm serve a &\nvllm serve b").refusal, "more than one server");
  CHECK_CONTAINS(Launched("vllm serve 'a").refusal, "never closed");
  CHECK_CONTAINS(Launched("vllm serve " + std::string(70'000, 'a')).refusal, "longer than 64 KiB");
}

TEST_CASE("no secret of a line is in its keys or its refusal") {
  for (const std::string part :
       {"--api-key hush", "--api-key=hush", "--api-key one hush", "--api-key -hush",
        "'--api-key hush'", "--api-kye hush", "--api-kye=hush", "--new-token:hush", "--port 1 hush",
        "--enforce-eager hush", "--max-num-seqs $(cat hush)",
        R"(--additional-config '{"auth": "hush"}')", "--kv-transfer-config '{\"password\": hush'",
        R"(--hf-overrides '{"a": "hush"}')", "--model https://me:hush@example.org/m",
        "--api-key 'hush"}) {
    for (const char* beside : {"", "unmodelled: '*'"}) {
      const Launched launched(
          fmt::format("VLLM_API_KEY=hush VLLM_NEW=hush HF_TOKEN=hush vllm serve qwen3-8b {}", part),
          beside);
      CAPTURE(part);
      CHECK((to_json(launched.topology) + launched.refusal).find("hush") == std::string::npos);
    }
  }
}

TEST_CASE("each flag that a table reads goes to a term or a key") {
  for (const FlagTable& table : flag_tables()) {
    for (const FlagRule& rule : table.rules()) {
      const std::string fact = text_at(rule.entry, "fact");
      if (!fact.empty() && table.find(rule.names[0]) == &rule) {
        CHECK_NOTHROW(launch_term(fact));
      }
    }
  }
}

/// Draws keys that the engine has a flag for.
class PoolDraw {
 public:
  PoolDraw(std::uint64_t seed, const std::string& engine) : dice_(seed), engine_(engine) {
    const bool has_experts = !dice_.one_in(3);
    model = has_experts ? dice_.one_of({"deepseek-r1", "qwen3-30b-a3b"}) : "qwen3-8b";
    machine = engine == "atom" ? "mi355x" : dice_.one_of({"h200-sxm", "b200"});
    keys.set("engine", engine);
    draw_layout(has_experts);
    draw_limits();
    maybe("vllm", "engine_version", {"0.10", "0.11", "0.13", "0.19"});
    maybe("sglang", "engine_version", {"0.5", "0.5.9"});
    maybe("trtllm", "engine_version", {"1.0", "1.2"});
    maybe("", "role", {"prefill", "decode"});
    maybe("", "kv_cache_dtype", {"fp8"});
    maybe("", "quantization", {"fp8", "int4"});
    maybe("vllm sglang trtllm", "kv_offloading_size", {8, 64});
    const int tokens = dice_.one_of({1, 3});
    maybe("", "speculative",
          {Node::map({{"num_speculative_tokens", tokens}, {"acceptance_length", 1.6}}),
           Node::map({{"num_speculative_tokens", tokens},
                      {"acceptance_length", 2},
                      {"method", dice_.one_of({"eagle", "eagle3"})}})});
  }

  std::string model;
  std::string machine;
  Node keys = Node::map();

 private:
  /// For any engine, if none is named.
  void maybe(std::string_view engines, const char* key, std::initializer_list<Node> values) {
    if ((engines.empty() || engines.find(engine_) != std::string_view::npos) && dice_.one_in(3)) {
      keys.set(key, dice_.one_of(values));
    }
  }

  void draw_layout(bool has_experts) {
    const int ranks = dice_.one_of({1, 1, 2, 8});
    const int width = ranks > 1 && engine_ == "trtllm" ? 1 : dice_.one_of({1, 2, 4});
    keys.set("data_parallel_size", ranks).set("tensor_parallel_size", width);
    if (ranks == 1) {
      maybe("", "pipeline_parallel_size", {2});
    } else {
      maybe("sglang atom", "load_balance_method", {"round_robin", "least_tokens"});
      maybe("sglang trtllm", "prefill_delay_steps", {20});
    }
    if (!has_experts || width * ranks == 1 || dice_.one_in(4)) {
      return;
    }
    keys.set("enable_expert_parallel", true);
    maybe("", "enable_eplb", {true});
    maybe("", "num_redundant_experts", {32});
    if (ranks > 1) {
      maybe("vllm sglang trtllm", "all2all_backend",
            {"deepep_low_latency", "deepep_high_throughput"});
      maybe("atom", "all2all_backend", {"mori_low_latency"});
      maybe("vllm sglang atom", "enable_dbo", {true});
    } else if (width == 4) {
      maybe("sglang trtllm", "expert_parallel_size", {2});
    }
  }

  void draw_limits() {
    maybe("", "max_num_seqs", {7, 256});
    maybe("", "max_num_batched_tokens", {4096, 16384});
    maybe("", "max_model_len", {4000, 4096});
    maybe("", "block_size", {32, 64});
    maybe("", "enable_prefix_caching", {true, false});
    maybe("", "enable_chunked_prefill", {true, false});
    maybe("", "enforce_eager", {true});
    maybe("vllm sglang atom", "gpu_memory_utilization", {0.83});
    maybe("vllm sglang trtllm", "async_scheduling", {false});
    maybe("vllm sglang trtllm", "stream_interval", {10});
    maybe("vllm sglang trtllm", "api_server_count", {3});
    maybe("vllm atom", "long_prefill_token_threshold", {1024});
    maybe("vllm", "num_gpu_blocks_override", {100'000});
    maybe("vllm", "scheduling_policy", {"priority"});
    maybe("vllm", "enable_lora", {true});
    if (keys.find("enable_lora") != nullptr) {
      maybe("", "max_loras", {4});
      maybe("", "max_lora_rank", {64});
      maybe("", "max_cpu_loras", {4, 16});
    }
    maybe("sglang trtllm", "max_total_tokens", {65'536});
    maybe("sglang", "scheduler_recv_interval", {10});
    maybe("sglang", "enable_mixed_chunk", {true});
    maybe("sglang", "scheduling_policy", {"priority"});
    maybe("sglang", "priority_preemption_threshold", {0, 3});
    maybe("trtllm", "kv_cache_free_gpu_memory_fraction", {0.7});
    maybe("trtllm", "capacity_scheduler_policy", {"max_utilization", "static_batch"});
    maybe("trtllm", "batch_wait_steps", {5});
    if (keys.find("enforce_eager") == nullptr) {
      maybe("", "max_cudagraph_capture_size", {64, 400});
    }
  }

  Dice dice_;
  std::string engine_;
};

/// Throws InputError if the engine would not start.
Pool pool_with(const Node& keys, const MachineSpec& machine, const ModelShape& model) {
  Problems problems;
  Problems warnings;
  Pool pool{.machine = machine};
  pool.settings =
      resolve_engine_settings(Fields(keys, engine_keys(), "main", problems),
                              shipped_engine(keys.at("engine").text()), machine, model, warnings);
  throw_if_any(problems);
  pool.memory = plan_memory(machine, model, pool.settings);
  return pool;
}

TEST_CASE("a pool's command reads back to the pool, for every engine") {
  std::map<std::string, MachineSpec> machines;
  for (const char* name : {"h200-sxm", "b200", "mi355x"}) {
    machines[name] = read_machine_spec(shipped_machine(name));
  }
  for (const std::string engine : {"vllm", "sglang", "trtllm", "atom"}) {
    int read_back = 0;
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      const PoolDraw draw(seed, engine);
      const MachineSpec& machine = machines.at(draw.machine);
      const ModelShape model =
          read_model_shape(shipped_document("configs/models/" + draw.model + ".yaml"));
      Pool planned;
      if (!refusal_of([&] { planned = pool_with(draw.keys, machine, model); }).empty()) {
        continue;
      }
      const std::string line = serve_command(planned, model, std::nullopt).line;
      CAPTURE(seed);
      CAPTURE(line);
      const Launched launched(with_exec(line) + " \"$@\"", "", "model: " + draw.model);
      CHECK(launched.refusal == "");
      const Node expected = to_node(planned.settings);
      const Node found = to_node(pool_with(launched.pool(), machine, model).settings);
      for (const Node& key : expected.children()) {
        CHECK_MESSAGE(to_json(found.at(key.key())) == to_json(key), key.key());
      }
      ++read_back;
    }
    CHECK_MESSAGE(read_back >= 30, engine);
  }
}

}  // namespace
}  // namespace orrery::test
