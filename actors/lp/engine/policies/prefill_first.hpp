#pragma once

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

/// A step only prefills whenever it can, and otherwise only decodes. A request gets the blocks of
/// its whole prompt when it is admitted. This is the base of ATOM's policy and of SGLang's.
class PrefillFirstPolicy : public SchedulingPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override;
  /// The token budget is for prompts alone.
  Seats seats(const EngineSettings& settings) const override { return {settings.max_num_seqs}; }
  bool serves_in_order() const override { return true; }

 private:
  virtual bool has_step_room_for_head(const Scheduler& /*scheduler*/) const { return true; }
  /// Comes before each try to admit the head of the queue.
  virtual void prepare_head(Scheduler& /*scheduler*/) {}
  virtual void make_room_for_decoding(Scheduler& /*scheduler*/) {}
};

}  // namespace orrery
