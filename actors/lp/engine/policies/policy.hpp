#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>

#include "spec/engine/engine_settings.hpp"

namespace orrery {

class Scheduler;

/// What the ranks of a replica could do in the next step, summed over them.
struct RanksOutlook {
  std::int64_t ranks = 0;
  /// The ranks that could start a prompt, and those with requests to decode.
  std::int64_t with_prompts = 0;
  std::int64_t decoding = 0;
  /// The latter, but for those that also have a request to adopt from a prefill pool.
  std::int64_t only_decoding = 0;
  /// Of the prompts that wait in the former, up to the token budget of each.
  std::int64_t prompt_tokens = 0;
  std::int64_t decode_tokens = 0;
  /// Whether any is part-way through a prompt.
  bool has_partial_prompt = false;
  /// The largest share of its KV cache that a rank with prompts has in use.
  double fullest_cache = 0;
};

/// What the ranks agree on for one step.
enum class Turn : std::uint8_t {
  free,
  /// No prompt starts.
  prompts_wait,
  /// No request decodes.
  decodes_wait,
  /// A rank that adopts a request does nothing else.
  adopters_wait,
};

/// The most requests of a rank.
struct Seats {
  std::int64_t running = 0;
  /// With those whose KV is on its way in or out.
  std::int64_t with_transfers = std::numeric_limits<std::int64_t>::max();
};

/// What is particular to one engine's scheduler: what the next step holds, and who is preempted.
class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;

  /// Chooses the step's decodes and prefills, by calling the scheduler's operations.
  virtual void fill_batch(Scheduler& scheduler) = 0;
  virtual Seats seats(const EngineSettings& settings) const = 0;
  /// Whether the head of the queue may have blocks, beside any that are kept for others.
  virtual bool has_room_for_head(Scheduler& /*scheduler*/) { return true; }

  /// The most tokens of one prompt in a step, or zero for no limit.
  virtual std::int64_t longest_chunk(const EngineSettings& settings) const {
    return settings.long_prefill_token_threshold;
  }
  /// How much it computes of a prompt that is longer than the `budget` that is left.
  virtual std::int64_t cut_chunk(std::int64_t budget, const EngineSettings& /*settings*/) const {
    return budget;
  }

  /// Whether the ranks agree on each step. If so, the first rank's policy chooses for all.
  /// While no request waits, its choice must let the running ones decode.
  virtual bool takes_turns(const EngineSettings& /*settings*/) const { return false; }
  virtual Turn next_turn(const RanksOutlook& /*outlook*/, const EngineSettings& /*settings*/) {
    return Turn::free;
  }

  /// Whether it would admit nobody for as long as the running requests only decode, and no request
  /// comes, goes or is preempted. Such steps are then passed over without asking it.
  virtual bool keeps_batch(const Scheduler& /*scheduler*/) const { return false; }
  /// Whether a request that arrives behind one that is waiting can change nothing until that one
  /// is admitted. If not, every arrival ends the steps that are passed over.
  virtual bool serves_in_order() const { return false; }

  /// A request has finished, or its KV has moved.
  virtual void on_room_freed(const Scheduler& /*scheduler*/) {}
};

std::unique_ptr<SchedulingPolicy> make_vllm_policy();
std::unique_ptr<SchedulingPolicy> make_sglang_policy();
std::unique_ptr<SchedulingPolicy> make_sglang_projecting_policy();
std::unique_ptr<SchedulingPolicy> make_atom_policy();
std::unique_ptr<SchedulingPolicy> make_trtllm_policy();

/// By the name that an engine's descriptor gives under `policy`.
inline std::unique_ptr<SchedulingPolicy> make_scheduling_policy(const EngineSettings& settings) {
  if (settings.scheduler_rules.projects_decodes && settings.role == PoolRole::both) {
    return make_sglang_projecting_policy();
  }
  static const std::map<std::string, std::unique_ptr<SchedulingPolicy> (*)()> makers{
      {"mixed", make_vllm_policy},
      {"mixed-by-capacity", make_trtllm_policy},
      {"prefill-first", make_atom_policy},
      {"prefill-first-with-reserve", make_sglang_policy},
  };
  return makers.at(settings.policy)();
}

}  // namespace orrery
