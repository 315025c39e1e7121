#include <doctest/doctest.h>

#include <array>

#include "tests/clock/sequential_loop.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/shuffled_run.hpp"

namespace orrery::test {
namespace {

/// For each event of one LP: its time, then a sender and a payload, or -1 and a timer.
using History = std::vector<std::array<std::int64_t, 3>>;

/// Does something at random on every event until its fuel is spent. Times are a few nanoseconds
/// apart, so that ties are common.
class RestlessLp : public Lp {
 public:
  RestlessLp(std::vector<Link> links, bool may_end, History& history)
      : links_(std::move(links)), may_end_(may_end), history_(history) {}

  void start(Context& context) override {
    dice_ = Dice(context.random()());
    fuel_ = dice_.between(0, 25);
    context.set_timer(0, soon(context, 10), Urgency::essential);
    if (dice_.one_in(2)) {
      context.set_timer(daemon_timer, soon(context, 10), Urgency::daemon);
    }
    act(context);
  }

  void on_message(const Message& message, Context& context) override {
    history_.push_back(
        {context.now().ns(), message.stamp.sender, std::get<Departures>(message.payload).count});
    if (!context.network().channels()[message.stamp.channel].is_passive) {
      act(context);
    }
  }

  void on_timer(TimerId timer, Context& context) override {
    history_.push_back({context.now().ns(), -1, timer});
    if (timer == daemon_timer) {
      context.set_timer(timer, soon(context, 15) + Time::from_ns(1), Urgency::daemon);
      send(context, Urgency::daemon);
    }
    act(context);
  }

 private:
  static constexpr TimerId daemon_timer = 2;

  Time soon(const Context& context, std::int64_t most_ns) {
    return context.now() + Time::from_ns(dice_.between(0, most_ns));
  }

  void send(Context& context, Urgency urgency) {
    if (!links_.empty()) {
      const Link link = links_[dice_.between(0, std::ssize(links_) - 1)];
      context.send_at(soon(context, dice_.one_of({0, 0, 8})) + context.lookahead(link), link,
                      Departures{dice_.between(0, 1'000'000)}, urgency);
    }
  }

  void act(Context& context) {
    if (fuel_-- <= 0) {
      return may_end_ ? context.end() : void();
    }
    for (std::int64_t sends = dice_.between(0, 2); sends > 0; --sends) {
      send(context, dice_.one_in(6) ? Urgency::daemon : Urgency::essential);
    }
    if (!dice_.one_in(3)) {
      context.set_timer(dice_.one_of({0U, 1U}),
                        dice_.one_in(8) ? Time::infinity() : soon(context, dice_.one_of({3, 30})),
                        Urgency::essential);
    }
    if (dice_.one_in(8)) {
      context.be_busy_until(soon(context, 12));
    }
  }

  std::vector<Link> links_;
  bool may_end_;
  History& history_;
  Dice dice_{0};
  std::int64_t fuel_ = 0;
};

Network draw_network(std::uint64_t seed, std::int64_t least_lookahead_ns) {
  Dice dice(seed);
  std::vector<LpClass> classes(dice.between(1, 5));
  for (std::size_t id = 0; id < classes.size(); ++id) {
    for (std::int64_t member = dice.one_of({1, 1, 2, 4}); member > 0; --member) {
      // The order of names is not that of declaration.
      classes[id].members.push_back(std::to_string(dice.between(0, 9) * 100 + member * 10 + id));
    }
  }
  std::vector<Channel> channels;
  for (ClassId from = 0; from < classes.size(); ++from) {
    for (ClassId to = 0; to < classes.size(); ++to) {
      for (const char* const kind : {"later", "earlier"}) {
        if (dice.one_in(4)) {
          const std::int64_t extra_ns = dice.one_of({0, 0, 1, 3, 20});
          channels.push_back(
              {from, to, kind, Time::from_ns(least_lookahead_ns + extra_ns), dice.one_in(3)});
        }
      }
    }
  }
  return {classes, channels};
}

struct Trace {
  std::vector<History> histories;
  Time end;
  std::string abort_message;

