#include <doctest/doctest.h>

#include <map>
#include <set>

#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

std::string with_classes(const std::string& keys, const std::string& classes,
                         const std::string& engine = "") {
  return fmt::format(
      "{}traffic: {{{}, classes: {{{}}}}}\nengines: {{main: {{block_size: 16, {}}}}}\n",
      small_fleet, keys, classes, engine);
}

TEST_CASE("adding a class changes no draw of another") {
  const std::string own =
      "m: {rate: {0s: 2, 4s: 30}, input_tokens: {mean: 99, cv: 1}, "
      "output_tokens: {min: 1, max: 9}}";
  const auto draws = [](const Simulated& run, std::size_t index) {
    std::set<std::array<std::int64_t, 3>> all;
    for (const RequestRecord& record : run.records) {
      if (const Request& request = record.ending.request; request.traffic_class == index) {
        all.insert({request.sent_at.ns(), request.input_tokens, request.output_tokens});
      }
    }
    return all;
  };
  const Simulated beside = simulate(with_classes("duration: 4s", own + ", a" + own));
  CHECK(draws(beside, 1).size() > 40);
  CHECK(draws(beside, 1) == draws(simulate(with_classes("duration: 4s", own)), 0));
  CHECK(draws(beside, 1) != draws(beside, 0));
}

TEST_CASE("each class has the figures of its own requests, after the warm-up") {
  for (const std::string engine :
       {"", "pipeline_parallel_size: 2",
        "max_num_seqs: 4, num_gpu_blocks_override: 40, max_model_len: 600"}) {
    CAPTURE(engine);
    const Simulated run = simulate(with_classes("duration: 3s, warmup: 1s, rate: 15", R"(
      a: {input_tokens: 50, output_tokens: 30, slo: {ttft: 1us}},
      b: {input_tokens: 400, output_tokens: {min: 2, max: 60}},
      c: {input_tokens: 200, output_tokens: 9})",
                                                engine) +
                                   "slo: {e2el: 1min}");
    struct Sums {
      double requests = 0;
      double ttft_ms = 0;
      double decode_ms = 0;
      double gaps = 0;
    };
    std::array<Sums, 4> sums;  // The last is of all.
    for (const RequestRecord& record : run.records) {
      const Request& request = record.ending.request;
      for (Sums* each : {&sums.at(request.traffic_class), &sums[3]}) {
        if (request.sent_at >= Time::from_seconds(1)) {
          ++each->requests;
          each->ttft_ms += 1e3 * record.ttft->seconds();
          each->decode_ms += 1e3 * (*record.e2el - *record.ttft).seconds();
          each->gaps += static_cast<double>(request.output_tokens - 1);
        }
      }
    }
    const Node& classes = run.summary.at("classes");
    const double duration_s = run.records.back().ended_at.seconds() - 1;
    for (std::size_t index = 0; index < sums.size(); ++index) {
      const Node& figures = index < 3 ? classes.children().at(index) : run.summary;
      const Sums& own = sums.at(index);
      CHECK(number_at(figures, "completed") == own.requests);
      CHECK(number_at(figures, "request_throughput") == doctest::Approx(own.requests / duration_s));
      CHECK(number_at(figures, "mean_ttft_ms") == doctest::Approx(own.ttft_ms / own.requests));
      CHECK(number_at(figures, "mean_itl_ms") == doctest::Approx(own.decode_ms / own.gaps));
      CHECK(figures.at("slo_met").text() == (index == 1 || index == 2 ? "true" : "false"));
    }
    CHECK(run.number("warmup_requests") ==
          static_cast<double>(run.records.size()) - sums[3].requests);
    CHECK(run.number("slo_attainment") == doctest::Approx(1 - sums[0].requests / sums[3].requests));
    CHECK(fingerprint(simulate(to_yaml(run.resolved))) == fingerprint(run));
  }
}

TEST_CASE("classes share no prompts, and a warm-up hides the cold cache") {
  const std::string classes = "a: {}, b: {}";
  const std::string keys =
      "duration: 4s, rate: 1, burstiness: inf, prefix_tokens: 96, input_tokens: 4, output_tokens: "
      "1";
  // Each class misses on the first of its four requests.
  CHECK(simulate(with_classes(keys, classes)).number("prefix_cache_hit_tokens") == 6 * 96);
  const Simulated warm = simulate(with_classes(keys + ", warmup: 2.5s", classes));
  CHECK(warm.number("prefix_cache_hit_tokens") == 4 * 96);
  CHECK(warm.number("prefix_cache_queried_tokens") == 4 * 100);
  CHECK(warm.number("gpu_hours") == doctest::Approx(warm.number("duration") / 3600));
}

TEST_CASE("a class reaches the pool of its model, and its priority the scheduler") {
  const Simulated run = simulate(std::string(small_fleet) + R"(
traffic:
  output_tokens: 9
  classes:
    early: {requests: 3, priority: 1}
    late: {requests: 1, rate: 100}
    tuned: {requests: 2, model: qwen3-8b, adapters: 50}
engines:
  main: {max_num_seqs: 1, scheduling_policy: priority}
  small: {model: qwen3-8b, enable_lora: true})");
  std::map<LpId, std::string> classes_by_replica;
  for (const RequestRecord& record : run.records) {
    classes_by_replica[record.replica] += std::to_string(record.ending.request.traffic_class);
  }
  CHECK(classes_by_replica.at(first_pool_class) == "0100");
  CHECK(classes_by_replica.at(first_pool_class + 1) == "22");
}

TEST_CASE("requests beside the classes counts all of them together") {
  const Simulated run = simulate(with_classes("requests: 10, output_tokens: 1", "a: {}, b: {}"));
  CHECK(number_at(run.summary.at("classes").at("a"), "completed") == 5);
  CHECK(number_at(run.summary.at("classes").at("b"), "completed") == 5);
}

TEST_CASE(
    "a trace's rows say their class and their conversation, and a class what rows leave out") {
  const ScratchFolder folder;
  const std::string path = folder.write("log.csv",
                                        "at_s,in,out,tenant,priority,chat\n"
                                        "9,200,2,web,,x\n"
                                        "0,64,17,web,-5,x\n"
                                        "0.001,64,9000,jobs,,\n"
                                        "12,64,2,,,y\n");
  const Simulated run = simulate(with_classes(
      "trace: '" + path +
          "', priority: 7, columns: {time: at_s, input_tokens: in, output_tokens: out, class: "
          "tenant, conversation: chat}",
      "jobs: {timeout: 1s, priority: 2}, extra: {requests: 1, rate: 0.05, output_tokens: 1}"));
  std::string rows;
  for (std::uint64_t id = 0; id < run.records.size(); ++id) {
    const RequestProgress& ending = run.record_of(id).ending;
    rows += fmt::format("{} {} {} {};",
                        run.summary.at("classes").children().at(ending.request.traffic_class).key(),
                        ending.request.turn, ending.cached_tokens, outcome_name(ending.outcome));
  }
  // The second turn finds the first one's prompt, and all of its answer but the last token.
  CHECK(rows ==
        "web 0 0 completed;jobs 0 0 timed_out;web 1 80 completed;default 0 0 completed;extra 0 0 "
        "completed;");
  CHECK(fingerprint(simulate(to_yaml(run.resolved))) == fingerprint(run));
}

}  // namespace
}  // namespace orrery::test
