#include "clock/authority.hpp"

#include <doctest/doctest.h>

#include <map>
#include <sstream>
#include <utility>

#include "base/invariant.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

constexpr double never = 1e300;

struct Edge {
  std::string from;
  std::string to;
  double lookahead_s = 0;
  bool is_passive = false;
};

std::vector<Edge> both_ways(const std::string& a, const std::string& b, double lookahead_s) {
  return {{a, b, lookahead_s}, {b, a, lookahead_s}};
}

/// An authority over single LPs, spoken to by name and in seconds. Each request returns the grants
/// that it brought about, by time and name, as "engine@0.5 router@2".
class Script {
 public:
  Script(std::vector<std::string> names, const std::vector<Edge>& edges, LeasePolicy leases = {})
      : names_(std::move(names)), membership_(build(edges)), authority_(membership_, leases) {}

  /// Adds to the log that rides on the sender's next request.
  Send& send(const std::string& from, const std::string& to, double arrival_s,
             Urgency urgency = Urgency::essential) {
    const auto channel = std::ranges::find_if(network_.channels(), [&](const Channel& each) {
      return each.from == id(from) && each.to == id(to);
    });
    const auto channel_id = static_cast<ChannelId>(channel - network_.channels().begin());
    const Stamp stamp{Time::from_seconds(arrival_s), id(from), channel_id, seqs_[channel_id]++};
    return logs_[from].emplace_back(Send{stamp, id(to), urgency});
  }

  std::string ner(const std::string& lp, double target_s, double daemon_s = never) {
    return ask(lp, ClockRequest::Kind::ner, target_s, daemon_s);
  }
  std::string tar(const std::string& lp, double target_s) {
    return ask(lp, ClockRequest::Kind::tar, target_s, never);
  }
  std::string end(const std::string& lp) { return ask(lp, ClockRequest::Kind::end, never, never); }

  std::string pause() { return note(authority_.pause()); }
  std::string resume(double next_pause_s) {
    return note(authority_.resume(Time::from_seconds(next_pause_s)));
  }
  std::string pace(double present_s, const std::string& lp,
                   const std::vector<Time>& arrivals = {}) {
    return note(authority_.pace(Time::from_seconds(present_s), id(lp), arrivals));
  }
  std::string interrupt() { return note(authority_.interrupt()); }

  Grant& last(const std::string& lp) { return grants_[lp]; }
  Authority& authority() { return authority_; }

 private:
  LpId id(const std::string& name) const {
    return static_cast<LpId>(std::ranges::find(names_, name) - names_.begin());
  }

  Network build(const std::vector<Edge>& edges) const {
    std::vector<LpClass> classes(names_.size());
    std::ranges::transform(names_, classes.begin(), [](const std::string& name) {
      return LpClass{name, {name}};
    });
    std::vector<Channel> channels(edges.size());
    std::ranges::transform(edges, channels.begin(), [&](const Edge& edge) {
      return Channel{id(edge.from), id(edge.to), "data", Time::from_seconds(edge.lookahead_s),
                     edge.is_passive};
    });
    return {classes, channels};
  }

  std::string ask(const std::string& lp, ClockRequest::Kind kind, double target_s,
                  double daemon_s) {
    authority_.submit({id(lp), kind, last(lp).time, Time::from_seconds(target_s),
                       Time::from_seconds(daemon_s), std::exchange(logs_[lp], {})});
    return note(authority_.serve());
  }

  std::string note(std::span<const Grant> given) {
    std::vector<Grant> grants(given.begin(), given.end());
    std::ranges::sort(grants, {},
                      [&](const Grant& grant) { return std::pair(grant.time, names_[grant.lp]); });
    std::ostringstream made;
    for (const Grant& grant : grants) {
      last(names_[grant.lp]) = grant;
      made << (made.tellp() > 0 ? " " : "") << names_[grant.lp] << "@" << grant.time.seconds();
    }
    return made.str();
  }

  std::vector<std::string> names_;
  Membership membership_;
  const Network& network_ = membership_.network;
  Authority authority_;
  std::map<std::string, std::vector<Send>> logs_;
  std::map<ChannelId, std::uint64_t> seqs_;
  std::map<std::string, Grant> grants_;
};

constexpr LeasePolicy no_leases{.enabled = false};

