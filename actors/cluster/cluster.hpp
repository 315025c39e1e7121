#pragma once

#include "clock/authority_actor.hpp"
#include "cluster/roster.hpp"
#include "cost/cost_mix.hpp"
#include "cost/step_cost.hpp"
#include "lp/roles.hpp"

namespace orrery {

class Door;

struct ClusterOptions {
  /// In each process. Without it, as many as suit the topology on the cores that are free.
  std::optional<std::size_t> threads;
  /// More local processes, to spread the engines over.
  std::size_t nodes = 0;
  /// Where to write a ticket, with which other processes can reach the run.
  std::optional<std::string> control_file;
  Extensions extensions;
  /// Whether the workers claim cores, and stay on them.
  bool binds_workers = true;
  /// Whether the hosts' `start` commands may run. Only the user can say so, and never a file.
  bool allows_start_commands = false;
  /// The program that is started as `PROGRAM node -` for `nodes`, and for hosts with `start:
  /// local`. It is `orrery`, or the caller's own program if that has extensions.
  std::string node_program;
  /// They go between PROGRAM and `node`.
  std::vector<std::string> node_arguments;
  /// Requests in memory, which are sent in place of those that the traffic would generate.
  std::optional<TraceSettings> trace;
  /// Stands for the topology's own, as for `priced_again`. A fit tries many machines on one
  /// deployment, and would spend most of its time loading specs.
  std::shared_ptr<const Deployment> deployment;
  /// Whether requests come through a door, in place of the topology's traffic.
  bool is_endpoint = false;
  /// Stands for the first host's actor system and its port. Whoever gives it brings the guests:
  /// no node is started, and no control file is written.
  std::function<std::unique_ptr<HostIo>(const MembershipBook&)> make_host_io;

  /// Whether the run can be paused, and pools attached and detached.
  bool is_steered() const { return control_file.has_value(); }
};

struct LpOptions {
  /// Sees every request as it ends.
  std::function<void(const RequestRecord&)> on_request;
  /// Replicas send metrics, or the slices of a Perfetto trace, only if there is a callback for
  /// them.
  std::function<void(const Scrape&)> on_scrape;
  std::function<void(LpId, const Slices&)> on_slices;
  bool aborts_on_refusal = false;
};

struct RunOptions {
  bool uses_leases = true;
  /// Its callbacks are called on a worker, and so is `on_grant`.
  LpOptions lps;
  std::function<void(const Grant&)> on_grant;
  /// Is told, on any thread, of a stall or of LPs placed so that the run is slow.
  std::function<void(const std::string&)> on_warning;
  /// Is told of pauses, and of pools that come and go.
  std::function<void(const std::string&)> on_news;
  /// Called on the caller's thread about ten times a second. Returning false interrupts the run.
  std::function<bool()> keep_going;
  Time pause_at = Time::infinity();
  /// Its LP, if it names one, must be on the first host.
  std::optional<Breakpoint> breakpoint;
  /// How long a host may hold the run before it counts as lost.
  std::optional<std::chrono::nanoseconds> give_up_after;
  /// An endpoint needs one, and no other run may have one.
  Door* door = nullptr;
};

struct RunResult {
  ClockNews clock;
  ResultsReport results;
  /// As in RouterReport.
  std::vector<Shift> shifts;
  /// By pool, from the end of the warm-up until the last request ended. Empty if the run was given
  /// up before the router reported.
  std::map<std::string, double> gpu_hours;
  /// The sum over all replicas, but for their cost.
  EngineReport engines;
  CostMix cost;
  /// The metrics at the end, if they were kept, of every replica but spares that did no work.
  Scrape last_scrape;
  /// Which host was lost, and its LPs; empty if none was.
  std::string loss;
  /// As in TrafficReport; empty for a run that did not reach its end.
  std::vector<std::int64_t> never_sent;
  std::map<std::string, EngineTotals> totals_by_pool;
};

/// Where on its host an LP runs.
struct Placement {
  std::size_t worker = 0;
  /// Absent if the worker is not bound.
  std::optional<unsigned> cpu;
};

/// Whether the first host has to listen for other processes.
inline bool needs_port(const Hosts& hosts, const ClusterOptions& options) {
  return hosts.all.size() > 1 || options.control_file;
}

/// All that resolving a topology gives. A run adds the hosts that join, and the pools that are
/// attached and detached.
struct ClusterState {
  /// Throws as `Cluster` does.
  ClusterState(const Node& document, ClusterOptions given);

  ClusterOptions options;
  Location where;
  /// The topology's pools report to this, so it has to outlive them.
  Problems problems;
  Problems warnings;
  Topology topology;
  Cores cores;
  std::size_t worker_count;
  ServiceActors services;
  Deployment deployment;
  Roster roster;
  MembershipBook book;
  /// By LP.
  std::vector<std::optional<Placement>> placements;
};

/// A resolved topology, ready to run on this process and on the nodes that it starts. No thread or
/// process is started before `run`.
class Cluster {
 public:
  /// Checks the topology and everything that it names. Throws InputError with every problem,
  /// unless the only ones are pools that do not fit: those are in `deployment().misfits`.
  Cluster(const Node& document, ClusterOptions options) : state_(document, std::move(options)) {}

  const Topology& topology() const { return state_.topology; }
  /// After a run, it also has the pools that were attached and detached.
  const Deployment& deployment() const { return state_.deployment; }
  const MembershipBook& book() const { return state_.book; }
  const Network& network() const { return state_.book.latest().network; }
  const Problems& warnings() const { return state_.warnings; }
  std::size_t worker_count() const { return state_.worker_count; }
  /// Absent for an LP whose host has not joined yet.
  const std::optional<Placement>& placement_of(LpId lp) const { return state_.placements.at(lp); }

  /// One step of a pool, from its resolver. Only before the run. Throws InputError.
  StepCost price(const Pool& pool, const BatchView& batch);

  /// Throws InputError if there is no traffic, a pool does not fit or cannot be priced, a host may
  /// not be started, or `check_traffic` does.
  void check_runnable() const;
  /// Throws InputError for traffic that can only fail or pile up on these pools. `run` does not
  /// ask, since a plan tries such traffic on purpose.
  void check_traffic() const;
  /// Runs once, to the end. Throws InputError, InvariantError with the LP table, or HostLostError
  /// if a node fails to join. No callback is called after it has returned or thrown.
  RunResult run(const RunOptions& given);
  /// After an endpoint's run: takes the trace of its requests for its traffic, so that it is
  /// described as the replay will be. Throws InputError.
  void adopt_trace(const std::string& path);

 private:
  void check_can_start() const;

  ClusterState state_;
};

}  // namespace orrery
