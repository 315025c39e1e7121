#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "lp/traffic/open_traffic.hpp"
#include "lp/traffic/trace/trace_outline.hpp"
#include "tests/lp/traffic/traffic_of.hpp"

namespace orrery {
namespace {

using Seconds = std::vector<double>;

struct TraceFolder : test::ScratchFolder {
  TrafficSettings read(const std::string& text, const std::string& keys = "") const {
    write("t", text);
    return test::traffic_of("trace: t\n" + keys, path());
  }

  /// Also checks that the resolved section gives the same.
  Seconds arrivals(const std::string& text, const std::string& keys = "") const {
    const auto times_of = [](const TrafficSettings& settings) {
      Seconds times;
      const auto workload = open_workload(settings, Random(0, "traffic"));
      while (const auto demand = workload->next()) {
        times.push_back(demand->at.seconds());
      }
      return times;
    };
    const TrafficSettings settings = read(text, keys);
    CHECK(times_of(test::traffic_of(to_yaml(to_node(settings)))) == times_of(settings));
    return times_of(settings);
  }

  std::string refusal(const std::string& text, const std::string& keys = "") const {
    return test::refusal_of([&] { read(text, keys); });
  }
};

/// Each time `repeats` times.
std::string json_rows(const std::vector<std::string>& times, const std::string& more = "",
                      int repeats = 1) {
  std::string text;
  for (const std::string& time : times) {
    for (int row = 0; row < repeats; ++row) {
      text += fmt::format(R"({{"timestamp": {}, "input_length": 9, "output_length": 2{}}})"
                          "\n",
                          time, more);
    }
  }
  return text;
}

std::string csv_rows(std::string header, const std::vector<std::string>& times, int repeats = 1) {
  for (const std::string& time : times) {
    for (int row = 0; row < repeats; ++row) {
      header += "\n" + time + ",9,2";
    }
  }
  return header;
}

const std::string azure_header = "TIMESTAMP,ContextTokens,GeneratedTokens";
const std::string vidur_header = "arrived_at,num_prefill_tokens,num_decode_tokens";
const std::string with_ids = R"(, "hash_ids": [1])";

TEST_CASE("a trace whose unit is in doubt asks for time_unit") {
  const TraceFolder folder;
  const std::string seconds = json_rows({"500.0", "530.5", "560.0"});
  std::string busy;
  for (int row = 0; row < 20; ++row) {
    busy += fmt::format(R"({{"timestamp": {}.5, "input_length": 1024, "output_length": 2, )"
                        R"("hash_ids": [1, 2]}})"
                        "\n",
                        row);
  }
  for (const std::string& text :
       {seconds, json_rows({"0", "30", "60"}), json_rows({"0.0", "600.0"}), busy,
        json_rows({"0", "0.342", "0.668"}, with_ids),
        json_rows({"1700000000", "1700000900"}, with_ids), json_rows({"0", "300000000"}),
        json_rows({"1700000000000000", "1700000000900000"}),
        csv_rows(vidur_header,
                 {"0", "52", "398", "741", "900", "1333", "1702", "1999", "2400", "2911"})}) {
    CHECK_CONTAINS(folder.refusal(text), "time_unit");
  }
  CHECK(folder.arrivals(seconds, "time_unit: s") == Seconds{0, 30.5, 60});
  CHECK(folder.arrivals(csv_rows(vidur_header, {"0", "250"}), "time_unit: ms") == Seconds{0, 0.25});
  CHECK(folder.arrivals(json_rows({"1700000000000000001", "1700000000000000004"}), "time_unit: ns")
            .at(1) == doctest::Approx(3e-9).scale(0));
  CHECK_CONTAINS(folder.refusal(csv_rows(azure_header, {"2024-01-01 00:00:01"}), "time_unit: s"),
                 "times are not numbers");
}

TEST_CASE("a trace in its format's own unit and tick needs no key") {
  const TraceFolder folder;
  CHECK(folder.arrivals(json_rows({"0", "0", "40"}, with_ids)) == Seconds{0, 0, 0.04});
  CHECK(folder.arrivals(json_rows({"0.0", "12.5"}, with_ids)) == Seconds{0, 0.0125});
  CHECK(folder.arrivals(json_rows({"0", "500", "1000"})) == Seconds{0, 0.5, 1});
  CHECK(folder.arrivals(json_rows({"1700000000000", "1700000000005"})) == Seconds{0, 0.005});
  CHECK(folder.arrivals(json_rows({"0", "3000", "6000"}, with_ids, 30)).back() == 6);
  CHECK(folder.arrivals(csv_rows("Timestamp,Request tokens,Response tokens", {"5", "6"}, 40))
            .back() == 1);
  CHECK(folder.arrivals(csv_rows(vidur_header, {"0"}, 100)).back() == 0);
}

TEST_CASE("a trace that an earlier run recorded replays, though its times are in doubt") {
  const TraceFolder folder;
  const std::string text = json_rows({"0", "30", "60"});
  const std::string digest = folder.read(text, "time_unit: ms").trace->digest;
  CHECK(folder.arrivals(text, "speedup: 1\ntrace_digest: " + digest) == Seconds{0, 0.03, 0.06});
}

TEST_CASE("a trace with rounded times asks for coarse_times") {
  const TraceFolder folder;
  const std::string minutes = csv_rows(azure_header, {"2024-05-01 09:15", "2024-05-01 09:16"}, 200);
  const std::string exponents = csv_rows(azure_header, {"1.71234E+09"}, 200);
  for (const auto& [text, tick] :
       {std::pair(minutes, "1min"),
        {exponents, "10000s"},
        {json_rows({"1.71235e12"}, with_ids, 9), "10000s"},
        {csv_rows(azure_header, {"2024-05-01 09:15:00"}, 3), "1min"},
        {csv_rows(azure_header, {"2024-05-01 09:15:07", "2024-05-01 09:15:08"}, 6), "1s"},
        {csv_rows(vidur_header, {"0", "20", "10", "0"}, 20), "10s"},
        {json_rows({"0", "60000"}, with_ids, 30), "1min"}}) {
    CHECK_CONTAINS(folder.refusal(text), std::string("rounded to ") + tick);
    CHECK_CONTAINS(folder.refusal(text), "coarse_times");
  }
  CHECK(std::ranges::count(folder.arrivals(minutes, "coarse_times: keep"), 60) == 200);

  const Seconds spread = folder.arrivals(minutes, "coarse_times: spread\nspeedup: 2");
  CHECK(std::ranges::adjacent_find(spread, std::greater_equal()) == spread.end());
  CHECK(spread[0] == 0);
  CHECK(spread[100] == doctest::Approx(15).epsilon(0.2));
  CHECK((spread[199] < 30 && spread[200] >= 30 && spread[399] < 60));
  CHECK(folder.arrivals(exponents, "coarse_times: spread").back() ==
        doctest::Approx(10'000).epsilon(0.03));
}

TEST_CASE("columns names a trace's own columns") {
  const TraceFolder folder;
  const std::string lengths = "input_tokens: p, output_tokens: a}\n";
  const std::string json = R"([{"p": 7, "a": 3, "at_ns": 50000000, "t": "2024-01-01T00:00:01Z"},
                               {"p": 8, "a": 4, "at_ns": 350000000, "t": "2024-01-01T00:00:03Z"}])";
  const std::string csv = "a,p,At (ms),t\n3,7,50,1\n4,8,350,3\n";
  CHECK_CONTAINS(folder.refusal(json), "traffic.columns");
  CHECK_CONTAINS(folder.refusal(csv), "traffic.columns");
  CHECK(folder.arrivals(json, "columns: {time: at_ns, " + lengths) == Seconds{0, 0.3});
  CHECK(folder.arrivals(json, "columns: {time: t, " + lengths) == Seconds{0, 2});
  CHECK(folder.arrivals(csv, "columns: {time: At (ms), " + lengths) == Seconds{0, 0.3});
  CHECK_CONTAINS(folder.refusal(csv, "columns: {time: t, " + lengths), "time_unit");
  CHECK(folder.arrivals(csv, "time_unit: s\ncolumns: {time: t, " + lengths) == Seconds{0, 2});
  CHECK_CONTAINS(folder.refusal(csv, "columns: {time: p, " + lengths), "names 'p' twice");

  for (const std::string& text : {json, csv}) {
    const std::string keys = "columns: {" + lengths;
    CHECK_CONTAINS(folder.refusal(text, keys), "has no arrival times");
    CHECK(folder.arrivals(text, keys + "rate: 4\nburstiness: inf") == Seconds{0.25, 0.5});
    const TrafficSettings closed = folder.read(text, keys + "concurrency: 1");
    const Demand first = open_workload(closed, Random(0, ""))->next().value();
    CHECK((first.input_tokens == 7 && first.output_tokens == 3 && first.at == Time()));
  }
}

TEST_CASE("the outline of a trace has its format, unit, span and unused columns") {
  const TraceFolder folder;
  const auto outline_of = [&](const std::string& text, const std::string& keys) {
    return outline_of_trace(Traffic{{{folder.read(text, keys)}}});
  };
  const auto outline = outline_of(
      json_rows({"1000"}, with_ids) + json_rows({"5000"}, R"(, "images": 2, "tenant": "x")"),
      "speedup: 2");
  CHECK(outline->format == "Mooncake");
  CHECK(outline->time_unit == "ms");
  CHECK(outline->span_s == 4);
  CHECK(number_at(to_node(outline), "request_rate") == 0.5);
  CHECK(outline->unused_columns == std::vector<std::string>{"images", "tenant"});
  CHECK(outline_of("region," + vidur_header + "\n1,0,9,2", "")->unused_columns ==
        std::vector<std::string>{"region"});
}

}  // namespace
}  // namespace orrery
