#pragma once

#include "cluster/control/first_host.hpp"
#include "jobs/job_context.hpp"
#include "jobs/plan/search/search_dealer.hpp"
#include "jobs/plan/search/shared_files.hpp"
#include "jobs/plan/search/worker_pool.hpp"

namespace orrery {

/// How a plan keeps in touch with its user. All are called on the caller's thread.
struct PlanWatch {
  /// Called several times a second. Returning false interrupts the plan.
  std::function<bool(std::string_view stage, std::size_t done, std::size_t total)> keep_going;
  std::function<void(const std::string&)> on_news;
  std::function<void(const Problem&)> on_warning;
};

/// The callbacks of a job, which must outlive them.
PlanWatch watch_for(JobContext& job);

/// Does load searches, or a sweep's runs, on this process's workers and on those of its nodes, as
/// the dealer decides.
class DistributedSearch : private Activity {
 public:
  /// Returns once every host has joined and has its copy of the engine presets and of `traces`.
  /// Throws InputError, HostLostError or CancelledError.
  DistributedSearch(Hosts hosts, ClusterOptions options, const std::set<std::string>& traces,
                    const PlanWatch& watch);

  /// A finding for each search, but for those that an interruption left undone.
  std::vector<std::optional<Finding>> run(const std::vector<LoadSearch>& searches,
                                          std::string_view stage);
  /// The same for any tasks of a `WorkerPool`.
  std::vector<std::optional<Node>> run_tasks(const std::vector<Node>& searches,
                                             std::string_view stage);
  /// Tells the user what each host has done, if there are several.
  void report_shares() const;

 private:
  void on_admitted(HostIndex host, Address guest) override;
  void start() override;
  void on_message(Address guest, const Control& message) override;
  void on_frame(Address from, const Frame& frame) override;
  void on_lost(Address guest, std::optional<HostIndex> host) override;
  void on_tick(WallTime elapsed) override { dealer_.on_tick(elapsed); }
  std::string describe(const std::set<HostIndex>& hosts) const override;

  void take_result(HostIndex host, SearchResult result);

  Hosts hosts_;
  ClusterOptions options_;
  const PlanWatch& watch_;
  SharedFiles files_;
  SearchDealer dealer_;
  /// By host.
  std::vector<Address> addresses_;
  MembershipBook no_lps_;
  FirstHost first_host_;
  /// What this process's workers have found, until the caller's thread takes it.
  std::mutex mutex_;
  std::vector<SearchResult> local_results_;
  WorkerPool workers_;
};

}  // namespace orrery
