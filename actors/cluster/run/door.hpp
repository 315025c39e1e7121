#pragma once

#include <mutex>
#include <span>

#include "clock/authority_actor.hpp"
#include "lp/message.hpp"

namespace orrery {

class HostIo;

/// The way into and out of a run whose clients are real. Whoever is outside reads the wall clock,
/// and tells the authority what time it is.
class Door {
 public:
  /// Keeps a door open to a run's actors for as long as it lasts.
  class Opening {
   public:
    Opening(Door& door, HostIo& host) : door_(door) { door.lead_to(&host); }
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    ~Opening() { door_.lead_to(nullptr); }

   private:
    Door& door_;
  };

  Door(std::function<void(const Message&)> output, std::function<void(const PaceReport&)> report)
      : on_output(std::move(output)), on_report(std::move(report)) {}

  /// Moves the present on, as `Authority::pace` does, and gives the endpoint's LP requests and
  /// aborts, of which only the arrival and the payload count. Any thread may call it, from the
  /// first report on. It does nothing once the run is over.
  void pace(Time present, std::span<const Message> inputs);
  /// Whether the present has been moved to infinity.
  bool is_last_pace_sent() const;

  // These are called on a worker.

  /// Sees the tokens, replies, metrics, losses and readiness that reach the endpoint's LP.
  const std::function<void(const Message&)> on_output;
  const std::function<void(const PaceReport&)> on_report;

 private:
  void lead_to(HostIo* host);

  mutable std::mutex mutex_;
  HostIo* host_ = nullptr;
  Time present_;
};

}  // namespace orrery
