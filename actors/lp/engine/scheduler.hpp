#pragma once

#include <map>
#include <memory>
#include <optional>

#include "lp/engine/batch.hpp"
#include "lp/engine/block_table.hpp"
#include "lp/engine/decode_set.hpp"
#include "lp/engine_counts.hpp"

namespace orrery {

/// vLLM's first-come-first-served scheduler, and the base of the others. It knows nothing of time.
/// See docs/scheduler.md.
///
/// A prompt is left unfinished only by using up the token budget, so nobody is admitted behind it.
/// The running requests are therefore those that decode or finish, then at most one that prefills.
class Scheduler {
 public:
  /// `settings` must outlive the scheduler.
  Scheduler(const EngineSettings& settings, const KvLayout& kv);
  virtual ~Scheduler() = default;

  /// Why the request can never be served, if so.
  std::optional<Outcome> rejection(const Request& request) const;
  void enqueue(Ending so_far, Time now);
  bool has_waiting() const { return !waiting_.empty(); }

  /// Composes the next step, which may be empty. The batch is valid until the next call.
  /// A pipeline has a lane for each step in flight, and a request decodes in its own lane only.
  const Batch& compose(std::size_t lane = 0);
  /// Frees what a finishing request holds, once its step has ended. In a prefill pool it keeps
  /// its blocks until `end_transfer`.
  virtual Ending retire(SequenceRef sequence);
  /// The request's KV has moved out of a prefill pool or into a decode pool. Does nothing if the
  /// request is not here.
  virtual void end_transfer(std::uint64_t request_id);

  /// How many of the next steps, up to `limit`, only decode the same requests, provided that no
  /// request is enqueued, retired or transferred. Only the last of them can finish a request.
  std::int64_t steady_steps(std::int64_t limit) const;
  BatchView next_steady_batch() const { return decoding_->next_batch(); }
  /// Does as `compose` would, for fewer steps than are steady.
  void skip(std::int64_t steps);
  /// Those that go on decoding in a lane.
  void list_decoding(std::size_t lane, std::vector<SequenceRef>& members) const {
    lanes_[lane].list(members);
  }

  /// Adds every request that it holds.
  void list_requests(std::vector<Request>& requests) const;
  /// The queues and the KV cache, for a person.
  Node describe() const;
  EngineCounts counts() const;
  void note(Footprint& footprint) const;

 protected:
  /// Chooses the step's decodes and prefills.
  virtual void fill_batch();
  /// Whether the next step would try to admit a request. If not, it stays so until one is
  /// retired, preempted or transferred.
  virtual bool would_admit() const;

  bool is_prefilling() const {
    return !running_.empty() && running_.back().phase == Sequence::Phase::prefilling;
  }
  bool has_seat() const { return std::ssize(running_) < seats_; }
  bool has_seat_for_head() const { return !waiting_.empty() && has_seat(); }
  bool can_admit_received() const { return !received_.empty() && has_seat(); }

  /// The free blocks that the next decode step takes.
  std::int64_t blocks_for_decoding() const;
  /// Schedules every decoding request, preempting from the end of the running list for blocks.
  void decode_all();
  /// Starts requests whose KV has arrived. They have their blocks already.
  void admit_received(std::int64_t& budget);
  /// Whether the head of the queue has a seat, blocks for its known tokens, and enough budget.
  bool can_admit_head(std::int64_t budget) const;
  /// Gives the head whatever it hits, and starts it or else asks for its KV. It takes blocks for
  /// its first chunk, or for its whole prompt.
  void admit_head(std::int64_t& budget, bool takes_whole_prompt);
  void prefill_last(std::int64_t& budget);
  /// Puts the victim at the front of the queue. Given `kept_tokens`, it caches no more than those.
  void preempt(SequenceRef victim, std::optional<std::int64_t> kept_tokens = std::nullopt);

  const EngineSettings& settings_;
  BlockTable blocks_;
  /// The lane of the step being composed.
  DecodeSet* decoding_ = nullptr;
  std::int64_t decode_steps_ = 0;
  std::list<Sequence> waiting_;
  std::list<Sequence> running_;
  Batch batch_;

 private:
  std::int64_t tokens_per_decode() const {
    return 1 + settings_.speculative.num_speculative_tokens;
  }
  /// The tokens that each request gains in the next decode step.
  std::int64_t next_gain() const;
  std::int64_t blocks_needed_by(const Sequence& sequence, std::int64_t gain) const;
  void preempt_for_decoding(std::int64_t gain);
  void start(std::list<Sequence>& from, std::int64_t& budget);

  std::int64_t seats_;
  std::vector<DecodeSet> lanes_;
  std::list<Sequence> evicted_;
  /// They hold blocks but no seat, while their KV is on its way in or out.
  std::list<Sequence> in_transfer_;
  std::map<std::uint64_t, SequenceRef> in_transfer_by_id_;
  std::list<Sequence> received_;
  std::uint64_t admissions_ = 0;
  EngineTotals totals_;
};

/// The scheduler of `settings.engine`.
std::unique_ptr<Scheduler> make_scheduler(const EngineSettings& settings, const KvLayout& kv);

}  // namespace orrery
