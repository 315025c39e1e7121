#pragma once

#include <array>
#include <cstdint>

#include "orrery/load.hpp"

namespace orrery {

/// What a replica has done so far. A step counts once it is composed.
struct EngineTotals {
  std::int64_t prompt_tokens = 0;
  std::int64_t generated_tokens = 0;
  std::int64_t preemptions = 0;
  /// Tokens that were looked up in the prefix cache, those found, and those found on the CPU.
  std::int64_t queried_tokens = 0;
  std::int64_t hit_tokens = 0;
  std::int64_t cpu_hit_tokens = 0;
  /// KV that came from prefill replicas, and the time from asking for it to having it.
  std::int64_t transfers = 0;
  std::int64_t transferred_tokens = 0;
  std::int64_t transfer_ns = 0;
  /// The time that requests waited, summed over them, by what the first in the queue lacked. A
  /// decode pool's is counted apart.
  std::int64_t kv_wait_us = 0;
  std::int64_t seat_wait_us = 0;
  std::int64_t budget_wait_us = 0;
  std::int64_t decode_kv_wait_us = 0;
  std::int64_t decode_seat_wait_us = 0;
  /// The same for a LoRA slot, in any pool.
  std::int64_t adapter_wait_us = 0;
  /// Adapters that were copied to a GPU, and those of them that were first read from disk.
  std::int64_t adapter_gpu_loads = 0;
  std::int64_t adapter_disk_loads = 0;

  static constexpr std::array fields{
      &EngineTotals::prompt_tokens,     &EngineTotals::generated_tokens,
      &EngineTotals::preemptions,       &EngineTotals::queried_tokens,
      &EngineTotals::hit_tokens,        &EngineTotals::cpu_hit_tokens,
      &EngineTotals::transfers,         &EngineTotals::transferred_tokens,
      &EngineTotals::transfer_ns,       &EngineTotals::kv_wait_us,
      &EngineTotals::seat_wait_us,      &EngineTotals::budget_wait_us,
      &EngineTotals::decode_kv_wait_us, &EngineTotals::decode_seat_wait_us,
      &EngineTotals::adapter_wait_us,   &EngineTotals::adapter_gpu_loads,
      &EngineTotals::adapter_disk_loads};

  void add(const EngineTotals& other) {
    for (const auto field : fields) {
      this->*field += other.*field;
    }
  }
};

/// What a replica holds now, and its totals.
struct EngineCounts {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::int64_t used_blocks = 0;
  std::int64_t usable_blocks = 0;
  EngineTotals totals;

  sdk::Load load() const {
    const auto blocks = static_cast<double>(usable_blocks);
    return {waiting, running, blocks > 0 ? static_cast<double>(used_blocks) / blocks : 0};
  }
  void add(const EngineCounts& other) {
    running += other.running;
    waiting += other.waiting;
    used_blocks += other.used_blocks;
    usable_blocks += other.usable_blocks;
    totals.add(other.totals);
  }
};

}  // namespace orrery
