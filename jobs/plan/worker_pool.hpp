#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "jobs/plan/load_search.hpp"

namespace orrery {

/// How many searches a process should do at once, if nobody says: one for each CPU that it may use.
std::size_t usable_cpu_count();

/// Threads that each drive one search's runs at a time. Every answer goes to the first host's main
/// thread, as a `done` or a `refused`.
class WorkerPool {
 public:
  /// With `cores`, it has a thread bound to each. `host` must outlive it. Throws InputError.
  WorkerPool(ActorHost& host, ClusterOptions options, const std::vector<unsigned>& cores);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Drops the searches that are not done.
  ~WorkerPool();

  std::size_t size() const { return size_; }
  void add(std::int64_t id, LoadSearch search);

 private:
  void work(std::size_t index);
  void answer(std::int64_t id, const LoadSearch& search);

  ActorHost& host_;
  ClusterOptions options_;
  Cores cores_;
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::pair<std::int64_t, LoadSearch>> searches_;
  std::atomic<bool> stop_ = false;
  std::vector<std::thread> threads_;
};

/// The options for one of many runs that go on at once in this process.
ClusterOptions for_one_thread(const ClusterOptions& options);

}  // namespace orrery
