#pragma once

#include <map>
#include <set>

#include "cluster/control/control.hpp"
#include "cluster/control/control_file.hpp"
#include "jobs/plan/worker_pool.hpp"

namespace orrery {

/// How a plan keeps in touch with its user. All are called on the caller's thread.
struct PlanWatch {
  /// Called several times a second. Returning false interrupts the plan.
  std::function<bool(std::string_view stage, std::size_t done, std::size_t total)> keep_going;
  std::function<void(const std::string&)> on_news;
  std::function<void(const Problem&)> on_warning;
};

/// Deals searches out to this process's workers and to those of its nodes. Whatever a node leaves
/// undone, because it has died or is frozen, is done elsewhere.
class DistributedSearch {
 public:
  /// Returns once every host has joined and has its copy of the engine presets and of `traces`.
  /// Throws InputError, HostLostError or NotStartedError.
  DistributedSearch(Hosts hosts, const ClusterOptions& options, const std::set<std::string>& traces,
                    const PlanWatch& watch);
  DistributedSearch(const DistributedSearch&) = delete;
  DistributedSearch& operator=(const DistributedSearch&) = delete;
  /// Sends the nodes away.
  ~DistributedSearch();

  /// A finding for each search, but for those that an interruption left undone.
  std::vector<std::optional<Finding>> run(const std::vector<LoadSearch>& searches,
                                          std::string_view stage);
  /// Tells the user what each host has done, if there are several.
  void report_shares() const;

 private:
  struct Member {
    std::size_t host = 0;
    /// How many searches it does at once. 0 until it is ready.
    std::size_t seats = 0;
    std::set<std::int64_t> searches;
  };
  struct SharedFile {
    std::string path;
    /// In the node's folder.
    std::string name;
  };

  void share_files(const std::string& configs_folder, const std::set<std::string>& traces);
  void gather_nodes(const ClusterOptions& options);
  bool receive_one();
  void on_message(Address peer, const Control& message);
  void admit(Address peer, const Node& request);
  void send_piece(Address peer, const Node& request);
  void take_answer(Member& member, const Control& answer);
  void lose(Address peer);
  void deal(const std::vector<LoadSearch>& searches);
  void take_back_from_silent_nodes();
  void send(Address peer, const Control& message);

  Hosts hosts_;
  const PlanWatch& watch_;
  std::optional<std::size_t> threads_;
  std::optional<RunCredentials> credentials_;
  MembershipBook no_lps_;
  ActorHost host_;
  WorkerPool workers_;
  std::map<std::uint32_t, ChildProcess> nodes_;
  std::optional<ControlFile> control_file_;
  std::vector<SharedFile> files_;
  /// Each trace's name on a node, by its path here.
  Node trace_names_ = Node::map();

  /// This process is at `driver_address`.
  std::map<Address, Member> members_;
  bool has_gathered_ = false;
  std::vector<std::size_t> done_by_host_;
  /// Jobs are numbered across calls of `run`, since an answer may come late.
  std::int64_t first_id_ = 0;
  std::set<std::int64_t> waiting_;
  std::vector<std::optional<Finding>> findings_;
  std::size_t found_ = 0;
};

}  // namespace orrery
