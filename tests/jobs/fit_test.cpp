#include <doctest/doctest.h>

#include <cmath>

#include "base/document.hpp"
#include "cluster/cluster.hpp"
#include "cluster/summary.hpp"
#include "jobs/calibrate/spec_fit.hpp"
#include "spec/evidence/machine_origin.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

Cluster cluster_to_fit(const std::string& yaml) {
  return {parse_document(yaml, "case.yaml"), {.threads = 1}};
}

BenchmarkCase case_of(const Cluster& cluster) {
  return benchmark_case(cluster.topology(), cluster.deployment());
}

TEST_CASE("a case on one engine gives the figures of the cluster, to the bit") {
  for (const char* yaml : {
           "{model: llama-3.1-8b, machine: h100-sxm, seed: 3, traffic: {requests: 80, "
           "concurrency: 8, input_tokens: {min: 800, max: 1000}, output_tokens: {min: 1, max: "
           "90}}}",
           "{model: gpt-oss-120b, machine: mi300x, traffic: {requests: 60, rate: 20, "
           "input_tokens: {min: 10, max: 3000}, output_tokens: 200}}",
           "{model: qwen3-8b, machine: b200, traffic: {requests: 60, rate: 90, concurrency: 9, "
           "input_tokens: 500, output_tokens: {min: 20, max: 70}}, engines: {a: {engine: sglang}}}",
           // Some requests are too long, and the others preempt each other.
           "{model: qwen3-8b, machine: l40s, traffic: {requests: 50, concurrency: 16, "
           "input_tokens: {min: 100, max: 900}, output_tokens: 300}, engines: {a: "
           "{max_model_len: 1024, num_gpu_blocks_override: 200, async_scheduling: false}}}",
       }) {
    INFO(std::string(yaml));
    Cluster cluster = cluster_to_fit(yaml);
    const Figures direct = simulate(case_of(cluster), cluster.deployment().machine);
    const RunResult result = cluster.run({});
    const sdk::Summary summary = make_summary(cluster.topology(), cluster.deployment(), result);
    for (std::size_t index = 0; index < figure::count; ++index) {
      CHECK(direct[index].value_or(-1) == figure_named(summary, figure::names[index]));
    }
  }
}

TEST_CASE("a case is one replica and a known number of requests") {
  const std::string start = "{model: qwen3-8b, machine: h100-sxm, ";
  for (const char* rest : {"traffic: {duration: 1s, rate: 2, input_tokens: 5, output_tokens: 5}}",
                           "traffic: {requests: 2, input_tokens: 5, output_tokens: 5}, engines: "
                           "{a: {replicas: 2}}}"}) {
    CHECK_CONTAINS(refusal_of([&] { case_of(cluster_to_fit(start + rest)); }), "one replica");
  }
}

/// Errors of 1% for the line 2 + 3x at x = 0 to 9, where one point may be off by a factor.
ErrorFunction errors_of_line(double last_point_factor) {
  return [=](std::span<const double> values) {
    std::vector<double> errors;
    for (int x = 0; x < 10; ++x) {
      const double measured = (2 + 3 * x) * (x == 9 ? last_point_factor : 1);
      errors.push_back(std::log((values[0] + values[1] * x) / measured) / 0.01);
    }
    return errors;
  };
}

TEST_CASE("least squares finds a line, sets an outlier aside and keeps to its bounds") {
  std::vector<Belief> beliefs{{1, 1, 0, 100}, {5, 1, 0, 100}, {7, 0.5, 0, 100}};
  for (const double factor : {1.0, 3.0}) {
    const std::vector<Estimate> found = fit_least_squares(beliefs, errors_of_line(factor), 40);
    CHECK(found[0].value == doctest::Approx(2).epsilon(0.005));
    CHECK(found[1].value == doctest::Approx(3).epsilon(0.005));
    CHECK(found[1].spread < 0.01);
    // No error depends on the third, so it is believed as before.
    CHECK(found[2].value == doctest::Approx(7));
    CHECK(found[2].spread == doctest::Approx(0.5));
  }
  beliefs[1].min = 3.1;
  CHECK(fit_least_squares(beliefs, errors_of_line(1), 40)[1].value == doctest::Approx(3.1));
}

TEST_CASE("a measurement and a belief of equal weight meet halfway") {
  const std::vector<Belief> beliefs{{1, 1, 0, 100}};
  const auto errors = [](std::span<const double> values) {
    return std::vector{std::log(values[0] / 1.21)};
  };
  const Estimate found = fit_least_squares(beliefs, errors, 20)[0];
  CHECK(found.value == doctest::Approx(1.1).epsilon(0.005));
  CHECK(found.spread == doctest::Approx(std::sqrt(0.5)).epsilon(0.01));
}

TEST_CASE("a fit to benchmarks recovers the machine that made them") {
  std::vector<BenchmarkCase> cases;
  MachineSpec start;
  for (const char* load :
       {"concurrency: 2, input_tokens: 200", "concurrency: 8, input_tokens: 4000"}) {
    const Cluster cluster = cluster_to_fit(
        "{model: qwen3-32b, machine: h100-sxm, engines: {a: {max_model_len: 8192}}, "
        "traffic: {requests: 24, output_tokens: {min: 40, max: 80}, " +
        std::string(load) + "}}");
    MachineSpec truth = start = cluster.deployment().machine;
    truth.device.memory.derate = 0.6;
    truth.device.compute.derate = 0.5;
    cases.push_back(case_of(cluster));
    cases.back().measured = simulate(cases.back(), truth);
  }
  const std::vector<FreeField> free_fields{{"device.memory.derate", 1},
                                           {"device.compute.derate", 1}};
  const SpecFit fit = fit_to_benchmarks(start, free_fields, cases);
  CHECK(fit.machine.device.memory.derate == doctest::Approx(0.6).epsilon(0.01));
  CHECK(fit.machine.device.compute.derate == doctest::Approx(0.5).epsilon(0.01));
  CHECK(fit_to_benchmarks(start, free_fields, cases).estimates[0].value == fit.estimates[0].value);
  CHECK_THROWS_AS(timing_value(start, "device.count_per_node"), std::invalid_argument);
}

TEST_CASE("every shipped machine has a fitted law for every kind of model and engine") {
  for (const char* machine : {"h100-sxm", "h200-sxm", "b200", "a100-sxm-80gb", "l40s", "rtx-4090",
                              "rtx-pro-6000", "mi300x", "mi325x", "mi355x"}) {
    for (const char* model : {"llama-3.1-8b", "gpt-oss-20b", "deepseek-r1"}) {
      INFO(std::string(model), " on ", std::string(machine));
      const Cluster cluster = cluster_to_fit(
          "{model: " + std::string(model) + ", machine: " + machine +
          ", engines: {a: {engine: vllm, tensor_parallel_size: 8}, b: {engine: sglang, "
          "tensor_parallel_size: 4}, c: {engine: atom, tensor_parallel_size: 2}}}");
      for (const Pool& pool : cluster.deployment().pools) {
        CostTally tally;
        const PrefillChunk chunk{1000, 0};
        pool.plan->price_ns({8, 8000, {&chunk, 1}, 1024}, tally);
        CHECK_FALSE(std::ranges::any_of(pool.plan->paths(), &Provenance::refused));
        CHECK(pool.plan->paths().front().species() == Species::fitted);
        CHECK(tally.steps_by_path[origin_of(cluster.deployment().machine_document) ==
                                          MachineOrigin::shipped
                                      ? 0
                                      : 1] == 1);
      }
    }
  }
}

}  // namespace
}  // namespace orrery::test
