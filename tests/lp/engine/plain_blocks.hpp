#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

namespace orrery::test {

/// A pool of KV blocks in which every block is an object.
class PlainBlocks {
 public:
  /// What a full block holds: the key of its last token, its group, and its place in the request.
  using Name = std::tuple<std::uint64_t, std::size_t, std::int64_t>;
  struct State {
    std::optional<Name> name;
    int users = 0;
    bool is_on_cpu = false;
  };
  using Block = std::shared_ptr<State>;

  PlainBlocks(std::int64_t blocks, std::int64_t cpu_blocks) : cpu_blocks_(cpu_blocks) {
    while (std::ssize(free_) < blocks) {
      free_.push_back(std::make_shared<State>());
    }
  }

  std::int64_t free_count() const { return std::ssize(free_); }

  /// The oldest of that name on the GPU, or else on the CPU, or else null.
  Block find(const Name& name) const {
    const auto [first, end] = named_.equal_range(name);
    const auto on_gpu =
        std::find_if(first, end, [](const auto& entry) { return !entry.second->is_on_cpu; });
    return on_gpu != end ? on_gpu->second : first != end ? first->second : nullptr;
  }
  void give_name(const Block& block, const Name& name) {
    block->name = name;
    named_.emplace(name, block);
  }

  Block take() {
    if (free_.empty()) {
      throw std::logic_error("the plain engine took a block too many");
    }
    free_.front()->is_on_cpu = true;
    on_cpu_.push_back(free_.front());
    free_.pop_front();
    if (std::ssize(on_cpu_) > cpu_blocks_) {
      if (const Block& lost = on_cpu_.front(); lost->name) {
        const auto [first, end] = named_.equal_range(*lost->name);
        named_.erase(std::find_if(first, end, [&](const auto& old) { return old.second == lost; }));
      }
      on_cpu_.pop_front();
    }
    return std::make_shared<State>(State{.users = 1});
  }

  /// Returns whether the GPU had it. If not, the caller must find it a place there.
  bool use(const Block& block) {
    const bool was_on_cpu = std::exchange(block->is_on_cpu, false);
    if (block->users++ == 0) {
      std::erase(was_on_cpu ? on_cpu_ : free_, block);
    }
    return !was_on_cpu;
  }
  void stop_using(const Block& block, bool goes_first = false) {
    if (block && --block->users == 0) {
      free_.insert(goes_first ? free_.begin() : free_.end(), block);
    }
  }

 private:
  std::deque<Block> free_;
  std::deque<Block> on_cpu_;
  std::int64_t cpu_blocks_;
  std::multimap<Name, Block> named_;
};

}  // namespace orrery::test
