#include "jobs/plan/search/worker_pool.hpp"

#include <sched.h>

#include "host/thread_room.hpp"
#include "jobs/plan/search/search_wire.hpp"
#include "jobs/sweep/figures.hpp"

namespace orrery {
namespace {

/// Nothing if `stop` was set before the end.
std::optional<Node> finding_of_task(const Node& task, const ClusterOptions& options,
                                    const std::atomic<bool>& stop) {
  if (const Node* kind = task.find("kind"); kind != nullptr && kind->text() == "run") {
    return figures_of_run(task.at("topology"), options, [&] { return !stop; });
  }
  const std::optional<Finding> finding = run_search(read_load_search(task), options, stop);
  return finding ? std::optional(to_node(*finding)) : std::nullopt;
}

}  // namespace

std::size_t usable_cpu_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0
             ? CPU_COUNT(&cpus)
             : std::max(1U, std::thread::hardware_concurrency());
}

ClusterOptions for_one_thread(const ClusterOptions& options) {
  return {.threads = 1, .extensions = options.extensions, .binds_workers = false};
}

Control to_message(const SearchResult& result) {
  return {Control::Kind::done,
          Node::map({{"id", result.id},
                     {"finding", result.finding},
                     {"broken_invariant", result.broken_invariant}}),
          result.problems};
}

SearchResult read_search_result(const Control& message) {
  if (!message.problems.empty()) {
    return {.problems = message.problems};
  }
  const Node& broken = message.body.at("broken_invariant");
  return {.id = as_integer(message.body.at("id")).value(),
          .finding = message.body.at("finding"),
          .broken_invariant = broken.is_null() ? std::nullopt : std::optional(broken.text())};
}

WorkerPool::WorkerPool(ClusterOptions options, const std::vector<unsigned>& cores,
                       std::function<void(SearchResult)> on_result)
    : options_(std::move(options)),
      on_result_(std::move(on_result)),
      cores_(0, cores),
      size_(cores.empty() ? options_.threads.value_or(usable_cpu_count()) : cores.size()) {}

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

void WorkerPool::add(std::int64_t id, Node task) {
  {
    const std::scoped_lock lock(mutex_);
    searches_.emplace_back(id, std::move(task));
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
    run(next.first, next.second);
  }
}

void WorkerPool::run(std::int64_t id, const Node& task) {
  SearchResult result{id};
  try {
    const std::optional<Node> finding = finding_of_task(task, for_one_thread(options_), stop_);
    if (!finding) {
      return;
    }
    result.finding = *finding;
  } catch (const InputError& error) {
    result.problems = error.problems();
  } catch (const std::bad_alloc&) {
    result.problems = {{{}, "out of memory", "Use fewer --threads, or less traffic."}};
  } catch (const std::exception& error) {
    result.broken_invariant = error.what();
  }
  on_result_(std::move(result));
}

}  // namespace orrery
