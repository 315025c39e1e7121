#include <doctest/doctest.h>

#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

/// Rows are seconds, input tokens, output tokens and a timeout, which may be empty.
std::string impatient_topology(const ScratchFolder& folder, const std::string& rows,
                               const std::string& keys = "") {
  const std::string path = folder.write(
      "trace.csv", "arrived_at,num_prefill_tokens,num_decode_tokens,timeout_s\n" + rows);
  return fmt::format("{}traffic: {{trace: '{}', {}}}\n", small_fleet, path, keys);
}

TEST_CASE("a timeout gives the request's seat to the next") {
  const ScratchFolder folder;
  const Simulated run = simulate(impatient_topology(folder, "0,100,5000,0.5\n0.1,100,2,\n") +
                                 "engines: {main: {max_num_seqs: 1}}");
  CHECK(run.record_of(0).ending.outcome == Outcome::timed_out);
  CHECK(run.record_of(0).ended_at == Time::from_seconds(0.5));
  CHECK(run.record_of(1).ending.first_token_at > Time::from_seconds(0.5));
  CHECK(run.record_of(1).ended_at < Time::from_seconds(0.6));
  CHECK(run.summary.at("failures").at("timed_out").text() == "1");
  CHECK(run.number("wasted_input_tokens") == 100);
  // The engine made those of the second request too. The last two steps may have been in flight.
  const auto made = static_cast<double>(run.totals.generated_tokens - 2);
  CHECK(run.number("wasted_output_tokens") <= made);
  CHECK(run.number("wasted_output_tokens") >= made - 2);
}

