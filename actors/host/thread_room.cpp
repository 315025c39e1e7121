#include "host/thread_room.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <future>
#include <vector>

namespace orrery {

InputError no_room_for_threads() {
  return {{},
          "the system refuses to start more threads",
          "Use fewer --threads, or raise the limits of 'ulimit -u' and 'ulimit -v'."};
}

std::size_t with_room_for(std::size_t workers, bool has_network) {
  // CAF's clock and its printer; and for a network, its sockets' thread and two that connect.
  const std::size_t helpers = has_network ? 5 : 2;
  // CAF and OpenSSL do not survive a failed allocation either.
  constexpr std::size_t heap_bytes = std::size_t{16} << 20;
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
  void* heap =
      mmap(nullptr, heap_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (heap == MAP_FAILED) {
    throw no_room_for_threads();
  }
  munmap(heap, heap_bytes);
  return workers;
}

void fit_arenas_to_address_limit() {
  // So that arenas reserve at most an eighth of the addresses.
  constexpr rlim_t bytes_for_each_arena = rlim_t{8} * 64 << 20;
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX,
            static_cast<int>(std::min<rlim_t>(1 + limit.rlim_cur / bytes_for_each_arena, 1024)));
  }
}

}  // namespace orrery
