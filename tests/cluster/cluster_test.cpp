#include "cluster/cluster.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/summary.hpp"
#include "cluster/topology/overrides.hpp"
#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

TEST_CASE("latencies count from the client's send, through the relays and the front-end queue") {
  const ScratchFolder folder;
  // One seat, so that each request's steps can be added up by hand.
  const Simulated run = simulate(trace_topology(folder, "0,100,3\n0,200,1\n") +
                                 "engines: {e: {max_num_seqs: 1, async_scheduling: false}}");
  const Pool& pool = run.deployment.pools[0];
  const auto step_ns = [&](std::int64_t context, const std::vector<PrefillChunk>& prefills) {
    CostTally unused;
    return pool.plan->price_ns({prefills.empty() ? 1 : 0, context, prefills}, unused);
  };
  const std::int64_t relay_ns = Time::from_seconds(pool.machine.router_relay_s).ns();
  const std::int64_t first_ttft =
      3 * relay_ns + pool.plan->front_end_ns(100) + step_ns(0, {{100, 0}});
  const std::int64_t decode_ns = step_ns(101, {}) + step_ns(102, {});
  const std::int64_t queue_ns = step_ns(0, {{100, 0}}) + decode_ns -
                                (pool.plan->front_end_ns(200) - pool.plan->front_end_delay_ns());
  const std::int64_t second_ttft = first_ttft + decode_ns + step_ns(0, {{200, 0}});
  REQUIRE(run.records.size() == 2);
  CHECK(run.records[0].ttft->ns() == first_ttft);
  CHECK(run.records[0].e2el->ns() == first_ttft + decode_ns);
  CHECK(run.records[1].ttft->ns() == second_ttft);
  CHECK(run.records[1].ending.queue_time.ns() == queue_ns);
  CHECK_FALSE(run.records[1].tpot);

  const auto near = [](double ns) { return doctest::Approx(ns / 1e6).epsilon(1e-6); };
  CHECK(run.number("mean_tpot_ms") == near(static_cast<double>(decode_ns) / 2));
  CHECK(run.number("mean_itl_ms") == near(static_cast<double>(decode_ns) / 2));
  CHECK(run.number("median_ttft_ms") == near(static_cast<double>(first_ttft + second_ttft) / 2));
  CHECK(run.number("std_ttft_ms") == near(static_cast<double>(second_ttft - first_ttft) / 2));
  CHECK(run.number("duration") == Time::from_ns(second_ttft).seconds());
  CHECK(run.number("total_token_throughput") == doctest::Approx(304 / run.number("duration")));
  CHECK(run.number("engine_steps") == 4);
}

TEST_CASE("failed requests are counted by reason, miss the SLO, and add no statistic") {
  const ScratchFolder folder;
  const std::string rest =
      "engines: {e: {max_model_len: 500, block_size: 16, num_gpu_blocks_override: 11}}\n"
      "slo: {tpot: 1ns, ttft: 1h}";
  const Simulated run =
      simulate(trace_topology(folder, "0,10,0\n0,490,11\n0,161,1\n0,10,1\n0,10,2\n") + rest);
  CHECK(to_yaml(run.summary.at("failures")) ==
        "no_tokens: 1\nexceeds_max_model_len: 1\nexceeds_kv_cache: 1\n");
  CHECK(run.number("completed") == 2);
  CHECK(run.number("total_input_tokens") == 20);
  // A request of one token has no TPOT to miss by.
  CHECK(run.number("slo_attainment") == 0.2);
  CHECK(run.summary.at("slo_met").text() == "false");
  CHECK(run.number("request_goodput") == doctest::Approx(1 / run.number("duration")));

  const Simulated none = simulate(trace_topology(folder, "0,10,0\n"));
  for (const char* const key :
       {"mean_ttft_ms", "p99_itl_ms", "request_goodput", "slo_attainment"}) {
    CHECK(none.summary.at(key).is_null());
  }
}

TEST_CASE("a closed loop sends each request as another ends") {
  const Simulated run = simulate(std::string(small_fleet) +
                                 "traffic: {requests: 30, concurrency: 4, input_tokens: 50, "
                                 "output_tokens: {min: 2, max: 40}}\nengines: {e: {replicas: 2}}");
  REQUIRE(run.records.size() == 30);
  for (const RequestRecord& record : run.records) {
    const std::uint64_t id = record.ending.request.id;
    CHECK(record.ending.request.sent_at == (id < 4 ? Time() : run.records[id - 4].ended_at));
    CHECK(record.replica == first_pool_class + id % 2);
  }
  const Simulated timed =
      simulate(std::string(small_fleet) + "traffic: {duration: 3s, concurrency: 1}");
  CHECK(timed.records.back().ending.request.sent_at <= Time::from_seconds(3));
  CHECK(timed.records.back().ended_at > Time::from_seconds(3));
}

