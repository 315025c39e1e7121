#include <doctest/doctest.h>

#include <cmath>

#include "tests/cluster/simulated.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

constexpr const char* late_signal = "router: {signal_delay: 50ms}\n";
constexpr double late_signal_s = 0.05;

double relay_s_of(const Simulated& run) {
  return run.deployment.machine.router_relay_s;
}

doctest::Approx about_seconds(double seconds) {
  return doctest::Approx(seconds).epsilon(1e-9);
}

TEST_CASE("a lost replica's requests start again elsewhere, and count from their first send") {
  const ScratchFolder folder;
  const std::string yaml =
      trace_topology(folder, "0,100,500\n") + late_signal + "engines: {e: {replicas: 2}}\n";
  const Simulated calm = simulate(yaml);
  const Simulated run = simulate(yaml + "failures: [{replica: e-0, at: 1s}]");
  REQUIRE(run.records.size() == 1);
  // It is at the router again when the loss is heard of, and had first been there after one relay.
  const double wasted_s = 1 + late_signal_s - relay_s_of(run);
  CHECK(run.records[0].ttft->seconds() ==
        about_seconds(calm.records[0].ttft->seconds() + wasted_s));
  CHECK(run.records[0].e2el->seconds() ==
        about_seconds(calm.records[0].e2el->seconds() + wasted_s));
  CHECK(run.records[0].replica == first_pool_class + 1);
  CHECK(run.number("retries") == 1);
  CHECK(run.number("gpu_hours") * 3600 == about_seconds(1 + run.number("duration")));

  // An outage after the last ending neither happens nor keeps the run going.
  const Simulated late = simulate(yaml + "failures: [{replica: e-0, at: 1h, returns_at: 2h}]");
  CHECK(fingerprint(late) == fingerprint(calm));
  CHECK(late.clock.time == calm.clock.time);
}

TEST_CASE("the router sends requests to a lost replica until it hears of the loss") {
  const ScratchFolder folder;
  const Simulated run =
      simulate(trace_topology(folder, "0,9,500\n0,9,1\n1.04,9,1\n1.04,9,1\n1.06,9,1\n1.06,9,1\n") +
               late_signal +
               "engines: {e: {replicas: 2}}\nfailures: [{replica: e-0, at: 1s, requests: fail}]");
  CHECK(to_yaml(run.summary.at("failures")) == "replica_lost: 2\n");
  CHECK(run.record_of(0).ended_at.seconds() == about_seconds(1 + relay_s_of(run)));
  CHECK(run.record_of(2).ended_at.seconds() == about_seconds(1.04 + 3 * relay_s_of(run)));
  CHECK(run.number("retries") == 0);
}

TEST_CASE("requests wait for a replica that returns, and its cache is then cold") {
  const std::string yaml =
      std::string(small_fleet) + late_signal +
      "traffic: {requests: 4, rate: 1, burstiness: inf, prefix_tokens: 64, input_tokens: 10, "
      "output_tokens: 2}\n";
  const Simulated run =
      simulate(yaml + "failures: [{replica: main-0, at: 2.5s, returns_at: 3.5s}]");
  for (const std::uint64_t id : {0, 1, 2, 3}) {
    CHECK(run.record_of(id).ending.cached_tokens == (id % 2 == 0 ? 0 : 64));
  }
  CHECK(run.record_of(2).ttft->seconds() ==
        about_seconds(run.record_of(0).ttft->seconds() + 0.5 + late_signal_s - relay_s_of(run)));
  CHECK(run.number("gpu_hours") * 3600 == about_seconds(run.number("duration") - 1));

  const Simulated hopeless = simulate(yaml + "failures: [{replica: main-0, at: 2.5s}]");
  CHECK(to_yaml(hopeless.summary.at("failures")) == "replica_lost: 2\n");
}

