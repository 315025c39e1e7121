#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cost/batch_view.hpp"

namespace orrery {

/// How many requests or tokens each LoRA adapter has. One that has none is not listed.
class AdapterCounts {
 public:
  /// Does nothing for adapter 0, which is the base model.
  void add(std::uint16_t adapter, std::int64_t more) {
    if (adapter != 0 && (counts_[adapter] += more) == 0) {
      counts_.erase(adapter);
    }
  }
  bool contains(std::uint16_t adapter) const { return counts_.contains(adapter); }
  std::int64_t size() const { return std::ssize(counts_); }
  auto begin() const { return counts_.begin(); }
  auto end() const { return counts_.end(); }

  /// Of a step in which the counts are tokens.
  AdapterWork work() const;

 private:
  std::map<std::uint16_t, std::int64_t> counts_;
};

/// The LoRA adapters of one rank: which are in use, and which are in GPU or CPU memory.
class AdapterSlots {
 public:
  AdapterSlots(std::int64_t gpu_slots, std::int64_t cpu_slots)
      : gpu_slots_(gpu_slots), cpu_slots_(cpu_slots) {}

  /// Whether a request may run beside those that do.
  bool admits(std::uint16_t adapter) const {
    return adapter == 0 || running.size() < gpu_slots_ || running.contains(adapter);
  }
  /// Brings a step's adapters to the GPU, in place of those that were used least recently.
  AdapterWork load(const AdapterCounts& tokens);

  /// The running requests.
  AdapterCounts running;

 private:
  std::int64_t gpu_slots_;
  std::int64_t cpu_slots_;
  /// What is in CPU memory, the most recently used first. The GPU has the first of them.
  std::vector<std::uint16_t> recent_;
};

}  // namespace orrery
