#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* watched_fleet =
    "model: llama-3.1-8b\nmachine: h100-sxm\n"
    "traffic: {requests: 60, rate: 10, input_tokens: {min: 100, max: 3000}, "
    "output_tokens: {min: 1, max: 200}}\n";

/// For each series, its values by time.
using Samples = std::map<std::string, std::map<double, double>>;

Samples samples_in(const std::string& text) {
  Samples samples;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t end = line.rfind('}'); end != std::string::npos) {
      double value = 0;
      double time_s = 0;
      std::istringstream(line.substr(end + 1)) >> value >> time_s;
      samples[line.substr(0, end + 1)][time_s] = value;
    }
  }
  return samples;
}

const std::map<double, double>& series_named(const Samples& samples, const std::string& name,
                                             const std::string& more_labels = "") {
  return samples.at(
      fmt::format(R"(vllm:{}{{engine="main-0",model_name="llama-3.1-8b"{}}})", name, more_labels));
}

/// The numbers of one column of requests.csv.
std::vector<double> request_column(const std::string& csv, int column) {
  std::vector<double> numbers;
  std::istringstream rows(csv.substr(csv.find('\n') + 1));
  for (std::string row; std::getline(rows, row);) {
    std::istringstream cells(row);
    std::string cell;
    for (int i = 0; i <= column; ++i) {
      std::getline(cells, cell, ',');
    }
    numbers.push_back(std::stod(cell));
  }
  return numbers;
}

Finished run_watched(const ScratchFolder& folder, const std::string& keys,
                     std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"run", folder.write("t.yaml", watched_fleet + keys), "--json",
                               "--out", folder.path()});
  Finished run = run_orrery(flags);
  REQUIRE_MESSAGE(run.status == 0, run.err);
  return run;
}

TEST_CASE("metrics agree with the requests at every scrape, and with the summary at the last") {
  for (const int stages : {1, 2}) {
    const ScratchFolder folder;
    const Node summary =
        run_watched(folder, fmt::format("metrics: {{interval: 1s}}\nengines: {{main: "
                                        "{{pipeline_parallel_size: {}}}}}",
                                        stages))
            .json();
    const auto total = [&](const char* key) { return as_number(summary.at(key)).value(); };
    const Samples samples = samples_in(folder.read("metrics.prom"));
    const auto at_end = [&](const std::string& name, const std::string& more_labels = "") {
      return series_named(samples, name, more_labels).rbegin()->second;
    };
    const std::string csv = folder.read("requests.csv");
    const std::vector<double> sent_s = request_column(csv, 1);
    const std::vector<double> ttft_ms = request_column(csv, 7);
    const std::vector<double> e2el_ms = request_column(csv, 9);
    const auto& ended = series_named(samples, "e2e_request_latency_seconds_count");
    CHECK(ended.size() == 2 + static_cast<std::size_t>(total("duration")));
    for (const auto& [time_s, count] : ended) {
      int done = 0;
      int under_way = 0;
      int decoding = 0;
      for (std::size_t i = 0; i < sent_s.size(); ++i) {
        const bool is_done = sent_s[i] + e2el_ms[i] / 1e3 <= time_s + 1e-3;
        done += is_done ? 1 : 0;
        under_way += sent_s[i] < time_s && !is_done ? 1 : 0;
        decoding += sent_s[i] + ttft_ms[i] / 1e3 < time_s && !is_done ? 1 : 0;
      }
      CHECK(count == done);
      const double running = series_named(samples, "num_requests_running").at(time_s);
      CHECK(running >= decoding);
      CHECK(running + series_named(samples, "num_requests_waiting").at(time_s) <= under_way);
    }
    CHECK(at_end("prompt_tokens_total") == total("total_input_tokens"));
    CHECK(at_end("generation_tokens_total") == total("total_output_tokens"));
    CHECK(at_end("iteration_tokens_total_count") == total("engine_steps"));
    CHECK(at_end("iteration_tokens_total_sum") ==
          total("total_input_tokens") + total("total_output_tokens") - 60);
    CHECK(at_end("inter_token_latency_seconds_count") == total("total_output_tokens") - 60);
    CHECK(at_end("time_to_first_token_seconds_sum") * 1e3 / 60 ==
          doctest::Approx(total("mean_ttft_ms")).epsilon(0.01));
    CHECK(at_end("request_prompt_tokens_bucket", ",le=\"1000.0\"") ==
          std::ranges::count_if(request_column(csv, 3), [](double n) { return n <= 1000; }));
    CHECK(at_end("kv_cache_usage_perc") == 0);
  }
}

