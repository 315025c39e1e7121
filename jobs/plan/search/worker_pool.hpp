#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "cluster/control/control.hpp"
#include "jobs/plan/search/load_search.hpp"

namespace orrery {

/// How many searches a process should do at once, if nobody says: one for each CPU that it may use.
std::size_t usable_cpu_count();

/// How a search ended: with a finding, unless it has problems or a broken invariant.
struct SearchResult {
  std::int64_t id = 0;
  Node finding;
  Problems problems;
  std::optional<std::string> broken_invariant;
};

// As a node sends it to the first host.
Control to_message(const SearchResult& result);
SearchResult read_search_result(const Control& message);

/// Threads that each do one task at a time. A task is a map with a resolved `topology`. If its
/// `kind` is `run`, its finding is `figures_of_run`. If not, it is a `LoadSearch`.
class WorkerPool {
 public:
  /// With `cores`, it has a thread bound to each. `on_result` is called on those threads.
  /// Throws InputError.
  WorkerPool(ClusterOptions options, const std::vector<unsigned>& cores,
             std::function<void(SearchResult)> on_result);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Drops the searches that are not done.
  ~WorkerPool();

  std::size_t size() const { return size_; }
  void add(std::int64_t id, Node task);

 private:
  void work(std::size_t index);
  void run(std::int64_t id, const Node& task);

  ClusterOptions options_;
  std::function<void(SearchResult)> on_result_;
  Cores cores_;
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::pair<std::int64_t, Node>> searches_;
  std::atomic<bool> stop_ = false;
  std::vector<std::thread> threads_;
};

/// The options for one of many runs that go on at once in this process.
ClusterOptions for_one_thread(const ClusterOptions& options);

}  // namespace orrery
