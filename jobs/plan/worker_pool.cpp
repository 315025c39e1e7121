#include "jobs/plan/worker_pool.hpp"

#include <malloc.h>
#include <sched.h>

#include "clock/addresses.hpp"
#include "cluster/control/control.hpp"
#include "host/thread_room.hpp"

namespace orrery {

std::size_t usable_cpu_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0
             ? CPU_COUNT(&cpus)
             : std::max(1U, std::thread::hardware_concurrency());
}

ClusterOptions for_one_thread(const ClusterOptions& options) {
  return {.configs_folder = options.configs_folder,
          .threads = 1,
          .extensions = options.extensions,
          .binds_workers = false};
}

WorkerPool::WorkerPool(ActorHost& host, ClusterOptions options, const std::vector<unsigned>& cores)
    : host_(host),
      options_(std::move(options)),
      cores_(0, cores),
      size_(cores.empty() ? options_.threads.value_or(usable_cpu_count()) : cores.size()) {
  // Each run would hand its memory back for the next to fault in again: a fifth of a plan's time.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(mutex_);
    stop_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void WorkerPool::add(std::int64_t id, LoadSearch search) {
  {
    const std::scoped_lock lock(mutex_);
    searches_.emplace_back(id, std::move(search));
  }
  wake_.notify_one();
  try {
    if (threads_.size() < size_) {
      threads_.emplace_back([this, index = threads_.size()] { work(index); });
    }
  } catch (const std::system_error&) {
    throw no_room_for_threads();
  }
}

void WorkerPool::work(std::size_t index) {
  cores_.bind(index);  // The threads of its runs inherit this.
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stop_ || !searches_.empty(); });
    if (stop_) {
      return;
    }
    const auto next = std::move(searches_.front());
    searches_.pop_front();
    lock.unlock();
    answer(next.first, next.second);
  }
}

void WorkerPool::answer(std::int64_t id, const LoadSearch& search) {
  Control message{.body = Node::map({{"id", id}})};
  try {
    const std::optional<Finding> finding = run_search(search, for_one_thread(options_), stop_);
    if (!finding) {
      return;
    }
    message.kind = Control::Kind::done;
    message.body.set("finding", to_node(*finding));
  } catch (const InputError& error) {
    message.problems = error.problems();
  } catch (const std::bad_alloc&) {
    message.problems = {{{}, "out of memory", "Use fewer --threads, or less traffic."}};
  } catch (const std::exception& error) {
    message.body.set("broken_invariant", error.what());
  }
  host_.send(driver_address, encode_control(message));
}

}  // namespace orrery
