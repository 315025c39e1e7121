#pragma once

#include "base/prefetch.hpp"
#include "lp/message.hpp"
#include "lp/report.hpp"
#include "lp/runtime/random.hpp"

namespace orrery {

/// An LP's way to one receiver.
struct Link {
  ChannelId channel = 0;
  LpId receiver = 0;
  /// Unless it is 0, the receiver takes messages to be from this LP, and orders them so.
  LpId in_place_of = 0;
};

/// Each LP numbers its own timers from 0.
using TimerId = std::uint32_t;
constexpr TimerId timers_per_lp = 3;

/// All that an LP sees of the run.
class Context {
 public:
  virtual ~Context() = default;

  Time now() const { return now_; }
  LpId self() const { return self_; }
  /// It can gain LPs and channels between one handler and the next.
  const Network& network() const { return *network_; }
  const LpClass& own_class() const { return network().classes()[network().class_of(self())]; }
  /// The way to an LP over a channel of that kind, if one is declared.
  std::optional<Link> link_to(LpId receiver, std::string_view kind) const {
    const Network& all = network();
    for (const ChannelId id : all.outlets(all.class_of(self()))) {
      const Channel& channel = all.channels()[id];
      if (channel.to == all.class_of(receiver) && channel.kind == kind) {
        return Link{id, receiver};
      }
    }
    return std::nullopt;
  }
  Time lookahead(Link link) const { return network().channels().at(link.channel).lookahead; }
  /// The LP's own stream, from the run's seed and the LP's name.
  virtual Random& random() = 0;

  virtual void send_at(Time arrival, Link link, const Payload& payload, Urgency urgency) = 0;
  /// Sends a message that takes just the channel's lookahead.
  void send(Link link, const Payload& payload, Urgency urgency = Urgency::essential) {
    send_at(now() + lookahead(link), link, payload, urgency);
  }

  /// Sets or moves a timer. Infinity cancels it, and then it never moves the clock.
  virtual void set_timer(TimerId timer, Time at, Urgency urgency) = 0;
  /// Puts off every message and timer until `time`.
  virtual void be_busy_until(Time time) = 0;
  /// Leaves the run for good once this handler returns.
  virtual void end() = 0;

 protected:
  Time now_;
  LpId self_ = 0;
  const Network* network_ = nullptr;
};

/// A logical process: a state machine on simulated time.
/// Within an instant it starts, is told to leave, and is given messages, then timers by number.
class Lp {
 public:
  virtual ~Lp() = default;

  /// Called at time 0, or when the LP joins.
  virtual void start(Context& /*context*/) {}
  virtual void on_message(const Message& message, Context& context) = 0;
  virtual void on_timer(TimerId /*timer*/, Context& /*context*/) {}
  /// Called at its class's `leaves_at`. It should `end` once nobody will send to it again.
  virtual void on_leave(Context& /*context*/) {}
  /// It has had every event before `settled_until`. No result may depend on being inspected.
  virtual Inspection inspect(Time /*settled_until*/) { return {}; }
  /// Adds the memory that its next turn is likely to read.
  virtual void note(Footprint& /*footprint*/) const {}
  /// Fetches the memory that it will read for a message of that LP's, which has just come.
  virtual void prefetch_for(LpId /*sender*/) const {}
  /// Called once: when the LP has ended, or else when the run is over.
  virtual Report finish() { return {}; }
};

}  // namespace orrery
