#include <doctest/doctest.h>

#include <cmath>

#include "base/document.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/plan/ranking.hpp"
#include "jobs/plan/search/rate_search.hpp"
#include "jobs/plan/search/trial_meter.hpp"
#include "jobs/plan/search_space.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

constexpr double one_load_step = 1.02;

/// M/M/1 queues in their steady state, which share the load. A stay is exponential.
struct SteadyQueues {
  double service_rate = 0;
  double bound_s = 0;

  /// Where 90% of the stays are within the bound.
  double highest_rate() const { return service_rate - std::log(10) / bound_s; }

  Trial operator()(const TrialOrder& order) const {
    const auto queues = static_cast<double>(order.scale);
    const double spare_rate = service_rate - order.load / queues;
    const std::int64_t requests = order.requests > 0 ? order.requests : 100'000'000;
    const auto count = static_cast<double>(requests);
    const double stay_s = spare_rate > 0 ? 1 / spare_rate : count / service_rate;
    return {requests, spare_rate > 0 && 1 - std::exp(-spare_rate * bound_s) >= 0.9,
            count / std::min(order.load, service_rate * queues), stay_s, stay_s};
  }
};

/// Evenly spaced requests at a server with `seats`, each of which is held for a second.
/// No SLO tells that it is overloaded.
struct SeatedServer {
  std::size_t seats = 0;
  std::int64_t written_requests = 0;

  Trial operator()(const TrialOrder& order) const {
    const std::int64_t requests = order.requests > 0 ? order.requests : written_requests;
    TrialMeter meter(static_cast<double>(requests) / order.load);
    std::vector<Time> endings;
    for (std::int64_t id = 1; id <= requests; ++id) {
      const Time sent = Time::from_seconds(static_cast<double>(id) / order.load);
      const Time seated =
          endings.size() < seats ? sent : std::max(sent, endings[endings.size() - seats]);
      endings.push_back(seated + Time::from_seconds(1));
      meter.add({.ending = {.request = {.sent_at = sent}},
                 .ended_at = endings.back(),
                 .ttft = seated - sent});
    }
    return {
        requests,         true, endings.back().seconds(), meter.mean_stay_s(), meter.mean_stay_s(),
        meter.backlog_s()};
  }
};

