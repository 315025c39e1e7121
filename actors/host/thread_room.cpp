#include "host/thread_room.hpp"

#include <future>
#include <vector>

namespace orrery {

InputError no_room_for_threads() {
  return {{},
          "the system refuses to start more threads",
          "Use fewer --threads, or raise the limits of 'ulimit -u' and 'ulimit -v'."};
}

std::size_t with_room_for(std::size_t workers) {
  // CAF's clock, its printer and its network.
  constexpr std::size_t helpers = 3;
  std::vector<std::future<void>> threads;
  threads.reserve(workers + helpers);
  // Its end lets the threads go, and theirs waits for them.
  std::promise<void> gate;
  try {
    for (const auto opened = gate.get_future().share(); threads.size() < workers + helpers;) {
      threads.push_back(std::async(std::launch::async, [opened] {
        // A thread's first allocation reserves far more addresses than its stack does.
        const std::vector<std::shared_future<void>> allocated{opened};
        allocated.front().wait();
      }));
    }
  } catch (const std::system_error&) {
    throw no_room_for_threads();
  }
  return workers;
}

}  // namespace orrery
