#pragma once

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

/// A step only prefills whenever it can, and otherwise only decodes. A request gets the blocks of
/// its whole prompt when it is admitted. This is ATOM's policy, and the base of SGLang's.
class PrefillFirstPolicy : public SchedulingPolicy {
 public:
  void fill_batch(Scheduler& scheduler) override;
  bool keeps_batch(const Scheduler& scheduler) const override;
  bool serves_in_order() const override { return true; }

 private:
  virtual bool has_room_for_head(Scheduler& /*scheduler*/) { return true; }
  virtual void make_room_for_decoding(Scheduler& /*scheduler*/) {}
};

}  // namespace orrery
