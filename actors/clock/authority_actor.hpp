#pragma once

#include <memory>

#include "clock/authority.hpp"
#include "clock/breakpoint.hpp"
#include "schema/actor.hpp"

namespace orrery {

/// A paced run has done all that it may.
struct PaceReport {
  /// As it was last told.
  Time present;
  /// Nothing happens to the paced LP before this, so until then the present need not move.
  Time due;
  bool is_paused = false;
};

/// Holds a run to a present that somebody outside moves on, and lets that one send to an LP.
struct Pacing {
  LpId lp = 0;
  std::function<void(const PaceReport&)> on_report;
};

struct AuthorityOptions {
  LeasePolicy leases;
  /// Sees every grant, if set.
  std::function<void(const Grant&)> on_grant;
  /// Is given the diagnostic, once, after `stall_after` of wall time without a request.
  std::function<void(const std::string&)> on_stall;
  std::chrono::milliseconds stall_after{30'000};
  Time pause_at = Time::infinity();
  /// For one that names an LP, the authority only keeps the others from running ahead of it.
  std::optional<Breakpoint> breakpoint;
  /// The present starts at time 0.
  std::optional<Pacing> pacing;
};

/// What the authority tells the driver.
struct ClockNews {
  enum class Kind : std::uint8_t {
    /// The run has ended, and each LP will report.
    over,
    aborted,
    /// Every event before `time` is done, and none at or after it.
    paused,
    /// The answer to `ask_status`.
    status,
  };

  Kind kind = Kind::over;
  /// The broken invariant and the LP table.
  std::string abort_message;
  bool complete = false;
  /// The end, or the time of the pause.
  Time time;
  std::uint64_t grants = 0;
  std::uint64_t recoveries = 0;
  std::uint64_t messages = 0;
  /// How many times it has been told to pause or resume.
  std::uint32_t commands = 0;
  /// Only in a status that was asked to have it.
  std::vector<LpStatus> table;
};

/// `book` must outlive the actor.
std::unique_ptr<Actor> make_authority_actor(const MembershipBook& book, AuthorityOptions options);

ClockNews decode_news(const Frame& frame);

/// What the authority can be told.
namespace to_authority {

/// Ends the run with `reason` and the LP table.
Frame abort(const std::string& reason);
/// Ends the run once every LP has handed its grant back.
Frame interrupt();
/// Ends the run at once, since some LPs will never ask again.
Frame abandon();
/// Is answered by `paused`, also if the run is paused already, or else by `over`.
Frame pause();
Frame resume(Time next_pause_at);
Frame ask_status(bool with_table);
/// See `Authority::pace`.
Frame pace(Time present, std::span<const Time> arrivals);

}  // namespace to_authority

}  // namespace orrery
