#include "lp/engine/ranks.hpp"

#include <algorithm>

namespace orrery {

Ranks::Ranks(const EngineSettings& settings, const KvLayout& kv) {
  while (std::ssize(schedulers_) < settings.data_parallel_size) {
    schedulers_.push_back(std::make_unique<Scheduler>(settings, kv));
  }
}

Scheduler& Ranks::least_loaded() const {
  // vLLM's balancer counts a waiting request as four running ones.
  const auto load = [](const std::unique_ptr<Scheduler>& scheduler) {
    const EngineCounts counts = scheduler->counts();
    return 4 * counts.waiting + counts.running;
  };
  return **(size() == 1 ? begin() : std::ranges::min_element(schedulers_, {}, load));
}

bool Ranks::compose(std::size_t lane, Time now, std::vector<Pull>& pulls) const {
  bool has_work = false;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->compose(lane);
    for (const auto sequence : batch.started) {
      sequence->progress.queue_time = sequence->progress.queue_time + (now - sequence->queued_at);
      sequence->started_at = now;
    }
    pulls.insert(pulls.end(), batch.pulls.begin(), batch.pulls.end());
    has_work = has_work || !batch.empty();
  }
  return has_work;
}

BatchView Ranks::slowest_batch(const PricePlan& plan) const {
  if (size() == 1) {
    return schedulers_[0]->batch().view();
  }
  const Work all = work();
  const std::int64_t drafts = schedulers_[0]->settings().speculative.num_speculative_tokens;
  // A rank with no work steps too, for its experts' sake, but is never the slowest.
  BatchView slowest;
  std::int64_t longest_ns = -1;
  CostTally unused;
  for (const auto& scheduler : schedulers_) {
    BatchView view = scheduler->batch().view();
    view.group_tokens = all.prefill_tokens + all.decode_requests * (1 + drafts);
    if (const std::int64_t ns = scheduler->batch().empty() ? -1 : plan.price_ns(view, unused);
        ns > longest_ns) {
      longest_ns = ns;
      slowest = view;
    }
  }
  return slowest;
}

Ranks::Work Ranks::work() const {
  Work all;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->batch();
    all.prefill_tokens += batch.prefill_tokens();
    all.decode_requests += batch.decodes.decode_requests;
    all.accepted_draft_tokens += batch.decoded_tokens - batch.decodes.decode_requests;
  }
  return all;
}

}  // namespace orrery
