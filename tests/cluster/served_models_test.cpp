#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "tests/cluster/simulated.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

/// Twenty requests for the topology's own model, and as many with these further keys.
std::string two_classes(const std::string& keys) {
  return fmt::format(
      "{}traffic:\n"
      "  classes:\n"
      "    a: {{requests: 20, rate: 10, input_tokens: 200, output_tokens: 20}}\n"
      "    b: {{requests: 20, rate: 10, input_tokens: 300, output_tokens: 30, {}}}\n",
      small_fleet, keys);
}

/// The replicas on which the requests of a class ended, counted from 0 in order of name.
std::set<LpId> replicas_of_class(const Simulated& run, std::size_t traffic_class) {
  std::set<LpId> replicas;
  for (const RequestRecord& record : run.records) {
    if (record.ending.request.traffic_class == traffic_class) {
      CHECK(record.ending.outcome == Outcome::completed);
      replicas.insert(record.replica - first_pool_class);
    }
  }
  return replicas;
}

void check_repeats(const std::string& yaml, const Simulated& run) {
  CHECK(fingerprint(simulate(yaml, 3)) == fingerprint(run));
  CHECK(fingerprint(simulate(to_yaml(run.resolved))) == fingerprint(run));
}

TEST_CASE("a request goes only to the pools of its model, which price it as they would alone") {
  const std::string yaml = two_classes("model: Qwen/Qwen3-0.6B") +
                           "engines: {big: {replicas: 2}, small: {model: Qwen/Qwen3-0.6B}}\n";
  const Simulated run = simulate(yaml);
  CHECK(replicas_of_class(run, 0) == std::set<LpId>{0, 1});
  CHECK(replicas_of_class(run, 1) == std::set<LpId>{2});
  const Node& models = run.summary.at("models");
  CHECK(as_integer(models.at("llama-3.1-8b").at("generated_tokens")) == 20 * 20);
  CHECK(as_integer(models.at("Qwen/Qwen3-0.6B").at("prompt_tokens")) == 20 * 300);
  check_repeats(yaml, run);
  CHECK(result_of(yaml, {"--nodes", "2"}) == result_of(yaml));

  const Simulated alone = simulate(
      "model: qwen3-0.6b\nmachine: h100-sxm\n"
      "traffic: {classes: {b: {requests: 20, rate: 10, input_tokens: 300, output_tokens: 30}}}");
  CHECK(run.summary.at("classes").at("b").at("mean_e2el_ms").text() ==
        alone.summary.at("mean_e2el_ms").text());
}

TEST_CASE("each model has split pools, outages and scaling of its own") {
  const std::string yaml =
      two_classes("model: tuned") +
      "engines:\n"
      "  d: {role: decode, served_model_name: tuned}\n"
      "  p: {role: prefill, served_model_name: tuned}\n"
      "  q: {autoscale: {max_replicas: 2, target_outstanding: 9, startup_delay: 1s}}\n"
      "failures: [{replica: p-0, at: 0s, returns_at: 30s}]\n";
  const Simulated run = simulate(yaml);
  CHECK(replicas_of_class(run, 0) == std::set<LpId>{2});
  CHECK(replicas_of_class(run, 1) == std::set<LpId>{0});
  for (const RequestRecord& record : run.records) {
    CHECK((record.ended_at.seconds() > 30) == (record.ending.request.traffic_class == 1));
  }
  check_repeats(yaml, run);
}

TEST_CASE("a model or an adapter that no pool serves is refused at its line") {
  CHECK_CONTAINS(topology_refusal(two_classes("model: qwen3-8b")),
                 "t.yaml:6: no pool serves the model 'qwen3-8b'");
  CHECK_CONTAINS(
      topology_refusal(two_classes("model: qwen3-8b") + "engines: {e: {model: qwen3-8b}}"),
      "t.yaml:5: no pool serves the topology's own model");
  CHECK_CONTAINS(topology_refusal(two_classes("adapters: 2")),
                 "t.yaml:6: these requests have LoRA adapters, but pool 'main'");
  CHECK_CONTAINS(topology_refusal(two_classes("model: qwen3-8b") +
                                  "engines: {e: {}, f: {model: qwen3-8b, leaves_at: 1s}}"),
                 "t.yaml:7: no pool of 'qwen3-8b' stays to the end");
  CHECK_CONTAINS(
      topology_refusal(two_classes("model: qwen3-8b") +
                       "engines: {p: {role: prefill}, d: {role: decode, model: qwen3-8b}}"),
      "no pool of 'llama-3.1-8b' with role decode");
  CHECK_CONTAINS(topology_refusal(two_classes("adapters: 2") +
                                  "engines: {e: {engine: trtllm, enable_lora: true}}"),
                 "does not model LoRA for TensorRT-LLM");
}