  bool operator==(const Trace&) const = default;
};

std::vector<std::unique_ptr<Lp>> restless_lps(const Network& network, Trace& trace) {
  trace.histories.resize(network.lp_count());
  std::vector<std::unique_ptr<Lp>> lps;
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    std::vector<Link> links;
    for (ChannelId id = 0; id < network.channels().size(); ++id) {
      for (LpId other = 0; other < network.lp_count(); ++other) {
        if (network.channels()[id].from == network.class_of(lp) &&
            network.channels()[id].to == network.class_of(other) && other != lp) {
          links.push_back({id, other});
        }
      }
    }
    const bool may_end =
        std::ranges::count(network.channels(), network.class_of(lp), &Channel::to) == 0;
    lps.push_back(std::make_unique<RestlessLp>(links, may_end, trace.histories[lp]));
  }
  return lps;
}

Trace trace_shuffled(const Network& network, const Beliefs& beliefs, LeasePolicy leases,
                     std::uint64_t order_seed, bool pauses = false) {
  Trace trace;
  const ClockNews outcome =
      run_shuffled(network, beliefs, restless_lps(network, trace), leases, order_seed, pauses);
  trace.end = outcome.time;
  trace.abort_message = outcome.abort_message;
  return trace;
}

Beliefs right_beliefs(const Network& network) {
  return {path_distances(network), path_distances(network)};
}

constexpr std::uint64_t network_seeds = 300;

/// The first seed on which the protocol and the sequential loop differ, or `network_seeds`.
std::uint64_t first_difference(const std::function<Beliefs(const Network&)>& beliefs_about) {
  for (std::uint64_t seed = 0; seed < network_seeds; ++seed) {
    const Network network = draw_network(seed, 1);
    Trace expected;
    expected.end = run_sequentially(network, restless_lps(network, expected));
    for (const LeasePolicy leases :
         {LeasePolicy{},
          {.enabled = false},
          {.send_budget = 1, .backlog_limit = 2, .sink_batch = 3, .passive_batch = 1},
          {.least_lease_share = 1, .most_running = 1, .longest_lead = Time::from_ns(2)}}) {
      if (trace_shuffled(network, beliefs_about(network), leases, seed) != expected) {
        return seed;
      }
    }
  }
  return network_seeds;
}

TEST_CASE("under any interleaving every LP has the history that a sequential loop gives it") {
  CHECK(first_difference(right_beliefs) == network_seeds);
}

TEST_CASE("pausing at any moment changes no history") {
  for (std::uint64_t seed = 0; seed < network_seeds; ++seed) {
    CAPTURE(seed);
    const Network network = draw_network(seed, 1);
    Trace expected;
    expected.end = run_sequentially(network, restless_lps(network, expected));
    REQUIRE(trace_shuffled(network, right_beliefs(network), {}, seed, true) == expected);
  }
}

TEST_CASE("that comparison fails if the grant rule is not strict") {
  CHECK(first_difference([](const Network& network) {
          // In whole nanoseconds, N < bound + 1 is N <= bound.
          Beliefs beliefs{Distances(network.classes().size()), path_distances(network)};
          for (ClassId from = 0; from < network.classes().size(); ++from) {
            for (ClassId to = 0; to < network.classes().size(); ++to) {
              beliefs.of_authority.shorten(from, to, beliefs.of_lps(from, to) + Time::from_ns(1));
            }
          }
          return beliefs;
        }) < network_seeds);
}

TEST_CASE("that comparison fails if distances ignore indirect paths") {
  CHECK(first_difference([](const Network& network) {
          Beliefs beliefs{Distances(network.classes().size()), path_distances(network)};
          for (const Channel& channel : network.channels()) {
            beliefs.of_authority.shorten(channel.from, channel.to, channel.lookahead);
          }
          return beliefs;
        }) < network_seeds);
}

TEST_CASE("that comparison fails if a lease ignores echoes") {
  CHECK(first_difference([](const Network& network) {
          return Beliefs{path_distances(network), Distances(network.classes().size())};
        }) < network_seeds);
}

TEST_CASE("that comparison fails if distances ignore passive channels") {
  CHECK(first_difference([](const Network& network) {
          std::vector<Channel> active = network.channels();
          std::erase_if(active, [](const Channel& channel) { return channel.is_passive; });
          return right_beliefs({network.classes(), active});
        }) < network_seeds);
}

TEST_CASE("with zero lookaheads, all interleavings give the same histories") {
  for (std::uint64_t seed = 0; seed < network_seeds; ++seed) {
    CAPTURE(seed);
    const Network network = draw_network(seed, 0);
    const Trace first = trace_shuffled(network, right_beliefs(network), {}, 0);
    REQUIRE(first.abort_message == "");
    REQUIRE(trace_shuffled(network, right_beliefs(network), {}, 1) == first);
    REQUIRE(trace_shuffled(network, right_beliefs(network), {.enabled = false}, 2) == first);
    REQUIRE(trace_shuffled(network, right_beliefs(network), {true, 1, 2}, 3) == first);
  }
}

}  // namespace
}  // namespace orrery::test
