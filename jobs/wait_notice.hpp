#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace orrery {

/// Calls `notify` on another thread, if it lives for so long that a user would wonder.
class WaitNotice {
 public:
  explicit WaitNotice(const std::function<void()>& notify)
      : timer_([notify](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any().wait_for(lock, stop, std::chrono::seconds(4),
                                                 [] { return false; });
          if (!stop.stop_requested()) {
            notify();
          }
        }) {}

 private:
  std::jthread timer_;
};

}  // namespace orrery
