#include <doctest/doctest.h>

#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

/// The times of a split deployment, in nanoseconds, from its spec and its price plans.
struct SplitTimes {
  explicit SplitTimes(const Simulated& run)
      : decode(run.deployment.pools.at(0)), prefill(run.deployment.pools.at(1)) {}

  static std::int64_t step(const Pool& pool, std::int64_t context,
                           const std::vector<PrefillChunk>& prefills) {
    CostTally unused;
    return pool.plan->price_ns({prefills.empty() ? 1 : 0, context, prefills}, unused);
  }
  std::int64_t relay() const { return Time::from_seconds(prefill.machine.router_relay_s).ns(); }
  std::int64_t latency() const {
    return Time::from_seconds(prefill.machine.inter_node.link_latency_s).ns();
  }
  /// A token of Llama-3.1-8B has 32 layers of 8 keys and 8 values, each of 128 two-byte numbers.
  std::int64_t on_link(double tokens, double gpus) const {
    const double derate = prefill.machine.fitted_law.value().kv_transfer_derate;
    const double bytes = tokens * 32 * 16 * 128 * 2;
    return Time::from_seconds(bytes / gpus / (50e9 * derate)).ns();
  }
  /// Asking, answering, and posting the transfers of 32 layers.
  std::int64_t overhead() const {
    return 2 * latency() +
           Time::from_seconds(32 * decode.machine.fitted_law.value().kv_transfer_s_per_layer).ns();
  }

  const Pool& decode;
  const Pool& prefill;
};

/// On two kinds of machine, so that the KV crosses the network.
std::string split_pools(const std::string& prefill, const std::string& decode) {
  return fmt::format(
      "engines:\n  p: {{role: prefill, async_scheduling: false, block_size: 16, {}}}\n"
      "  d: {{role: decode, machine: h200-sxm, async_scheduling: false, block_size: 16, {}}}\n",
      prefill, decode);
}

doctest::Approx near_ns(std::int64_t ns) {
  return doctest::Approx(static_cast<double>(ns)).epsilon(1e-7);
}

TEST_CASE("a split request is prefilled, routed again, moved over the narrower side, and decoded") {
  const ScratchFolder folder;
  for (const auto& [prefill_gpus, decode_gpus] : {std::pair(1, 1), {4, 2}, {2, 4}}) {
    const Simulated run =
        simulate(trace_topology(folder, "0,1600,2\n") +
                 split_pools(fmt::format("tensor_parallel_size: {}", prefill_gpus),
                             fmt::format("tensor_parallel_size: {}", decode_gpus)));
    const SplitTimes times(run);
    const std::int64_t transfer =
        times.overhead() + times.on_link(1600, std::min(prefill_gpus, decode_gpus));
    const std::int64_t ttft = 5 * times.relay() + times.prefill.plan->front_end_ns(1600) +
                              SplitTimes::step(times.prefill, 0, {{1600, 0}}) +
                              times.decode.plan->front_end_ns(1600) + transfer +
                              SplitTimes::step(times.decode, 0, {{1, 1599}});
    CHECK(run.records.at(0).ttft->ns() == near_ns(ttft));
    CHECK(run.records.at(0).tpot->ns() == SplitTimes::step(times.decode, 1601, {}));
    CHECK(run.totals.transferred_tokens == 1600);
    CHECK(run.totals.transfer_ns == near_ns(transfer));
  }
}

TEST_CASE("KV moves over NVLink if all the split pools fit in one node or rack") {
  const ScratchFolder folder;
  const auto transfer_ms = [&](const std::string& machine, int replicas) {
    const Simulated run =
        simulate(trace_topology(folder, "0,16000,2\n") +
                 fmt::format("engines:\n  p: {{role: prefill, machine: {0}, replicas: {1}}}\n"
                             "  d: {{role: decode, machine: {0}}}\n",
                             machine, replicas));
    return static_cast<double>(run.totals.transfer_ns) / 1e6;
  };
  // 2.1 GB take 42 ms at the peak of the network, 4.7 ms at that of NVLink 4 and 2.3 ms on
  // NVLink 5.
  CHECK(transfer_ms("h100-sxm", 7) > 4.6);
  CHECK(transfer_ms("h100-sxm", 7) < 15);
  CHECK(transfer_ms("h100-sxm", 8) > 42);
  CHECK(transfer_ms("gb200", 71) < 8);
  CHECK(transfer_ms("gb200", 72) > 42);
}

