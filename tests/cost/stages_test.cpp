// Pipelines together with data parallelism, drafts and other engines' rules.

#include <doctest/doctest.h>

#include "cost/law/links.hpp"
#include "cost/memory/memory.hpp"
#include "spec/engine/engine_presets.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// Nodes have four GPUs.
Toy toy_in_stages(std::int64_t width, std::int64_t stages, std::int64_t ranks,
                  bool ranks_within_stages) {
  Toy toy;
  toy.reshape("experts: {layers: 10, count: 8, active: 2, intermediate_size: 1000}");
  toy.machine.device.count_per_node = 4;
  toy.settings.tensor_parallel_size = width;
  toy.settings.pipeline_parallel_size = stages;
  toy.settings.data_parallel_size = ranks;
  toy.settings.worker_rules.places_ranks_within_stages = ranks_within_stages;
  return toy;
}

TEST_CASE("the order of a replica's GPUs decides whether hops or exchanges leave a node") {
  const BatchView batch{8, 800};
  const auto hop_us = [&](const Toy& toy) { return toy.us("pipeline.send", batch); };
  const auto exchange_us = [&](const Toy& toy) { return toy.us("collective.all_to_all", batch); };
  // 2000 bytes take 0.02 us in a node and 0.2 us between nodes. There are 20 exchanges.
  const Toy by_rank = toy_in_stages(2, 2, 2, false);
  CHECK(hop_us(by_rank) == near(5 + 8 * 0.02));
  CHECK(exchange_us(by_rank) == near(20 * (20 + 8 * 0.2)));
  CHECK(pipeline_hop_latency_s(by_rank.machine, by_rank.settings) == 5e-6);
  const Toy by_stage = toy_in_stages(2, 2, 2, true);
  CHECK(hop_us(by_stage) == near(20 + 8 * 0.2));
  CHECK(exchange_us(by_stage) == near(20 * (5 + 8 * 0.02)));
  CHECK(pipeline_hop_latency_s(by_stage.machine, by_stage.settings) == 20e-6);

  // A stage has GPUs 0, 2, 4 and 6, so the other ranks' 24 tokens pass over two links of each node.
  CHECK(exchange_us(toy_in_stages(1, 2, 4, false)) == near(20 * (20 + 24 * 0.2 / 2)));
  // The second rank has GPUs 3, 4 and 5, and the first waits for its hop from 3 to 4.
  CHECK(hop_us(toy_in_stages(1, 3, 2, false)) == near(20 + 8 * 0.4 + 5 + 8 * 0.04));
}

TEST_CASE("an engine's descriptor says which stages take the spare layers") {
  const auto layers_under = [](const std::string& engine) {
    ShippedPool pool("deepseek-r1", "");
    pool.settings.pipeline_parallel_size = 4;
    pool.settings.worker_rules =
        read_engine_presets(shipped_file("engines/" + engine)).releases.back().worker_rules;
    return stage_layers(pool.model, read_engine_settings(to_document(pool.settings)));
  };
  CHECK(layers_under("vllm") == std::vector<std::int64_t>{15, 15, 16, 15});
  CHECK(layers_under("sglang") == std::vector<std::int64_t>{15, 15, 15, 16});
}

TEST_CASE("only the last stage has the drafter's weights and its layer of KV") {
  const auto plan_of_stages = [](std::int64_t stages, std::int64_t drafts, const char* keys) {
    ShippedPool pool("llama-3.1-8b", "");
    pool.reshape(keys);
    pool.settings.pipeline_parallel_size = stages;
    pool.settings.speculative = {drafts, 1, "eagle"};
    return plan_memory(pool.machine, pool.model, pool.settings);
  };
  const MemoryPlan last = plan_of_stages(2, 3, "");
  CHECK(last.pipeline_stage == 1);
  CHECK(last.block_bytes == 17 * 16 * 4096);
  // A layer with three norms, the joining matrix, and an embedding table of its own.
  const std::int64_t hidden = 4096;
  CHECK(last.draft_weights_bytes == 2 * hidden * (6144 + 4096 + 3 * 14'336 + 3 + 8192 + 128'256));
  CHECK(last.weights_bytes == plan_of_stages(2, 0, "").weights_bytes + last.draft_weights_bytes);
  CHECK(last.draft_kv_bytes == doctest::Approx(static_cast<double>(last.kv_bytes) / 17));

  // With 2, 2 and 1 layers, and all the experts in the first, that stage has the least room.
  const char* const heavy_front =
      "layers: 5, experts: {layers: [0, 1], count: 64, active: 2, intermediate_size: 14336}";
  const MemoryPlan first = plan_of_stages(3, 3, heavy_front);
  CHECK(first.pipeline_stage == 0);
  CHECK(first.block_bytes == 2 * 16 * 4096);
  CHECK(first.draft_weights_bytes + first.draft_kv_bytes == 0);
  CHECK(first.kv_blocks == plan_of_stages(3, 0, heavy_front).kv_blocks);
}

TEST_CASE("each stage divides its own layers' experts among the ranks") {
  ShippedPool pool("qwen3-30b-a3b", "pipeline_parallel_size: 2");
  const MemoryPlan one_rank = plan_memory(pool.machine, pool.model, pool.settings);
  pool.settings.data_parallel_size = 4;
  pool.settings.enable_expert_parallel = true;
  const MemoryPlan plan = plan_memory(pool.machine, pool.model, pool.settings);
  CHECK(plan.weights_bytes == one_rank.weights_bytes - std::int64_t{24} * 96 * 3 * 2048 * 768 * 2);
  CHECK(plan.kv_blocks == 4 * (plan.kv_bytes / (std::int64_t{24} * 16 * 2048)));
}

TEST_CASE("a hop carries the drafts that are verified, and drafting makes no hop") {
  Toy toy;
  toy.settings.speculative = {3, 2, "eagle"};
  const double draft_us = toy.us("draft", {2, 3000});
  toy.settings.pipeline_parallel_size = 2;
  CHECK(toy.us("draft", {2, 3000}) == draft_us);
  CHECK(toy.us("pipeline.send", {2, 3000}) == near(5 + 8 * 0.04));
}

}  // namespace
}  // namespace orrery::test
