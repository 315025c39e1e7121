#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/console.hpp"

namespace orrery {

/// Logs some news, if it lives for so long that a user would wonder.
class WaitNotice {
 public:
  explicit WaitNotice(const std::string& news)
      : timer_([news](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any().wait_for(lock, stop, std::chrono::seconds(4),
                                                 [] { return false; });
          if (!stop.stop_requested()) {
            log_news(news);
          }
        }) {}

 private:
  std::jthread timer_;
};

}  // namespace orrery