TEST_CASE("one LP is granted each time at once") {
  Script clock({"lp"}, {});
  CHECK(clock.ner("lp", 1) == "lp@1");
  CHECK(clock.tar("lp", 2) == "lp@2");
  CHECK(clock.ner("lp", 3) == "lp@3");
  CHECK_FALSE(clock.last("lp").is_recovery);
}

TEST_CASE("a passive message neither wakes its receiver nor holds its sender back") {
  Script clock({"router", "engine"}, {{"router", "engine", 1}, {"engine", "router", 1, true}});
  CHECK(clock.ner("router", 10).empty());
  CHECK(clock.ner("engine", 2) == "engine@2");
  clock.send("engine", "router", 3);
  // An active message would wake the router at 3 s, which could then reach the engine at 4 s.
  CHECK(clock.ner("engine", 8) == "engine@8");
  CHECK(clock.last("engine").until == Time::from_seconds(11));
  CHECK(clock.ner("engine", 20) == "router@10");
  CHECK(clock.last("router").released == 1);

  CHECK(clock.ner("router", never) == "engine@20");
  clock.send("engine", "router", 21);
  // The run does not end with a message unhandled.
  CHECK(clock.ner("engine", never) == "router@21");
}

TEST_CASE("an LP waits for a long lease") {
  Script clock({"router", "engine"}, {{"router", "engine", 10}, {"engine", "router", 1, true}},
               {.least_lease_share = 0.8});
  CHECK(clock.ner("engine", 3).empty());
  // The rule would let the engine go too, but its lease would be no more than 8 s.
  CHECK(clock.ner("router", 1) == "router@1");
  CHECK(clock.ner("router", 3.5) == "engine@3");
  CHECK(clock.last("engine").until == Time::from_seconds(13.5));
}

TEST_CASE("a running peer bounds by its clock, not by its next event") {
  Script clock({"traffic", "engine"}, both_ways("traffic", "engine", 0));
  CHECK(clock.ner("engine", 20).empty());
  clock.send("traffic", "engine", 0);
  CHECK(clock.ner("traffic", 30) == "engine@0");
}

TEST_CASE("a waiting peer bounds by its next event, not by its clock") {
  Script clock({"a", "b", "c"},
               {{"a", "b"}, {"b", "a"}, {"a", "c"}, {"c", "a"}, {"b", "c"}, {"c", "b"}});
  CHECK(clock.ner("a", 5).empty());
  CHECK(clock.ner("b", 1).empty());
  CHECK(clock.ner("c", 7) == "b@1");
  CHECK_FALSE(clock.last("b").is_recovery);
}

TEST_CASE("the bound follows paths, not only direct senders") {
  Script clock({"a", "b", "c"}, {{"a", "b", 10}, {"a", "c", 0}, {"c", "b", 0}});
  CHECK(clock.ner("b", 12).empty());
  CHECK(clock.ner("c", never).empty());
  CHECK(clock.ner("a", 5) == "a@5");
  const LpStatus b = clock.authority().table()[1];
  CHECK(b.bound == Time::from_seconds(5));
  CHECK(b.bounded_by == "a");
}

TEST_CASE("a grant is never partial") {
  Script clock({"frontend", "engine"}, both_ways("frontend", "engine", 0.001));
  CHECK(clock.tar("engine", 0.010).empty());
  clock.send("frontend", "engine", 0.002);
  CHECK(clock.ner("frontend", 0.004) == "frontend@0.004");
  CHECK(clock.ner("frontend", never) == "engine@0.01");
  CHECK(clock.last("engine").released == 1);
}

TEST_CASE("an idle peer does not make an LP crawl") {
  Script clock({"idle", "busy"}, both_ways("idle", "busy", 1e-6));
  CHECK(clock.ner("idle", never).empty());
  CHECK(clock.ner("busy", 20) == "busy@20");
}

TEST_CASE("a grant never lands on the bound") {
  Script clock({"p", "q"}, {{"p", "q", 4}, {"q", "p", 1}});
  CHECK(clock.ner("q", 4).empty());
  CHECK(clock.ner("p", 5) == "q@4");
  clock.send("q", "p", 5);
  CHECK(clock.ner("q", never) == "p@5");
  CHECK(clock.last("p").released == 1);
}

