#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <set>

#include "cluster/cluster.hpp"
#include "cluster/control/control.hpp"
#include "cluster/control/control_file.hpp"

namespace orrery {

/// The first host's main thread during a run. It brings the nodes up, starts the LPs, and waits.
/// It alone reads the wall clock, and only to warn and to give up.
class Driver {
 public:
  Driver(Cluster& cluster, const RunOptions& options);
  /// Sends every guest away.
  ~Driver();

  RunResult run();

 private:
  friend class ControlDesk;
  using WallClock = std::chrono::steady_clock;

  struct Command {
    Address peer = 0;
    Control message;
  };

  RunResult run_to_end();

  // Bringing the run up.
  void open_port();
  void start_node(std::uint32_t index, Ticket ticket);
  void admit_node(const Command& command);
  void spawn_local_lps();
  /// Gives a host its LPs. It answers with `ready`.
  void assign(std::uint32_t host, const Membership& membership, const Deployment& deployment,
              const Roster& roster);
  /// Waits until each host has answered, or has gone.
  void await_answers(const std::set<std::uint32_t>& hosts, const Membership& membership);
  /// The same after `assign`; notes the seats. Throws InputError unless all are ready.
  void await_ready(const std::set<std::uint32_t>& hosts, const Membership& membership);

  // Waiting.
  /// Handles what comes until `is_done`. `awaited` names who holds things up, if it is not the
  /// clock.
  void wait_until(const std::function<bool()>& is_done,
                  const std::function<std::string()>& awaited = {});
  void handle_next();
  void dispatch_next();
  void on_news(const ClockNews& news);
  void on_guest(Address peer, const Frame& frame);
  void on_guest_lost(Address peer);
  void tick();
  void check_patience(const std::function<std::string()>& awaited);
  void warn_of_round_trips();

  // The clock.
  /// Pauses the run, or waits until its pause has settled. Returns false if it is over instead.
  bool hold();
  void resume();
  ClockNews ask_status();
  void await_reports();
  void abandon();

  void send(Address peer, const Control& message);
  Control goodbye_to(Address guest) const;
  /// "host b (main-0, main-1)".
  std::string describe_hosts(const std::set<std::uint32_t>& hosts) const;
  static std::string describe_hosts(const std::set<std::uint32_t>& hosts,
                                    const Membership& membership);
  std::set<std::uint32_t> hosts_yet_to_report() const;
  void tell(const std::string& news) const;

  Cluster& cluster_;
  const RunOptions& options_;
  ActorHost& host_;
  std::vector<Host>& hosts_;

  std::map<std::uint32_t, ChildProcess> nodes_;
  std::optional<ControlFile> control_file_;
  std::set<Address> guests_;
  /// Guests whose LPs are part of the run, by address.
  std::map<Address, std::uint32_t> members_;
  /// Each guest's last `ready` or `refused`, until it is taken.
  std::map<Address, Control> answers_;
  std::deque<Command> commands_;
  /// Guests that want the LP table, which needs only the authority.
  std::vector<Address> table_readers_;

  bool has_started_ = false;
  /// Counts `pause` and `resume`, so that news from before the last can be told apart.
  std::uint32_t clock_commands_ = 0;
  std::optional<Time> paused_at_;
  Time next_pause_at_;
  std::optional<ClockNews> status_;
  std::optional<ClockNews> end_;
  /// Which host's loss ended the run, if one did.
  std::string loss_;
  std::vector<Report> reports_;
  /// Those of all engines. Kept apart, they would take more memory than the run did.
  Distribution itl_buckets_;
  std::vector<bool> has_reported_;
  std::size_t report_count_ = 0;
  std::map<LpId, Inspection> inspections_;

  WallClock::time_point last_tick_ = WallClock::now();
  /// Wall time without progress, not counting any for which this process was stopped.
  WallClock::duration silence_{};
  std::optional<WallClock::time_point> interrupted_at_;
  std::uint64_t grants_seen_ = 0;
  std::uint64_t messages_seen_ = 0;
  bool has_warned_of_silence_ = false;
  bool has_warned_of_round_trips_ = false;
};

}  // namespace orrery