TEST_CASE("GPU-hours run from a pool's joining until each replica has drained") {
  const ScratchFolder folder;
  const Simulated run = simulate(trace_topology(folder, "0,100,1000\n20,100,1\n") +
                                 "engines:\n  early: {replicas: 2, leaves_at: 1s}\n"
                                 "  late: {replicas: 3, tensor_parallel_size: 2, joins_at: 5s}\n"
                                 "  never: {joins_at: 1h}\n");
  const auto seconds_of = [&](const char* pool) {
    return as_number(run.summary.at("gpu_hours_by_pool").at(pool)).value() * 3600;
  };
  // The idle replica goes when the router has answered, and the other after its request.
  const double early_s =
      (1 + 2 * relay_s_of(run)) + (run.record_of(0).ended_at.seconds() - relay_s_of(run));
  const double late_s = 6 * (run.number("duration") - 5);
  CHECK(seconds_of("early") == about_seconds(early_s));
  CHECK(seconds_of("late") == about_seconds(late_s));
  CHECK(seconds_of("never") == 0);
  CHECK(run.number("gpu_hours") * 3600 == about_seconds(early_s + late_s));
}

TEST_CASE("a pool grows after its start-up delay, drains as it shrinks, and restarts cold") {
  const ScratchFolder folder;
  // Five long requests from 0 s and from 60 s each call for three replicas at the next decision.
  std::string rows;
  const auto add_row = [&](double at_s, int output_tokens) {
    rows += fmt::format(
        R"({{"timestamp": {}, "input_length": 512, "output_length": {}, "hash_ids": [0]}})"
        "\n",
        std::lround(at_s * 1000), output_tokens);
  };
  for (const double start_s : {0, 60}) {
    for (int burst = 0; burst < 5; ++burst) {
      add_row(start_s, 1700);
    }
    add_row(start_s + 11.9, 1);
    add_row(start_s + 12.1, 1);
    add_row(start_s + 12.2, start_s == 0 ? 4500 : 1);
  }
  const Simulated run = simulate(fmt::format(
      "{}{}traffic: {{trace: '{}'}}\nengines: {{e: {{autoscale: {{max_replicas: 4, period: 10s, "
      "target_outstanding: 2, startup_delay: 2s, scale_down_delay: 20s}}}}}}",
      small_fleet, late_signal, folder.write("t.jsonl", rows)));
  const double burst_end_s = run.record_of(0).ended_at.seconds();
  const double long_end_s = run.record_of(7).ended_at.seconds();
  // So the mean load is 5 up to 10 s and at most 4 up to 20 s, and one request outlasts 30 s.
  REQUIRE((burst_end_s > 10.1 && burst_end_s < 16));
  REQUIRE((long_end_s > 30 && long_end_s < 60));
  for (const std::uint64_t first : {5, 13}) {
    CHECK(run.record_of(first).replica == first_pool_class);
    CHECK(run.record_of(first).ending.cached_tokens > 0);
    for (const std::uint32_t member : {1, 2}) {
      CHECK(run.record_of(first + member).replica == first_pool_class + member);
      CHECK(run.record_of(first + member).ending.cached_tokens == 0);
    }
  }
  // The wish for three expires at 30 s, and that for two, if there was one, at 40 s.
  const double second_period_load = (5 * (burst_end_s - 10) + (20 - 12.2)) / 10;
  const double second_stops_s = second_period_load > 2 ? 40 : 30;
  const double third_stops_s = long_end_s - relay_s_of(run) + late_signal_s;
  const double end_s = run.number("duration");
  CHECK(run.number("gpu_hours") * 3600 ==
        about_seconds(end_s + (second_stops_s - 10) + (third_stops_s - 10) + 2 * (end_s - 70)));
}

