#pragma once

#include <vector>

#include "lp/engine/policies/prefill_first.hpp"

namespace orrery {

/// What all releases of SGLang have in common. They differ in when a prompt has room.
class SglangPolicy : public PrefillFirstPolicy {
 public:
  /// Admission counts no more than this of a request's output.
  static constexpr std::int64_t most_tokens_foreseen = 4096;
  static constexpr std::int64_t tokens_foreseen_after_retraction = 20;

  /// The running requests whose seats the head of the queue may take, the first victim first.
  static std::vector<SequenceRef> outranked_by_head(Scheduler& scheduler);

  Seats seats(const EngineSettings& settings) const override;
  bool keeps_batch(const Scheduler& scheduler) const override;
  void on_room_freed(const Scheduler& /*scheduler*/) override { is_full_ = false; }
  bool takes_turns(const EngineSettings& settings) const override;
  Turn next_turn(const RanksOutlook& outlook, const EngineSettings& settings) override;

 protected:
  /// The requests that decode in this step, the first to be retracted last.
  static std::vector<SequenceRef> retraction_order(Scheduler& scheduler);

  /// Having once found no room, SGLang does not look again until a request has left. With
  /// priorities, it looks in every step.
  bool is_full_ = false;

 private:
  std::int64_t steps_delayed_ = 0;
};

}  // namespace orrery
