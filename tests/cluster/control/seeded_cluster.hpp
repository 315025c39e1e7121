#pragma once

#include <deque>

#include "cluster/control/guest.hpp"
#include "tests/support/seeded_network.hpp"

namespace orrery::test {

/// How a process has ended.
struct Exit {
  enum class Kind {
    /// It has not, or it was killed.
    none,
    done,
    /// By InputError, HostLostError and CancelledError.
    refused,
    host_lost,
    cancelled,
    /// By any other exception.
    crashed,
  };

  Kind kind = Kind::none;
  std::string message;
  /// The answer to a command.
  Node answer;
  /// When the pools that it has attached joined.
  std::optional<Time> joined_at;
};

/// A topology's run, and all that can be compared of it.
struct RunOutcome {
  /// Absent if the run has thrown.
  std::optional<RunResult> result;
  /// A line for each request, in the order of their ending.
  std::string requests;
  /// Empty unless the run is complete.
  std::string summary;
};

// The topologies below name no model and no machine: they are given small ones.

/// On this host alone, with CAF.
RunOutcome run_on_one_host(const std::string& yaml);

/// `Cluster::run` and any number of `Guest`s, as the processes of a seeded network.
class SeededCluster {
 public:
  using ProcessId = SeededNetwork::ProcessId;
  static constexpr ProcessId first_host = 0;
  /// Longer than any wait that ends by itself, if `give_up_after` is at most 2 s. After so long a
  /// silence nothing is left to deliver, and nothing ever will be.
  static constexpr std::chrono::seconds final_silence{5};

  /// Launches the first host. If `is_steered`, it runs as with a control file.
  SeededCluster(std::uint64_t seed, const std::string& yaml, RunOptions options = {},
                bool is_steered = true);

  // Each launches a process, as the command of that name does.
  ProcessId node(const std::string& host, bool has_cores = true);
  ProcessId attach(const std::string& pools, bool has_cores = true);
  ProcessId command(Control::Kind kind, Node body = Node::map());
  /// As Ctrl-C on the first host does.
  void interrupt();

  /// Returns false if it has stopped for another reason: every process has ended, or nothing has
  /// been delivered for `silence`.
  bool run_until(const std::function<bool()>& is_reached,
                 SeededNetwork::Duration silence = final_silence);
  /// Returns false if the run hangs, or is paused.
  bool finish();

  SeededNetwork& network() { return network_; }
  const Exit& exit_of(ProcessId process) const { return exits_.at(process); }
  const RunOutcome& outcome() const { return outcome_; }
  const Deployment& deployment() const { return cluster_.deployment(); }
  /// What the first host has told its user, a line each.
  const std::string& news() const { return news_; }

 private:
  ProcessId launch(std::function<void(Exit&)> main);
  ProcessId serve(Control request, bool has_cores);

  Cluster cluster_;
  RunOutcome outcome_;
  std::string news_;
  bool is_interrupted_ = false;
  std::deque<Exit> exits_;
  /// Last, since its processes use the others until they are killed.
  SeededNetwork network_;
};

}  // namespace orrery::test
