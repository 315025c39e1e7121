#include "lp/traffic/trace/trace.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "lp/traffic/formats/csv_trace.hpp"
#include "lp/traffic/formats/timestamp.hpp"
#include "lp/traffic/trace/kept_rows.hpp"
#include "tests/support/files.hpp"

namespace orrery {
namespace {

/// Arrival in nanoseconds, input tokens and output tokens.
using Rows = std::vector<std::array<std::int64_t, 3>>;

const std::string azure = "TIMESTAMP,ContextTokens,GeneratedTokens\n";
const std::string vidur = "arrived_at,num_prefill_tokens,num_decode_tokens\n";

TraceSettings survey(const std::string& text, double speedup = 1) {
  std::istringstream in(text);
  return {
      .path = "t.csv", .speedup = speedup, .survey = survey_trace(*read_csv_trace(in, "t.csv"))};
}

Rows replay(const std::string& text, double speedup = 1) {
  std::istringstream in(text);
  const auto workload = replay_trace(read_csv_trace(in, "t.csv"), survey(text, speedup));
  Rows rows;
  while (const auto demand = workload->next()) {
    rows.push_back({demand->at.ns(), demand->input_tokens, demand->output_tokens});
  }
  return rows;
}

std::string refusal(const std::string& text) {
  return test::refusal_of([&] { survey(text); });
}

TEST_CASE("kept rows come back whole and in order, and plain ones take little memory") {
  const TraceRow plain{5, {Time(), 7, 9}};
  std::vector<TraceRow> others(5, plain);
  others[0].demand.input_tokens = std::int64_t{1} << 31;
  others[1].demand.content = {{1, 16}};
  others[2].demand.labels.adapter = 1;
  others[3].demand.delay = Time::from_ns(1);
  others[4].has_own_time = false;
  for (const TraceRow& other : others) {
    KeptRows kept;
    kept.add(TraceRow(plain));
    CHECK(kept.bytes() == 16);
    kept.add(TraceRow(other));
    kept.add(TraceRow(plain));
    CHECK(kept.at(0) == plain);
    CHECK(kept.at(1) == other);
    CHECK(kept.at(2) == plain);
    CHECK_FALSE(kept.at(3));
  }
}

TEST_CASE("timestamps are read as ISO 8601") {
  TimestampReader reader;
  // From `date -u -d '2024-02-29 23:59:58' +%s`.
  constexpr std::int64_t expected_ns = 1'709'251'198'500'000'000;
  for (const char* text :
       {"2024-02-29 23:59:58.5", "2024-02-29T23:59:58,5000000Z", "2024/2/29 23:59:58.5 UTC",
        "2024-03-01T05:29:58.5+05:30", "2024-02-29 15:59:58.5 -0800", "2024-03-01 00:59:58.5+01",
        "2024-02-29 23:59:58.5000000001", "2024-02-29 20:29:58.5-3:30"}) {
    CHECK_MESSAGE(reader.read(text).value_or(Timestamp{}).ns == expected_ns, std::string(text));
  }
  for (const char* text :
       {"2023-02-29 00:00:00", "2024-13-01 00:00:00", "2024-01-01 24:00:00", "9999-01-01 00:00:00",
        "01/02/2024 00:00:00", "24-01-02 00:00:00", "2024-01-01", "2024-01-01 00:00:60",
        "2024-01-01 00:60:00", "2024-01-01 00:00:", "2024-01-01 1:00:00 PM",
        "2024-01-01 00:00:00 CET", "2024-01-01 00:00:00-", "2024-01-01 00:00:00--01", ""}) {
    CHECK_MESSAGE(!reader.read(text), std::string(text));
  }
}

TEST_CASE("the three formats give the same demands, from time 0") {
  const Rows expected{{0, 374, 44}, {1'500'000'100, 396, 0}};
  CHECK(replay(azure + "2023-12-31 23:59:59.0000000,374,44\n2024-01-01 00:00:00.5000001,396,0") ==
        expected);
  CHECK(replay(azure + "2024-01-01T01:00:00+01:00,374,44\n2024-01-01T00:00:01.5000001Z,396,0") ==
        expected);
  CHECK(replay(azure + "1700000000,374,44\n1700000001.5000001,396,0\n") == expected);
  CHECK(replay(vidur + "-0.5,374.0,44.0\n1.0000001,396.0,0.0\n") == expected);
  CHECK(replay("Timestamp,Model,Request tokens,Response tokens,Total tokens,Log Type\n"
               "5,ChatGPT,374,44,418,API log\n6.5000001,GPT-4,396,0,396,API log\n") == expected);
}

TEST_CASE("speedup divides times exactly") {
  const std::string text = vidur + "0,1,1\n20000000.000000003,1,1\n";
  CHECK(replay(text, 1)[1][0] == 20'000'000'000'000'003);
  CHECK(replay(text, 4)[1][0] == 5'000'000'000'000'001);
  CHECK(replay(text, 0.1)[1][0] == 200'000'000'000'000'030);
  CHECK(replay(text, 2.5)[1][0] == 8'000'000'000'000'001);
  CHECK(Speedup(1.0 / 3).arrival(1'000'000'000).ns() == 3'000'000'000);
  CHECK(!Speedup(1e-6).arrival(std::int64_t{1} << 62).is_finite());
}

TEST_CASE("rows out of order replay as the stably sorted file") {
  Random random(1, "disorder");
  for (int trial = 0; trial < 200; ++trial) {
    const std::uint64_t jitter_s = 1 + random() % 80;
    std::string text = vidur;
    Rows expected;
    for (std::int64_t row = 0; row < 40; ++row) {
      const auto time_s = row / 2 + static_cast<std::int64_t>(random() % jitter_s);
      text += std::to_string(time_s) + "," + std::to_string(100 - row) + ",1\n";
      expected.push_back({time_s * 1'000'000'000, 100 - row, 1});
    }
    std::ranges::stable_sort(expected, {}, [](const auto& row) { return row[0]; });
    const std::int64_t earliest_ns = expected[0][0];
    for (auto& row : expected) {
      row[0] -= earliest_ns;
    }
    REQUIRE(replay(text) == expected);
  }
}

TEST_CASE("a nearly sorted trace is streamed, not loaded") {
  std::string text = vidur + "1,1,1\n";
  for (int row = 0; row < 30'000; ++row) {
    text += std::to_string(row) + ",1,1\n";
  }
  std::istringstream in(text);
  CHECK(replay_trace(read_csv_trace(in, "t.csv"), survey(text))->next().has_value());
  CHECK(in.rdbuf()->in_avail() > std::ssize(text) / 2);
}

TEST_CASE("a trace that cannot be read one way is refused") {
  CHECK_CONTAINS(refusal(azure), "no requests");
  CHECK_CONTAINS(refusal(azure + "Total,1,1\n"), "'Total' is not a time");
  CHECK_CONTAINS(refusal(vidur + "n/a,1,1\n"), "'n/a' is not a time");
  CHECK_CONTAINS(refusal(azure + "01/02/2024 10:00:00,1,1\n"), "day and month are ambiguous");
  CHECK_CONTAINS(refusal(azure + "45246.76,1,1\n"), "t.csv:2: TIMESTAMP '45246.76' is neither");
  CHECK_CONTAINS(refusal(azure + "2024-01-01 00:00:00,1,1\n2024-01-01 00:00:01Z,1,1\n"),
                 "with a time zone, but line 2 has a date without a time zone");
  CHECK_CONTAINS(refusal(vidur + "1,1,1\n2024-01-01 00:00:00,1,1\n"), "has a number");
  CHECK_CONTAINS(refusal(vidur + "1700000000000,1,1\n"), "too large for a time in s");
  CHECK_CONTAINS(refusal(vidur + "0,2147483648,1\n"), "from 0 to 2147483647");
}

}  // namespace
}  // namespace orrery
