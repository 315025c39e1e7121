#include "lp/traffic/traffic_settings.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "lp/traffic/open_traffic.hpp"
#include "tests/lp/traffic/traffic_of.hpp"

namespace orrery {
namespace {

using Values = std::vector<std::int64_t>;
using doctest::Approx;
using test::traffic_of;

struct Demands {
  Values at_ns;
  Values inputs;
  Values outputs;

  bool operator==(const Demands&) const = default;
};

const std::string trace_text =
    "arrived_at,num_prefill_tokens,num_decode_tokens\n10,1,2\n12,3,4\n14,5,6\n";

Demands demands_of(const TrafficSettings& settings, std::uint64_t seed = 0) {
  Demands demands;
  const auto workload = open_workload(settings, Random(seed, "traffic"));
  while (const auto demand = workload->next()) {
    demands.at_ns.push_back(demand->at.ns());
    demands.inputs.push_back(demand->input_tokens);
    demands.outputs.push_back(demand->output_tokens);
  }
  return demands;
}

Demands generate(const std::string& yaml, std::uint64_t seed = 0) {
  return demands_of(traffic_of(yaml), seed);
}

std::string traffic_refusal(const std::string& yaml, const std::string& folder = "") {
  return test::refusal_of([&] { traffic_of(yaml, folder); });
}

void check_moments(const Values& values, double mean, double cv) {
  double sum = 0;
  double squares = 0;
  for (const std::int64_t value : values) {
    sum += static_cast<double>(value);
    squares += std::pow(static_cast<double>(value) - mean, 2);
  }
  const auto count = static_cast<double>(values.size());
  CHECK(sum / count == Approx(mean).epsilon(0.03));
  CHECK(std::sqrt(squares / count) == Approx(cv * mean).epsilon(0.05));
}

TEST_CASE("gaps are gamma: their cv is one over the root of burstiness") {
  for (const double burstiness : {0.25, 1.0, 4.0}) {
    Values gaps =
        generate("{duration: 500s, rate: 100, burstiness: " + std::to_string(burstiness) + "}")
            .at_ns;
    CHECK(gaps.back() <= 500'000'000'000);
    for (std::size_t i = gaps.size() - 1; i > 0; --i) {
      gaps[i] -= gaps[i - 1];
    }
    check_moments(gaps, 10'000'000, 1 / std::sqrt(burstiness));
  }
}

TEST_CASE("the last of a number of requests arrives at exactly count / rate") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    for (const std::string burstiness : {"0.001", "1", "3", "1e300"}) {
      const Values at =
          generate("{requests: 3, rate: 8, burstiness: " + burstiness + "}", seed).at_ns;
      CHECK(at.size() == 3);
      CHECK(at.back() == 375'000'000);
      CHECK(std::ranges::is_sorted(at));
    }
  }
}

TEST_CASE("infinite burstiness is even, and an infinite rate is all at once") {
  const Values even{250'000'000, 500'000'000, 750'000'000};
  CHECK(generate("{requests: 3, rate: 4, burstiness: inf}").at_ns == even);
  CHECK(generate("{duration: 750ms, rate: 4, burstiness: .inf}").at_ns == even);
  CHECK(generate("{requests: 9, duration: 800ms, rate: 4, burstiness: inf}").at_ns == even);
  const Demands at_once{{0, 0}, {1024, 1024}, {128, 128}};
  CHECK(generate("{requests: 2, rate: inf}") == at_once);
  CHECK(generate("{requests: 2, concurrency: 1}") == at_once);
}

TEST_CASE("a closed loop with only a duration never runs out") {
  const TrafficSettings settings = traffic_of("{duration: 1s, concurrency: 4}");
  const auto workload = open_workload(settings, Random(0, "traffic"));
  int at_zero = 0;
  while (at_zero < 10'000 && workload->next().value_or(Demand{Time::infinity()}).at == Time()) {
    ++at_zero;
  }
  CHECK(at_zero == 10'000);
  CHECK(!settings.expected_requests);
}

TEST_CASE("lengths follow their distributions") {
  const Demands demands = generate(
      "{requests: 50000, input_tokens: {min: 5, max: 9}, output_tokens: {mean: 1000, cv: 0.8}}");
  CHECK(std::ranges::min(demands.inputs) == 5);
  CHECK(std::ranges::max(demands.inputs) == 9);
  check_moments(demands.inputs, 7, std::sqrt(2.0) / 7);
  check_moments(demands.outputs, 1000, 0.8);

  const Demands extreme = generate(
      "{requests: 999, input_tokens: {mean: 1, cv: 100}, output_tokens: {mean: 2e9, cv: 100}}");
  CHECK(std::ranges::min(extreme.inputs) == 1);
  CHECK(std::ranges::max(extreme.outputs) == max_token_count);
  CHECK(generate("{requests: 1, input_tokens: {mean: 77, cv: 0}}").inputs == Values{77});
}

TEST_CASE("arrivals and each length have a stream of their own") {
  const std::string common = "{requests: 50, input_tokens: {min: 1, max: 999}, ";
  const Demands base = generate(common + "rate: 1}");
  CHECK(generate(common + "rate: 9, burstiness: 0.2}").inputs == base.inputs);
  const Demands other = generate(common + "rate: 1, output_tokens: {min: 1, max: 999}}");
  CHECK(other.at_ns == base.at_ns);
  CHECK(other.inputs == base.inputs);
  CHECK(other.outputs != base.inputs);
  CHECK(generate(common + "rate: 1}", 1).at_ns != base.at_ns);
  CHECK(generate("{requests: 50, rate: 1, input_tokens: '{min:1,max:999}'}") == base);
}

TEST_CASE("traffic that makes no sense is refused") {
  const std::pair<const char*, const char*> cases[] = {
      {"{rate: 1}", "traffic.requests is missing"},
      {"{requests: 1, rate: 0}", "traffic.rate cannot be '0'"},
      {"{requests: 1, rate: 1e-300}", "more than 10 years"},
      {"{duration: 1s}", "endless"},
      {"{duration: 1s, rate: inf}", "endless"},
      {"{duration: 1s, rate: 1e300}", "over a billion"},
      {"{duration: 4000d, rate: 1}", "traffic.duration cannot be"},
      {"{requests: 1, speedup: 2}", "speedup needs a trace"},
      {"{requests: 1, trace_digest: x}", "trace_digest needs a trace"},
      {"{requests: 1, burstiness: 2}", "burstiness needs a finite rate"},
      {"{requests: 1, burstiness: 2, rate: inf}", "burstiness needs a finite rate"},
      {"{requests: 1, input_tokens: 0}", "input_tokens cannot be '0'"},
      {"{requests: 1, input_tokens: 2147483648}", "input_tokens cannot be"},
      {"{requests: 1, input_tokens: [1, 2]}", "input_tokens cannot be a list"},
      {"{requests: 1, input_tokens: '{min: 1'}", "input_tokens cannot be '{min: 1'"},
      {"{requests: 1, input_tokens: {min: 9, max: 1}}", "input_tokens.min is above max"},
      {"{requests: 1, input_tokens: {min: 1, cv: 1}}", "either min and max, or mean and cv"},
      {"{requests: 1, input_tokens: {mean: 5}}", "either min and max, or mean and cv"},
      {"requests: 1\ninput_tokens: {mean: 0, cv: 1}", "t.yaml:2: traffic.input_tokens.mean"},
  };
  for (const auto& [yaml, cause] : cases) {
    CHECK_CONTAINS(traffic_refusal(yaml), cause);
  }
  const std::string all =
      traffic_refusal("{trace: absent.csv, turns: 2, output_tokens: 5, request: 1}");
  for (const char* part : {"cannot read the trace", "turns is for generated traffic",
                           "output_tokens cannot go with a trace", "Did you mean 'requests'"}) {
    CHECK_CONTAINS(all, part);
  }
}

TEST_CASE("requests and duration cut a trace short") {
  const test::ScratchFolder folder;
  folder.write("a.csv", trace_text + "900000000,7,8\n");
  for (const std::string cut : {"requests: 2", "duration: 1s", "requests: 3, duration: 1500ms"}) {
    const auto settings = traffic_of("{trace: a.csv, speedup: 2, " + cut + "}", folder.path());
    CHECK(settings.expected_requests == 2);
    CHECK(demands_of(settings) == Demands{{0, 1'000'000'000}, {1, 3}, {2, 4}});
  }
  CHECK_CONTAINS(traffic_refusal("{trace: a.csv, speedup: 2}", folder.path()),
                 "more than 10 years");

  Problems problems;
  Problems warnings;
  const Node too_many = Node::map({{"trace", "a.csv"}, {"speedup", 9}, {"requests", 5}});
  CHECK(read_traffic(too_many, {[&](const Node&) { return folder.path(); }}, problems, warnings)
            .expected_requests() == 4);
  CHECK(problems.empty());
  CHECK_CONTAINS(describe(warnings.at(0)), "the trace has only 4");
}

TEST_CASE("the resolved section gives the same demands, from any folder") {
  const test::ScratchFolder folder;
  folder.write("a.csv", trace_text);
  for (const char* yaml :
       {"{trace: a.csv, speedup: 0.3, concurrency: 2, requests: 2}", "{requests: 5, rate: inf}",
        "{duration: 90s, rate: 0.7, burstiness: 0.3, input_tokens: {mean: 10.5, cv: 1.2}}",
        "{requests: 9, rate: 3, burstiness: inf, output_tokens: {min: 2, max: 50}}"}) {
    const TrafficSettings settings = traffic_of(yaml, folder.path());
    const std::string resolved = to_yaml(to_node(settings));
    const TrafficSettings again = traffic_of(resolved, "/elsewhere");
    CHECK(demands_of(again) == demands_of(settings));
    CHECK(again.concurrency == settings.concurrency);
    CHECK(to_yaml(to_node(again)) == resolved);
  }
}

TEST_CASE("a trace that has changed is refused") {
  const test::ScratchFolder folder;
  folder.write("a.csv", trace_text);
  TrafficSettings settings = traffic_of("trace: a.csv", folder.path());
  // As if it were too long to keep.
  const auto kept = demands_of(settings);
  settings.trace->survey.kept_rows.reset();
  CHECK(demands_of(settings) == kept);
  for (const char* added : {"14,1,1\n", "0,1,1\n"}) {
    folder.write("a.csv", trace_text + added);
    CHECK_CONTAINS(traffic_refusal(to_yaml(to_node(settings))),
                   "remove trace_digest to run this one");
    CHECK_CONTAINS(test::refusal_of([&] { demands_of(settings); }), "changed during the run");
  }
}

TEST_CASE("a trace must be a regular file") {
  const test::ScratchFolder folder;
  REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  CHECK_CONTAINS(traffic_refusal("trace: pipe", folder.path()), "is a pipe");
  CHECK_CONTAINS(traffic_refusal("trace: .", folder.path()), "is a folder");
}

}  // namespace
}  // namespace orrery
