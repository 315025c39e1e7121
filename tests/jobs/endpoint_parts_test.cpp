#include <doctest/doctest.h>

#include "jobs/serve/openai_response.hpp"
#include "jobs/serve/pacer.hpp"

namespace orrery::test {
namespace {

TokenIds estimated(std::string_view text) {
  TokenIds tokens;
  estimate_tokens(text, 100'000, 1000, tokens);
  return tokens;
}

TEST_CASE("the estimate of tokens follows the manual's rule") {
  CHECK(estimated("Hello, world!").size() == 4);
  CHECK(estimated(" internationalization").size() == 2);
  CHECK(estimated("1234567").size() == 3);
  CHECK(estimated("a\n\n  b").size() == 3);
  CHECK(estimated("你好").size() == 2);
  CHECK(estimated(std::string(1 << 20, '!')).size() == 1001);
}

TEST_CASE("a block's name depends on the key, the salt and every token before it") {
  const BlockHasher hasher({1});
  const auto names = hasher.hash(TokenIds{1, 2, 3, 4, 5}, 2, "");
  REQUIRE(names.size() == 3);
  CHECK(hasher.hash(TokenIds{1, 2, 3, 4}, 2, "") == std::vector{names[0], names[1]});
  CHECK(hasher.hash(TokenIds{0, 2, 3, 4}, 2, "")[1] != names[1]);
  CHECK(hasher.hash(TokenIds{1, 2, 3, 4, 5, 0}, 2, "")[2] != names[2]);
  CHECK(hasher.hash(TokenIds{1, 2}, 2, "salt")[0] != names[0]);
  CHECK(BlockHasher({2}).hash(TokenIds{1, 2}, 2, "")[0] != names[0]);
}

TEST_CASE("the pacer follows the wall clock at its speed, but for the time that it is held") {
  const auto at = [](int seconds) { return Pacer::WallTime(std::chrono::seconds(seconds)); };
  Pacer pacer(10, Time());
  pacer.set_held(false, at(100));
  CHECK(pacer.stamp(at(102)) == Time::from_seconds(20));
  CHECK(pacer.stamp(at(101)) == Time::from_seconds(20) + Time::from_ns(1));
  pacer.advance(pacer.wall_time_of(Time::from_seconds(25)));
  CHECK(pacer.present() > Time::from_seconds(25));
  CHECK(pacer.present() < Time::from_seconds(25.000'001));
  pacer.advance(at(103));
  pacer.set_held(true, at(103));
  pacer.advance(at(150));
  pacer.set_held(false, at(200));
  pacer.advance(at(201));
  CHECK(pacer.present() == Time::from_seconds(40));
}

TEST_CASE("a chat's stream opens with the role, and repeats no token after a retry") {
  const Completion asked{.is_chat = true, .model = {{"m"}}, .prompts = {{9, 3}}, .streams = true};
  FillerAnswer answer(asked, "1", 7);
  std::string events;
  CHECK(answer.gain(0, {0, 2}, 1));
  answer.write_chunk(0, events);
  CHECK_FALSE(answer.gain(0, {0, 1}, 1));
  CHECK_FALSE(answer.gain(0, {0, 2}, 1));
  answer.write_rest(events);
  const std::string opening = R"(data: {"id":"chatcmpl-1","object":"chat.completion.chunk",)"
                              R"("created":7,"model":"m","choices":[{"index":0,"delta":)";
  const std::string goes_on = ",\"logprobs\":null,\"finish_reason\":null}]}\n\n";
  CHECK(events == opening + R"({"role":"assistant","content":""})" + goes_on + opening +
                      R"({"content":" the moon"})" + goes_on + opening +
                      R"({"content":" goes"},"logprobs":null,"finish_reason":"length",)" +
                      "\"stop_reason\":null}]}\n\ndata: [DONE]\n\n");
}

}  // namespace
}  // namespace orrery::test
