#include <doctest/doctest.h>

#include "cost/memory/memory.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

KvLayout layout_for(const ShippedPool& pool) {
  return kv_layout(pool.model, pool.settings, plan_memory(pool.machine, pool.model, pool.settings));
}

std::string start_up_refusal(const ShippedPool& pool) {
  const auto problem = check_fit(pool.machine, pool.model, pool.settings, {});
  return problem ? problem->cause + " " + problem->remedy : "";
}

TEST_CASE("at start-up a window layer needs its window, a whole chunk and one block") {
  // Gemma 4 31B's attention. A block is 10 layers x 16 tokens x 16 KiB, or 2.5 MiB. Five groups
  // take ceil((1023 + 8192) / 16) + 1 = 577 each, and the full layers 100,000 / 32 = 3,125.
  ShippedPool pool("qwen3-32b", "");
  pool.reshape(
      "layers: 60, attention_heads: 32, kv_heads: 4, head_dim: 512, max_context_tokens: 262144, "
      "window_attention: {layers: 50, tokens: 1024, kv_heads: 16, head_dim: 256}");
  pool.resolve("max_model_len: 100000");
  CHECK_CONTAINS(start_up_refusal(pool), "needs 14.67 GiB");
  // From 0.26 it keeps the chunks of both steps in flight: 5 x 1,089 + 3,125 blocks.
  pool.resolve("{max_model_len: 100000, engine_version: '0.26'}");
  CHECK_CONTAINS(start_up_refusal(pool), "needs 20.92 GiB");
}

TEST_CASE("from vLLM 0.20, linear attention needs a block for each request of a full batch") {
  const std::string keys = "max_model_len: 8192, num_gpu_blocks_override: 347, engine_version: ";
  const auto refusal = [&](const std::string& more) {
    return start_up_refusal(
        ShippedPool("qwen3.5-35b-a3b", "{quantization: fp8, " + keys + more + "}"));
  };
  CHECK(refusal("'0.19'").empty());
  CHECK_CONTAINS(refusal("'0.20'"), "max_num_seqs is 1024");
  CHECK_CONTAINS(refusal("'0.20'"), "max_num_seqs: 347");
  CHECK(refusal("'0.20', max_num_seqs: 347").empty());
}

TEST_CASE("with k drafts, a request keeps 1 + k states of each linear-attention layer") {
  // Three groups of linear layers, and one block for 100 tokens of the full ones.
  const std::string drafts = "speculative: {num_speculative_tokens: 3, acceptance_length: 2}";
  CHECK(layout_for({"qwen3.5-35b-a3b", drafts}).blocks_for(100) == 1 + 3 * 4);
  CHECK(layout_for({"qwen3.5-35b-a3b", "{enable_prefix_caching: true, " + drafts + "}"})
            .blocks_for(100) == 1 + 3 * 4);
}

TEST_CASE("before vLLM 0.22, window layers keep every token in a pool with a KV connector") {
  const auto bytes_of_1600_tokens = [](const std::string& keys) {
    const KvLayout layout = layout_for({"gpt-oss-20b", "{" + keys + "}"});
    return layout.blocks_for(1600) * layout.block_bytes;
  };
  // Of 24 layers, each with 2 KiB for a token, half have a window of 128.
  for (const std::string connector : {"role: decode", "kv_offloading_size: 8"}) {
    CHECK(bytes_of_1600_tokens(connector + ", engine_version: '0.21'") == 24 * 1600 * 2048);
    CHECK(bytes_of_1600_tokens(connector + ", engine_version: '0.22'") == 12 * (1600 + 128) * 2048);
  }
}

TEST_CASE("chunked layers keep every token before vLLM 0.14, and with drafts") {
  const auto groups = [](const std::string& keys) {
    return layout_for({"llama-4-scout", "{tensor_parallel_size: 8, " + keys + "}"}).groups.size();
  };
  CHECK(groups("engine_version: '0.14'") == 3 + 1);
  CHECK(groups("engine_version: '0.13'") == 1);
  CHECK(groups("speculative: {num_speculative_tokens: 2, acceptance_length: 2}") == 1);
}

}  // namespace
}  // namespace orrery::test
