#include "lp/runtime/runtime.hpp"

#include <doctest/doctest.h>

#include <set>
#include <utility>

#include "base/invariant.hpp"
#include "clock/addresses.hpp"
#include "clock/clock_wire.hpp"
#include "cluster/run/gather.hpp"
#include "lp/runtime/mailroom.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/recording_post.hpp"
#include "tests/support/request_frame.hpp"
#include "tests/support/shuffled_run.hpp"

namespace orrery::test {
namespace {

using Handler = std::function<void(Context&)>;

class HandlerLp : public Lp {
 public:
  HandlerLp(Handler at_start, Handler at_event)
      : at_start_(std::move(at_start)), at_event_(std::move(at_event)) {}

  void start(Context& context) override { at_start_(context); }
  void on_message(const Message& /*message*/, Context& context) override { at_event_(context); }
  void on_timer(TimerId /*timer*/, Context& context) override { at_event_(context); }

 private:
  Handler at_start_;
  Handler at_event_;
};

void do_nothing(Context& /*context*/) {}

auto message_for(Time arrival) {
  return [arrival](Message& message) { message = {{arrival, 1}}; };
}

constexpr Time second = Time::from_seconds(1);
constexpr Link to_sink{0, 1};

struct SourceAndSink {
  Network network{{{"source", {"source"}}, {"sink", {"sink"}}}, {{0, 1, "data", second}}};
  Distances distances = path_distances(network);
  MembershipBook book;

  SourceAndSink() { book.publish(Membership(network)); }

