#include <doctest/doctest.h>

#include "lp/roles.hpp"
#include "tests/cluster/simulated.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

bool has_head_start(const std::string& yaml, const ClusterOptions& options = {}) {
  const Cluster cluster(parse_document(yaml, "t.yaml"), options);
  return std::ranges::any_of(cluster.network().channels(), [](const Channel& channel) {
    return channel.from == router_lp && channel.lookahead > Time::from_seconds(1e-3);
  });
}

TEST_CASE("a pool has a head start only in a cycle, and if the router sends it only requests") {
  const auto has = [](const std::string& traffic, const std::string& keys,
                      const ClusterOptions& options = {}) {
    return has_head_start(
        fmt::format("{}traffic: {{requests: 9, {}}}\n{}", small_fleet, traffic, keys), options);
  };
  const std::string reads_load = "router: {policy: least-outstanding}";
  CHECK(has("rate: 9", reads_load));
  CHECK(has("concurrency: 9", ""));
  CHECK_FALSE(has("rate: 9", ""));
  CHECK_FALSE(has("rate: 9", reads_load, {.control_file = "unused"}));
  CHECK_FALSE(has("concurrency: 9, timeout: 1s", ""));
  CHECK_FALSE(has("concurrency: 9, warmup: 1s", ""));
  CHECK_FALSE(has("concurrency: 9", "engines: {p: {role: prefill}, d: {role: decode}}"));
}

/// Many requests come at once, or just as the router hears of a rejection. Many are too long or
/// empty, and the pools' names sort on both sides of "traffic" and "router".
std::string drawn_topology(Dice& dice, const ScratchFolder& folder) {
  std::string rows = "arrived_at,num_prefill_tokens,num_decode_tokens\n";
  for (std::int64_t row = 0, tick = 0; row < 150; ++row) {
    tick += dice.one_of({0, 0, 1, 5, 6, 300});
    rows += fmt::format("{}e-4,{},{}\n", tick, dice.one_of({0, 40, 700, 3000, 9000}),
                        dice.one_of({1, 2, 30}));
  }
  const auto pool = [&] {
    return fmt::format(
        "{{replicas: {}, max_model_len: {}, {}}}", dice.one_of({1, 3, 11}),
        dice.one_of({1024, 4096}),
        dice.one_of({"max_num_seqs: 4", "api_server_count: 2", "async_scheduling: false",
                     "engine: sglang", "data_parallel_size: 2", "pipeline_parallel_size: 2",
                     "machine: a100-sxm-80gb"}));
  };
  const bool is_closed = dice.one_in(3);
  const char* const policy =
      is_closed && dice.one_in(2)
          ? "round-robin"
          : dice.one_of({"least-outstanding", "power-of-two", "prefix-aware"});
  const std::string first = pool();
  const std::string second = pool();
  // Its pool then has no head start, and the router sends its requests to the other as well.
  const char* const outage =
      dice.one_in(3) ? "failures: [{replica: z-0, at: 100ms, returns_at: 400ms}]" : "";
  return fmt::format(
      "{}traffic: {{trace: '{}'{}}}\nrouter: {{policy: {}, dp_aware: {}, signal_delay: 500us}}\n"
      "engines: {{a: {}, z: {}}}\nmetrics: {{interval: 70ms}}\n{}",
      small_fleet, folder.write("trace.csv", rows), is_closed ? ", concurrency: 7" : "", policy,
      dice.one_in(2), first, second, outage);
}

void check_same_without_head_start(const std::string& yaml, std::uint64_t seed) {
  CAPTURE(yaml);
  const ScratchFolder folder;
  // A run that can be steered has none, and its replicas reject requests themselves.
  const Simulated expected = simulate_with(yaml, {.control_file = folder.path("control")});
  const Simulated run = simulate(yaml, 1 + seed % 2, seed % 3 != 0);
  REQUIRE(has_head_start(yaml));
  REQUIRE(expected.number("failed") > 20);
  REQUIRE(fingerprint(run) == fingerprint(expected));
  REQUIRE(run.clock.time == expected.clock.time);
}

TEST_CASE("a head start changes no result, even among requests that are rejected together") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const ScratchFolder folder;
    Dice dice(seed);
    check_same_without_head_start(drawn_topology(dice, folder), seed);
  }
}

TEST_CASE(
    "nor does it change conversations that outgrow the context, or a fleet with long leases") {
  for (const int replicas : {5, 1000}) {
    check_same_without_head_start(
        fmt::format("{}traffic: {{requests: 3000, rate: 900, turns: 4, think_time: 10ms, "
                    "input_tokens: {{mean: 300, cv: 1}}, output_tokens: 5}}\n"
                    "router: {{policy: least-outstanding}}\n"
                    "engines: {{a: {{replicas: {}, max_model_len: 1024}}}}",
                    small_fleet, replicas),
        1);
  }
}

}  // namespace
}  // namespace orrery::test