TEST_CASE("a request does not overwrite a registered arrival") {
  Script clock({"traffic", "engine"}, both_ways("traffic", "engine", 0));
  clock.send("traffic", "engine", 0);
  SUBCASE("when the receiver asks first") {
    CHECK(clock.ner("engine", 10).empty());
    CHECK(clock.ner("traffic", never) == "engine@0");
  }
  SUBCASE("when the sender asks first") {
    CHECK(clock.ner("traffic", never).empty());
    CHECK(clock.ner("engine", 10) == "engine@0");
  }
}

TEST_CASE("every arrival is remembered, not only the earliest") {
  Script clock({"a", "b", "c", "sink"}, {{"a", "sink"}, {"b", "sink"}, {"c", "sink"}}, no_leases);
  for (const auto& [sender, arrival_s] : {std::pair("a", 3), {"b", 1}, {"c", 2}}) {
    clock.send(sender, "sink", arrival_s);
    CHECK(clock.end(sender).empty());
  }
  for (const char* const grant : {"sink@1", "sink@2", "sink@3"}) {
    CHECK(clock.ner("sink", never) == grant);
    CHECK(clock.last("sink").released == 1);
  }
}

TEST_CASE("a tie at zero lookahead is broken by name, with a recovery grant and no lease") {
  Script clock({"second", "first"}, both_ways("first", "second", 0));
  CHECK(clock.tar("second", 10.3).empty());
  CHECK(clock.tar("first", 10.3) == "first@10.3");
  CHECK(clock.last("first").is_recovery);
  CHECK(clock.last("first").until == clock.last("first").time);
  CHECK(clock.ner("first", never) == "second@10.3");
}

TEST_CASE("a daemon timer fires while the run is alive, and does not keep it so") {
  Script clock({"worker", "daemon"}, {});
  CHECK(clock.ner("daemon", never, 5).empty());
  CHECK(clock.ner("worker", 12) == "daemon@5 worker@12");
  CHECK(clock.ner("daemon", never, 10) == "daemon@10");
  CHECK(clock.ner("daemon", never, 15).empty());
  CHECK_FALSE(clock.authority().is_over());
  CHECK(clock.ner("worker", never).empty());
  CHECK(clock.authority().is_over());
  CHECK(clock.authority().is_drained());
  CHECK(clock.authority().horizon() == Time::from_seconds(12));
}

TEST_CASE("a daemon that holds back essential work gets a recovery grant") {
  Script clock({"worker", "daemon"}, {{"daemon", "worker", 1}});
  CHECK(clock.ner("worker", 12).empty());
  CHECK(clock.ner("daemon", never, 5) == "daemon@5");
  CHECK(clock.last("daemon").is_recovery);
}

TEST_CASE("a lease reaches to the bound, and releases what arrives before it") {
  Script clock({"source", "sink"}, {{"source", "sink", 1}}, {.send_budget = 7});
  for (const double arrival_s : {9.0, 2.0, 8.0}) {
    clock.send("source", "sink", arrival_s);
  }
  CHECK(clock.ner("source", 8) == "source@8");
  CHECK(clock.last("source").until == Time::infinity());
  CHECK(clock.ner("sink", never) == "sink@2");
  const Grant& lease = clock.last("sink");
  CHECK(lease.until == Time::from_seconds(9));
  CHECK(lease.horizon == Time::from_seconds(9));
  CHECK(lease.send_budget == 7);
  CHECK(lease.released == 2);
}

TEST_CASE("a source is held back until its backlog has been handled") {
  Script clock({"source", "sink"}, {{"source", "sink", 1}}, {.backlog_limit = 1});
  CHECK(clock.ner("sink", never).empty());
  clock.send("source", "sink", 1);
  clock.send("source", "sink", 2);
  CHECK(clock.ner("source", 5) == "sink@1");
  CHECK(clock.ner("sink", never) == "source@5");
}

TEST_CASE("a source gets no further ahead than its longest lead") {
  Script clock({"source", "sink"}, {{"source", "sink", 1}},
               {.longest_lead = Time::from_seconds(3)});
  CHECK(clock.ner("sink", never).empty());
  CHECK(clock.ner("source", 2) == "source@2");
  CHECK(clock.last("source").until == Time::from_seconds(5));
  clock.send("source", "sink", 3);
  CHECK(clock.ner("source", 6) == "sink@3");
  CHECK(clock.ner("sink", never) == "source@6");
}