TEST_CASE("a pool of either model can be attached, but not the last of a model detached") {
  LiveRun run(two_classes("model: qwen3-0.6b") + "engines: {big: {}, small: {model: qwen3-0.6b}}",
              {"--pause-at", "500ms"});
  REQUIRE(run.reaches_pause());
  CHECK_CONTAINS(run.tell("detach", {"small"}).err, "is the last of its model");
  const auto file = [&](const std::string& model) {
    return run.folder().write("pools.yaml", "engines: {spare: {model: " + model + "}}");
  };
  CHECK_CONTAINS(run.tell("attach", {file("qwen3-4b")}).err, "the run serves another model");
  Process attached(orrery_command({"attach", run.control(), file("qwen3-0.6b")}));
  REQUIRE(eventually([&] { return run.table().at("lps").children().size() == 6; }));
  CHECK(run.tell("detach", {"small"}).status == 0);
  run.tell("resume");
  REQUIRE(run.process().wait().status == 0);
  CHECK_CONTAINS(run.folder().read("out/requests.csv"), ",spare-0,");
  CHECK(run.result() == result_of(run.folder().read("out/resolved.yaml")));
}

TEST_CASE("lora-aware loads each adapter once where there are slots for all") {
  const auto run_with = [](const std::string& policy) {
    return simulate(fmt::format(
        "{}traffic: {{classes: {{a: {{requests: 200, rate: 5, adapters: 8, output_tokens: "
        "20}}}}}}\n"
        "router: {{policy: {}}}\n"
        "engines: {{e: {{replicas: 4, enable_lora: true, max_loras: 2, max_cpu_loras: 8}}}}",
        small_fleet, policy));
  };
  const auto loads = [](const Simulated& run, const char* key) {
    return as_integer(run.summary.at("lora").at(key)).value();
  };
  const Simulated blind = run_with("round-robin");
  // Every replica sees every adapter, and has the one that it needs about one time in four.
  CHECK(loads(blind, "disk_loads") == 4 * 8);
  CHECK(loads(blind, "gpu_loads") > 130);
  CHECK(loads(run_with("lora-aware"), "gpu_loads") == 8);
}

TEST_CASE("a router that picks ranks brings each turn to the rank that has its history") {
  const auto hits = [](const std::string& router, const std::string& engines) {
    const std::string yaml = fmt::format(
        "model: qwen3-30b-a3b\nmachine: h200-sxm\nrouter: {{policy: prefix-aware, {}}}\n"
        "traffic: {{requests: 60, rate: 4, turns: 4, input_tokens: 600, output_tokens: 30}}\n"
        "engines: {{{}}}",
        router, engines);
    const Simulated run = simulate(yaml);
    check_repeats(yaml, run);
    return run.number("prefix_cache_hit_tokens");
  };
  const double all = hits("", "e: {}");
  CHECK(hits("dp_aware: true", "e: {data_parallel_size: 4}") == all);
  CHECK(hits("", "e: {data_parallel_size: 4, load_balance_method: round_robin}") < 0.7 * all);
  // Only the prefill pool's hits count, and it never has a turn's output.
  CHECK(
      hits("dp_aware: true",
           "p: {role: prefill, data_parallel_size: 4}, d: {role: decode, data_parallel_size: 2}") ==
      hits("", "p: {role: prefill}, d: {role: decode}"));
}

TEST_CASE("a slow replica's steps take longer by its factor, for as long as it is slow") {
  const ScratchFolder folder;
  const std::string rows = trace_topology(folder, "0,100,50\n10,100,50\n20,100,50\n30,100,50\n");
  const auto ratios = [&](const std::string& keys, const std::string& failures) {
    const std::string yaml = rows + "engines: {e: {" + keys + "}}\nfailures: [" + failures + "]\n";
    const Simulated calm = simulate(rows + "engines: {e: {" + keys + "}}");
    const Simulated slow = simulate(yaml);
    check_repeats(yaml, slow);
    CHECK(result_of(yaml, {"--nodes", "1"}) == result_of(yaml));
    std::vector<double> each;
    for (std::uint64_t id = 0; id < 4; ++id) {
      const auto decoding_s = [&](const Simulated& run) {
        return (*run.record_of(id).e2el - *run.record_of(id).ttft).seconds();
      };
      each.push_back(std::round(1000 * decoding_s(slow) / decoding_s(calm)) / 1000);
    }
    return each;
  };
  CHECK(ratios("",
               "{replica: e-0, at: 5s, slowdown: 1.5}, {replica: e-0, at: 15s, returns_at: 25s, "
               "slowdown: 3}") == std::vector<double>{1, 1.5, 3, 1.5});
  CHECK(ratios("tensor_parallel_size: 4",
               "{replica: e-0, rank: 3, at: 5s, returns_at: 15s, slowdown: 2}") ==
        std::vector<double>{1, 2, 1, 1});
}

TEST_CASE("a slow rank that does not exist, or is not slow, is refused") {
  const auto refusal = [](const std::string& entry) {
    return topology_refusal(
        "model: qwen3-30b-a3b\nmachine: h200-sxm\ntraffic: {requests: 1}\n"
        "engines: {e: {data_parallel_size: 4}}\nfailures: [{replica: e-0, at: 1s, " +
        entry + "}]");
  };
  CHECK_CONTAINS(refusal("rank: 4, slowdown: 2"),
                 "t.yaml:5: failures.rank is 4, but the last data-parallel rank of pool 'e' is 3");
  CHECK_CONTAINS(refusal("rank: 1"), "needs a slowdown");
  CHECK_CONTAINS(refusal("slowdown: 0.5"), "cannot be");
  CHECK_CONTAINS(refusal("slowdown: 2, requests: fail"), "a slow one keeps them");
}

}  // namespace
}  // namespace orrery::test