TEST_CASE("a request is retried or fails, and no KV is left, whenever its other half is lost") {
  const ScratchFolder folder;
  const std::string pools = trace_topology(folder, "0,16000,30\n") + "metrics: {interval: 1s}\n" +
                            split_pools("replicas: 2", "replicas: 2");
  const Simulated whole = simulate(pools);
  const SplitTimes times(whole);
  // The last byte leaves about one step before the first token.
  const std::int64_t first_token_ns = whole.records.at(0).ttft->ns();
  const std::int64_t sent_ns = first_token_ns - SplitTimes::step(times.decode, 0, {{1, 15999}});
  const std::int64_t sending_ns = sent_ns - times.on_link(16000, 1) / 2;
  const std::int64_t queued_ns =
      sent_ns - times.on_link(16000, 1) - times.decode.plan->front_end_ns(16000) / 2;
  const auto with_loss = [&](const char* replica, std::int64_t at_ns, const char* requests) {
    const Simulated run =
        simulate(pools + fmt::format("failures: [{{replica: {}, at: {}ns, requests: {}}}]", replica,
                                     at_ns, requests));
    for (const auto& [lp, sample] : run.last_scrape.targets) {
      CHECK(sample->counts.used_blocks == 0);
    }
    REQUIRE(run.records.size() == 1);
    return std::pair(run.records[0].ending.outcome, run.number("retries"));
  };
  for (const char* const replica : {"p-0", "d-0"}) {
    for (const std::int64_t at_ns : {queued_ns, sending_ns}) {
      CHECK(with_loss(replica, at_ns, "retry") == std::pair(Outcome::completed, 1.0));
      CHECK(with_loss(replica, at_ns, "fail") == std::pair(Outcome::replica_lost, 0.0));
    }
  }
  // Once the KV has moved, only the decode replica matters.
  CHECK(with_loss("p-0", first_token_ns, "fail") == std::pair(Outcome::completed, 0.0));
  CHECK(with_loss("d-0", first_token_ns, "retry") == std::pair(Outcome::completed, 1.0));
}

TEST_CASE("a prefill replica that is scaled down keeps its GPU until its KV has moved") {
  const ScratchFolder folder;
  // The decode pool has room for one request at a time, so p-1 holds the second for seconds.
  const Simulated run = simulate(
      trace_topology(folder, "0,1000,500\n0.001,1000,1\n") +
      split_pools("replicas: 2, autoscale: {max_replicas: 2, target_outstanding: 9, period: 100ms, "
                  "startup_delay: 0s, scale_down_delay: 0s}",
                  "num_gpu_blocks_override: 100"));
  const double held_s = run.record_of(0).ended_at.seconds();
  REQUIRE(held_s > 2);
  const double hours = as_number(run.summary.at("gpu_hours_by_pool").at("p")).value();
  CHECK(hours * 3600 - run.number("duration") == doctest::Approx(held_s).epsilon(0.01));
}

TEST_CASE("SGLang takes KV into a pipeline only from one with as many stages") {
  const ScratchFolder folder;
  const auto pools = [&](int prefill_stages, int decode_stages) {
    return trace_topology(folder, "0,100,2\n") +
           split_pools(fmt::format("engine: sglang, pipeline_parallel_size: {}", prefill_stages),
                       fmt::format("engine: sglang, pipeline_parallel_size: {}", decode_stages));
  };
  CHECK(simulate(pools(2, 2)).number("completed") == 1);
  CHECK(simulate(pools(2, 1)).number("completed") == 1);
  CHECK_CONTAINS(topology_refusal(pools(1, 2)), "which sglang refuses");
}

