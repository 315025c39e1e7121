#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "clock/network.hpp"

namespace orrery {

/// Daemon events run on simulated time, but do not keep a run alive.
enum class Urgency : std::uint8_t { essential, daemon };

/// What the authority learns of a message. The payload goes straight to the receiver.
struct Send {
  Stamp stamp;
  LpId receiver = 0;
  Urgency urgency = Urgency::essential;
  /// Only for the receiver. See `Link`.
  LpId in_place_of = 0;
};

/// An LP's request to go on. Its reply is a grant, or the finish.
struct ClockRequest {
  enum class Kind : std::uint8_t {
    /// Time advance: busy until `target`, whatever arrives.
    tar,
    /// Next event: idle until `target`, `daemon_target` or a message.
    ner,
    /// The LP has left for good.
    end,
  };

  LpId lp = 0;
  Kind kind = Kind::ner;
  /// Where a lease has moved the LP.
  Time clock;
  Time target = Time::infinity();
  Time daemon_target = Time::infinity();
  /// What it has sent since its last request.
  std::vector<Send> sends;
  /// Messages released to it that it has not handled yet.
  std::uint64_t unhandled = 0;
};

struct Grant {
  LpId lp = 0;
  Time time;
  /// The LP may run every event before this without asking. Equal to `time` without a lease.
  Time until;
  /// The latest instant known to be live.
  Time horizon;
  std::uint32_t send_budget = 0;
  /// Made because every LP waited and the rule granted nobody.
  bool is_recovery = false;
  /// It releases every message that arrives before `releases_before`. This many are new.
  std::uint64_t released = 0;

  Time releases_before() const { return std::max(until, time + Time::from_ns(1)); }
};

}  // namespace orrery
