#pragma once

#include <set>

#include "base/id_map.hpp"
#include "lp/runtime/lp.hpp"
#include "lp/traffic/traffic.hpp"

namespace orrery {

/// Whatever the user of `Clients` knows a request by.
struct RequestOwner {
  std::uint32_t source = 0;
  std::uint64_t ticket = 0;
};

/// A request whose client waits for it.
struct AwaitedRequest {
  RequestOwner owner;
  ClientPatience patience;
  /// Absent in the pause before a retry.
  std::optional<AttemptId> attempt;
  /// When it times out, or that pause ends.
  Time alarm = Time::infinity();
  /// Null once there are no retries left.
  std::unique_ptr<Request> next_attempt;
};

/// The clients' side of each request: numbers it, sends it, gives up on it and tries again.
class Clients {
 public:
  using Owner = RequestOwner;

  /// They have that timer of the LP to themselves. Without replies, they only send.
  Clients(TimerId timer, bool hears_replies) : timer_(timer), hears_replies_(hears_replies) {}

  void start(Context& context);
  /// Gives the request its id and its time, and returns the id.
  std::uint64_t send(Request&& request, const ClientPatience& patience, Owner owner,
                     Context& context);

  // These return the owner of a request that is over for its client, if there is one.

  std::optional<Owner> on_reply(const Reply& reply, Context& context);
  /// When the timer fires: call it until it returns nothing.
  std::optional<Owner> on_timer(Context& context);
  /// Like a timeout now. Call it from a timer, so that the replies of this instant have come.
  std::optional<Owner> hang_up(std::uint64_t id, Context& context);

  std::int64_t sent() const { return sent_; }
  std::int64_t in_flight() const { return std::ssize(awaited_); }

 private:
  void send_attempt(Request&& request, AwaitedRequest& awaited, Context& context);
  std::optional<Owner> end_attempt(std::uint64_t id, Outcome outcome, Context& context);
  void set_alarm(std::uint64_t id, AwaitedRequest& awaited, Time at, Context& context);

  TimerId timer_;
  bool hears_replies_;
  Link router_;
  std::int64_t sent_ = 0;
  /// By id.
  IdMap<AwaitedRequest> awaited_;
  std::set<std::pair<Time, std::uint64_t>> alarms_;
};

}  // namespace orrery
