#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "host/host_io.hpp"

namespace orrery {

/// Holds frames for a process's main thread, which is not an actor.
class Inbox {
 public:
  using Delivery = HostIo::Delivery;

  void add(Delivery delivery) {
    const std::scoped_lock lock(mutex_);
    deliveries_.push_back(std::move(delivery));
    wake_.notify_one();
  }

  /// Makes every later `take` throw.
  void fail(std::exception_ptr error) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(error);
    wake_.notify_one();
  }

  /// The first delivery that is wanted. The others stay.
  template <class Wanted>
  std::optional<Delivery> take(std::chrono::milliseconds timeout, Wanted wanted) {
    std::unique_lock lock(mutex_);
    auto found = deliveries_.end();
    if (!wake_.wait_for(lock, timeout, [&] {
          found = std::ranges::find_if(deliveries_, wanted);
          return failure_ || found != deliveries_.end();
        })) {
      return std::nullopt;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    Delivery delivery = std::move(*found);
    deliveries_.erase(found);
    return delivery;
  }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Delivery> deliveries_;
  std::exception_ptr failure_;
};

}  // namespace orrery
