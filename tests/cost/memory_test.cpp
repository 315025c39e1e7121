#include "cost/memory/memory.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "spec/model/model_parts.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

MemoryPlan plan_of(const ShippedPool& pool) {
  return plan_memory(pool.machine, pool.model, pool.settings);
}

std::string misfit_of(const ShippedPool& pool) {
  const auto problem = check_fit(pool.machine, pool.model, pool.settings, {"pool.yaml", 3});
  return problem ? describe(*problem) : "";
}

double gib(std::int64_t bytes) {
  return static_cast<double>(bytes) / 0x1p30;
}

TEST_CASE("memory agrees with what vLLM logged at start-up") {
  // vLLM 0.19.0 on H100, logged by the llm-d-planner project (Apache-2.0).
  struct Logged {
    const char* model;
    const char* keys;
    double weights_gib;
    double activations_gib;
    double kv_gib;
    double kv_tokens;
  };
  const auto logs = std::to_array<Logged>({
      {"llama-3.1-8b", "", 14.99, 1.89, 58.11, 476'016},
      {"llama-3.1-8b", "kv_cache_dtype: fp8", 14.99, 1.89, 58.11, 952'032},
      {"llama-3.1-8b", "quantization: fp8", 8.49, 1.89, 64.61, 529'248},
      {"llama-3.1-8b", "dtype: float32", 29.98, 2.21, 42.8, 175'296},
      {"llama-3.1-8b", "tensor_parallel_size: 2", 7.51, 1.89, 63.76, 1'044'688},
      {"llama-3.1-8b", "tensor_parallel_size: 4", 3.77, 1.89, 67.44, 2'209'792},
      {"llama-3.1-70b", "tensor_parallel_size: 2\nquantization: fp8", 33.88, 1.96, 37.28, 244'304},
      {"llama-3.1-70b", "tensor_parallel_size: 4\nquantization: fp8", 16.96, 1.97, 54.09, 708'992},
      {"qwen3-8b", "", 15.27, 2.21, 57.5, 418'688},
      {"llama-3.1-8b", "quantization: gptq_marlin", 5.38, 1.89, 67.71, 554'704},
      {"qwen3-14b", "engine_version: 0.15.0", 27.52, 5.64, 41.94, 274'848},
      {"deepseek-v2-lite", "", 29.43, 1.93, 43.61, 1'505'552},
  });
  for (const Logged& log : logs) {
    const std::string keys = log.keys;
    CAPTURE(keys);
    const MemoryPlan plan =
        plan_of({log.model, "gpu_memory_utilization: 0.95\nmax_model_len: 8192\n" + keys});
    CHECK(std::abs(gib(plan.weights_bytes) - log.weights_gib) < 0.16);
    CHECK(std::abs(gib(plan.activations_bytes) - log.activations_gib) < 0.04);
    CHECK(gib(plan.kv_bytes) == doctest::Approx(log.kv_gib).epsilon(0.004));
    CHECK(static_cast<double>(plan.kv_tokens) == doctest::Approx(log.kv_tokens).epsilon(0.004));
  }
}

TEST_CASE("with a small vocabulary, the token budget sets the activations") {
  // CodeLlama-34B on vLLM 0.11.0, logged by BLIS (Apache-2.0): 7.43 and 8.18 GiB of KV cache.
  ShippedPool pool("llama-3.1-70b", "max_num_batched_tokens: 4096\nmax_num_seqs: 256");
  pool.reshape("layers: 48, intermediate_size: 22016, vocab_size: 32000");
  const std::int64_t with_large_batch = plan_of(pool).kv_bytes;
  pool.resolve("max_num_batched_tokens: 64\nmax_num_seqs: 32");
  CHECK(std::abs(gib(plan_of(pool).kv_bytes - with_large_batch) - (8.18 - 7.43)) < 0.02);
}

TEST_CASE("the terms add up to the budget, and tokens come in whole blocks") {
  ShippedPool pool("qwen3-32b", "tensor_parallel_size: 2\nblock_size: 7");
  pool.settings.reserves.cuda_graphs_bytes = 1'000'000'000;
  const Node terms = to_node(plan_of(pool));
  const auto term = [&](const char* key) { return as_integer(terms.at(key)).value_or(-1); };
  CHECK(term("cuda_graphs_bytes") == 1'000'000'000);
  CHECK(term("weights_bytes") + term("activations_bytes") +
            term("driver_and_collective_reserve_bytes") + term("cuda_graphs_bytes") +
            term("kv_bytes") ==
        term("budget_bytes"));
  CHECK(gib(term("budget_bytes")) == doctest::Approx(79.19 * 0.9));
  // A GPU holds 4 of the 8 KV heads: 64 layers x 2 x 4 x 128 x 2 bytes a token.
  CHECK(term("kv_blocks") == term("kv_bytes") / (std::int64_t{7} * 131'072));
  CHECK(term("kv_tokens") == 7 * term("kv_blocks"));
}

TEST_CASE("a GPU holds at least one KV head") {
  ShippedPool pool("llama-3.1-8b", "tensor_parallel_size: 8");
  pool.reshape("kv_heads: 2");
  const GpuShard shard = shard_of(pool.model, pool.settings);
  CHECK(shard.kv_bytes_per_token == 32 * 2 * 1 * 128 * 2);
  CHECK(shard.mixers.front().projections.front().outputs == (4 + 1 + 1) * 128);
  CHECK(plan_of(pool).kv_blocks == plan_of(pool).kv_bytes / (std::int64_t{16} * 16'384));
}

KvLayout layout_of(const ShippedPool& pool) {
  return kv_layout(pool.model, pool.settings, plan_of(pool));
}

TEST_CASE("MLA caches one latent for each token and layer, on every GPU") {
  for (const char* keys : {"", "tensor_parallel_size: 8"}) {
    const ShippedPool pool("deepseek-r1", keys);
    CHECK(shard_of(pool.model, pool.settings).kv_bytes_per_token == 61 * (512 + 64) * 2);
  }
}

TEST_CASE("window layers are grouped as in vLLM's logs, and keep only their window") {
  const ShippedPool oss("gpt-oss-20b", "tensor_parallel_size: 2");
  CHECK(static_cast<double>(plan_of(oss).kv_blocks) == doctest::Approx(323'972).epsilon(0.003));
  CHECK(plan_of(oss).kv_tokens == plan_of(oss).kv_blocks / 2 * 16);
  CHECK(layout_of(oss).blocks_for(1600) == 100 + 8);

  const ShippedPool scout("llama-4-scout",
                          "{tensor_parallel_size: 4, gpu_memory_utilization: 0.95}");
  CHECK(gib(plan_of(scout).weights_bytes) == doctest::Approx(53.12).epsilon(0.002));
  CHECK(static_cast<double>(plan_of(scout).kv_blocks) == doctest::Approx(91'495).epsilon(0.02));
  CHECK(layout_of(scout).blocks_for(16'384) == 1024 + 3 * 512);

  CHECK(layout_of({"mistral-7b", ""}).blocks_for(32'768) == 256);
  // About 8,000 tokens of 128 KiB hold the window and a chunk, but not the context.
  ShippedPool tight("mistral-7b", "{gpu_memory_utilization: 0.2, max_num_batched_tokens: 2048}");
  CHECK(misfit_of(tight).empty());
  tight.settings.kv_rules.frees_window_blocks = false;
  CHECK_CONTAINS(misfit_of(tight), "needs 4.00 GiB");
}

TEST_CASE("a linear-attention layer keeps a state, which vLLM fits in one block") {
  // 32 x 128 x 128 floats and 3 x 8192 halves, against 2 KiB for a token.
  const ShippedPool pool("qwen3.5-35b-a3b", "");
  CHECK(pool.settings.block_size == 1056);
  CHECK(layout_of(pool).blocks_for(1) == 1 + 3);
  CHECK(layout_of(pool).blocks_for(10'560) == 10 + 3);
}

TEST_CASE("a static fraction leaves activations out, and a long context only caps requests") {
  ShippedPool pool("qwen3-32b", "gpu_memory_utilization: 0.8");
  pool.settings.reserves = {.activations_in_budget = false, .longest_request_must_fit = false};
  CHECK(gib(plan_of(pool).kv_bytes) == doctest::Approx(0.8 * (79.19 - 0.25) - 61.03).epsilon(0.01));
  CHECK(plan_of(pool).kv_tokens < pool.settings.max_model_len);
  CHECK(misfit_of(pool).empty());
}

TEST_CASE("a pipeline has the blocks that vLLM logged, which its last stage sets") {
  // vLLM 0.19 on H100, from the llm-d-planner project.
  for (const auto& [stages, blocks] : {std::pair(2, 67'207), {4, 141'079}}) {
    const MemoryPlan plan = plan_of({"llama-3.1-8b",
                                     "gpu_memory_utilization: 0.95\nmax_model_len: 8192\n"
                                     "pipeline_parallel_size: " +
                                         std::to_string(stages)});
    CHECK(plan.kv_blocks == doctest::Approx(blocks).epsilon(0.002));
    CHECK(plan.pipeline_stage == stages - 1);
  }
}

TEST_CASE("of uneven stages, the one with room for the fewest blocks sets the capacity") {
  // The stages have 11, 11 and 10 layers.
  const MemoryPlan plan = plan_of({"llama-3.1-8b", "pipeline_parallel_size: 3"});
  CHECK(plan.pipeline_stage == 0);
  CHECK(plan.block_bytes == 11 * 16 * 4096);
  // Eleven layers, the embedding table and the rotary angles.
  CHECK(plan.weights_bytes == doctest::Approx(2 * (11 * 218.112e6 + 525.337e6 + 16.777e6)));
  CHECK(plan.kv_blocks == plan.kv_bytes / plan.block_bytes);
  CHECK_CONTAINS(misfit_of({"llama-3.1-405b", "pipeline_parallel_size: 2"}), "in pipeline stage");

  const ModelShape deepseek = ShippedPool("deepseek-v3", "").model;
  CHECK(layers_of(deepseek, 0, 7).dense_layers() == 3);
  CHECK(layers_of(deepseek, 7, 7).dense_layers() == 0);
  CHECK(layers_of(ShippedPool("gpt-oss-20b", "").model, 6, 6).layers_keeping(Retention::window) ==
        3);
}

TEST_CASE("ranks divide the experts, and each has all the rest and a cache of its own") {
  const MemoryPlan whole = plan_of({"qwen3-30b-a3b", ""});
  const std::int64_t expert_bytes = std::int64_t{48} * 3 * 2048 * 768 * 2;
  CHECK(plan_of({"qwen3-30b-a3b", "data_parallel_size: 4"}).weights_bytes ==
        whole.weights_bytes - 96 * expert_bytes);
  // The fullest of three GPUs has 43 of the 128.
  const ShippedPool pool("qwen3-30b-a3b", "{data_parallel_size: 3, enable_expert_parallel: true}");
  const MemoryPlan plan = plan_of(pool);
  CHECK(plan.weights_bytes == whole.weights_bytes - 85 * expert_bytes);
  CHECK(plan.driver_and_collective_reserve_bytes ==
        pool.machine.device.driver_and_collective_reserve_bytes.at(2));
  const std::int64_t rank_blocks = plan.kv_bytes / (std::int64_t{48} * 16 * 2048);
  CHECK(kv_layout(pool.model, pool.settings, plan).blocks == rank_blocks);
  CHECK(plan.kv_tokens == rank_blocks * 16 * 3);
  CHECK_CONTAINS(misfit_of({"qwen3-32b", "data_parallel_size: 8"}), "max_model_len 40960");
}

TEST_CASE("a drafter has the size of the published ones, and one more layer of KV") {
  const std::string draft = "speculative: {num_speculative_tokens: 3, acceptance_length: 2}";
  // EAGLE's head for this model has 0.25 B weights, and DeepSeek-V3's MTP module 11.5 B.
  const MemoryPlan plan = plan_of({"llama-3.1-8b", draft});
  CHECK(plan.draft_weights_bytes == doctest::Approx(2 * 0.25e9).epsilon(0.02));
  CHECK(plan_of({"deepseek-v3", draft}).draft_weights_bytes ==
        doctest::Approx(11.5e9).epsilon(0.02));
  CHECK(plan.weights_bytes ==
        plan_of({"llama-3.1-8b", ""}).weights_bytes + plan.draft_weights_bytes);
  CHECK(plan.block_bytes == 33 * 16 * 4096);
  CHECK(33 * gib(plan.draft_kv_bytes) == doctest::Approx(gib(plan.kv_bytes)));
}

TEST_CASE("the CPU tier is shared by a rank's GPUs") {
  // A block of this model is 2 MiB in all.
  for (const std::string layout :
       {"", "tensor_parallel_size: 4", "pipeline_parallel_size: 3", "data_parallel_size: 2"}) {
    const ShippedPool pool("llama-3.1-8b", "kv_offloading_size: 10\n" + layout);
    CHECK(kv_layout(pool.model, pool.settings, plan_of(pool)).cpu_blocks == 5120);
  }
}

TEST_CASE("weights that do not fit are refused with the shortfall and a width that works") {
  const std::string refusal = misfit_of({"llama-3.1-70b", ""});
  CHECK_CONTAINS(refusal, "pool.yaml:3: 'llama-3.1-70b' does not fit on 'h100-sxm'");
  // 70,553,706,496 weights of two bytes and 32 MiB of rotary angles, against 90% of 79.19 GiB.
  CHECK_CONTAINS(refusal, "weights (131.45 GiB)");
  CHECK_CONTAINS(refusal, "62.38 GiB over each GPU's memory budget of 71.27 GiB");
  CHECK_CONTAINS(refusal, "It fits with tensor_parallel_size: 4.");
  CHECK(misfit_of({"llama-3.1-70b", "tensor_parallel_size: 4"}).empty());

  CHECK_CONTAINS(misfit_of({"llama-3.1-405b", ""}),
                 "tensor_parallel_size: 8 and quantization: fp8");
  CHECK(misfit_of({"llama-3.1-405b", "tensor_parallel_size: 8\nquantization: fp8"}).empty());

  ShippedPool small("llama-3.1-405b", "");
  small.machine.device.memory.capacity_bytes = std::int64_t{24} << 30;
  CHECK_CONTAINS(misfit_of(small), "No width of this machine holds it");
}

TEST_CASE("a context that does not fit is refused, and each remedy clears the refusal") {
  const ShippedPool pool("qwen3-32b", "");
  const std::int64_t longest = plan_of(pool).kv_tokens;
  const std::string refusal = misfit_of(pool);
  // 40,960 tokens of 256 KiB.
  CHECK_CONTAINS(refusal, "max_model_len 40960 needs 10.00 GiB");
  for (const std::string& remedy : std::vector<std::string>{
           "tensor_parallel_size: 2", "quantization: fp8", "kv_cache_dtype: fp8",
           "gpu_memory_utilization: 0.93", "max_model_len: " + std::to_string(longest)}) {
    CHECK_CONTAINS(refusal, remedy);
    CHECK(misfit_of({"qwen3-32b", remedy}).empty());
  }
  CHECK_FALSE(misfit_of({"qwen3-32b", "max_model_len: " + std::to_string(longest + 1)}).empty());
}

TEST_CASE("an override sets the blocks and skips the KV check, but not that of the weights") {
  const ShippedPool pool("qwen3-32b", "num_gpu_blocks_override: 10");
  CHECK(plan_of(pool).kv_tokens == 160);
  CHECK(misfit_of(pool).empty());
  CHECK_CONTAINS(misfit_of({"llama-3.1-70b", "num_gpu_blocks_override: 10"}), "does not fit");
}

TEST_CASE("the largest model and settings that can be written do not overflow") {
  ShippedPool pool("llama-3.1-8b", "");
  pool.reshape(
      "layers: 1024, hidden_size: 131072, attention_heads: 1024, kv_heads: 1024, head_dim: 2048, "
      "intermediate_size: 1048576, vocab_size: 4194304, max_context_tokens: 134217728, dtype: "
      "float32");
  pool.resolve(
      "{dtype: float32, max_num_seqs: 1048576, max_num_batched_tokens: 134217728, "
      "block_size: 134217727}");
  CHECK(plan_of(pool).kv_blocks == 0);
  CHECK_CONTAINS(misfit_of(pool), "does not fit");
}

TEST_CASE("the experts' workspace is for the tokens of all ranks, up to 32,768") {
  const auto activations = [](const std::string& ranks) {
    return plan_of({"qwen3-30b-a3b",
                    "{max_num_batched_tokens: 8192, enable_expert_parallel: true, "
                    "data_parallel_size: " +
                        ranks + "}"})
        .activations_bytes;
  };
  // Each of a token's 8 experts has two rows of the hidden size, which is its wider side.
  constexpr std::int64_t token_bytes = std::int64_t{8} * 2 * 2048 * 2;
  CHECK(activations("2") - activations("1") == 8192 * token_bytes);
  CHECK(activations("8") - activations("1") == (32'768 - 8192) * token_bytes);
}

}  // namespace
}  // namespace orrery::test
