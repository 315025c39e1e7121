#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "jobs/plan/job.hpp"

namespace orrery {

/// How many jobs a process should do at once, if nobody says: one for each CPU that it may use.
std::size_t usable_cpu_count();

/// Threads that each drive one job's runs at a time. Every answer goes to the first host's main
/// thread, as a `done` or a `refused`.
class Crew {
 public:
  /// With `cores`, it has a thread bound to each. `host` must outlive it. Throws InputError.
  Crew(ActorHost& host, ClusterOptions options, const std::vector<unsigned>& cores);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  /// Drops the jobs that are not done.
  ~Crew();

  std::size_t size() const { return size_; }
  void add(std::int64_t id, Job job);

 private:
  void work(std::size_t index);
  void answer(std::int64_t id, const Job& job);

  ActorHost& host_;
  ClusterOptions options_;
  Cores cores_;
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::pair<std::int64_t, Job>> jobs_;
  std::atomic<bool> stop_ = false;
  std::vector<std::thread> threads_;
};

/// The options for one of many runs that go on at once in this process.
ClusterOptions for_one_thread(const ClusterOptions& options);

}  // namespace orrery
