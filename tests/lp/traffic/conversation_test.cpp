#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <set>

#include "lp/traffic/conversation_player.hpp"
#include "lp/traffic/open_traffic.hpp"
#include "tests/lp/traffic/traffic_of.hpp"

namespace orrery {
namespace {

/// Plays the traffic to a server that takes a second for each output token.
std::vector<Request> play_once(const TrafficSettings& settings) {
  ConversationPlayer player(open_conversations(settings, Random(0, "traffic")),
                            settings.concurrency, settings.duration.value_or(Time::infinity()),
                            settings.is_open_loop());
  std::vector<Request> sent;
  std::multimap<Time, std::uint64_t> endings;
  for (Time now; now.is_finite();) {
    for (; !endings.empty() && endings.begin()->first == now; endings.erase(endings.begin())) {
      player.on_ended(endings.begin()->second, now);
    }
    while (const auto due = player.take_due(now)) {
      const Request& request = sent.emplace_back(due->request);
      endings.emplace(now + Time::from_ns(request.output_tokens * 1'000'000'000), request.id);
    }
    now = std::min(player.next_due(), endings.empty() ? Time::infinity() : endings.begin()->first);
  }
  return sent;
}

/// Also checks that the resolved section plays alike.
std::vector<Request> play(const std::string& yaml, const std::string& folder = "") {
  const TrafficSettings settings = test::traffic_of(yaml, folder);
  std::vector<Request> sent = play_once(settings);
  CHECK(play_once(test::traffic_of(to_yaml(to_node(settings)))) == sent);
  return sent;
}

/// Each request as INPUT_TOKENS@SECONDS/CONVERSATION.
std::string timeline(const std::vector<Request>& sent) {
  std::string text;
  for (const Request& request : sent) {
    text += fmt::format("{}{}@{}/{}", text.empty() ? "" : " ", request.input_tokens,
                        request.sent_at.seconds(), request.conversation);
  }
  return text;
}

std::string timeline_of_trace(const std::string& text, const std::string& keys = "") {
  const test::ScratchFolder folder;
  folder.write("t.json", text);
  return timeline(play("trace: t.json\n" + keys, folder.path()));
}

TEST_CASE("a generated turn follows the answer before, and repeats the history") {
  const std::string keys = "input_tokens: 10\noutput_tokens: 2\nturns: 3\nthink_time: 5s\n";
  CHECK(timeline(play(keys + "requests: 5\nconcurrency: 1\nprefix_tokens: 100")) ==
        "110@0/1 122@7/1 134@14/1 110@16/2 122@23/2");
  CHECK(timeline(play(keys + "duration: 12s\nrate: 0.25\nburstiness: inf")) ==
        "10@4/1 10@8/2 22@11/1 10@12/3");

  const auto sent = play(keys + "requests: 6\nprefix_tokens: 100");
  REQUIRE(timeline(sent) == "110@0/1 110@0/2 122@7/1 122@7/2 134@14/1 134@14/2");
  const std::uint64_t prefix = sent[0].content.at(0).key;
  const std::uint64_t first = sent[0].content.at(1).key;
  const std::uint64_t second = sent[1].content.at(1).key;
  CHECK(std::set<std::uint64_t>{0, prefix, first, second}.size() == 4);
  CHECK(sent[2].content == Content{{prefix, 100}, {first, 124}});
  CHECK(sent[5].content == Content{{prefix, 100}, {second, 136}});
}

TEST_CASE("the rows of an AIPerf session are turns, each with the history before it") {
  const auto turn = [](const char* session, const char* time, int input_tokens) {
    return fmt::format(R"({{"session_id": "{}", {}"input_length": {}, "output_length": 2}})"
                       "\n",
                       session, time, input_tokens);
  };
  const std::string first = turn("a", R"("timestamp": 0, )", 500);
  CHECK(timeline_of_trace(first + turn("a", R"("timestamp": 100, )", 50)) == "500@0/1 552@2/1");
  CHECK(timeline_of_trace(first + turn("a", R"("timestamp": 9000, "delay": 1, )", 50)) ==
        "500@0/1 552@9/1");
  const std::string mixed = first + turn("b", R"("timestamp": 1000, )", 7) +
                            turn("a", R"("delay": 3000, )", 50) + turn("a", "", 10);
  CHECK(timeline_of_trace(mixed) == "500@0/1 7@1/2 552@5/1 564@7/1");
  CHECK(timeline_of_trace(mixed, "speedup: 2") == "500@0/1 7@0.5/2 552@3.5/1 564@5.5/1");
  CHECK(timeline_of_trace(turn("a", "", 5) + turn("b", "", 6) + turn("a", R"("delay": 1000, )", 1),
                          "concurrency: 1") == "5@0/1 8@3/1 6@5/2");
}

TEST_CASE("a conversation that waits for the cap is late in every turn") {
  const auto sent =
      play("{requests: 4, turns: 2, output_tokens: 2, concurrency: 1, rate: 1, burstiness: inf}");
  REQUIRE(sent.size() == 4);
  // The first has the place from 1 s to 5 s, and the second is due at 2 s.
  CHECK(sent[1].cap_wait == Time());
  CHECK(sent[2].cap_wait.seconds() == 3);
  CHECK(sent[3].cap_wait.seconds() == 3);
}

TEST_CASE("prefixes are drawn evenly, and change no other draw") {
  const std::string keys = "requests: 900\nrate: 3\ninput_tokens: {min: 1, max: 99}\n";
  const auto plain = open_workload(test::traffic_of(keys), Random(0, ""));
  const auto prefixed =
      open_workload(test::traffic_of(keys + "prefix_tokens: 50\nprefixes: 3"), Random(0, ""));
  std::map<std::uint64_t, int> uses;
  while (const auto demand = prefixed->next()) {
    const Demand without = plain->next().value_or(Demand{});
    REQUIRE(without.content.empty());
    REQUIRE(demand->at == without.at);
    REQUIRE(demand->input_tokens == without.input_tokens + 50);
    ++uses[demand->content.at(0).key];
  }
  CHECK(uses.size() == 3);
  for (const auto& use : uses) {
    // Four standard deviations of a binomial count.
    CHECK(std::abs(use.second - 300) < 57);
  }
}

TEST_CASE("a Bailian row waits for its parent and for its own time") {
  std::string trace;
  // The chat id, which is also the input length; the parent; the time; the seconds to serve.
  for (const auto& row : std::vector<std::array<int, 4>>{{1, -1, 100, 10},
                                                         {3, 1, 104, 1},
                                                         {2, 77, 102, 1},
                                                         {4, 1, 106, 2},
                                                         {5, 3, 120, 1},
                                                         {6, -1, 150, 1}}) {
    trace += fmt::format(R"({{"chat_id": {0}, "parent_chat_id": {1}, "timestamp": {2}, )"
                         R"("input_length": {0}, "output_length": {3}, "hash_ids": [1]}})"
                         "\n",
                         row[0], row[1], row[2], row[3]);
  }
  CHECK(timeline_of_trace(trace) == "1@0/1 2@2/2 3@10/1 4@10/1 5@20/1 6@50/3");
  CHECK(timeline_of_trace(trace, "speedup: 2") == "1@0/1 2@1/2 3@10/1 4@10/1 5@11/1 6@25/3");
  CHECK(timeline_of_trace(trace, "concurrency: 1") == "1@0/1 3@10/1 4@10/1 5@20/1 2@21/2 6@50/3");
  CHECK(timeline_of_trace(trace, "requests: 3") == "1@0/1 2@2/2 3@10/1");
  CHECK(timeline_of_trace(trace, "duration: 9s") == "1@0/1 2@2/2");
}

TEST_CASE("an agent waits for its think time and for its sub-agents") {
  const std::string trace = R"({"block_size": 64, "requests": [
    {"t": 0, "in": 1, "out": 2, "api_time": 1, "think_time": 0},
    {"t": 1, "type": "subagent", "duration_ms": 5000, "requests": [
      {"t": 0, "in": 2, "out": 1}, {"t": 4, "in": 3, "out": 1, "think_time": 4}]},
    {"t": 2, "type": "subagent", "requests": [{"t": 2, "in": 4, "out": 3, "api_time": 5}]},
    {"t": 8, "type": "subagent", "requests": [{"t": 0, "in": 5, "out": 2}]},
    {"t": 9, "in": 6, "out": 1, "api_time": 1, "think_time": 4},
    {"t": 10, "type": "subagent", "requests": [{"t": 0, "in": 7, "out": 1}]},
    {"t": 30, "in": 8, "out": 1},
    {"t": 31, "type": "subagent", "requests": [{"t": 0, "in": 9, "out": 3}]}]}
    {"block_size": 64, "requests": [{"t": 0, "in": 10, "out": 1}]})";
  CHECK(timeline_of_trace(trace, "concurrency: 1") ==
        "1@0/1 2@2/2 4@2/3 3@7/2 5@8/4 6@10/1 7@11/5 8@31/1 9@32/6 10@35/7");
  CHECK(timeline_of_trace(trace, "speedup: 4") ==
        "1@0/1 10@0/7 2@2/2 4@2/3 3@4/2 5@5/4 6@7/1 7@8/5 8@13/1 9@14/6");
  CHECK(timeline_of_trace(trace, "requests: 3") == "1@0/1 2@2/2 3@7/2");
  CHECK(timeline_of_trace(trace, "rate: 1\nburstiness: inf\nduration: 2s") == "1@1/1 10@2/7");
}

TEST_CASE("a folder of agents is read by name, and their hash ids are their own") {
  const test::ScratchFolder folder;
  const auto agent = [](int input_tokens, const char* scope) {
    return fmt::format(R"({{"block_size": 4, "hash_id_scope": "{}", "requests": [)"
                       R"({{"in": {}, "out": 1, "hash_ids": [1, 2]}}]}})",
                       scope, input_tokens);
  };
  folder.write("b.jsonl", agent(9, "local") + "\n" + agent(10, "global"));
  folder.write("c.json", agent(11, "global"));
  folder.write("a.json", agent(8, "local"));
  folder.write("README.md", "Not a trace");
  folder.write("._a.json", "Not a trace");
  const auto sent = play("trace: .", folder.path());
  REQUIRE(timeline(sent) == "8@0/1 9@0/2 10@0/3 11@0/4");
  CHECK(sent[0].content != sent[1].content);
  CHECK(sent[2].content == sent[3].content);

  const TrafficSettings settings = test::traffic_of("trace: .", folder.path());
  folder.write("d.json", agent(8, "local"));
  CHECK_CONTAINS(test::refusal_of([&] { play_once(settings); }), "changed during the run");
}

TEST_CASE("keys of conversations that would have no effect are refused") {
  for (const auto& [keys, message] :
       std::map<std::string, std::string>{{"prefixes: 2", "needs prefix_tokens"},
                                          {"think_time: 1s", "needs turns"},
                                          {"turns: {min: 1, max: 10001}", "is above 10,000"},
                                          {"hash_block_size: 16", "needs a trace"}}) {
    const std::string yaml = "requests: 1\n" + keys;
    CHECK_CONTAINS(test::refusal_of([&] { test::traffic_of(yaml); }), message);
  }
}

}  // namespace
}  // namespace orrery
