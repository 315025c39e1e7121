#include <doctest/doctest.h>

#include <cmath>

#include "cost/law/exchanges.hpp"
#include "cost/law/expert_laws.hpp"
#include "cost/law/links.hpp"
#include "cost/memory/memory.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// Each layer has 8 experts of 3 M weights, and a token chooses 2. A node has two GPUs.
Toy toy_behind(const std::string& backend, std::int64_t ranks) {
  Toy toy;
  toy.reshape("experts: {layers: 10, count: 8, active: 2, intermediate_size: 1000}");
  toy.settings.data_parallel_size = ranks;
  toy.settings.enable_expert_parallel = true;
  toy.settings.all2all_backend = backend;
  return toy;
}

double all_to_all_us(const Toy& toy, const BatchView& batch = {8, 800}) {
  return toy.us("collective.all_to_all", batch);
}

// There and back, a copy of a token takes 0.04 us in a domain and 0.4 us between two. The links'
// latencies are then 10 and 40 us. There are 10 layers.

TEST_CASE("each backend sends its own number of copies over each link") {
  // Of a token's two copies, a quarter goes to the other GPU of the node, and a half leaves it.
  CHECK(all_to_all_us(toy_behind("deepep_low_latency", 4)) ==
        near(10 * (50 + 8 * std::hypot(0.5 * 0.04, 1 * 0.4))));
  // Of the 28 pairs of experts, 13 have one among a GPU's two, and 22 among a node's four.
  CHECK(all_to_all_us(toy_behind("deepep_high_throughput", 4)) ==
        near(10 * (50 + 8 * std::hypot(4 * 0.04 * 13 / 28, 0.4 * 22 / 28))));
  CHECK(all_to_all_us(toy_behind("flashinfer_nvlink_one_sided", 2)) == near(10 * (10 + 8 * 0.04)));
  CHECK(all_to_all_us(toy_behind("flashinfer_nvlink_two_sided", 2)) == near(10 * (10 + 16 * 0.04)));
  // All 24 tokens of the others come in, over the two links of the node.
  const double gathered_us = 10 * (40 + 24 * 0.4 / 2);
  CHECK(all_to_all_us(toy_behind("allgather_reducescatter", 4)) == near(gathered_us));
  CHECK(all_to_all_us(toy_behind("flashinfer_nvlink_one_sided", 4)) == near(gathered_us));
}

TEST_CASE("deepep_auto changes its mode for a step with a prompt") {
  const PrefillChunk chunk{600, 0};
  const BatchView prompt{.prefills = {&chunk, 1}};
  const Toy both = toy_behind("deepep_auto", 4);
  CHECK(all_to_all_us(both) == all_to_all_us(toy_behind("deepep_low_latency", 4)));
  CHECK(all_to_all_us(both, prompt) ==
        all_to_all_us(toy_behind("deepep_high_throughput", 4), prompt));
}

TEST_CASE("tokens go out in the experts' format, and a rank's GPUs share the sending") {
  Toy toy = toy_behind("deepep_low_latency", 2);
  toy.settings.quantization = "fp8";
  CHECK(all_to_all_us(toy) == near(10 * (10 + 8 * 0.01 * (1 + 4.0 / 128 + 2))));
  toy.settings.quantization = "nvfp4";
  CHECK(all_to_all_us(toy) == near(10 * (10 + 8 * 0.04)));
  toy.machine.device.compute.fp4_flops = 16e14;
  CHECK(all_to_all_us(toy) == near(10 * (10 + 8 * 0.01 * (4.5 / 8 + 2))));
  toy.settings.quantization = "";
  toy.settings.tensor_parallel_size = 2;
  toy.machine.nvlink_domain_gpus = 72;
  CHECK(all_to_all_us(toy) == near(10 * (10 + 4 * 1.5 * 0.04)));
}

