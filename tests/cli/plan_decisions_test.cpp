// The frontier, split layouts, classes and rates that change.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/document.hpp"
#include "base/json.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

using DecisionFlags = std::vector<std::string>;

/// Llama-3.1-8B on H100s, with these further keys.
struct Decision {
  explicit Decision(const std::string& keys) {
    folder.write("t.yaml", "model: llama-3.1-8b\nmachine: h100-sxm\n" + keys);
  }

  Finished orrery(const std::string& command, DecisionFlags flags) const {
    flags.insert(flags.begin(), {command, "t.yaml"});
    return run_orrery(flags, folder.path());
  }

  Node json(const std::string& command, DecisionFlags flags = {}) const {
    flags.emplace_back("--json");
    const Finished finished = orrery(command, flags);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished.json();
  }

  /// The summary of a plain run with the `set` of a candidate or a point, and then these flags.
  Node rerun(const Node& item, const DecisionFlags& more = {}) const {
    DecisionFlags flags;
    for (const Node& value : item.at("set").children()) {
      flags.insert(flags.end(), {"--set", value.key() + "=" +
                                              (value.is_scalar() ? value.text()
                                               : value.is_null() ? "null"
                                                                 : to_json(value))});
    }
    flags.insert(flags.end(), more.begin(), more.end());
    return json("run", flags);
  }

  ScratchFolder folder;
};

bool says_slo_is_met(const Node& summary) {
  return as_boolean(summary.at("slo_met")).value();
}

const Node& with_layout(const Node& items, const std::string& part) {
  const auto found = std::ranges::find_if(items.children(), [&](const Node& item) {
    return item.at("layout").text().find(part) != std::string::npos;
  });
  REQUIRE_MESSAGE(found != items.children().end(), part);
  return *found;
}

constexpr const char* few_seats = R"(
traffic: {rate: 3, duration: 1min, input_tokens: 2000, output_tokens: {min: 20, max: 30}}
engines: {main: {max_num_seqs: 6}}
)";

TEST_CASE("a frontier has a falling curve for each machine, and a run repeats each point") {
  const Decision job(few_seats);
  const DecisionFlags flags{
      "--frontier",           "--machine", "h100-sxm,b200",        "--max-gpus", "2",
      "--price-per-gpu-hour", "2",         "--price-per-gpu-hour", "b200=5"};
  const Node plan = job.json("plan", flags);
  const std::vector<Node>& points = plan.at("frontier").children();
  std::set<std::string> layouts;
  for (std::size_t place = 0; place < points.size(); ++place) {
    const Node& point = points[place];
    const std::string& machine = point.at("machine").text();
    const double speed = number_at(point, "tokens_per_s_per_user");
    const double throughput = number_at(point, "output_throughput_per_gpu");
    CHECK(number_at(point, "gpus") <= 2);
    CHECK(number_at(point, "cost_per_million_output_tokens") ==
          doctest::Approx((machine == "b200" ? 5 : 2) * 1e6 / 3600 / throughput));
    if (place > 0 && points[place - 1].at("machine").text() == machine) {
      CHECK(speed > number_at(points[place - 1], "tokens_per_s_per_user"));
      CHECK(throughput < number_at(points[place - 1], "output_throughput_per_gpu"));
    }
    if (layouts.insert(machine + " " + point.at("layout").text()).second) {
      const Node summary = job.rerun(point);
      CHECK(1000 / number_at(summary, "mean_tpot_ms") == speed);
      CHECK(number_at(summary, "output_throughput") / number_at(point, "gpus") == throughput);
    }
  }
  for (const char* layout : {"h100-sxm 1 × TP1", "b200 1 × TP2"}) {
    CHECK(layouts.contains(layout));
  }
  with_layout(plan.at("frontier"), "1 × prefill TP1 + 1 × decode TP1");

  // It is in steady state: a run that is ten times as long gives about the same.
  const Node longer = job.rerun(
      points[0],
      {"--set", fmt::format("traffic.requests={}", 10 * number_at(points[0], "requests"))});
  CHECK(number_at(longer, "output_throughput") / number_at(points[0], "gpus") ==
        doctest::Approx(number_at(points[0], "output_throughput_per_gpu")).epsilon(0.05));

  DecisionFlags spread = flags;
  spread.insert(spread.end(), {"--threads", "3", "--nodes", "1"});
  CHECK(to_json(job.json("plan", spread)) == to_json(plan));
}

TEST_CASE("a frontier tries drafts if it is given their acceptance length") {
  const Decision job(few_seats);
  const Node plan =
      job.json("plan", {"--frontier", "--max-gpus", "1", "--acceptance-length", "3=2.5"});
  const Node& fastest = plan.at("frontier").children().back();
  CHECK(fastest.at("layout").text() == "1 × TP1, EAGLE 3");
  CHECK(number_at(job.rerun(fastest), "mean_tpot_ms") == number_at(fastest, "mean_tpot_ms"));
}

TEST_CASE("a frontier of a trace takes its requests in order, whatever their times") {
  const Decision job("traffic: {trace: t.csv, speedup: 2}\nsearch: {}");
  std::string rows = "arrived_at,num_prefill_tokens,num_decode_tokens\n";
  for (int row = 0; row < 60; ++row) {
    rows += fmt::format("{},{},{}\n", row * 7, 500 + row, 20 + row % 5);
  }
  job.folder.write("t.csv", rows);
  const Node most = job.json("plan", {"--frontier"}).at("frontier").children().at(0);
  CHECK(number_at(most, "concurrency") == 6);
  CHECK(number_at(job.rerun(most), "output_throughput") ==
        number_at(most, "output_throughput_per_gpu"));
}

