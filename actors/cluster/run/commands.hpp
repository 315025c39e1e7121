#pragma once

#include <deque>

#include "cluster/run/clock_control.hpp"
#include "cluster/run/pool_changes.hpp"
#include "cluster/run/start_up.hpp"

namespace orrery {

/// Carries out the guests' commands, one at a time: inspect, pause, resume, attach and detach.
/// Each is a series of steps that wait for something. One that is refused leaves the run as it was.
class RunCommands {
 public:
  /// The references must outlive it.
  RunCommands(ClusterState& cluster, const RunOptions& options, Coordinator& coordinator,
              ClockControl& clock, const std::vector<Report>& reports)
      : cluster_(cluster),
        options_(options),
        coordinator_(coordinator),
        clock_(clock),
        reports_(reports) {}

  // These take note of what has happened, and `advance` acts on it.
  void on_message(Address guest, const Control& message);
  void on_table(const std::vector<LpStatus>& table);
  void on_inspection(LpId lp, Inspection inspection);
  void on_lost(Address guest);
  void on_tick(WallTime elapsed);

  /// Takes every step that does not have to wait.
  void advance();

  bool is_idle() const { return !current_; }
  bool awaits_hosts() const { return current_ && !current_->awaited.empty(); }
  /// How a message names them.
  std::string awaited_hosts() const;

 private:
  /// What a command waits for.
  enum class Step {
    its_turn,
    /// inspect: the authority's LP table, and then the LPs' own states.
    table,
    inspections,
    /// pause, attach and detach: the run to stand still.
    pause,
    /// attach: every member to show that it is awake, and then the guest to take on its LPs.
    /// Until then nothing has changed, so a frozen member does not leave a change half made.
    members_awake,
    guest_ready,
    /// attach and detach: every member to have the new membership.
    members_updated,
    /// A run that was paused before the change to stand still again.
    pause_again,
  };

  struct Command {
    Address guest = 0;
    Control message;
    Step step = Step::its_turn;
    /// The answer, unless there are problems.
    Node reply;
    Problems problems;

    /// Set while it holds the run for a change.
    std::optional<Time> changes_at;
    bool was_paused = false;
    Time planned_pause;
    std::optional<Addition> addition;
    std::optional<Membership> proposed;
    /// The hosts that have yet to answer, by address; and the attaching guest's answer.
    std::map<Address, HostIndex> awaited;
    std::optional<Control> guests_answer;

    std::vector<LpStatus> table;
    std::vector<LpId> inspected;
    std::map<LpId, Inspection> inspections;
    WallTime waited{};
  };

  /// Returns false if it has to wait. Throws InputError to refuse the command.
  bool take_step(Command& command);
  void begin(Command& command);
  void ask_lps(Command& command);
  bool finish_inspecting(Command& command);
  void on_paused(Command& command);
  void assign_guest(Command& command);
  void admit_guest(Command& command);
  void announce_change(Command& command);
  /// Makes the roster every process's membership.
  void publish(Command& command, Step next);
  /// Lets the run go on if the command has paused it, and answers.
  void finish(Command& command);
  void refuse_if_over() const;
  void tell(const std::string& news) const;

  ClusterState& cluster_;
  const RunOptions& options_;
  Coordinator& coordinator_;
  ClockControl& clock_;
  const std::vector<Report>& reports_;

  std::deque<std::pair<Address, Control>> queue_;
  std::optional<Command> current_;
  /// Guests that want only the LP table. They do not queue, so that the table can show why the
  /// current command waits.
  std::vector<Address> table_readers_;
  bool has_new_reader_ = false;
};

}  // namespace orrery
