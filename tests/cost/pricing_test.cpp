#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "cost/resolver.hpp"
#include "cost/resolver_actor.hpp"
#include "lp/runtime/random.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/deployment.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

/// A resolver actor, asked directly.
class Desk : public Post {
 public:
  explicit Desk(const DeploymentDocuments& documents)
      : actor_(make_resolver_actor([documents] {
          return std::make_unique<CostResolver>(read_machine_spec(documents.machine),
                                                read_model_shape(documents.model),
                                                read_engine_settings(documents.engine_settings));
        })) {}

  Ask ask() {
    return [this](const Frame& frame) {
      actor_->receive(caller, frame, *this);
      return std::exchange(reply_, {});
    };
  }

 private:
  static constexpr Address caller = 7;

  void send(Address to, FrameView frame) override {
    reply_ = to == caller ? Frame(frame.begin(), frame.end()) : Frame();
  }
  void remind_after(std::chrono::milliseconds /*delay*/) override {}

  std::unique_ptr<Actor> actor_;
  Frame reply_;
};

/// From 1 to 2^bits, with small numbers as likely as large ones.
std::int64_t draw(Random& random, int bits) {
  const std::uint64_t limit = std::uint64_t{1} << (random() % (bits + 1));
  return static_cast<std::int64_t>(1 + random() % limit);
}

BatchView draw_decodes(Random& random) {
  const std::int64_t requests = draw(random, 11);
  return {requests, requests * draw(random, 15) + draw(random, 8)};
}

void check_single_step(const CostResolver& resolver, const PricePlan& sent,
                       const BatchView& batch) {
  const StepCost explained = resolver.price(batch);
  CostTally tally;
  CostTally sent_tally;
  REQUIRE(resolver.plan()->price_ns(batch, tally) == explained.duration_ns());
  REQUIRE(sent.price_ns(batch, sent_tally) == explained.duration_ns());
  REQUIRE(tally == sent_tally);
  REQUIRE(std::reduce(tally.ns_by_term.begin(), tally.ns_by_term.end()) == explained.duration_ns());
  for (const CostTerm& part : explained.terms()) {
    const auto index = std::ranges::find(term::names, part.name) - term::names.begin();
    REQUIRE(std::abs(static_cast<double>(tally.ns_by_term.at(index)) - part.seconds * 1e9) < 1.01);
    REQUIRE(part.provenance == sent.paths().at(tally.steps_by_path[0] == 1 ? 0 : 1));
  }
}

void check_decode_run(const CostResolver& resolver, const PricePlan& plan, Random& random,
                      DecodeRun& run, BatchView batch) {
  const auto steps = static_cast<std::size_t>(draw(random, 6));
  const std::size_t taken = random() % (steps + 1);
  plan.price_decode_run(batch, steps, run);
  REQUIRE(run.durations_ns().size() == steps);
  CostTally at_once;
  plan.tally_decode_run(run, taken, at_once);
  CostTally one_by_one;
  CostTally not_taken;
  for (std::size_t step = 0; step < steps; ++step) {
    REQUIRE(run.durations_ns()[step] == resolver.price(batch).duration_ns());
    plan.price_ns(batch, step < taken ? one_by_one : not_taken);
    batch.decode_context_tokens += batch.decode_requests;
  }
  REQUIRE(at_once == one_by_one);
}