TEST_CASE("policies that know conversations or prefixes hit all that one replica would") {
  const auto hit_tokens = [](const std::string& policy, int replicas) {
    return simulate(fmt::format("{}router: {{policy: {}}}\nengines: {{e: {{replicas: {}}}}}\n"
                                "traffic: {{requests: 200, rate: 1, turns: 5, think_time: 2s, "
                                "input_tokens: 300, output_tokens: 20}}",
                                small_fleet, policy, replicas))
        .number("prefix_cache_hit_tokens");
  };
  const double most = hit_tokens("round-robin", 1);
  CHECK(hit_tokens("sticky", 8) == most);
  CHECK(hit_tokens("prefix-aware", 8) == most);
  CHECK(hit_tokens("random", 8) < most / 2);
}

std::string drawn_fleet(std::uint64_t seed) {
  Dice dice(seed);
  std::string yaml = fmt::format(
      "{}seed: {}\nrouter: {{policy: {}, signal_delay: {}}}\ntraffic: {{requests: 80, {}, "
      "input_tokens: 99, output_tokens: {{min: 1, max: 60}}{}}}\nengines:\n",
      small_fleet, seed,
      std::array{"round-robin", "random", "sticky", "least-outstanding", "power-of-two",
                 "prefix-aware"}[seed % 6],
      dice.one_of({"1us", "1ms", "150ms"}), dice.one_of({"rate: 40", "concurrency: 9"}),
      dice.one_of({"", ", prefix_tokens: 200, prefixes: 3, turns: 3"}));
  yaml += dice.one_in(2) ? "  a: {replicas: 3, num_gpu_blocks_override: 70}\n"
                         : fmt::format(
                               "  a: {{autoscale: {{max_replicas: 3, target_outstanding: 4, "
                               "period: 100ms, startup_delay: {}, scale_down_delay: {}}}}}\n",
                               dice.one_of({"0s", "250ms"}), dice.one_of({"0s", "300ms"}));
  yaml += dice.one_of({"", "", "  b: {joins_at: 700ms}\n", "  b: {leaves_at: 700ms}\n"});
  yaml += "failures: [";
  for (int member = 0; member < 3; ++member) {
    // Round times make losses, returns and decisions coincide.
    for (std::int64_t at_ms = 0; !dice.one_in(4);) {
      at_ms += 100 * dice.between(0, 4);
      yaml += fmt::format("{{replica: a-{}, at: {}ms, requests: {}", member, at_ms,
                          dice.one_of({"retry", "fail"}));
      if (dice.one_in(3)) {
        yaml += "}, ";
        break;
      }
      yaml += fmt::format(", returns_at: {}ms}}, ", at_ms += dice.one_of({1, 100, 400}));
    }
  }
  return yaml + "]\n";
}

TEST_CASE("with scaling and outages, every request ends once, however the run is made") {
  double retries = 0;
  double failed = 0;
  for (std::uint64_t seed = 0; seed < 42; ++seed) {
    const std::string yaml = drawn_fleet(seed);
    CAPTURE(yaml);
    const Simulated run = simulate(yaml);
    std::vector<int> endings(80);
    for (const RequestRecord& record : run.records) {
      ++endings.at(record.ending.request.id);
    }
    REQUIRE(endings == std::vector(80, 1));
    REQUIRE(fingerprint(simulate(to_yaml(run.resolved), 2, false)) == fingerprint(run));
    if (seed % 7 == 0) {
      const ScratchFolder folder;
      const Finished spread =
          run_orrery({"run", folder.write("t.yaml", yaml), "--nodes", "2", "--json"});
      REQUIRE_MESSAGE(spread.out == to_json(run.summary), spread.err);
    }
    retries += run.number("retries");
    failed += run.number("failed");
  }
  CHECK(retries > 100);
  CHECK(failed > 100);
}