TEST_CASE("no more members of a pool in a cycle hold a grant than the policy allows") {
  const auto grants = [](bool is_cycle) {
    std::vector<Channel> channels;
    if (is_cycle) {
      channels.push_back({0, 0, "peer", Time::from_seconds(1)});
    }
    const Membership membership(Network({{"pool", numbered_members("pool", 5)}}, channels));
    Authority authority(membership, {.most_running = 2});
    for (LpId lp = 0; lp < 5; ++lp) {
      authority.submit({.lp = lp, .target = Time::from_ns(1)});
    }
    const std::size_t at_first = authority.serve().size();
    authority.submit({.lp = 0, .clock = Time::from_ns(1)});
    return std::pair(at_first, authority.serve().size());
  };
  CHECK(grants(true) == std::pair<std::size_t, std::size_t>(2, 1));
  CHECK(grants(false) == std::pair<std::size_t, std::size_t>(5, 0));
}

TEST_CASE("an interrupted run lets only a sink catch up, and is then over") {
  Script clock({"source", "sink"}, {{"source", "sink", 1}});
  CHECK(clock.interrupt().empty());
  clock.send("source", "sink", 2);
  CHECK(clock.ner("source", 5).empty());
  CHECK(clock.ner("sink", never) == "sink@2");
  CHECK(clock.ner("sink", never).empty());
  CHECK(clock.authority().is_over());
  CHECK_FALSE(clock.authority().is_drained());
}

TEST_CASE("paused at T, every event before T is done and none at T") {
  Script clock({"a", "b"}, {});
  clock.resume(5);
  CHECK(clock.ner("a", 5).empty());
  CHECK(clock.ner("b", 4) == "b@4");
  CHECK(clock.last("b").until == Time::from_seconds(5));
  CHECK(clock.ner("b", 9).empty());
  CHECK(clock.authority().is_paused());
  CHECK(clock.pause().empty());
  CHECK(clock.authority().pause_time() == Time::from_seconds(5));
  CHECK(clock.resume(never) == "a@5 b@9");
}

TEST_CASE("a run whose work ends before its pause finishes") {
  Script clock({"a"}, {});
  clock.resume(5);
  CHECK(clock.ner("a", never, 7).empty());
  CHECK(clock.authority().is_over());
}