TEST_CASE("transfers queue on the sender's link and on the receiver's") {
  const ScratchFolder folder;
  // Both prompts end at one instant, in one step or on two replicas.
  const std::string two_prompts = trace_topology(folder, "0,16000,1\n0,16000,1\n");
  const Simulated fan_in =
      simulate(two_prompts + split_pools("replicas: 2", "api_server_count: 2"));
  const SplitTimes times(fan_in);
  const std::int64_t alone = times.overhead() + times.on_link(16000, 1);
  CHECK(fan_in.totals.transfer_ns == near_ns(2 * alone + times.on_link(16000, 1)));

  const Simulated fan_out = simulate(trace_topology(folder, "0,8000,1\n0,16000,1\n0,16000,1\n") +
                                     split_pools("max_num_batched_tokens: 32000", "replicas: 3"));
  CHECK(fan_out.record_of(2).ttft->ns() - fan_out.record_of(1).ttft->ns() ==
        near_ns(times.on_link(16000, 1)));
}

TEST_CASE("prefill holds its blocks until decode has room and the KV has moved") {
  const ScratchFolder folder;
  // Each side has blocks for one request. The first keeps the decode replica's for long.
  const std::string blocks = "num_gpu_blocks_override: 150, max_model_len: 2000";
  const Simulated run = simulate(trace_topology(folder, "0,1600,300\n0,1600,1\n0,1600,1\n") +
                                 split_pools(blocks, blocks));
  const SplitTimes times(run);
  const std::int64_t transfer = times.overhead() + times.on_link(1600, 1);
  const std::int64_t last_token = SplitTimes::step(times.decode, 0, {{1, 1599}});
  const std::int64_t first_end = run.record_of(0).ended_at.ns();
  CHECK(run.record_of(1).ended_at.ns() == near_ns(first_end + transfer + last_token));
  CHECK(run.record_of(2).ended_at.ns() ==
        near_ns(first_end + transfer + times.latency() +
                SplitTimes::step(times.prefill, 0, {{1600, 0}}) + 2 * times.relay() +
                times.decode.plan->front_end_ns(1600) + transfer + last_token));
}

TEST_CASE("a request that only the decode pool must reject gives its prefill blocks back") {
  const ScratchFolder folder;
  const Simulated run =
      simulate(trace_topology(folder, "0,1600,900\n0,1600,2\n") +
               split_pools("num_gpu_blocks_override: 150", "max_model_len: 2000"));
  CHECK(run.record_of(0).ending.outcome == Outcome::exceeds_max_model_len);
  CHECK(run.record_of(1).ending.outcome == Outcome::completed);
}

TEST_CASE("what the decode replica has cached is not moved again") {
  const Simulated run = simulate(std::string(small_fleet) +
                                 "traffic: {requests: 3, concurrency: 1, prefix_tokens: 800, "
                                 "input_tokens: 160, output_tokens: 2}\n" +
                                 split_pools("", ""));
  CHECK(run.totals.transferred_tokens == 800 + 3 * 160);
  CHECK(run.number("prefix_cache_hit_tokens") == 2 * 800);
}

TEST_CASE("a decode replica counts its own hits, which the summary leaves out") {
  const std::string topology = std::string(small_fleet) +
                               "traffic: {requests: 3, concurrency: 1, prefix_tokens: 800, "
                               "input_tokens: 160, output_tokens: 2}\n" +
                               split_pools("enable_prefix_caching: false", "");
  Cluster cluster(parse_document(topology, "t.yaml"), {.threads = 1});
  const RunResult result = cluster.run({.lps = {.on_scrape = [](const Scrape& /*scrape*/) {}}});
  REQUIRE(result.last_scrape.targets.size() == 2);
  for (const Scrape::Target& target : result.last_scrape.targets) {
    const bool decodes = cluster.network().name(target.replica) == "d-0";
    CHECK(target.sample->counts.totals.queried_tokens == (decodes ? 3 * 960 : 0));
    CHECK(target.sample->counts.totals.hit_tokens == (decodes ? 2 * 800 : 0));
  }
  CHECK(result.engines.totals.queried_tokens == 0);
  CHECK(result.engines.totals.hit_tokens == 0);
}

}  // namespace
}  // namespace orrery::test