TEST_CASE("a plan finds that splitting pays where prompts would hold up the tokens") {
  const Decision job(R"(
traffic: {requests: 200, input_tokens: 8000, output_tokens: 20}
engines: {main: {tensor_parallel_size: 1, max_num_batched_tokens: 8192, max_num_seqs: 64, block_size: 256}}
slo: {ttft: 600ms, tpot: 9ms})");
  const Node best = job.json("plan", {"--target-rate", "5"}).at("candidates").children().at(0);
  CHECK_CONTAINS(best.at("layout").text(), "× prefill TP1 + 1 × decode TP1");
  CHECK(says_slo_is_met(job.rerun(best, {"--rate", "5"})));
  const double prefills = number_at(best.at("set").at("engines").at("prefill"), "replicas");
  CHECK_FALSE(says_slo_is_met(job.rerun(
      best, {"--rate", "5", "--set", fmt::format("engines.prefill.replicas={}", prefills - 1)})));
}

TEST_CASE("a plan meets the SLO of each class, also of a small one, and sizes each model's pool") {
  const Decision job(R"(
traffic:
  requests: 600
  output_tokens: 5
  classes:
    bulk: {rate: 19, input_tokens: 4000, slo: {e2el: 1min}}
    chat: {rate: 1, input_tokens: 100, slo: {ttft: 150ms}}
    other: {rate: 5, input_tokens: 100, model: llama-3.2-1b, slo: {ttft: 1s}}
engines: {main: {}, small: {model: llama-3.2-1b}}
search: {})");
  const Node plan = job.json("plan", {"--target-speedup", "1", "--out", "out"});
  const Node& best = plan.at("candidates").children().at(0);
  CHECK(number_at(best.at("set"), "engines.small.replicas") == 1);
  CHECK(number_at(best.at("slo_attainment_by_class"), "chat") >= 0.9);
  CHECK(says_slo_is_met(job.rerun(best)));
  CHECK(says_slo_is_met(run_orrery({"run", job.folder.path("out/winner.yaml"), "--json"}).json()));
  const Node smaller = job.rerun(
      best, {"--set", fmt::format("engines.main.replicas={}",
                                  number_at(best.at("set"), "engines.main.replicas") - 1)});
  CHECK(number_at(smaller, "slo_attainment") > 0.9);
  CHECK_FALSE(says_slo_is_met(smaller.at("classes").at("chat")));
}

TEST_CASE(
    "for a rate that changes, a plan gives the least fixed fleet, and a cheaper that scales") {
  const Decision job(R"(
traffic: {duration: 20min, rate: {0min: 1, 8min: 1, 12min: 8, 16min: 1}, input_tokens: 100, output_tokens: 150}
engines: {main: {max_num_seqs: 4, autoscale: {startup_delay: 10s, scale_down_delay: 30s}}}
slo: {ttft: 500ms}
search: {})");
  const Node plan = job.json("plan", {"--price-per-gpu-hour", "3", "--out", "out"});
  CHECK(plan.at("ranked_by").text() == "cost");
  const std::vector<Node>& fleets = plan.at("candidates").children();
  REQUIRE(fleets.size() == 2);
  CHECK(fleets[0].at("autoscales").text() == "true");
  CHECK(fleets[0].at("set").at("engines.main.autoscale").at("startup_delay").text() == "10s");
  for (const Node& fleet : fleets) {
    const Node summary = job.rerun(fleet);
    CHECK(says_slo_is_met(summary));
    CHECK(number_at(fleet, "gpu_hours") == number_at(summary, "gpu_hours"));
    CHECK(number_at(fleet, "cost") == doctest::Approx(3 * number_at(summary, "gpu_hours")));
  }
  const double fixed = number_at(fleets[1], "gpus");
  CHECK(number_at(fleets[1], "gpu_hours") == doctest::Approx(fixed / 3).epsilon(0.01));
  CHECK_FALSE(says_slo_is_met(
      job.rerun(fleets[1], {"--set", fmt::format("engines.main.replicas={}", fixed - 1)})));
  CHECK(number_at(run_orrery({"run", job.folder.path("out/winner.yaml"), "--json"}).json(),
                  "gpu_hours") == number_at(fleets[0], "gpu_hours"));
  CHECK(to_json(job.json("plan", {"--price-per-gpu-hour", "3", "--threads", "1", "--nodes",
                                  "1"})) == to_json(plan));
}

TEST_CASE("what a plan cannot decide is refused by cause") {
  const Decision job(few_seats + std::string("slo: {ttft: 1s}"));
  const std::vector<std::pair<DecisionFlags, std::string>> cases{
      {{"--frontier", "--target-rate", "5"}, "cannot go with a target"},
      {{"--frontier", "--max-gpus", "0"}, "--max-gpus: cannot be '0'"},
      {{"--frontier", "--machine", "b200,h10"}, "unknown machine 'h10'"},
      {{"--frontier", "--output-tokens", "1"}, "no speed to draw"},
      {{"--frontier", "--search", "traffic.input_tokens=5,6"}, "changes the work"},
      {{"--frontier", "--set", "traffic={classes: {a: {rate: 1}}}"}, "a load of their own"},
      {{"--acceptance-length", "1=2.5"}, "at most one more than it drafts"},
      {{"--startup-delay", "1min"}, "the traffic's rate does not change"},
      {{"--set", "engines.main.autoscale={period: 1s}"}, "the traffic's rate does not change"},
      {{"--set", "traffic={requests: 9, classes: {a: {}}}"}, "a class has no rate"},
      {{"--scheduler", "real"}, "Plan with the modelled scheduler"}};
  for (const auto& each : cases) {
    const Finished refused = job.orrery("plan", each.first);
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, each.second);
  }
}

}  // namespace
}  // namespace orrery::test