TEST_CASE("the interval changes no result and keeps no run alive; hosts change no metric") {
  const ScratchFolder folder;
  const std::string fleet = "engines: {main: {replicas: 2}}\n";
  const std::string summary = run_watched(folder, fleet).out;
  const std::string requests = folder.read("requests.csv");
  const std::string metrics = folder.read("metrics.prom");
  for (const std::vector<std::string>& flags :
       {std::vector<std::string>{"--threads", "2", "--no-leases"}, {"--nodes", "2"}}) {
    run_watched(folder, fleet, flags);
    CHECK(folder.read("metrics.prom") == metrics);
  }
  for (const char* const interval : {"130ms", "1h"}) {
    CHECK(run_watched(folder, fleet + fmt::format("metrics: {{interval: {}}}", interval)).out ==
          summary);
    CHECK(folder.read("requests.csv") == requests);
  }
  CHECK(series_named(samples_in(folder.read("metrics.prom")), "num_requests_running").size() == 2);
}

const std::vector<std::string> quiet_day{"--set", "traffic={duration: 1d, rate: 0.01}"};

TEST_CASE("what a run writes follows the replicas that ran, and not max_replicas") {
  for (const char* const metrics : {"", "metrics: {interval: 5min}"}) {
    const auto output_with = [&](int max_replicas) {
      const ScratchFolder folder;
      run_watched(folder,
                  fmt::format("engines: {{main: {{autoscale: {{max_replicas: {}, "
                              "target_outstanding: 50, startup_delay: 1s}}}}}}\n{}",
                              max_replicas, metrics),
                  quiet_day);
      CHECK(read_document(folder.path("run.json")).at("placement").children().size() == 4);
      return folder.read("metrics.prom");
    };
    const bool is_same = output_with(1000) == output_with(1);
    CHECK(is_same);
  }
}

TEST_CASE("a replica that an autoscaler starts is scraped from then on, on any host") {
  const ScratchFolder folder;
  const std::string fleet =
      "metrics: {interval: 1s}\nengines: {main: {autoscale: {max_replicas: 50, "
      "target_outstanding: 2, startup_delay: 1500ms, period: 1s}}}";
  const Node summary = run_watched(folder, fleet).json();
  const std::string metrics = folder.read("metrics.prom");
  double tokens = 0;
  for (const auto& [series, values] : samples_in(metrics)) {
    if (series.starts_with("vllm:generation_tokens_total")) {
      tokens += values.rbegin()->second;
      CHECK((values.begin()->first >= 3) == (series.find("main-0") == std::string::npos));
    }
  }
  CHECK(tokens == number_at(summary, "total_output_tokens"));
  CHECK_CONTAINS(metrics, "main-1");
  CHECK(metrics.find("main-49") == std::string::npos);
  run_watched(folder, fleet, {"--nodes", "2"});
  CHECK(folder.read("metrics.prom") == metrics);
}

TEST_CASE("metrics.prom shows every hour of a day, also of a large fleet") {
  for (const int replicas : {1, 16, 40}) {
    const ScratchFolder folder;
    run_watched(folder, fmt::format("engines: {{main: {{replicas: {}}}}}", replicas), quiet_day);
    const std::string metrics = folder.read("metrics.prom");
    const auto scrapes_of = [&](const std::string& name) {
      const std::string head = "\nvllm:" + name + "{engine=\"main-0\"";
      int count = 0;
      for (auto at = metrics.find(head); at != std::string::npos; at = metrics.find(head, at + 1)) {
        ++count;
      }
      return count;
    };
    CHECK(scrapes_of("num_requests_running") > 24);
    CHECK(scrapes_of("generation_tokens_total") > 24);
    CHECK(scrapes_of("time_to_first_token_seconds_sum") > (replicas <= 16 ? 24 : 8));
    CHECK(metrics.size() < 32e6);
  }
}