TEST_CASE("a live run pauses just past its latest clock, once the others have caught up") {
  Script clock({"ahead", "behind"}, {});
  CHECK(clock.ner("ahead", 8) == "ahead@8");
  CHECK(clock.pause().empty());
  CHECK(clock.ner("behind", 3).empty());
  CHECK(clock.ner("ahead", 20) == "behind@3");
  CHECK(clock.ner("behind", 8) == "behind@8");
  CHECK(clock.ner("behind", 8.5).empty());
  CHECK(clock.authority().is_paused());
  CHECK(clock.authority().pause_time().ns() == 8'000'000'001);
}

TEST_CASE("a request that breaks the protocol is an abort") {
  Script clock({"a", "b", "c"}, {{"a", "b", 1}, {"c", "b", 1}});
  REQUIRE(clock.ner("a", 5) == "a@5");
  std::string expected;
  double target_s = never;
  SUBCASE("early arrival") {
    clock.send("a", "b", 5.5);
    expected = "a sent at 5.000000000 s for 5.500000000 s, sooner than the 'data' channel's";
  }
  SUBCASE("infinite arrival") {
    clock.send("a", "b", never);
    expected = "infinite arrival";
  }
  SUBCASE("arrival behind the receiver") {
    clock.last("b").time = Time::from_seconds(9);
    clock.ner("b", never);
    clock.send("a", "b", 7);
    expected = "behind the clock of b";
  }
  SUBCASE("skipped seq") {
    clock.send("a", "b", 7).stamp.seq = 1;
    expected = "seq 1 on a channel whose next is 0";
  }
  SUBCASE("another's channel") {
    clock.send("a", "b", 7).stamp.channel = 1;
    expected = "a sent on the 'data' channel of c";
  }
  SUBCASE("no channel") {
    clock.send("a", "c", 7);
    expected = "where no channel is declared";
  }
  SUBCASE("ended receiver") {
    clock.end("b");
    clock.send("a", "b", 7);
    expected = "to b, which has ended";
  }
  SUBCASE("second request") {
    clock.ner("a", never);
    expected = "is already waiting";
  }
  SUBCASE("target in the past") {
    target_s = 4;
    expected = "a target behind its clock";
  }
  std::string message;
  try {
    clock.ner("a", target_s);
  } catch (const InvariantError& error) {
    message = error.what();
  }
  CHECK_CONTAINS(message, expected);
}

TEST_CASE("time saturates at infinity, and rounds to the nearest nanosecond") {
  CHECK(Time::infinity() + Time::from_ns(1) == Time::infinity());
  CHECK(Time::from_ns(Time::infinity().ns() - 1) + Time::from_ns(5) == Time::infinity());
  CHECK(Time::from_seconds(1.6e-9).ns() == 2);
  CHECK(seconds_text(Time::from_ns(12'000'000'034)) == "12.000000034");
}

TEST_CASE("a paced run is granted nothing from the present on, and ends only when told") {
  Script run({"door", "engine"}, both_ways("door", "engine", 0.25));
  run.pace(0, "door");
  CHECK(run.ner("door", never).empty());
  CHECK(run.ner("engine", 2).empty());
  CHECK(run.authority().earliest_for(0) == Time::from_seconds(2.25));
  CHECK(run.pace(2, "door").empty());
  CHECK_FALSE(run.authority().is_paused());
  CHECK(run.pace(2.1, "door") == "engine@2");
  CHECK(run.last("engine").until == Time::from_seconds(2.1));
  CHECK(run.ner("engine", never, 5).empty());
  CHECK_FALSE(run.authority().is_over());

  SUBCASE("a message from outside wakes its receiver, and daemons keep up") {
    CHECK(run.pace(6, "door", {Time::from_seconds(5.1)}) == "engine@5 door@5.1");
    CHECK(run.last("door").released == 1);
  }
  SUBCASE("nothing may come for a time that has passed") {
    CHECK_THROWS_AS(run.pace(3, "door", {Time::from_seconds(2)}), InvariantError);
  }
  SUBCASE("a pause begins at the present, however long the run has been idle") {
    run.pace(4, "door");
    run.pause();
    CHECK(run.authority().is_paused());
    CHECK(run.authority().pause_time() == Time::from_seconds(4));
  }
  SUBCASE("with nothing more to come, a daemon does not keep it going") {
    CHECK(run.pace(never, "door").empty());
    CHECK(run.authority().is_over());
  }
}

TEST_CASE("a message may come from outside for the very present that was last told") {
  Script run({"door"}, {});
  run.pace(2, "door");
  CHECK(run.ner("door", never).empty());
  CHECK(run.pace(3, "door", {Time::from_seconds(2)}) == "door@2");
}

TEST_CASE("an idle LP that is told to leave in a pause has essential work at that time") {
  const Time pause = Time::from_seconds(5);
  std::vector<LpClass> classes{{"leaver", {"leaver"}}, {"worker", {"worker"}}};
  const std::vector<Channel> channels{{0, 1, "data", Time::from_seconds(1)}};
  const Membership before(Network(classes, channels), {{"local"}});
  classes[0].leaves_at = pause;
  const Membership later(Network(classes, channels), {{"local"}});
  Authority authority(before, {});
  authority.resume(pause);
  authority.submit({.lp = 0});
  authority.submit({.lp = 1, .target = Time::from_seconds(9)});
  authority.serve();
  authority.follow(later);
  const std::span<const Grant> grants = authority.resume(Time::infinity());
  REQUIRE(grants.size() == 1);
  CHECK(grants[0].lp == 0);
  CHECK(grants[0].time == pause);
  // Work beyond the horizon that is not essential would have to wait for a recovery.
  CHECK_FALSE(grants[0].is_recovery);
}

TEST_CASE("a paced run is live up to its present, even with no work") {
  Script run({"door"}, {});
  run.pace(0, "door");
  CHECK(run.ner("door", never, 1).empty());
  CHECK(run.pace(6, "door") == "door@1");
  CHECK(run.last("door").until == Time::from_seconds(6));
  CHECK(run.ner("door", never, 7).empty());
  run.pace(never, "door");
  CHECK(run.authority().is_over());
  CHECK(run.authority().horizon() == Time::from_seconds(6));
}

}  // namespace
}  // namespace orrery::test
