#include "sdk/timer_queue.hpp"

#include <algorithm>
#include <functional>

namespace orrery {

void TimerQueue::set(Id timer, Time at) {
  cancel(timer);
  greatest_ = std::max(greatest_, timer);
  heap_.push_back({at, timer, next_serial_++});
  std::push_heap(heap_.begin(), heap_.end(), std::greater());
}

void TimerQueue::cancel(Id timer) {
  if (empty() || timer > greatest_) {
    return;
  }
  cancelled_before_[timer] = next_serial_;
  if (++cancellations_ > 16 + heap_.size() / 2) {
    std::erase_if(heap_, [&](const Entry& entry) { return is_cancelled(entry); });
    std::make_heap(heap_.begin(), heap_.end(), std::greater());
    cancelled_before_ = decltype(cancelled_before_)();  // `clear` takes as long as it ever was.
    cancellations_ = 0;
  }
  drop_cancelled();
}

TimerQueue::Id TimerQueue::take() {
  const Id timer = heap_.front().timer;
  pop();
  drop_cancelled();
  return timer;
}

bool TimerQueue::is_cancelled(const Entry& entry) const {
  const auto found = cancelled_before_.find(entry.timer);
  return found != cancelled_before_.end() && entry.serial < found->second;
}

void TimerQueue::pop() {
  std::pop_heap(heap_.begin(), heap_.end(), std::greater());
  heap_.pop_back();
}

void TimerQueue::drop_cancelled() {
  while (cancellations_ > 0 && !empty() && is_cancelled(heap_.front())) {
    pop();
  }
}

}  // namespace orrery