TEST_CASE("promtool backfills metrics.prom, whatever a pool is named") {
  const ScratchFolder folder;
  run_watched(folder, R"(engines: {'a"} 1 \n': {}})"
                      "\nmetrics: {interval: 2s}");
  const Finished backfill = Process({"promtool", "tsdb", "create-blocks-from", "openmetrics",
                                     folder.path("metrics.prom"), folder.path("db")})
                                .wait();
  REQUIRE_MESSAGE(backfill.status == 0, backfill.err);
  std::filesystem::create_directory(folder.path("db/wal"));
  CHECK_CONTAINS(Process({"promtool", "tsdb", "dump", folder.path("db")}).wait().out,
                 R"({__name__="vllm:request_success_total", engine="a\"} 1 \\n-0", )"
                 R"(finished_reason="length", model_name="llama-3.1-8b"} 60 )");
}

TEST_CASE("--trace-out has every step, stage, transfer and request") {
  const auto events_of = [](const std::string& engines, Node& summary) {
    const ScratchFolder folder;
    summary = run_watched(folder, "engines: " + engines,
                          {"--trace-out", folder.path("trace.json"), "--nodes", "1",
                           "--output-tokens", "3"})
                  .json();
    std::map<std::string, double> counts;
    std::map<std::string, double> free_at_us;
    const Node trace = parse_document(folder.read("trace.json"), "trace.json");
    for (const Node& event : trace.at("traceEvents").children()) {
      ++counts[event.at("ph").text() + " " + event.at("name").text()];
      if (event.at("ph").text() == "X") {
        const double start_us = as_number(event.at("ts")).value();
        const double duration_us = as_number(event.at("dur")).value();
        REQUIRE(start_us > free_at_us[event.at("pid").text()] - 1e-4);
        free_at_us[event.at("pid").text()] = start_us + duration_us;
        counts["busy_s"] += duration_us / 1e6;
      }
    }
    CHECK(counts["X prefill"] + counts["X mixed"] + counts["X decode"] ==
          as_number(summary.at("engine_steps")));
    CHECK(counts["b request"] == 60);
    CHECK(counts["e request"] == 60);
    return counts;
  };
  Node summary;
  auto split = events_of(R"({'"p"': {role: prefill}, d: {role: decode}})", summary);
  CHECK(split["b transfer"] == 60);
  CHECK(split["busy_s"] == doctest::Approx(as_number(summary.at("cost").at("seconds")).value()));
  auto staged = events_of("{main: {pipeline_parallel_size: 3}}", summary);
  CHECK(staged["X stage"] == 2 * as_number(summary.at("engine_steps")).value());
}

TEST_CASE("a step that an outage cuts short ends there in the timeline") {
  const ScratchFolder folder;
  run_watched(folder, "failures: [{replica: main-0, at: 100ms, returns_at: 110ms}]",
              {"--trace-out", folder.path("trace.json"), "--requests", "2", "--rate", "inf",
               "--input-tokens", "8000", "--output-tokens", "1"});
  const Node trace = parse_document(folder.read("trace.json"), "trace.json");
  const std::vector<Node>& events = trace.at("traceEvents").children();
  const Node& first =
      *std::ranges::find_if(events, [](const Node& event) { return event.at("ph").text() == "X"; });
  CHECK(as_number(first.at("ts")).value() + as_number(first.at("dur")).value() ==
        doctest::Approx(100'000).epsilon(0.002));
}

TEST_CASE("a step's tokens include the drafts that it accepts") {
  const ScratchFolder folder;
  const Node summary =
      run_watched(folder, "",
                  {"--speculative", "{num_speculative_tokens: 3, acceptance_length: 3}"})
          .json();
  const Samples samples = samples_in(folder.read("metrics.prom"));
  CHECK(series_named(samples, "iteration_tokens_total_sum").rbegin()->second ==
        as_number(summary.at("total_input_tokens")).value() +
            as_number(summary.at("total_output_tokens")).value() - 60);
}

}  // namespace
}  // namespace orrery::test
