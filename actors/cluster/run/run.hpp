#pragma once

#include "cluster/run/commands.hpp"

namespace orrery {

/// One simulation, as the first host follows it: from the hosts' assignments to the last report.
/// Like the coordinator, it does no I/O and reads no clock.
class Run : public Activity {
 public:
  /// What it needs of the first host's actor system.
  struct LocalActors {
    std::function<void(std::vector<PlacedActor>)> start;
    std::function<std::uint64_t()> bundles_received;
  };

  /// The references must outlive it.
  Run(ClusterState& cluster, const RunOptions& options, Coordinator& coordinator,
      LocalActors actors);

  void on_admitted(HostIndex host, Address guest) override;
  void start() override;
  void on_message(Address guest, const Control& message) override;
  /// Throws InputError if an LP has met bad input, and InvariantError if the authority aborts.
  void on_frame(Address from, const Frame& frame) override;
  void on_lost(Address guest, std::optional<HostIndex> host) override;
  void on_tick(WallTime elapsed) override;
  std::string describe(const std::set<HostIndex>& hosts) const override;

  bool is_over() const;
  /// Called once, when it is over. `authority` is asked only if a request has gone missing.
  RunResult result(const Ask& authority);

 private:
  enum class Phase {
    starting,
    running,
    /// Patience has run out, and the authority has been asked which LPs hold the run.
    giving_up,
    /// A host is lost. What the others can still report is being collected.
    abandoned,
  };

  void on_news(const ClockNews& news);
  void on_report(LpId lp, Report report);
  void advance_commands();
  void check_patience();
  void abandon(const std::string& cause);
  void warn_of_round_trips();
  std::set<HostIndex> hosts_yet_to_report() const;

  ClusterState& cluster_;
  const RunOptions& options_;
  Coordinator& coordinator_;
  LocalActors actors_;
  ClockControl clock_;
  /// By LP.
  std::vector<Report> reports_;
  std::vector<bool> has_reported_;
  std::size_t report_count_ = 0;
  /// The engines share one histogram, because one for each would take more memory than the run did.
  Distribution itl_buckets_;
  RunCommands commands_;

  Phase phase_ = Phase::starting;
  /// Which host's loss ended the run, if one did.
  std::string loss_;
  WallTime since_interrupt_{};
  WallTime since_abandon_{};
  std::uint64_t grants_seen_ = 0;
  std::uint64_t messages_seen_ = 0;
  bool has_warned_of_round_trips_ = false;
};

CoordinatorOptions run_coordinator_options(const RunOptions& options);

}  // namespace orrery