TEST_CASE("an all-reduce stays on NVLink throughout a domain that is wider than a node") {
  Toy toy;
  toy.settings.tensor_parallel_size = 10;
  toy.machine.nvlink_domain_gpus = 72;
  CHECK(toy.us("collective.all_reduce", {8, 800}) == near(20 * (5 + 1.8 * 0.16)));
}

TEST_CASE("two micro-batches read the weights twice and hide the exchange, from a threshold on") {
  const Toy whole = toy_behind("deepep_low_latency", 4);
  Toy split = whole;
  split.settings.enable_dbo = true;
  CHECK(split.resolver().price({24, 800}).total_s() == whole.resolver().price({24, 800}).total_s());
  const BatchView batch{64, 800};
  const BatchView half{32, 800};
  double layers_us = 0;
  for (const char* name : {"elementwise", "attention.projection", "mlp.experts"}) {
    CHECK(split.us(name, batch) == near(2 * whole.us(name, half)));
    layers_us += split.us(name, batch);
  }
  CHECK(split.us("lm_head", batch) == whole.us("lm_head", batch));
  const double exchange_us = 2 * all_to_all_us(whole, half);
  CHECK(all_to_all_us(split, batch) ==
        near(std::max(exchange_us - layers_us, 0.0) + 0.15 * std::min(exchange_us, layers_us)));

  const PrefillChunk chunk{256, 0};
  const BatchView prompt{.prefills = {&chunk, 1}};
  CHECK(split.us("mlp.experts", prompt) == whole.us("mlp.experts", prompt));
  split.settings.worker_rules.splits_small_steps = true;
  CHECK(split.us("mlp.experts", prompt) > whole.us("mlp.experts", prompt));
}

TEST_CASE("a balancer and spare experts bring the busiest GPU nearer to the mean") {
  Toy toy = toy_behind("deepep_low_latency", 8);
  toy.reshape("experts: {layers: 10, count: 64, active: 4, intermediate_size: 1000}");
  const PrefillChunk chunk{2000, 0};
  const auto experts_us = [&] { return toy.us("mlp.experts", {.prefills = {&chunk, 1}}); };
  const double even_us = experts_us();
  toy.machine.fitted_law = {.experts_routing_skew = 0.6};
  const double skewed_us = experts_us();
  toy.settings.enable_eplb = true;
  const double balanced_us = experts_us();
  toy.settings.num_redundant_experts = 8;
  CHECK(balanced_us < skewed_us);
  CHECK(experts_us() < balanced_us);
  CHECK(even_us < experts_us());
}

MemoryPlan deepseek_memory(const std::string& keys) {
  const ShippedPool pool("deepseek-r1", "enable_expert_parallel: true\n" + keys, "gb200");
  return plan_memory(pool.machine, pool.model, pool.settings);
}

TEST_CASE("the fullest GPU holds its share of the experts and of their copies") {
  // One in each of 58 layers: three matrices in FP8, with 4 bytes for each block of 128 x 128.
  constexpr std::int64_t expert_bytes = std::int64_t{58} * 3 * (7168 * 2048 + 4 * 56 * 16);
  const std::int64_t eight = deepseek_memory("data_parallel_size: 32").weights_bytes;
  const auto held = [&](const std::string& keys) {
    return 8 + static_cast<double>(deepseek_memory(keys).weights_bytes - eight) / expert_bytes;
  };
  CHECK(held("data_parallel_size: 32\nenable_eplb: true\nnum_redundant_experts: 32") == near(9));
  CHECK(held("data_parallel_size: 48\nenable_eplb: true\nnum_redundant_experts: 32") == near(6));
  CHECK(held("data_parallel_size: 24") == near(11));
  // A quarter of each of 32 experts.
  CHECK(held("data_parallel_size: 32\nexpert_parallel_size: 8") == near(8));
}

