#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace orrery {

/// One worker's jobs. The worker adds its own without a lock.
template <class Job>
class JobQueue {
 public:
  void push_own(Job job) { own_.push_back(job); }
  /// The same, but behind no more than `most_ahead` others.
  void push_own(Job job, std::size_t most_ahead) {
    own_.insert(own_.begin() + std::min(most_ahead, own_.size()), job);
  }

  void push_foreign(Job job) {
    {
      const std::scoped_lock lock(mutex_);
      foreign_.push_back(job);
      has_foreign_.store(true, std::memory_order_relaxed);
    }
    wake_.notify_one();
  }

  /// Waits for a job: by polling for about `spins` microseconds, which is quicker to wake from, and
  /// then asleep.
  Job pop(int spins) {
    // A yield is a system call, during which a job would go unseen. So most polls have none.
    constexpr int polls_per_yield = 2048;
    for (int polls = spins * polls_per_yield;
         polls > 0 && own_.empty() && !has_foreign_.load(std::memory_order_relaxed); --polls) {
      if (polls % polls_per_yield == 1) {
        std::this_thread::yield();
      }
    }
    if (own_.empty() || has_foreign_.load(std::memory_order_relaxed)) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return !own_.empty() || !foreign_.empty(); });
      take_foreign();
    }
    const Job job = own_.front();
    own_.pop_front();
    return job;
  }

  /// The one that `pop` is likely to return after `others` others, or null.
  Job behind(std::size_t others) const { return others < own_.size() ? own_[others] : nullptr; }

  /// The jobs that are left once the worker has stopped.
  std::deque<Job> drain() {
    const std::scoped_lock lock(mutex_);
    take_foreign();
    return std::move(own_);
  }

 private:
  void take_foreign() {
    own_.insert(own_.end(), foreign_.begin(), foreign_.end());
    foreign_.clear();
    has_foreign_.store(false, std::memory_order_relaxed);
  }

  std::deque<Job> own_;
  /// On a cache line of its own, since other workers write it.
  alignas(64) std::atomic<bool> has_foreign_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> foreign_;
};

}  // namespace orrery