TEST_CASE("a decode step, worked by hand") {
  const Toy toy;
  const BatchView batch{8, 10'000};
  // 120 M weights of 2 bytes; a token moves 0.28 MB of activations and needs 240 Mflop.
  CHECK(toy.us("mlp", batch) == near(20 + roofline_us(240 + 8 * 0.28, 8 * 1.2)));
  // 24 M weights.
  CHECK(toy.us("attention.projection", batch) == near(20 + roofline_us(48 + 8 * 0.088, 8 * 0.24)));
  // 50 M weights.
  CHECK(toy.us("lm_head", batch) == near(1 + roofline_us(100 + 8 * 0.102, 8 * 0.5)));
  // A context token is 8 kB and 40 kflop.
  CHECK(toy.us("attention.decode", batch) == near(10 + 80));
  // In a layer, a token moves 22,400 activations and writes its KV for 1,600 bytes.
  CHECK(toy.us("elementwise", batch) == near(50 + 8 * 0.464));
  CHECK(toy.us("sampling", batch) == near(3 + 8 * 0.6));
  CHECK(toy.us("host", batch) == near(400 + 8 * 10));
  CHECK(toy.us("attention.prefill", batch) == -1);
  CHECK(toy.us("collective.all_reduce", batch) == -1);
}

TEST_CASE("prefill attention is a sum over requests, and the head sees one row for each") {
  const Toy toy;
  const std::vector<PrefillChunk> chunks{{1000, 0}, {10, 4990}};
  const BatchView batch{.prefills = chunks};
  // 500,000 pairs over 1,000 tokens, and 49,950 pairs over 5,000: the first computes for
  // longer than it reads, and the second not. A new token moves 40 kB of queries and outputs.
  CHECK(toy.us("attention.prefill", batch) == near(10 + 100 + 40 + 1010 * 0.04));
  CHECK(toy.us("mlp", batch) == near(20 + roofline_us(240 + 1010 * 0.28, 1010 * 1.2)));
  CHECK(toy.us("lm_head", batch) == near(1 + roofline_us(100 + 2 * 0.102, 2 * 0.5)));
  CHECK(toy.us("attention.decode", batch) == -1);
}

TEST_CASE("FP8 halves the bytes, and the flops' time only where the GPU has FP8 arithmetic") {
  Toy toy;
  const BatchView batch{8, 10'000};
  toy.settings.quantization = "fp8";
  CHECK(toy.us("mlp", batch) == near(20 + roofline_us(120 + 8 * 0.28, 8 * 0.6)));
  CHECK(toy.us("lm_head", batch) == Toy().us("lm_head", batch));
  CHECK(toy.us("attention.decode", batch) == Toy().us("attention.decode", batch));
  // Four casts in a layer, of 7,000 inputs in all, at 3 bytes each.
  CHECK(toy.us("elementwise", batch) == near(90 + 8 * (0.464 + 0.21)));
  toy.machine.device.compute.fp8_flops.reset();
  CHECK(toy.us("mlp", batch) == near(20 + roofline_us(120 + 8 * 0.28, 8 * 1.2)));
  toy.settings.kv_cache_dtype = "fp8";
  CHECK(toy.us("attention.decode", batch) == near(10 + 40));
}

TEST_CASE("tensor parallelism divides the work and pays for all-reduces") {
  Toy toy;
  const BatchView batch{8, 10'000};
  toy.settings.tensor_parallel_size = 2;
  CHECK(toy.us("mlp", batch) == near(20 + roofline_us(120 + 8 * 0.16, 8 * 0.6)));
  // 20 of them, each of 16 kB at 100 kB a microsecond.
  CHECK(toy.us("collective.all_reduce", batch) == near(20 * (5 + 0.16)));
  toy.settings.tensor_parallel_size = 10;
  // Each node sums its two. Then each GPU sends 1.6 x 8 kB to four nodes, at 10 kB a microsecond.
  CHECK(toy.us("collective.all_reduce", batch) == near(20 * (20 + 0.16 + 1.28)));
  // Each GPU still reads a whole KV head.
  CHECK(toy.us("attention.decode", batch) == near(10 + 40));
}

TEST_CASE("a batch is padded, but only up to the largest graph") {
  Toy toy;
  const auto tokens = [&](const BatchView& batch) {
    return std::lround((toy.us("elementwise", batch) - 50) / 0.464);
  };
  const std::vector<std::pair<int, int>> padded{
      {1, 1}, {3, 4}, {5, 8}, {9, 16}, {17, 24}, {256, 256}, {257, 272}, {512, 512}, {513, 513}};
  for (const auto& [requests, size] : padded) {
    CHECK(tokens({requests, 10'000}) == size);
  }
  const PrefillChunk chunk{2, 0};
  CHECK(tokens({9, 10'000, {&chunk, 1}}) == 16);
  toy.settings.worker_rules.graphs_hold_prefills = false;
  CHECK(tokens({9, 10'000, {&chunk, 1}}) == 11);
  toy.settings.worker_rules.graphs_hold_prefills = true;
  toy.settings.max_num_batched_tokens = 12;
  CHECK(tokens({9, 10'000}) == 12);
}

TEST_CASE("async scheduling takes the longer of host and device time") {
  Toy toy;
  const BatchView batch{8, 10'000};
  const double device_s = toy.resolver().price(batch).total_s() - 480e-6;
  toy.settings.async_scheduling = true;
  CHECK(toy.us("host", batch) == -1);
  CHECK(toy.resolver().price(batch).total_s() == near(device_s));
  toy.machine.host.step_s = 2e-3;
  CHECK(toy.us("host", batch) == near(2080 - device_s * 1e6));
  CHECK(toy.resolver().price(batch).duration_ns() == 2'080'000);
}

TEST_CASE("a batch reads the experts that it touches, and skew makes them fewer") {
  Toy toy;
  toy.reshape("experts: {layers: 10, count: 16, active: 4, intermediate_size: 500}");
  // An expert is 1.5 M weights. Each choice moves 6,000 activations. The router has 16,000 weights.
  const auto expected_us = [](double tokens, double touched) {
    return 70 + 0.32 + tokens * (0.48 + 0.02032) + roofline_us(480 * touched, tokens * 0.6);
  };
  CHECK(toy.us("mlp.experts", {1, 1}) == near(expected_us(1, 0.25)));
  CHECK(toy.us("mlp.experts", {2, 2}) == near(expected_us(2, 1 - 0.75 * 0.75)));
  CHECK(toy.us("mlp.experts", {512, 512}) == near(expected_us(512, 1)));
  CHECK(toy.us("mlp", {1, 1}) == -1);
  toy.machine.fitted_law = {.experts_routing_skew = 0.2};
  CHECK(toy.us("mlp.experts", {1, 1}) == near(expected_us(1, 0.25)));
  // Each of three splits multiplies the mean square of the chances by 1 + 0.2 x 0.2.
  CHECK(toy.us("mlp.experts", {2, 2}) == near(expected_us(2, 0.5 - 0.0625 * std::pow(1.04, 3))));
}

TEST_CASE("window layers attend to no more than their window") {
  Toy toy;
  toy.reshape("window_attention: {layers: 5, tokens: 100, kv_heads: 2, head_dim: 100}");
  CHECK(toy.us("attention.decode", {8, 10'000, {}, 800}) == near(10 + 40 + 3.2));
  // Counted token by token, each of which sees half of itself.
  const ChunkAttention law{.window_tokens = 100, .compute_s_per_pair = 1};
  for (const PrefillChunk chunk : {PrefillChunk{50, 0}, {300, 0}, {80, 60}, {7, 5000}}) {
    double pairs = 0;
    for (std::int64_t token = 0; token < chunk.new_tokens; ++token) {
      pairs += std::min(100.0, static_cast<double>(chunk.cached_tokens + token) + 0.5);
    }
    CHECK(law.seconds(chunk) == near(pairs));
  }
}

TEST_CASE("an MLA decode reads one latent for a token, on every GPU") {
  Toy toy;
  toy.reshape("latent_attention: {kv_rank: 450, rope_dim: 50, value_dim: 100}");
  toy.settings.tensor_parallel_size = 2;
  CHECK(toy.us("attention.decode", {8, 10'000}) == near(10 + 100));
  toy.machine.fitted_law = {.latent_floor_s = 3e-6, .latent_s_per_context_token = 1e-9};
  CHECK(toy.us("attention.decode", {8, 10'000}) == near(40 + 100 + 12.5));
}

TEST_CASE("a fitted all-reduce takes the faster of its algorithms") {
  Toy toy;
  toy.machine.device.count_per_node = 8;
  toy.machine.fitted_law = {.ring_latency_s = 4e-6, .pair_bandwidth_ratio = 0.25};
  toy.settings.tensor_parallel_size = 5;
  // Five GPUs have half the bandwidth of eight: a token takes 0.04 us to each other GPU.
  CHECK(toy.us("collective.all_reduce", {8, 8}) == near(20 * (5 + 8 * 4 * 0.04)));
  CHECK(toy.us("collective.all_reduce", {256, 256}) == near(20 * (9 + 256 * 1.6 * 0.04)));
}

TEST_CASE("a step with no graph waits for its launches, and every step for the gap") {
  Toy toy;
  toy.settings.async_scheduling = true;
  toy.machine.fitted_law = {.gap_s = 50e-6, .eager_s_per_kernel = 100e-6};
  CHECK(toy.us("host", {8, 10'000}) == near(50));
  const PrefillChunk chunk{600, 0};
  // Ten kernels in each layer, and the head.
  CHECK(toy.resolver().price({.prefills = {&chunk, 1}}).total_s() * 1e6 == near(50 + 410 + 10'100));
}

TEST_CASE("a fitted law answers outside its range as extrapolated, also within a decode run") {
  Toy toy;
  toy.reshape("window_attention: {layers: 5, tokens: 2000, kv_heads: 2, head_dim: 100}");
  toy.machine.fitted_law = {.max_step_tokens = 100, .max_requests = 8, .max_context_tokens = 1000};
  const CostResolver resolver = toy.resolver();
  const auto species = [&](const BatchView& batch) {
    return resolver.price(batch).terms().front().provenance.species();
  };
  const std::vector<PrefillChunk> chunks{{100, 900}, {101, 0}, {1, 1000}};
  CHECK(species({8, 8000}) == Species::fitted);
  CHECK(species({.prefills = {&chunks[0], 1}}) == Species::fitted);
  for (const BatchView& outside :
       {BatchView{8, 8001}, BatchView{9, 9}, BatchView{0, 0, {&chunks[1], 1}},
        BatchView{0, 0, {&chunks[2], 1}}}) {
    CHECK(species(outside) == Species::extrapolated);
  }
  BatchView batch{8, 7971, {}, 7971, 8};
  DecodeRun run;
  CostTally at_once;
  CostTally one_by_one;
  resolver.plan()->price_decode_run(batch, 10, run);
  resolver.plan()->tally_decode_run(run, 10, at_once);
  for (const std::int64_t duration_ns : run.durations_ns()) {
    CHECK(resolver.plan()->price_ns(batch, one_by_one) == duration_ns);
    batch.decode_window_tokens = batch.decode_context_tokens += 8;
  }
  CHECK(at_once == one_by_one);
  CHECK(at_once.steps_by_path[0] == 4);
  CHECK(resolver.mix({&at_once, 1}).admissible());
}

TEST_CASE("the front end's time grows with the input") {
  CHECK(Toy().resolver().plan()->front_end_ns(500) == 1'500'000);
}

TEST_CASE("having no fitted law is a refusal of every step") {
  const CostResolver resolver = Toy().resolver();
  CHECK(describe(resolver.price({1, 1}).terms().front().provenance) ==
        "refused(fitted_law: no law is fitted for toy) -> analytical (roofline) via analytic_law");
  CostTally tally;
  CHECK_FALSE(resolver.plan()->first_refusal(tally).has_value());
  resolver.plan()->price_ns({1, 1}, tally);
  CHECK(tally.steps() == 1);
  CHECK(resolver.plan()->first_refusal(tally) == "fitted_law: no law is fitted for toy");
  CHECK_FALSE(resolver.mix({&tally, 1}).admissible());

  const PricePlan fitted(resolver.plan()->law(), {{Species::fitted, ""}}, 8);
  CHECK_FALSE(fitted.first_refusal(tally).has_value());
}

TEST_CASE("what the analytic law cannot price is refused") {
  Toy toy;
  SUBCASE("float32") {
    toy.settings.dtype = "float32";
    CHECK_CONTAINS(refusal_of([&] { toy.resolver(); }),
                   "fitted_law: no law is fitted for toy; analytic_law: a machine spec has no "
                   "float32 rate");
  }
  SUBCASE("figures that overflow") {
    toy.machine.device.memory.bandwidth_bytes_per_s = 1e-300;
    CHECK_CONTAINS(refusal_of([&] { toy.resolver(); }), "too extreme");
  }
  SUBCASE("a batch that no engine could form") {
    const PrefillChunk chunk{0, 5};
    CHECK_CONTAINS(refusal_of([&] { toy.resolver().price({}); }), "empty");
    CHECK_CONTAINS(refusal_of([&] { toy.resolver().price({-1, 0}); }), "negative");
    CHECK_CONTAINS(refusal_of([&] { toy.resolver().price({4, 3}); }), "decode context");
    CHECK_CONTAINS(refusal_of([&] { toy.resolver().price({0, 0, {&chunk, 1}}); }), "no new tokens");
  }
}

TEST_CASE("extreme limits give a small plan, and extreme times saturate") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  Toy toy;
  toy.settings.max_num_seqs = toy.settings.max_num_batched_tokens = 1 << 27;
  toy.machine.device.memory.bandwidth_bytes_per_s = 1;
  const auto plan = toy.resolver().plan();
  CHECK(plan->usual_requests() <= 1024);
  const BatchView batch{1 << 27, most - 1};
  CostTally one_by_one;
  CHECK(plan->price_ns(batch, one_by_one) == most);
  CHECK(plan->price_ns(batch, one_by_one) == most);
  CHECK(one_by_one.ns_by_path[0] == most);
  DecodeRun run;
  CostTally at_once;
  plan->price_decode_run(batch, 2, run);
  plan->tally_decode_run(run, 2, at_once);
  CHECK(run.durations_ns()[1] == most);
  CHECK(at_once == one_by_one);
  CHECK_THROWS_AS(plan->tally_decode_run(run, 3, at_once), std::logic_error);
  CHECK_THROWS_AS(plan->price_decode_run({}, 1, run), std::logic_error);
}

TEST_CASE("plans, decode runs and plans that crossed the wire equal the explained cost") {
  Random random(1, "pricing");
  DecodeRun run;
  for (const char* machine : {"h100-sxm", "a100-sxm-80gb", "mi300x"}) {
    for (const char* pool : {"{tensor_parallel_size: 8, async_scheduling: true}",
                             "{tensor_parallel_size: 2, async_scheduling: false, max_num_seqs: 20}",
                             "{quantization: fp8, kv_cache_dtype: fp8, async_scheduling: true}"}) {
      INFO(std::string(machine), " with ", std::string(pool));
      const DeploymentDocuments documents = documents_for("llama-3.1-8b", machine, pool);
      const CostResolver resolver(read_machine_spec(documents.machine),
                                  read_model_shape(documents.model),
                                  read_engine_settings(documents.engine_settings));
      const auto sent = fetch_plan(Desk(documents).ask());
      for (int round = 0; round < 100; ++round) {
        std::vector<PrefillChunk> chunks(random() % 4);
        for (PrefillChunk& chunk : chunks) {
          chunk = {draw(random, 14), draw(random, 16) - 1};
        }
        BatchView batch = chunks.empty() || random() % 2 == 0 ? draw_decodes(random) : BatchView{};
        batch.prefills = chunks;
        check_single_step(resolver, *sent, batch);
        check_decode_run(resolver, round % 2 == 0 ? *sent : *resolver.plan(), random, run,
                         draw_decodes(random));
      }
      CHECK(sent->front_end_ns(777) == resolver.plan()->front_end_ns(777));
    }
  }
}

TEST_CASE("in every layout, the plan equals the explained cost") {
  Random random(2, "layouts");
  DecodeRun run;
  for (const std::string layout :
       {"pipeline_parallel_size: 5, tensor_parallel_size: 2", "data_parallel_size: 4",
        "data_parallel_size: 16, enable_expert_parallel: true",
        "speculative: {num_speculative_tokens: 3, acceptance_length: 2}, data_parallel_size: 2",
        "tensor_parallel_size: 2"}) {
    INFO(layout);
    const DeploymentDocuments documents =
        documents_for("qwen3-30b-a3b", "h100-sxm", "{kv_offloading_size: 9, " + layout + "}");
    const CostResolver resolver(read_machine_spec(documents.machine),
                                read_model_shape(documents.model),
                                read_engine_settings(documents.engine_settings));
    Desk desk(documents);
    const auto sent = fetch_plan(desk.ask());
    for (int round = 0; round < 30; ++round) {
      BatchView batch = draw_decodes(random);
      batch.loaded_tokens = round % 3 == 0 ? draw(random, 12) : 0;
      batch.group_tokens = round % 2 == 0 ? 4 * batch.decode_requests + draw(random, 14) : 0;
      check_decode_run(resolver, *sent, random, run, batch);
      const PrefillChunk chunk{draw(random, 13), draw(random, 15)};
      batch.prefills = {&chunk, random() % 2};
      check_single_step(resolver, *sent, batch);
      REQUIRE(price_step(desk.ask(), batch).total_s() == resolver.price(batch).total_s());
    }
  }
}

TEST_CASE("a decode run stays exact as the device overtakes the host") {
  Toy toy;
  toy.settings.async_scheduling = true;
  toy.machine.host.step_s = 430e-6;
  const CostResolver resolver = toy.resolver();
  DecodeRun run;
  resolver.plan()->price_decode_run({8, 8}, 500, run);
  CHECK(run.durations_ns().front() == 510'000);
  CHECK(run.durations_ns().back() > 510'000);
  for (std::int64_t step = 0; step < 500; ++step) {
    REQUIRE(run.durations_ns()[step] == resolver.price({8, 8 * (step + 1)}).duration_ns());
  }
}

TEST_CASE("the resolver actor prices steps and gathers the mix") {
  Desk desk(documents_for("llama-3.1-70b", "h100-sxm", "tensor_parallel_size: 8"));
  const auto plan = plan_for("llama-3.1-70b", "h100-sxm", "tensor_parallel_size: 8");
  const PrefillChunk chunk{300, 2000};
  const BatchView batch{5, 9000, {&chunk, 1}};
  std::vector<CostTally> tallies(3);
  const std::int64_t step_ns = plan->price_ns(batch, tallies[0]);
  plan->price_ns(batch, tallies[2]);

  const StepCost cost = price_step(desk.ask(), batch);
  CHECK(cost.duration_ns() == step_ns);
  CHECK(cost.terms().front().provenance == plan->paths().front());
  CostMix expected;
  expected.add(tallies[0], plan->paths());
  expected.add(tallies[2], plan->paths());
  CHECK(gather_mix(desk.ask(), tallies) == expected);
  CHECK(expected.total_ns == 2 * static_cast<double>(step_ns));
  CHECK(gather_mix(desk.ask(), {}) == CostMix{});
}

TEST_CASE("the resolver actor replies to what it cannot answer, and goes on") {
  DeploymentDocuments documents = documents_for("llama-3.1-8b", "h100-sxm", "");
  Desk desk(documents);
  CHECK_CONTAINS(refusal_of([&] { price_step(desk.ask(), {}); }), "the batch is empty");
  const Ask garble = [&](const Frame& /*frame*/) { return desk.ask()(Frame(8, '\x7f')); };
  CHECK_THROWS_AS(fetch_plan(garble), std::runtime_error);
  const CostTally foreign{.steps_by_path = {0, 0, 0, 1}};
  CHECK_THROWS_AS(gather_mix(desk.ask(), {&foreign, 1}), std::runtime_error);
  CHECK(fetch_plan(desk.ask())->front_end_ns(1) > 0);

  documents.machine.erase("device");
  CHECK_CONTAINS(refusal_of([&] { fetch_plan(Desk(documents).ask()); }), "device");
}

TEST_CASE("the share of experts that is read follows its formula, whatever was asked before") {
  for (const std::int64_t tokens : {0, 1, 65, 1, 129, 65}) {
    for (const double chance : {0.01, 0.02, 0.01}) {
      ExpertsLaw law;
      law.chances.fill(chance);
      CHECK(law.touched_share(tokens) == doctest::Approx(1 - std::pow(1 - chance, tokens)));
    }
  }
}

}  // namespace
}  // namespace orrery::test