TEST_CASE("a fleet that cannot be meant, or is not modelled, is refused by name") {
  const auto with = [](const std::string& pools, const std::string& failures = "[]") {
    return topology_refusal(fmt::format("{}traffic: {{requests: 1}}\nengines: {{{}}}\nfailures: {}",
                                        small_fleet, pools, failures));
  };
  CHECK_CONTAINS(with("p: {role: prefill}"), "no pool with role decode");
  CHECK_CONTAINS(with("p: {role: prefill}, d: {role: decode}, e: {}"), "pool 'e' has none");
  CHECK_CONTAINS(with("p: {role: prefill, leaves_at: 1s}, d: {role: decode}"),
                 "no pool with role prefill stays");

  const std::string scales =
      "autoscale: {max_replicas: 3, target_outstanding: 8, startup_delay: 1s}";
  CHECK_CONTAINS(with("e: {}, f: {joins_at: 2s}", "[{replica: f-0, at: 1s}]"),
                 "is before engines.f.joins_at");
  CHECK_CONTAINS(with("e: {replicas: 4, " + scales + "}"), "Start with 1 to 3 replicas");
  CHECK_CONTAINS(with("e: {autoscale: {max_replicas: 2}}"), "startup_delay is missing");

  for (const std::string replica : {"e", "e-2", "e-01", "e--1", "f-0", "0"}) {
    CHECK_CONTAINS(with("e: {replicas: 2}", "[{at: 1s, replica: " + replica + "}]"),
                   "are e-0 to e-1");
  }
  CHECK_CONTAINS(with("e: {}", "{replica: e-0, at: 1s}"), "not a list");
  CHECK_CONTAINS(with("e: {}", "[{replica: e-0, at: 2s, returns_at: 1s}]"), "is not after");
  CHECK_CONTAINS(with("e: {}", "[{replica: e-0, at: 2s}, {replica: e-0, at: 1s}]"),
                 "lost at 2s, before it has returned from its loss at 1s");
}

TEST_CASE("a pool that scales can be attached during an outage, and the lost one detached") {
  LiveRun run(std::string(small_fleet) +
                  "traffic: {requests: 40, rate: 10}\n"
                  "failures: [{replica: main-0, at: 1s, returns_at: 3s}]",
              {"--pause-at", "2s"});
  REQUIRE(run.reaches_pause());
  Process attached(orrery_command(
      {"attach", run.control(),
       run.folder().write("pools.yaml",
                          "engines: {b: {autoscale: {max_replicas: 2, target_outstanding: 1, "
                          "period: 200ms, startup_delay: 100ms}}}")}));
  REQUIRE(eventually([&] { return run.table().at("lps").children().size() == 6; }));
  CHECK(run.tell("detach", {"main"}).status == 0);
  run.tell("resume");
  REQUIRE(run.process().wait().status == 0);
  CHECK_CONTAINS(run.folder().read("out/requests.csv"), ",b-1,");
  CHECK(run.result() == result_of(run.folder().read("out/resolved.yaml")));
}

TEST_CASE("split pools with pipelines can be attached and detached, and the run replays") {
  LiveRun run(std::string(small_fleet) +
                  "traffic: {requests: 60, rate: 20}\n"
                  "engines: {p: {role: prefill, pipeline_parallel_size: 2}, d: {role: decode}}\n"
                  "failures: [{replica: p-0, at: 1100ms}]",
              {"--pause-at", "1s"});
  REQUIRE(run.reaches_pause());
  Process attached(
      orrery_command({"attach", run.control(),
                      run.folder().write("pools.yaml",
                                         "engines: {p2: {role: prefill}, "
                                         "d2: {role: decode, pipeline_parallel_size: 2}}")}));
  REQUIRE(eventually([&] { return run.table().at("lps").children().size() == 9; }));
  CHECK(run.tell("detach", {"p"}).status == 0);
  CHECK(run.tell("detach", {"d"}).status == 0);
  run.tell("resume");
  REQUIRE(run.process().wait().status == 0);
  CHECK_CONTAINS(run.folder().read("out/summary.json"), "\"completed\": 60");
  CHECK_CONTAINS(run.folder().read("out/requests.csv"), ",d2-0,");
  CHECK(run.result() == result_of(run.folder().read("out/resolved.yaml")));
}

}  // namespace
}  // namespace orrery::test