TEST_CASE("a request times out, and is freed, at every moment before its last token arrives") {
  const ScratchFolder folder;
  for (const std::string pools : {"{main: {}}", "{main: {pipeline_parallel_size: 2}}",
                                  "{p: {role: prefill}, d: {role: decode}}"}) {
    const auto run_with = [&](const std::string& timeout) {
      return simulate(fmt::format("{}metrics: {{interval: 1s}}\nengines: {}",
                                  impatient_topology(folder, "0,3000,3," + timeout + "\n"), pools));
    };
    const RequestRecord patient = run_with("").records.at(0);
    const std::int64_t whole_ns = patient.e2el.value().ns();
    std::vector<std::int64_t> timeouts_ns{1, whole_ns - 150'000, whole_ns - 1, whole_ns};
    // Around the end of each part of its way, where it changes hands.
    std::int64_t so_far_ns = 0;
    for (const Time part : patient.ending.ttft_parts) {
      so_far_ns += part.ns();
      timeouts_ns.insert(timeouts_ns.end(), {so_far_ns - part.ns() / 2, so_far_ns + 50'000});
    }
    for (const std::int64_t timeout_ns : timeouts_ns) {
      CAPTURE(pools);
      CAPTURE(timeout_ns);
      const Simulated run = run_with(fmt::format("{}ns", timeout_ns));
      REQUIRE(run.records.size() == 1);
      CHECK(run.records[0].ending.outcome ==
            (timeout_ns < whole_ns ? Outcome::timed_out : Outcome::completed));
      CHECK(run.records[0].ended_at.ns() == timeout_ns);
      for (const Scrape::Target& target : run.last_scrape.targets) {
        const EngineCounts& left = target.sample->counts;
        CHECK(left.running + left.waiting + left.used_blocks == 0);
      }
    }
  }
}

TEST_CASE("a client tries again after each timeout, and counts from its first send") {
  const ScratchFolder folder;
  // The router hears of the loss only after the first attempt has been given up.
  const auto run_with = [&](const std::string& keys) {
    return simulate(impatient_topology(folder, "0,100,2,1\n", keys) +
                    "router: {signal_delay: 1.05s}\n"
                    "failures: [{replica: main-0, at: 1ms, returns_at: 1.45s}]");
  };
  const Simulated run = run_with("retries: 5, retry_backoff: 100ms");
  REQUIRE(run.records.size() == 1);
  // It is sent at 0 s, at 1.1 s and at 2.3 s, and the router has a replica again at 2.5 s.
  CHECK(run.records[0].attempts == 3);
  CHECK(run.number("mean_ttft_ms") == doctest::Approx(2520).epsilon(0.01));
  CHECK(number_at(run.summary.at("ttft_breakdown_ms"), "earlier_attempts") ==
        doctest::Approx(2300));
  CHECK(run.number("retries") == 2);
  CHECK(number_at(run.summary.at("retries_by_cause"), "timed_out") == 2);

  const RequestRecord given_up = run_with("retries: 1").records.at(0);
  CHECK(given_up.ending.outcome == Outcome::timed_out);
  CHECK(given_up.ended_at == Time::from_seconds(2));
  CHECK(given_up.attempts == 2);
}

TEST_CASE("a client tries again after a loss, but not with a request that is at fault") {
  const ScratchFolder folder;
  const Simulated run = simulate(
      impatient_topology(folder, "0,100,200,\n5,3000,2,\n", "retries: 3, retry_backoff: 1s") +
      "engines: {main: {max_model_len: 1000}}\n"
      "failures: [{replica: main-0, at: 100ms, returns_at: 500ms, requests: fail}]");
  CHECK(run.record_of(0).ending.outcome == Outcome::completed);
  CHECK(run.record_of(0).attempts == 2);
  CHECK(run.record_of(1).ending.outcome == Outcome::exceeds_max_model_len);
  CHECK(run.record_of(1).attempts == 1);
}

TEST_CASE("a timeout frees a place in a closed loop, and in the router") {
  const Simulated run = simulate(std::string(small_fleet) + R"(
traffic: {requests: 12, concurrency: 3, timeout: 100ms, output_tokens: {min: 1, max: 30}, input_tokens: 10}
router: {max_outstanding: 3})");
  CHECK(run.number("completed") > 0);
  CHECK(run.number("failed") > 0);
  CHECK(run.summary.at("failures").find("rejected") == nullptr);
}

TEST_CASE("the router turns away the share of requests that Erlang's loss formula gives") {
  const Simulated run = simulate(std::string(small_fleet) + R"(
traffic: {requests: 4000, rate: 100, input_tokens: 10, output_tokens: 2}
router: {max_outstanding: 2}
engines: {main: {replicas: 2}})");
  const double load = 100 * run.number("mean_e2el_ms") / 1000;
  const double lost = load * load / 2 / (1 + load + load * load / 2);
  CHECK(lost > 0.2);
  CHECK(std::abs(number_at(run.summary.at("failures"), "rejected") / 4000 - lost) < 0.02);
  CHECK(run.number("completed") + run.number("failed") == 4000);
}

TEST_CASE("a rejected request is tried again after its backoff") {
  const Simulated run = simulate(std::string(small_fleet) + R"(
traffic: {requests: 7, input_tokens: 10, output_tokens: 2, retries: 2, retry_backoff: 1s}
router: {max_outstanding: 2})");
  // Two get in at 0 s, two at 1 s and two at 3 s.
  std::vector<std::int64_t> attempts;
  for (std::uint64_t id = 0; id < 7; ++id) {
    attempts.push_back(run.record_of(id).attempts);
  }
  CHECK(attempts == std::vector<std::int64_t>{1, 1, 2, 2, 3, 3, 3});
  CHECK(run.record_of(6).ending.outcome == Outcome::rejected);
  CHECK(run.record_of(5).e2el->seconds() == doctest::Approx(3.02).epsilon(0.01));
}

TEST_CASE("a closed loop that would be rejected without end is refused") {
  const Cluster cluster(parse_document(std::string(small_fleet) + R"(
traffic: {duration: 1h, concurrency: 9}
router: {max_outstanding: 8})",
                                       "t.yaml"),
                        {});
  CHECK_CONTAINS(refusal_of([&] { cluster.check_runnable(); }), "9 clients");
}

}  // namespace
}  // namespace orrery::test