TEST_CASE("the highest load of an M/M/1 queue is the formula's, in few trials") {
  for (const SteadyQueues queue :
       {SteadyQueues{0.02, 900}, {10, 1}, {10, 0.24}, {77.7, 5}, {40'000, 0.001}}) {
    CAPTURE(queue.service_rate);
    int trials = 0;
    const Finding found = find_highest_load({}, [&](const TrialOrder& order) {
      ++trials;
      return queue(order);
    });
    CHECK(found.passes);
    CHECK(found.limit == LoadLimit::slo);
    CHECK(found.order.load <= queue.highest_rate());
    CHECK(found.order.load * one_load_step > queue.highest_rate());
    CHECK(trials <= 14);
  }
}

TEST_CASE("an SLO that an idle queue misses has no load, at any scale") {
  const SteadyQueues queue{10, 0.2};
  CHECK_FALSE(find_highest_load({}, queue).passes);
  CHECK_FALSE(find_highest_load({.target = 50, .most_scale = 1000}, queue).passes);
}

TEST_CASE("the fewest queues for a target are the target over what one serves") {
  const SteadyQueues queue{10, 1};
  Dice dice(1);
  for (int round = 0; round < 50; ++round) {
    const double target = static_cast<double>(dice.between(1, 20'000)) / 10;
    CAPTURE(target);
    const Finding found = find_highest_load({.target = target, .most_scale = 1000}, queue);
    CHECK(found.passes);
    CHECK(found.order.scale == std::llround(std::ceil(target / queue.highest_rate())));
    CHECK(found.order.load >= target);
  }
}

TEST_CASE("a short run does not let an overloaded server pass") {
  for (const SeatedServer server : {SeatedServer{50, 20}, {50, 200}, {7, 2000}}) {
    CAPTURE(server.written_requests);
    const auto capacity = static_cast<double>(server.seats);
    const Finding found = find_highest_load({}, server);
    CHECK(found.limit == LoadLimit::throughput);
    CHECK(found.order.load <= capacity * 1.01);
    CHECK(found.order.load * one_load_step > capacity);
    CHECK_FALSE(find_highest_load({.target = capacity * 1.05}, server).order.load >
                capacity * 1.01);
  }
}

TEST_CASE("a trace that cannot be longer is trusted only while it lasts eight stays") {
  const Finding found = find_highest_load({.can_lengthen = false}, SeatedServer{50, 200});
  CHECK(found.limit == LoadLimit::trace_length);
  CHECK(found.order.load <= 200.0 / 8);
  CHECK(found.order.load * one_load_step > 200.0 / 8);
}

TEST_CASE("the meter sees one slow replica among fast ones, and a conversation as one stay") {
  TrialMeter meter(100);
  const auto add = [&](LpId replica, std::uint64_t conversation, double sent_s, double wait_s) {
    meter.add({{.request = {.sent_at = Time::from_seconds(sent_s), .conversation = conversation}},
               replica,
               Time::from_seconds(sent_s + wait_s + 1),
               Time::from_seconds(wait_s)});
  };
  add(3, 7, 0, 1);
  add(4, 0, 10, 1);
  add(3, 7, 85, 1);
  add(4, 0, 90, 6);
  add(4, 0, 95, 4);
  CHECK(meter.backlog_s() == doctest::Approx(3));
  CHECK(meter.mean_stay_s() == doctest::Approx((87 + 2 + 7 + 5) / 4.0));
}

TEST_CASE("requests that come while the batches fill do not count towards a steady SLO") {
  // Stays of 10 s in a span of 100 s leave those sent from 30 s to 90 s.
  const auto meets_with_slow = [](int first, int last) {
    TrialMeter meter(100, {Slo{.ttft = Time::from_seconds(1)}});
    for (int second = 0; second < 100; ++second) {
      const Time sent = Time::from_seconds(second + 0.5);
      meter.add({.ending = {.request = {.sent_at = sent}},
                 .ended_at = sent + Time::from_seconds(10),
                 .ttft = Time::from_seconds(second >= first && second <= last ? 2 : 1)});
    }
    return meter.meets_slo_when_steady();
  };
  CHECK(meets_with_slow(0, 35));
  CHECK(meets_with_slow(50, 55));
  CHECK_FALSE(meets_with_slow(50, 56));
}

TEST_CASE("the Pareto front is what comparing every pair gives") {
  Dice dice(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<FrontPoint> points(dice.between(0, 12));
    for (FrontPoint& point : points) {
      point = {static_cast<double>(dice.between(0, 4)), static_cast<double>(dice.between(0, 4))};
    }
    std::vector<bool> expected;
    expected.reserve(points.size());
    for (const FrontPoint& point : points) {
      expected.push_back(std::ranges::none_of(points, [&](const FrontPoint& other) {
        return other.throughput >= point.throughput && other.speed >= point.speed &&
               other.throughput + other.speed > point.throughput + point.speed;
      }));
    }
    CHECK(pareto_front(points) == expected);
  }
}

TEST_CASE("outlay ranks before merit, and leaders are near the best") {
  const std::vector<Standing> standings{{16, 9}, {8, 2}, {8, 3, 8, 20}, {8, 3, 8, 30}, {8, 2.8}};
  CHECK(rank(standings) == std::vector<std::size_t>{3, 2, 4, 1, 0});
  CHECK(count_leaders(std::vector<Standing>{{8, 3}, {8, 2.8}, {8, 2}, {16, 9}}) == 2);
}

TEST_CASE("a lead is clear only if it outweighs the seeds' scatter") {
  const std::vector<double> best{100, 110, 90, 105, 95};
  // Leads of 3, 4, 5, 6 and 7 give t = 7.07; those of -5, 0, 5, 10 and 15 give 1.41.
  CHECK(is_clear_lead(best, std::vector<double>{97, 106, 85, 99, 88}));
  CHECK_FALSE(is_clear_lead(best, std::vector<double>{105, 110, 85, 95, 80}));
  CHECK_FALSE(is_clear_lead(best, std::vector<double>{99, 109, 89, 104, 94}));
}

std::string searched(const std::string& text, const std::vector<std::string>& assignments = {}) {
  Node topology = parse_document(text, "t.yaml");
  for (const std::string& assignment : assignments) {
    apply_assignment(topology, assignment);
  }
  std::string listing;
  for (const Choice& choice : combinations(read_search(topology))) {
    const Node made = with_choice(topology, choice);
    for (const Setting& setting : choice) {
      listing += setting.dotted_key() + "=" + value_at(made, setting.path)->text() + " ";
    }
    listing += "| ";
  }
  return listing;
}

TEST_CASE("a search is every combination, however its keys are written") {
  const std::string all =
      "seed=1 engines.main.max_num_seqs=8 | seed=1 engines.main.max_num_seqs=9 | "
      "seed=2 engines.main.max_num_seqs=8 | seed=2 engines.main.max_num_seqs=9 | ";
  const std::string dotted = "search: {seed: [1, 2], engines.main.max_num_seqs: [8, 9]}";
  CHECK(searched(dotted) == all);
  CHECK(searched("search: {seed: [1, 2], engines: {main: {max-num-seqs: [8, 9]}}}") == all);
  CHECK(searched(dotted, {"engines.main.max_num_seqs=4"}) == "seed=1 | seed=2 | ");
  CHECK(searched(dotted, {"search.engines.main.max_num_seqs=null"}) == "seed=1 | seed=2 | ");
}

TEST_CASE("an engine flag reaches every pool of a searched section, and --set its own") {
  Node topology = parse_document("search: {engines: [{main: {replicas: 2}, b: {}}]}", "t.yaml");
  override_key(topology, {"engines", "main", "block_size"}, parse_flag_value("8", "--block-size"));
  apply_assignment(topology, "engines.main.replicas=5");
  const Node made = with_choice(topology, combinations(read_search(topology)).at(0));
  CHECK(made.at("engines").at("b").at("block_size").text() == "8");
  CHECK(made.at("engines").at("b").find("replicas") == nullptr);
  CHECK(made.at("engines").at("main").at("replicas").text() == "5");
}

TEST_CASE("a search that cannot be meant is refused by cause") {
  const auto refusal = [](const std::string& text) {
    return refusal_of([&] { searched("search: " + text); });
  };
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  CHECK_CONTAINS(refusal("[1, 2]"), "t.yaml:1: search is not a map");
  CHECK_CONTAINS(refusal("{seed: 4}"), "'seed' has no list of values");
  CHECK_CONTAINS(refusal("{seed: []}"), "'seed' has no list of values");
  CHECK_CONTAINS(refusal("{a..b: [1]}"), "is not a dotted key");
  CHECK_CONTAINS(refusal("{traffic.rate: [1]}"), "is what a plan finds");
  CHECK_CONTAINS(refusal("{engines.mian.replicas: [1]}"), "there is no pool 'mian'");
  CHECK_CONTAINS(refusal("{a: &ten " + ten + ", b: *ten, c: *ten, d: *ten, e: [1, 2]}"),
                 "more than 10,000 candidates");
}

}  // namespace
}  // namespace orrery::test
