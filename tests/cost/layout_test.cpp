#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "cost/law/analytic_law.hpp"
#include "cost/law/links.hpp"
#include "lp/runtime/random.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// Each layer has 8 experts of 3 M weights, and a token chooses 2.
Toy toy_on_ranks(std::int64_t ranks, bool holds_whole_experts) {
  Toy toy;
  toy.reshape("experts: {layers: 10, count: 8, active: 2, intermediate_size: 1000}");
  toy.settings.data_parallel_size = ranks;
  toy.settings.enable_expert_parallel = holds_whole_experts;
  return toy;
}

TEST_CASE("pipeline stages hold whole layers, and each hop takes its own link") {
  Toy toy;
  const BatchView batch{8, 800};
  CHECK(toy.us("pipeline.send", batch) == -1);
  toy.settings.pipeline_parallel_size = 3;
  CHECK(stage_layers(toy.model, toy.settings) == std::vector<std::int64_t>{3, 4, 3});
  CHECK(stage_layers({.layers = 61}, {.pipeline_parallel_size = 8}) ==
        std::vector<std::int64_t>{7, 7, 8, 8, 8, 8, 8, 7});
  // A token is 4000 bytes. A node has two GPUs, so the second hop leaves it.
  CHECK(toy.us("pipeline.send", batch) == near(5 + 8 * 0.04 + 20 + 8 * 0.4));
  CHECK(toy.us("mlp", batch) == Toy().us("mlp", batch));
  CHECK(pipeline_hop_latency_s(toy.machine, toy.settings) == 5e-6);
  toy.settings.tensor_parallel_size = 2;
  CHECK(toy.us("pipeline.send", batch) == near(2 * (20 + 8 * 0.2)));
  CHECK(pipeline_hop_latency_s(toy.machine, toy.settings) == 20e-6);
}

TEST_CASE("ranks that gather exchange all tokens, for sliced experts and for whole ones") {
  const std::string name = "collective.all_to_all";
  const BatchView batch{8, 800};
  // Twice in each of 10 layers. A token takes 0.02 us in a node, and 0.2 us between nodes.
  CHECK(toy_on_ranks(2, false).us(name, batch) == near(20 * (5 + 8 * 0.02)));
  CHECK(toy_on_ranks(2, true).us(name, batch) == near(20 * (5 + 8 * 0.02)));
  // A rank that is alone in having work still sends it, and a quiet one receives the others'.
  CHECK(toy_on_ranks(2, false).us(name, {8, 800, {}, 0, 0, 0, 8}) == near(20 * (5 + 8 * 0.02)));
  CHECK(toy_on_ranks(2, false).us(name, {8, 800, {}, 0, 0, 0, 1008}) == near(20 * (5 + 20)));

  Toy one_rank = toy_on_ranks(1, true);
  one_rank.settings.tensor_parallel_size = 2;
  CHECK(one_rank.us(name, batch) == -1);
  Toy dense;
  dense.settings.data_parallel_size = 4;
  CHECK(dense.resolver().price(batch).total_s() == Toy().resolver().price(batch).total_s());
}

TEST_CASE("a GPU runs only its share of the experts, for the tokens of all ranks") {
  const PrefillChunk chunk{1000, 0};
  const BatchView batch{0, 0, {&chunk, 1}};
  // Launches, the router for this rank's tokens, and moving the activations of all 2000.
  const double routing_us = 60 + 10 * (1.016 + 1000 * 0.002016) + 2000 * 0.24;
  // Half of 480 MB of experts, and half of a token's 120 Mflop.
  CHECK(toy_on_ranks(2, false).us("mlp.experts", batch) ==
        near(routing_us + roofline_us(240, 2000 * 0.3)));
  CHECK(toy_on_ranks(2, true).us("mlp.experts", batch) ==
        near(routing_us + roofline_us(240, (2000 + 0.56 * std::sqrt(2000)) * 0.3)));
}

TEST_CASE("the busiest GPU reads as many experts as in drawn routings") {
  Toy toy = toy_on_ranks(8, true);
  toy.reshape("experts: {layers: 10, count: 256, active: 8, intermediate_size: 1000}");
  ExpertsLaw law = toy.resolver().plan()->law().experts;
  law.routing = {};
  law.compute_s_per_token = 0;
  Random random(3, "routing");
  for (const int tokens : {1, 8, 64}) {
    constexpr int trials = 100;
    double most_read = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::array<std::set<std::uint64_t>, 8> read;
      for (int token = 0; token < tokens; ++token) {
        for (std::set<std::uint64_t> chosen; chosen.size() < 8;) {
          const std::uint64_t expert = *chosen.insert(random() % 256).first;
          read[expert / 32].insert(expert);
        }
      }
      const auto size = [](const auto& experts) { return experts.size(); };
      most_read += static_cast<double>(std::ranges::max(read, {}, size).size()) / trials;
    }
    CHECK(32 * law.seconds(tokens) / law.weights_s == doctest::Approx(most_read).epsilon(0.08));
  }
}

