#pragma once

#include <map>
#include <memory>
#include <string>

namespace orrery {

class Scheduler;

/// What is particular to one engine's scheduler: what the next step holds, and who is preempted.
class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;

  /// Chooses the step's decodes and prefills, by calling the scheduler's operations.
  virtual void fill_batch(Scheduler& scheduler) = 0;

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
std::unique_ptr<SchedulingPolicy> make_atom_policy();

/// By the name that an engine's descriptor gives under `policy`.
inline std::unique_ptr<SchedulingPolicy> make_scheduling_policy(const std::string& name) {
  static const std::map<std::string, std::unique_ptr<SchedulingPolicy> (*)()> makers{
      {"mixed", make_vllm_policy},
      {"prefill-first", make_atom_policy},
      {"prefill-first-with-reserve", make_sglang_policy},
  };
  return makers.at(name)();
}

}  // namespace orrery
