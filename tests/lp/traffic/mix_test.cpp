#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "lp/traffic/open_traffic.hpp"
#include "lp/traffic/source_player.hpp"
#include "tests/lp/traffic/traffic_of.hpp"

namespace orrery {
namespace {

std::vector<double> arrivals_s(const std::string& yaml) {
  std::vector<double> times;
  const auto workload = open_workload(test::traffic_of(yaml), Random(0, "traffic"));
  while (const auto demand = workload->next()) {
    times.push_back(demand->at.seconds());
  }
  return times;
}

/// What a source sends to a server that answers at once.
std::vector<SourcePlayer::Due> played(const Traffic& traffic, std::size_t index = 0) {
  SourcePlayer player(traffic, index, Random(0, "traffic"));
  std::vector<SourcePlayer::Due> sent;
  for (Time now; now.is_finite(); now = player.next_due(now)) {
    while (auto due = player.take_due(now)) {
      player.on_ended(due->request.id, now);
      due->request.sent_at = now;
      sent.push_back(std::move(*due));
    }
  }
  return sent;
}

TEST_CASE("even arrivals follow the area under a changing rate") {
  // The area under 2t is t^2. Then comes a level stretch, a fall to nothing, a pause and a rise.
  const std::vector<double> times = arrivals_s(
      "{rate: {0: 0, 3s: 6, 4s: 6, 5s: 0, 7s: 0, 8s: 4}, burstiness: inf, duration: 9s}");
  REQUIRE(times.size() == 9 + 6 + 3 + 2 + 4);
  for (const auto& each : {std::pair(1, 1.0),
                           {2, std::sqrt(2.0)},
                           {9, 3},
                           {12, 3.5},
                           {18, 5},
                           {19, 7 + std::sqrt(0.5)},
                           {22, 8.5}}) {
    CHECK(times.at(each.first - 1) == doctest::Approx(each.second));
  }
  CHECK(arrivals_s("{rate: {2s: 5, 1s: 5}, burstiness: inf}").size() == 10);
  CHECK(arrivals_s("{rate: {0s: 9, 1s: 0}, burstiness: inf, requests: 100}").size() == 4);
}

TEST_CASE("random arrivals follow a changing rate") {
  const std::vector<double> times = arrivals_s("rate: {0h: 0.1, 12h: 1.3, 24h: 0.1}");
  // The means of the quarters of the day are 0.4, 1, 1 and 0.4 a second.
  for (const int quarter : {0, 1, 2, 3}) {
    const double expected = 21'600 * (quarter % 3 == 0 ? 0.4 : 1);
    const auto count =
        std::ranges::count_if(times, [&](double s) { return std::floor(s / 21'600) == quarter; });
    CHECK(std::abs(static_cast<double>(count) - expected) < 4 * std::sqrt(expected));
  }
}

TEST_CASE("think times have the mean and the spread that were asked for") {
  for (const auto& each :
       {std::pair("{mean: 20s, cv: 0.5}", 10.0), {"{min: 5s, max: 35s}", 30 / std::sqrt(12.0)}}) {
    const auto sent = played(test::whole_traffic_of(
        fmt::format("{{requests: 5001, turns: 5001, think_time: {}}}", each.first)));
    double squares = 0;
    for (std::size_t turn = 1; turn < sent.size(); ++turn) {
      REQUIRE(sent[turn].request.turn == turn);
      squares +=
          std::pow((sent[turn].request.sent_at - sent[turn - 1].request.sent_at).seconds() - 20, 2);
    }
    CHECK(sent.back().request.sent_at.seconds() / 5000 == doctest::Approx(20).epsilon(0.03));
    CHECK(std::sqrt(squares / 5000) == doctest::Approx(each.second).epsilon(0.05));
  }
}

TEST_CASE("each class has adapters of its own, and a conversation keeps one") {
  const Traffic traffic = test::whole_traffic_of(
      "{requests: 300, classes: {a: {adapters: 3, model: m}, b: {adapters: 2, turns: 3}}}");
  std::set<int> of_a;
  for (const auto& due : played(traffic, 0)) {
    REQUIRE(due.request.model == 1);
    of_a.insert(due.request.adapter);
  }
  CHECK(of_a == std::set{1, 2, 3});
  std::set<std::pair<int, std::uint64_t>> of_b;
  for (const auto& due : played(traffic, 1)) {
    of_b.emplace(due.request.adapter, due.request.conversation);
  }
  CHECK(of_b.size() == 100);
  CHECK(of_b.begin()->first == 4);
  CHECK(of_b.rbegin()->first == 5);
}

TEST_CASE("CSV and JSON give a row's labels alike") {
  const test::ScratchFolder folder;
  folder.write(
      "t.csv",
      "arrived_at;num_prefill_tokens;num_decode_tokens;Priority;Class;Timeout_ms;llm;lora\n"
      "0;5;5;-3;b;0,5;big;x\n1;5;5;;;;;\n2;5;5;0.0;a;2s;7;y\n");
  folder.write(
      "t.jsonl",
      R"({"timestamp":0,"input_length":5,"output_length":5,"priority":-3,"class":"b","timeout_ms":0.5,"llm":"big","lora":"x"}
         {"timestamp":1000,"input_length":5,"output_length":5,"priority":null,"class":""}
         {"timestamp":2000,"input_length":5,"output_length":5,"priority":0.0,"class":"a","timeout_ms":"2s","llm":7,"lora":"y"})");
  for (const std::string name : {"t.csv", "t.jsonl"}) {
    const Traffic first = test::whole_traffic_of(
        "{priority: 9, timeout: 1min, columns: {model: llm, adapter: lora}, trace: " + name + "}",
        folder.path());
    for (const Traffic& traffic : {first, test::whole_traffic_of(to_yaml(to_node(first)))}) {
      std::string rows;
      for (const auto& due : played(traffic)) {
        const Request& request = due.request;
        rows += fmt::format(
            "{} {} {} {} {};", request.priority, traffic.classes.at(request.traffic_class).name,
            due.patience.timeout.seconds(),
            request.model > 0 ? traffic.models.at(request.model - 1).name : "-", request.adapter);
      }
      CHECK(rows == "-3 b 0.0005 big 1;9 default 60 - 0;0 a 2 7 2;");
    }
  }
}

TEST_CASE("a trace's models and adapters are read only where they can matter") {
  const test::ScratchFolder folder;
  folder.write(
      "t.csv",
      "arrived_at,num_prefill_tokens,num_decode_tokens,model,adapter,priority\n0,5,5,m,x,high\n");
  const Node section = parse_document("{trace: t.csv, columns: {priority: none}}", "t.yaml");
  for (const bool matters : {false, true}) {
    Problems problems;
    Problems warnings;
    const Traffic traffic =
        read_traffic(section, {[&](const Node&) { return folder.path(); }, {}, matters, matters},
                     problems, warnings);
    REQUIRE(problems.empty());
    CHECK(traffic.uses.at(0).model == (matters ? 1 : 0));
    CHECK(traffic.uses.at(0).has_adapters == matters);
    CHECK(traffic.sources[0].settings.trace->survey.traits.unused_columns.size() ==
          (matters ? 1 : 3));
  }
}

TEST_CASE("faults in classes, rates and labels are refused at their line, with a remedy") {
  const test::ScratchFolder folder;
  const std::string header = "arrived_at,num_prefill_tokens,num_decode_tokens,";
  folder.write("good.csv", header + "class,who\n0,5,5,chat,a\n");
  folder.write("priority.csv", header + "priority\n0,5,5,1\n1,5,5,high\n");
  folder.write("names.csv", header + "class\n0,5,5,web\n1,5,5,Web\n2,5,5,caf\xe9\n");
  folder.write("timeout.csv", header + "wait\n0,5,5,30\n");
  for (const auto& each : std::vector<std::array<const char*, 3>>{
           {"duration: 1h\nrate:\n  0h: 1\n  12:00: 2", "t.yaml:4", "with a unit"},
           {"rate:\n  1h: 1\n  60min: 2", "t.yaml:3", "twice"},
           {"rate: {0h: 1, 1h: -2}", "cannot be '-2'", "from 0"},
           {"rate: {0h: 0, 1h: 0}", "is 0 for as long", "Raise it"},
           {"rate: {1h: 2}", "two times or more", "Write a number"},
           {"{requests: 9, turns: 2, think_time: {mean: 20, cv: 1}}", "think_time.mean",
            "with a unit"},
           {"{requests: 9, turns: 2, think_time: {mean: 20s}}", "mean and cv",
            "{mean: 20s, cv: 1}"},
           {"duration: 1h\nrate: 1\nwarmup: 1h", "t.yaml:3", "Shorten it"},
           {"requests: 9\nretry_backoff: 1s", "t.yaml:2", "needs retries"},
           {"classes: [a, b]", "names no class", "under its name"},
           {"duration: 1s\nclasses:\n  a:\n    rate: 1\n    timout: 1s", "t.yaml:5", "timeout"},
           {"classes:\n  a: {rate: 1}", "traffic.classes.a.requests", "has no end"},
           {"{requests: 9, classes: {a: {slo: {}}}}", "classes.a.slo has no bound", "ttft"},
           {"{requests: 9, rate: 5, classes: {a: {rate: 1}}}", "none of them takes it",
            "traffic.classes.a.rate"},
           {"trace: good.csv\nclasses:\n  chatt: {priority: 1}", "t.yaml:3", "'chat'"},
           {"{trace: good.csv, columns: {adapter: whom}}", "no row of the trace", "'who'"},
           {"classes: {a: {trace: good.csv, columns: {class: who}}}", "of one class",
            "beside 'classes'"},
           {"trace: names.csv", "as line 2 does", "as UTF-8"},
           {"{requests: 9, rate: 1, warmup: 10s}", "no request would be counted", "Shorten it"},
           {"trace: priority.csv", "priority.csv:3", "priority: none"},
           {"{trace: timeout.csv, columns: {timeout: wait}}", "timeout.csv:2", "as in 30s"}}) {
    const std::string refusal =
        test::refusal_of([&] { test::whole_traffic_of(each[0], folder.path()); });
    CHECK_CONTAINS(refusal, each[1]);
    CHECK_CONTAINS(refusal, each[2]);
  }
}

}  // namespace
}  // namespace orrery
