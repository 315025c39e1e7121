#include "lp/runtime/mailroom.hpp"

#include <doctest/doctest.h>

#include "clock/addresses.hpp"
#include "lp/runtime/message_wire.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/recording_post.hpp"

namespace orrery::test {
namespace {

/// Many of its fields are zero, since a frame leaves those out if they come last.
Payload drawn_journey(Dice& dice) {
  const auto number = [&] { return dice.one_in(2) ? 0 : dice.between(1, 100); };
  const auto time = [&] { return Time::from_ns(number()); };
  const auto draw = [&]<class... Field>(Field&... fields) {
    ((fields = static_cast<Field>(number())), ...);
  };
  RequestProgress so_far{{.sent_at = time(),
                          .cap_wait = time(),
                          .priority = static_cast<std::int32_t>(-number()),
                          .retry_wait = time()}};
  Request& request = so_far.request;
  draw(request.id, request.input_tokens, request.output_tokens, request.conversation,
       request.retries, request.turn, request.traffic_class, request.adapter, request.model,
       request.client_retries, request.has_retries_left, request.is_warmup);
  if (dice.one_in(2)) {
    request.rank = static_cast<std::uint16_t>(number());
    request.replica = static_cast<LpId>(1 + number());
  }
  const std::int64_t kind = dice.between(0, 2);
  if (kind != 1 && dice.one_in(3)) {
    request.content = {{7, number()}};
  }
  if (kind == 0) {
    return request;
  }
  so_far.first_token_at = time();
  so_far.ttft_parts = {time(), time(), time(), time(), time()};
  so_far.queue_time = time();
  so_far.outcome = static_cast<Outcome>(number() % outcome_count);
  draw(so_far.cached_tokens, so_far.preemptions, so_far.prefilled_tokens, so_far.generated_tokens);
  return kind == 1 ? Payload(so_far) : Payload(Handoff{so_far, static_cast<LpId>(number())});
}

void check_same(const Payload& read, const Payload& sent) {
  REQUIRE(read.index() == sent.index());
  if (const auto* request = std::get_if<Request>(&sent)) {
    CHECK(std::get<Request>(read) == *request);
  } else if (const auto* handoff = std::get_if<Handoff>(&sent)) {
    CHECK(std::get<Handoff>(read).so_far == handoff->so_far);
    CHECK(std::get<Handoff>(read).prefill_replica == handoff->prefill_replica);
  } else {
    CHECK(std::get<RequestProgress>(read) == std::get<RequestProgress>(sent));
  }
}

TEST_CASE("a frame's messages read as they were sent, also with Cap'n Proto's own reader") {
  Dice dice(1);
  Mailroom mailroom;
  std::vector<Payload> sent;
  for (std::uint64_t seq = 0; seq < 500; ++seq) {
    mailroom.enclose({{.seq = seq}, 3}, sent.emplace_back(drawn_journey(dice)));
  }
  RecordingPost post;
  mailroom.send_payloads(post);
  REQUIRE(post.sent.size() == 1);
  CHECK(post.sent[0].first == address_of(3));
  const Frame& frame = post.sent[0].second;

  // As in an LP's queue, each is written over the one before.
  Message slot;
  std::size_t count = 0;
  const auto check_next = [&](const wire::Message::Reader& in) {
    from_wire(in, 0, slot);
    CHECK(slot.stamp.seq == count);
    check_same(slot.payload, sent.at(count++));
  };
  SUBCASE("ours") {
    Decoded<wire::Message>(frame).for_each(check_next);
  }
  SUBCASE("the library's") {
    const auto* next = reinterpret_cast<const capnp::word*>(frame.data());
    for (const auto* const end = next + frame.size() / sizeof *next; next != end;) {
      capnp::FlatArrayMessageReader reader({next, end});
      check_next(reader.getRoot<wire::Message>());
      next = reader.getEnd();
    }
  }
  CHECK(count == sent.size());
}

}  // namespace
}  // namespace orrery::test