TEST_CASE("an idle rank works for the others, and an idle group takes no time") {
  const Toy toy = toy_on_ranks(2, false);
  const BatchView idle{.group_tokens = 100};
  CHECK(toy.us("collective.all_to_all", idle) == near(20 * (5 + 100 * 0.02)));
  CHECK(toy.us("mlp.experts", idle) > 240);
  CHECK(toy.us("attention.projection", idle) == -1);
  const CostResolver resolver = toy.resolver();
  CostTally tally;
  CHECK(resolver.plan()->price_ns(idle, tally) == resolver.price(idle).duration_ns());
  CHECK(resolver.plan()->law().seconds({}) == ByTerm<double>{});
}

TEST_CASE("speculation verifies the drafts as tokens, and runs one layer for each") {
  Toy toy;
  toy.settings.speculative = {3, 2, "eagle"};
  const BatchView two{2, 3000};
  const BatchView eight{8, 3000};
  CHECK(Toy().us("draft", two) == -1);
  CHECK(toy.us("mlp", two) == Toy().us("mlp", eight));
  CHECK(toy.us("lm_head", two) == Toy().us("lm_head", eight));
  CHECK(toy.us("attention.decode", two) == Toy().us("attention.decode", two));

  Toy layer;
  layer.reshape("layers: 1");
  const auto pass_us = [&](const BatchView& rows) {
    const auto tokens = static_cast<double>(rows.decode_requests);
    const double joint_us = 1 + roofline_us(4 + tokens * 0.006, tokens * 0.02);
    return joint_us + layer.us("elementwise", rows) + layer.us("attention.projection", rows) +
           layer.us("mlp", rows) + layer.us("attention.decode", two) + layer.us("lm_head", two) +
           layer.us("sampling", two);
  };
  CHECK(toy.us("draft", two) == near(pass_us(eight) + 2 * pass_us(two)));
}

TEST_CASE("each GPU loads its share of offloaded KV over its host link") {
  Toy toy;
  const BatchView batch{.decode_requests = 1, .decode_context_tokens = 9, .loaded_tokens = 1000};
  CHECK_CONTAINS(refusal_of([&] { toy.resolver().price(batch); }), "no CPU tier");
  toy.machine.host_link = {2e10, 0, 0.5};
  toy.settings.block_size = 16;
  toy.settings.kv_offloading_size = 1;
  // A token has 8000 bytes of KV, and the link moves 10,000 in a microsecond.
  CHECK(toy.us("kv.load", batch) == near(800));
  CHECK(toy.us("kv.load", {1, 9}) == -1);
  toy.settings.tensor_parallel_size = 2;
  CHECK(toy.us("kv.load", batch) == near(400));
}

TEST_CASE(
    "a wider layout is fitted, a CPU tier is extrapolated, and neither goes to a source of your "
    "own") {
  for (const std::string keys :
       {"pipeline_parallel_size: 2", "data_parallel_size: 2", "enable_expert_parallel: true",
        "speculative: {num_speculative_tokens: 1, acceptance_length: 1}",
        "kv_offloading_size: 4"}) {
    const ShippedPool pool("qwen3-30b-a3b", keys);
    const BatchView batch{8, 800, {}, 0, 0, pool.settings.kv_offloading_size ? 16 : 0};
    const StepCost cost = CostResolver(pool.machine, pool.model, pool.settings).price(batch);
    CHECK(cost.terms().front().provenance.species() ==
          (pool.settings.kv_offloading_size ? Species::extrapolated : Species::fitted));
    const OwnSource own{"mine",
                        std::make_shared<AnalyticLaw>(pool.machine, pool.model, pool.settings)};
    CHECK_CONTAINS(
        refusal_of([&] { CostResolver(pool.machine, pool.model, pool.settings, nullptr, own); }),
        "'mine' cannot be told of " + keys.substr(0, keys.find(':')));
  }
}

TEST_CASE("a drafter's later passes read no more of a prompt than its window") {
  StepLaw law;
  law.draft_tokens = 3;
  law.drafter.window_prefill.window_tokens = 100;
  law.drafter.attention_decode.s_per_window_token = 1;
  const std::vector<PrefillChunk> prompts{{300, 0}, {30, 20}};
  CHECK(law.seconds({.prefills = prompts})[term::draft] == 2 * (100 + 50));
}

TEST_CASE("the host prepares each of the drafter's passes like a step") {
  Toy toy;
  toy.settings.speculative = {3, 2, "eagle"};
  CHECK(toy.us("host", {2, 3000}) == near((1 + 3) * 400 + 2 * 10));
}

}  // namespace
}  // namespace orrery::test