  ClockNews run(const Handler& source_start, const Handler& source_event, const Handler& sink_start,
                const Handler& sink_event) const {
    std::vector<std::unique_ptr<Lp>> lps;
    lps.push_back(std::make_unique<HandlerLp>(source_start, source_event));
    lps.push_back(std::make_unique<HandlerLp>(sink_start, sink_event));
    return run_shuffled(network, {distances, distances}, std::move(lps), {}, 0);
  }
};

TEST_CASE_FIXTURE(SourceAndSink, "a cancelled timer never moves the clock") {
  const ClockNews outcome = run(
      [](Context& context) { context.send(to_sink, Departures{}); }, do_nothing,
      [](Context& context) { context.set_timer(0, Time::from_seconds(84), Urgency::essential); },
      [](Context& context) { context.set_timer(0, Time::infinity(), Urgency::essential); });
  CHECK(outcome.complete);
  CHECK(outcome.time == second);
}

TEST_CASE_FIXTURE(SourceAndSink, "a send budget hands an endless lease back") {
  LpRuntime source(book.latest(), 0, 0,
                   std::make_unique<HandlerLp>(do_nothing, [](Context& context) {
                     context.send(to_sink, Departures{});
                     context.send(to_sink, Departures{});
                     context.set_timer(0, context.now() + second, Urgency::essential);
                   }));
  Mailroom outbox;
  source.advance(outbox);
  source.accept({.until = Time::infinity(), .send_budget = 5, .released = 1});
  CHECK_FALSE(source.can_advance());
  source.deliver(message_for(Time()));
  REQUIRE(source.can_advance());
  RecordingPost post;
  outbox.send_request(source.advance(outbox), post);
  ClockRequest request;
  REQUIRE(decode_request(post.sent.at(0).second, 0, request));
  // It finishes the instant in which the budget runs out.
  CHECK(request.sends.size() == 6);
  CHECK(request.clock == Time::from_seconds(2));
  CHECK(request.target == Time::from_seconds(3));
}

TEST_CASE_FIXTURE(SourceAndSink, "a fault in a sender ends the run with the LP table") {
  const ClockNews outcome = run(
      [](Context& context) { context.set_timer(0, second, Urgency::essential); },
      [](Context& context) { context.send_at(second, to_sink, Departures{}, Urgency::essential); },
      [](Context& context) { context.set_timer(0, Time::from_seconds(9), Urgency::essential); },
      do_nothing);
  CHECK_CONTAINS(outcome.abort_message, "source sent at 1.000000000 s for 1.000000000 s, sooner");
  CHECK_CONTAINS(outcome.abort_message, "LP      state");
  CHECK_CONTAINS(outcome.abort_message, "\nsource  running ");
}

TEST_CASE_FIXTURE(SourceAndSink, "a receiver aborts on an unreleased message behind its clock") {
  LpRuntime sink(book.latest(), 1, 0, std::make_unique<HandlerLp>(do_nothing, do_nothing));
  Mailroom outbox;
  sink.advance(outbox);
  const Grant grant{.time = Time::from_seconds(5)};
  SUBCASE("that is there before the grant") {
    sink.deliver(message_for(second));
    CHECK_THROWS_AS(sink.accept(grant), InvariantError);
  }
  SUBCASE("that comes before the grant is used") {
    sink.accept(grant);
    CHECK_THROWS_AS(sink.deliver(message_for(second)), InvariantError);
  }
  SUBCASE("that comes afterwards") {
    sink.accept(grant);
    sink.advance(outbox);
    CHECK_THROWS_AS(sink.deliver(message_for(second)), InvariantError);
  }
}

TEST_CASE_FIXTURE(SourceAndSink, "a message in place of an LP that is not declared ends the run") {
  const auto abort_for = [&](LpId other) {
    const auto send = [&](Context& context) { context.send({0, 1, other}, Departures{}); };
    return run(send, do_nothing, do_nothing, do_nothing).abort_message;
  };
  CHECK(abort_for(1).empty());
  CHECK_CONTAINS(abort_for(2), "sink, at 0.000000000 s, got a message in place of an LP");
}

TEST_CASE("a frame for the authority must end with its one request") {
  const Frame alone = request_frame({});
  Frame frame = request_frame({.sends = {{{second}, 1}}});
  ClockRequest read;
  REQUIRE(decode_request(frame, 0, read));
  CHECK(read.sends.at(0).stamp.arrival == second);
  SUBCASE("cut short") {
    frame.resize(frame.size() - alone.size());
  }
  SUBCASE("with two") {
    frame.insert(frame.end(), alone.begin(), alone.end());
  }
  CHECK_THROWS_AS(decode_request(frame, 0, read), InvariantError);
}

TEST_CASE("to act on a passive message ends the run") {
  const Network network{{{"source", {"source"}}, {"sink", {"sink"}}},
                        {{0, 1, "note", second, true}, {1, 0, "answer", second}}};
  const Distances distances = path_distances(network);
  const auto abort_of = [&](const Handler& on_note) {
    std::vector<std::unique_ptr<Lp>> lps;
    lps.push_back(std::make_unique<HandlerLp>(
        [](Context& context) { context.send(to_sink, Departures{}); }, do_nothing));
    lps.push_back(std::make_unique<HandlerLp>(do_nothing, on_note));
    return run_shuffled(network, {distances, distances}, std::move(lps), {}, 0).abort_message;
  };
  CHECK(abort_of(do_nothing).empty());
  for (const Handler& act : std::initializer_list<Handler>{
           [](Context& context) {
             context.send({1, 0}, Departures{});
           },
           [](Context& context) { context.set_timer(0, second + second, Urgency::daemon); },
           [](Context& context) { context.be_busy_until(second + second); }}) {
    CHECK_CONTAINS(abort_of(act),
                   "sink, at 1.000000000 s, acted on a message of a passive channel");
  }
}

TEST_CASE("arrivals are counted off as a sorted list would have them") {
  Dice dice(1);
  Arrivals arrivals;
  std::multiset<Time> plain;
  for (std::int64_t now = 0; now < 20'000; ++now) {
    const Time time = Time::from_ns(now + dice.between(0, now % 1000 < 500 ? 3 : 300));
    if (!dice.one_in(4)) {
      arrivals.add(time);
      plain.insert(time);
      continue;
    }
    const Time limit = dice.one_in(10) ? time : Time::from_ns(now);
    const std::size_t before = plain.size();
    plain.erase(plain.begin(), plain.lower_bound(limit));
    REQUIRE(arrivals.take_before(limit) == before - plain.size());
    REQUIRE(arrivals.earliest() == (plain.empty() ? Time::infinity() : *plain.begin()));
  }
}

TEST_CASE_FIXTURE(SourceAndSink, "a run past ten years is refused") {
  const Handler wait_long = [](Context& context) {
    context.set_timer(0, max_simulated_time + second, Urgency::essential);
  };
  CHECK_CONTAINS(refusal_of([&] { run(wait_long, do_nothing, do_nothing, do_nothing); }),
                 "10 years");
}

TEST_CASE_FIXTURE(SourceAndSink, "a request that never ended is an abort at the finish") {
  const auto authority = make_authority_actor(book, {});
  const Ask ask = [&](const Frame& frame) {
    RecordingPost post;
    authority->receive(driver_address, frame, post);
    return post.sent.at(0).second;
  };
  const ResultsReport results{.count_by_outcome = {7, 2}};
  CHECK_NOTHROW(check_every_request_ended({9}, results, ask));
  CHECK_THROWS_WITH_AS(check_every_request_ended({10}, results, ask),
                       doctest::Contains("10 requests sent and 9 ended\nLP "), InvariantError);
}

TEST_CASE_FIXTURE(SourceAndSink, "a stall is reported once after 30 s, and releases nothing") {
  std::vector<std::string> reports;
  const auto authority = make_authority_actor(
      book, {.on_stall = [&](const std::string& text) { reports.push_back(text); }});
  RecordingPost post;
  const auto wait = [&](std::chrono::seconds limit) {
    std::chrono::milliseconds waited{0};
    while (post.reminder && waited + *post.reminder <= limit) {
      waited += *std::exchange(post.reminder, std::nullopt);
      authority->remind(post);
    }
  };
  authority->start(post);
  wait(std::chrono::seconds(29));
  authority->receive(address_of(1), request_frame({.target = Time::from_seconds(9)}), post);
  authority->settle(post);
  wait(std::chrono::seconds(30));
  CHECK(reports.empty());
  wait(std::chrono::seconds(1000));
  REQUIRE(reports.size() == 1);
  CHECK_CONTAINS(reports[0], "for 30 s. The run is held by host local (source),");
  CHECK_CONTAINS(reports[0],
                 "sink    NER           0.000000000       9.000000000       9.000000000       "
                 "1.000000000  source");
  CHECK(post.sent.empty());

  authority->receive(address_of(0), request_frame({}), post);
  authority->settle(post);
  CHECK(post.sent.at(0).first == address_of(1));
}

TEST_CASE("an LP is told to leave once, however often the membership changes as it drains") {
  struct Leaver : HandlerLp {
    Leaver() : HandlerLp(do_nothing, do_nothing) {}
    void on_leave(Context& context) override { told_at.push_back(context.now()); }
    std::vector<Time> told_at;
  };
  const Membership first(Network({{.name = "pool", .members = {"lp"}, .leaves_at = second}}, {}));
  const Membership later(first.network);
  LpRuntime runtime(first, 0, 0, std::make_unique<Leaver>());
  Mailroom outbox;
  runtime.advance(outbox);
  for (const Time time : {second, second + second}) {
    runtime.accept({.time = time});
    runtime.advance(outbox);
    runtime.follow(later);
  }
  CHECK(dynamic_cast<Leaver&>(runtime.lp()).told_at == std::vector{second});
}

TEST_CASE_FIXTURE(SourceAndSink, "a run goes on from its breakpoint, also after an earlier pause") {
  int stops = 0;
  const Breakpoint breakpoint{.time = Time::from_seconds(5),
                              .stop = [&](const std::string& /*place*/) { ++stops; }};
  std::vector<Time> granted;
  const auto authority = make_authority_actor(
      book, {.on_grant = [&](const Grant& grant) { granted.push_back(grant.time); },
             .breakpoint = breakpoint});
  RecordingPost post;
  authority->receive(driver_address, to_authority::pause(), post);
  authority->receive(address_of(0), request_frame({.target = Time::from_seconds(9)}), post);
  authority->receive(address_of(1), request_frame({}), post);
  authority->settle(post);
  CHECK(decode_news(post.sent.at(0).second).kind == ClockNews::Kind::paused);
  CHECK(stops == 0);
  authority->receive(driver_address, to_authority::resume(Time::infinity()), post);
  CHECK(stops == 1);
  CHECK(granted == std::vector{Time::from_seconds(9)});
}

}  // namespace
}  // namespace orrery::test
