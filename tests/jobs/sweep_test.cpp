#include <doctest/doctest.h>

#include <random>

#include "jobs/sweep/comparison.hpp"
#include "jobs/sweep/sweep_report.hpp"

namespace orrery::test {
namespace {

using SamplesByFigure = std::map<std::string, std::vector<double>>;

sdk::SweepResult sweep_of(const SamplesByFigure& a, const SamplesByFigure& b) {
  sdk::SweepResult sweep;
  for (const SamplesByFigure& samples : {a, b}) {
    sdk::SweepRow& row = sweep.rows.emplace_back(sdk::SweepRow{row_label(sweep.rows.size())});
    for (const auto& [name, by_seed] : samples) {
      row.figures.emplace_back(name, sdk::SweptFigure{by_seed});
    }
  }
  compare_rows(sweep, {});
  return sweep;
}

sdk::Verdict verdict_between(const SamplesByFigure& a, const SamplesByFigure& b) {
  return sweep_of(a, b).rows[1].verdict.value();
}

TEST_CASE("a sweep gives the paired interval of Student's own example") {
  // The extra hours of sleep under two drugs, from "The probable error of a mean", 1908.
  const sdk::SweepResult sweep =
      sweep_of({{"duration", {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}}},
               {{"duration", {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}}});
  const sdk::Estimate difference = sweep.rows[1].figures[0].second.difference.value();
  CHECK(difference.mean == doctest::Approx(1.58));
  CHECK(difference.interval.value().low == doctest::Approx(0.7001142));
  CHECK(difference.interval.value().high == doctest::Approx(2.4598858));
}

TEST_CASE("a sweep's verdict needs a difference that is both sure and worth having") {
  using sdk::Verdict;
  const SamplesByFigure a{{"mean_ttft_ms", {100, 200, 300}}};
  // The two spreads overlap widely, so only the pairing shows these.
  CHECK(verdict_between(a, {{"mean_ttft_ms", {90, 191, 289}}}) == Verdict::better);
  CHECK(verdict_between(a, {{"mean_ttft_ms", {110, 211, 309}}}) == Verdict::worse);
  CHECK(verdict_between(a, {{"mean_ttft_ms", {50, 210, 250}}}) == Verdict::unclear);
  CHECK(verdict_between(a, {{"mean_ttft_ms", {99.5, 199.5, 299.5}}}) == Verdict::same);
  CHECK(verdict_between({{"mean_ttft_ms", {100}}}, {{"mean_ttft_ms", {1}}}) == Verdict::unclear);
  CHECK(verdict_between({{"slo_attainment", {0.99, 0.99}}}, {{"slo_attainment", {0.998, 0.998}}}) ==
        Verdict::better);
  CHECK(verdict_between({{"mean_tpot_ms", {9, 9}}, {"output_throughput", {50, 50}}},
                        {{"mean_tpot_ms", {8, 8}}, {"output_throughput", {40, 40}}}) ==
        Verdict::mixed);
}

TEST_CASE("two rows that are alike get a false verdict one time in twenty, over all figures") {
  std::mt19937_64 random(1);
  std::normal_distribution<double> noise(100, 20);
  const auto draw = [&] {
    SamplesByFigure samples;
    for (const char* name : {"mean_ttft_ms", "p99_ttft_ms", "mean_tpot_ms", "output_throughput"}) {
      samples[name] = {noise(random), noise(random), noise(random), noise(random), noise(random)};
    }
    return samples;
  };
  int false_verdicts = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    false_verdicts += verdict_between(draw(), draw()) != sdk::Verdict::unclear ? 1 : 0;
  }
  CHECK(false_verdicts > 25);
  CHECK(false_verdicts < 75);
}

TEST_CASE("a sweep's CSV keeps a user's text as text") {
  sdk::SweepResult sweep = sweep_of({}, {});
  sweep.rows[0].set = {{"model", "=1+1,\n2"}};
  sweep.rows[1].set = {{"model", "-3"}};
  CHECK(sweep_csv(sweep) == "model,verdict\n\"'=1+1,\n2\",\n-3,unclear\n");
  CHECK(row_label(26) == "AA");
}

}  // namespace
}  // namespace orrery::test
