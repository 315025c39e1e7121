#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

/// Chooses the prompts of one step, as SGLang does from 1.0. It counts in tokens, with each chunk
/// rounded up to whole pages and a page to spare.
class SglangAdmission {
 public:
  /// What was missing of each waiting request when it was last looked up, by its ticket.
  using Misses = std::map<std::int64_t, std::int64_t>;

  SglangAdmission(Scheduler& scheduler, Misses& misses);

  /// Schedules the next chunk of the prompt that is part-way, and then waiting prompts in order.
  /// Returns whether it stopped for want of KV cache.
  bool fill_step();
  /// Whether the cache will hold the head of the queue and all running requests to their ends.
  bool head_fits(const KvManager::Hit& hit, const RadixTree::Node* prefix);

 private:
  std::int64_t paged(std::int64_t tokens) const { return (tokens + page_ - 1) / page_ * page_; }
  std::int64_t tokens_in(std::int64_t blocks) const;
  /// The free tokens, less those that this step has claimed.
  std::int64_t unclaimed_tokens() const;
  /// The same, less the output that is still to come; or `enough`, if it is at least that.
  std::int64_t spare_tokens(std::int64_t enough);
  /// An upper bound on the tokens that running requests will yet add, found without a visit.
  std::int64_t most_tokens_to_come() const;
  std::int64_t tokens_to_come(const Sequence& sequence) const;
  /// The most that the running requests and the head will have added at any one time.
  std::int64_t peak_growth(const RadixTree::Node* prefix) const;
  bool has_budget() const { return budget_ > 0; }
  bool has_spare_tokens() { return spare_tokens(1) > 0 && unclaimed_tokens() > 0; }

  /// Returns false if it must wait for room, which keeps all other prompts waiting too.
  bool continue_prompt();
  bool take_seat_for_head();
  /// The tokens of the head that the step has budget for. May be none.
  std::int64_t chunk_of_head(std::int64_t missing_tokens) const;
  /// Counts the chunk that was scheduled last.
  void claim_chunk();

  Scheduler& scheduler_;
  const EngineSettings& settings_;
  KvManager& kv_;
  Misses& misses_;
  std::int64_t page_;
  /// The step's prompt tokens that are not yet taken.
  std::int64_t budget_;
  /// The tokens that the step has claimed, and the blocks that it has in fact taken.
  std::int64_t claimed_tokens_ = 0;
  std::int64_t taken_blocks_ = 0;
  /// The output of the requests whose prompts end in this step, and the rest of one that does not.
  std::int64_t claimed_output_ = 0;
  std::int64_t rest_of_prompt_ = 0;
  /// What the decoding requests will still produce, once that was needed.
  std::optional<std::int64_t> running_output_;
};

}  // namespace orrery