TEST_CASE("an exchange's buffers come out of the KV cache") {
  const std::string wide =
      "data_parallel_size: 32\nmax_num_batched_tokens: 4096\nall2all_backend: ";
  const MemoryPlan gathered = deepseek_memory(wide + "allgather_reducescatter");
  CHECK(gathered.all_to_all_buffers_bytes == 0);
  // DeepEP's own layout: four buffers, each of 256 tokens in 16 bits for each of 256 experts.
  const MemoryPlan low_latency = deepseek_memory(wide + "deepep_low_latency");
  CHECK(low_latency.all_to_all_buffers_bytes == std::int64_t{4} * 256 * 256 * 7168 * 2);
  CHECK(low_latency.driver_and_collective_reserve_bytes ==
        gathered.driver_and_collective_reserve_bytes + low_latency.all_to_all_buffers_bytes);
  CHECK(low_latency.kv_bytes < gathered.kv_bytes);
  CHECK(deepseek_memory(wide + "deepep_high_throughput").all_to_all_buffers_bytes == 1 << 30);
}

TEST_CASE("KV takes the faster link that its two ends share") {
  MachineSpec machine = Toy().machine;
  machine.fitted_law = {.kv_transfer_s_per_layer = 10e-6};
  CHECK(kv_transfer_law(machine, 10, false).seconds(1e9) == near(100e-6 + 0.1));
  CHECK(kv_transfer_law(machine, 10, true).seconds(1e9) == near(100e-6 + 0.01));
  machine.intra_node.link_bandwidth_bytes_per_s = 1e9;
  CHECK(kv_transfer_law(machine, 10, true).seconds(1e9) == near(100e-6 + 0.1));
}

TEST_CASE("layers of dispatched experts take as long in two groups as in one") {
  const Toy toy = toy_behind("deepep_low_latency", 4);
  const LawCoefficients unfitted;
  const auto law_of = [&](std::int64_t layers) {
    ExpertLayers experts = shard_of(toy.model, toy.settings).experts.at(0);
    experts.layers = layers;
    return experts_law(KernelLaws(toy.machine, unfitted), experts,
                       {.ranks = 4, .is_dispatched = true});
  };
  ExpertsLaw sum = law_of(3);
  sum.add(law_of(7));
  CHECK(sum.seconds(500) == near(law_of(10).seconds(500)));
}

TEST_CASE("a copy for each of the busiest eighth of the experts halves what a balancer leaves") {
  Toy toy = toy_behind("deepep_low_latency", 8);
  toy.reshape("experts: {layers: 10, count: 64, active: 4, intermediate_size: 1000}");
  toy.machine.fitted_law = {.experts_routing_skew = 0.5, .experts_balanced_variance_ratio = 0.2};
  toy.settings.enable_eplb = true;
  const auto variance = [&] { return toy.resolver().plan()->law().experts.popularity_variance; };
  // An expert's popularity is a product of three factors of 1 +- 0.5. A GPU's is the mean of its
  // 8 experts', or with the copies of 9.
  const double of_an_expert = std::pow(1 + 0.5 * 0.5, 3) - 1;
  CHECK(variance() == near(0.2 * of_an_expert / 8));
  toy.settings.num_redundant_experts = 8;
  CHECK(variance() == near(0.1 * of_an_expert / 9));
}

TEST_CASE("a step is split from vLLM's thresholds on: 32 tokens, or 512 with a prompt") {
  const Toy whole = toy_behind("deepep_low_latency", 4);
  Toy split = whole;
  split.settings.enable_dbo = true;
  // Each micro-batch launches its own kernels.
  const auto is_split = [&](std::int64_t decodes, const std::vector<PrefillChunk>& prefills) {
    const BatchView batch{decodes, 100 * decodes, prefills};
    return split.us("elementwise", batch) > whole.us("elementwise", batch);
  };
  CHECK_FALSE(is_split(31, {}));
  CHECK(is_split(32, {}));
  CHECK_FALSE(is_split(0, {{511, 0}}));
  CHECK(is_split(0, {{512, 0}}));
}

}  // namespace
}  // namespace orrery::test
