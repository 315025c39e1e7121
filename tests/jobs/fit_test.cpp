#include <doctest/doctest.h>

#include <cmath>

#include "base/document.hpp"
#include "cluster/cluster.hpp"
#include "jobs/calibrate/spec_fit.hpp"
#include "spec/evidence/machine_origin.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

Cluster cluster_to_fit(const std::string& yaml) {
  return {parse_document(yaml, "case.yaml"), {.threads = 1}};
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
        const MachineOrigin origin =
            origin_of(read_complete_fragment(cluster.deployment().machine_document));
        CHECK(tally.steps_by_path[origin == MachineOrigin::shipped ? 0 : 1] == 1);
      }
    }
  }
}

}  // namespace
}  // namespace orrery::test