TEST_CASE("the router learns of an ending only after the signal delay") {
  const ScratchFolder folder;
  // The second request is over long before the third is sent; the first is not.
  const auto third_replica = [&](const std::string& delay) {
    const Simulated run = simulate(trace_topology(folder, "0,10,2000\n0,10,1\n1,10,1\n") +
                                   "engines: {e: {replicas: 2}}\n"
                                   "router: {policy: least-outstanding, signal_delay: " +
                                   delay + "}");
    const auto third = std::ranges::find(
        run.records, 2, [](const RequestRecord& record) { return record.ending.request.id; });
    return third->replica - first_pool_class;
  };
  CHECK(third_replica("1ms") == 1);
  CHECK(third_replica("1s") == 0);
}

TEST_CASE("open-loop round-robin streams many requests with each grant") {
  const Simulated run = simulate(std::string(small_fleet) +
                                 "traffic: {requests: 8000, rate: 30, output_tokens: 20}\n"
                                 "engines: {e: {replicas: 2}}");
  CHECK(run.clock.messages == 3 * 8000);
  CHECK(run.clock.grants < 80);
  CHECK(run.clock.recoveries == 0);
}

TEST_CASE("all of a topology's errors come at once, in order of line") {
  const std::string message = topology_refusal(
      "model: lama-3.1-8b\nmachine: h100-sxm\ntraffic: {requests: 5, rate: 0}\n"
      "engines:\n  main:\n    replica: 2\n    joins_at: soon\nslo: {ttft: 500}\nserch: {}\n");
  std::size_t position = 0;
  for (const char* const part :
       {"t.yaml:1:", "'llama-3.1-8b'", "t.yaml:3: traffic.rate cannot be '0'",
        "t.yaml:6: unknown key 'engines.main.replica'", "Did you mean 'replicas'?",
        "t.yaml:7: engines.main.joins_at cannot be", "t.yaml:8: slo.ttft", "with a unit",
        "t.yaml:9: unknown key 'serch'"}) {
    position = message.find(part, position);
    REQUIRE_MESSAGE(position != std::string::npos, std::string(part), " in: ", message);
  }
}

TEST_CASE("a topology that cannot be meant is refused by cause") {
  const auto with = [](const std::string& keys) {
    return topology_refusal(small_fleet + std::string("traffic: {requests: 1}\n") + keys);
  };
  CHECK_CONTAINS(with("version: 2"), "needs a newer Orrery");
  CHECK_CONTAINS(with("engines: {replicas: 2}"), "engines names no pool");
  CHECK_CONTAINS(with("engines: {a: {replicas: 1000000000}}"), "at most 99997");
  CHECK_CONTAINS(with("engines: {a: {replicas: 60000}, b: {replicas: 60000}}"),
                 "at most 100000 LPs");
  CHECK_CONTAINS(with("router: {signal_delay: 0s}"), "at least 1ns");
  CHECK_CONTAINS(with("slo: {attainment: 0.5}"), "slo has no bound");
  CHECK_CONTAINS(topology_refusal(small_fleet), "there is no traffic");
}

TEST_CASE("--set reaches any key, in either spelling, and adds no pool by accident") {
  Node topology = parse_document("engines: {my-pool: {max-num-seqs: 8}}\ntraffic: {rate: 1}", "f");
  apply_assignment(topology, "engines.my-pool.max_num_seqs=16");
  apply_assignment(topology, "traffic={trace: a=b.csv}");
  apply_assignment(topology, "slo.ttft=1s");
  CHECK(
      to_yaml(topology) ==
      "engines:\n  my-pool:\n    max-num-seqs: 16\ntraffic:\n  trace: a=b.csv\nslo:\n  ttft: 1s\n");
  CHECK(base_folder_of(topology.at("traffic").at("trace")) == ".");
  const auto refused = [&](const std::string& assignment) {
    return refusal_of([&] { apply_assignment(topology, assignment); });
  };
  CHECK_CONTAINS(refused("engines.my-poll.replicas=2"), "Did you mean 'my-pool'?");
  CHECK_CONTAINS(refused("slo.ttft.unit=ms"), "not a map");
  apply_assignment(topology, "engines=null");
  apply_assignment(topology, "engines.spare={replicas: 2}");
  CHECK(pool_names(topology) == std::vector<std::string>{"main", "spare"});
  apply_assignment(topology, "engines.main=null");
  CHECK(pool_names(topology) == std::vector<std::string>{"spare"});
  CHECK_CONTAINS(refused("seed"), "not a dotted key and a value");
}

}  // namespace
}  // namespace orrery::test
