#pragma once

#include "clock/addresses.hpp"
#include "clock/authority_actor.hpp"
#include "cluster/control/coordinator.hpp"

namespace orrery {

/// Gives the authority its orders, and knows from its news whether the run is paused or over.
class ClockControl {
 public:
  ClockControl(const Coordinator& coordinator, Time planned_pause)
      : coordinator_(coordinator), planned_pause_(planned_pause) {}

  /// Returns whether the run has now reached its planned pause.
  bool on_news(const ClockNews& news) {
    if (news.kind == ClockNews::Kind::over) {
      end_ = news;
    } else if (news.kind == ClockNews::Kind::paused && news.commands == orders_) {
      paused_at_ = news.time;
      if (news.time == planned_pause_) {
        cancel_planned_pause();
        return true;
      }
    }
    return false;
  }

  /// `paused_at` is absent until the pause has settled, even if the run was paused already.
  void pause() { order(to_authority::pause()); }
  void resume() { order(to_authority::resume(planned_pause_)); }
  void cancel_planned_pause() { planned_pause_ = Time::infinity(); }
  void ask_status(bool with_table) const { send(to_authority::ask_status(with_table)); }
  void interrupt() {
    is_interrupted_ = true;
    send(to_authority::interrupt());
  }
  void abandon() const { send(to_authority::abandon()); }

  const std::optional<Time>& paused_at() const { return paused_at_; }
  Time planned_pause() const { return planned_pause_; }
  bool is_interrupted() const { return is_interrupted_; }
  const std::optional<ClockNews>& end() const { return end_; }

 private:
  void order(const Frame& frame) {
    paused_at_.reset();
    ++orders_;
    send(frame);
  }
  void send(const Frame& frame) const { coordinator_.send_frame(authority_address, frame); }

  const Coordinator& coordinator_;
  Time planned_pause_;
  /// Counts `pause` and `resume`, so that news from before the last one can be ignored.
  std::uint32_t orders_ = 0;
  std::optional<Time> paused_at_;
  bool is_interrupted_ = false;
  std::optional<ClockNews> end_;
};

}  // namespace orrery
