#pragma once

#include "cluster/cluster.hpp"
#include "cluster/control/control_file.hpp"
#include "cluster/control/coordinator.hpp"

namespace orrery {

/// The coordinator's I/O: the actor system, the port, the control file, the nodes' processes and
/// the wall clock. It decides nothing. All but `wake` is for the thread that made it.
class FirstHost {
 public:
  /// The first three must outlive it. Throws InputError if the workers cannot start.
  FirstHost(const Hosts& hosts, const ClusterOptions& options, const MembershipBook& book,
            std::size_t worker_count, CoordinatorOptions coordinator);
  FirstHost(const FirstHost&) = delete;
  FirstHost& operator=(const FirstHost&) = delete;
  /// Says goodbye, gives the guests a moment to leave, and ends the nodes and the actors.
  ~FirstHost();

  HostIo& actors() { return *actors_; }
  Coordinator& coordinator() { return coordinator_; }

  /// Brings the other hosts up, and returns once the activity has started. Throws what the
  /// coordinator does, and CancelledError if `keep_going` returns false. Either function may be
  /// null.
  void start(Activity& activity, const std::function<bool()>& keep_going,
             const std::function<void(const std::string&)>& on_news);
  /// `is_done` is asked after everything that happens, and at least twenty times a second.
  void serve_until(Activity& activity, const std::function<bool()>& is_done);
  /// Has `is_done` asked now. The activity gets an empty frame from `driver_address`.
  void wake() { actors_->send(driver_address, {}); }

 private:
  std::unique_ptr<HostIo> make_actors(const MembershipBook& book, std::size_t worker_count) const;
  void open_port(const std::function<void(const std::string&)>& on_news);
  void launch_node(HostIndex index, Ticket ticket);

  const Hosts& hosts_;
  const ClusterOptions& options_;
  /// Absent if there is no port.
  std::optional<RunCredentials> credentials_;
  std::unique_ptr<HostIo> actors_;
  Coordinator coordinator_;
  std::map<HostIndex, ChildProcess> nodes_;
  std::optional<ControlFile> control_file_;
};

}  // namespace orrery
