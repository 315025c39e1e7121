#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/id_map.hpp"
#include "lp/engine/policies/policy.hpp"
#include "lp/engine/scheduler/batch.hpp"
#include "lp/engine/scheduler/decode_set.hpp"
#include "lp/engine/scheduler/own_scheduling.hpp"
#include "lp/engine/scheduler/sequence_queue.hpp"
#include "lp/engine_counts.hpp"

namespace orrery {

/// The queues of one data-parallel rank, and the operations from which a policy composes its steps.
/// It knows nothing of time. See docs/scheduler.md.
class Scheduler {
 public:
  /// What a request gets blocks for when it is admitted.
  enum class Room : std::uint8_t { chunk, prompt };
  /// Of the waiting queue.
  using End = SequenceQueue::End;

  /// `settings` and `kv` must outlive the scheduler.
  Scheduler(const EngineSettings& settings, const KvLayout& kv,
            std::unique_ptr<OwnScheduling> own = nullptr);

  // For the engine.

  /// Takes the first of them.
  void enqueue(Sequences& arrivals);
  bool has_waiting() const { return !waiting_.empty(); }
  /// Whether any request waits, even with its KV here.
  bool has_queued() const { return has_waiting() || !received_.empty(); }
  /// Whether a request that came now would have to wait for one that is waiting already.
  bool defers_arrivals() const { return has_waiting() && serves_in_order_; }

  /// The requests that it is yet to finish or to hand on, and the tokens of their prompts.
  std::int64_t requests() const;
  std::int64_t input_tokens() const { return input_tokens_; }
  /// Those of them that are not running.
  std::int64_t waiting_requests() const { return requests() - running_requests(); }

  SchedulingPolicy& policy() const { return *policy_; }
  /// With a user's policy, this comes first in each step.
  void prepare_own_step(Time now);
  /// Adds what it could do in the next step.
  void add_outlook(std::size_t lane, RanksOutlook& outlook);
  /// Composes the next step, which may be empty. The batch is valid until the next call.
  /// A pipeline has a lane for each step in flight, and a request decodes in its own lane only.
  const Batch& compose(std::size_t lane = 0, Turn turn = Turn::free);
  /// Why requests were left waiting then. None if they only wait for their turn or their KV.
  Obstacle obstacle() const { return obstacle_; }
  /// Frees what a finishing request holds, once its step has ended. In a prefill pool it keeps
  /// its blocks until `end_transfer`. Adds it to `ended`.
  void retire(SequenceRef sequence, std::vector<RequestProgress>& ended);
  /// Frees a request that it is yet to finish, and returns it. Empty if there is no such request.
  Sequences abort(AttemptId attempt);
  /// The request's KV has moved out of a prefill pool or into a decode pool. Does nothing if the
  /// request has gone.
  void end_transfer(AttemptId attempt, Time at);
  /// The KV that a decode pool asked for is lost. Returns the request, if it is here.
  std::optional<Request> fail_transfer(AttemptId attempt);
  /// After an empty step with none in flight: whether to compose another at once, since nothing
  /// else will free blocks. A head that cannot go on even with the cache to itself fails, and is
  /// added to `ended`. The real engine would wait for ever.
  bool unblock(std::vector<RequestProgress>& ended);

  /// How many of the next steps, up to `limit`, only decode the same requests, provided that no
  /// request is enqueued, retired or transferred. Only the last of them can finish a request.
  std::int64_t steady_steps(std::int64_t limit) const;
  BatchView next_steady_batch() const;
  const DecodeSet& decoding() const { return *decoding_; }
  /// Does as `compose` would, for fewer steps than are steady.
  void skip(std::int64_t steps);
  /// Adds the requests that get a token in the step that was composed last.
  void list_sampled(std::vector<SequenceRef>& sampled) const;

  /// Whether a request will fail when the next step is composed.
  bool has_given_up() const { return !given_up_.empty(); }
  /// Whether the step that was composed last samples nothing, and so keeps the tokens of the one
  /// before it from the scheduler until it has ended.
  bool holds_back_tokens() const { return holds_back_tokens_; }

  /// Adds every request that it is yet to finish, or to hand on.
  void list_requests(std::vector<Request>& requests) const;
  /// The queues and the KV cache, for a person.
  Node describe() const;
  EngineCounts counts() const;
  void note(Footprint& footprint) const;

  // For a policy. Each operation takes what it schedules from `budget`, the step's tokens.

  const EngineSettings& settings() const { return settings_; }
  const KvManager& kv() const { return kv_; }
  KvManager& kv() { return kv_; }
  const Sequences& waiting() const { return waiting_.all(); }
  bool has_head() const { return waiting_.has_first(slots_); }
  const Batch& batch() const { return batch_; }
  /// The first waiting request whose LoRA adapter has a slot. See `has_seat_for_head`.
  const Sequence& head() const { return *waiting_.first(slots_); }
  KvManager::Hit hit_of_head() const {
    return kv_.look_up(head().request(), head().blocks, head().known_tokens);
  }
  /// In order of admission, with their counts brought up to date.
  Sequences& running();
  std::int64_t running_requests() const { return std::ssize(running_); }
  /// All that hold blocks: those, and the ones whose KV moves or has arrived.
  std::array<const Sequences*, 3> holder_lists() {
    return {&running(), &in_transfer_, &received_.all()};
  }
  std::int64_t holders() const {
    return running_requests() + std::ssize(in_transfer_) + received_.size();
  }
  /// What a request holds with its last token, if it shares nothing; and the sum over the holders.
  std::int64_t final_blocks(const Sequence& sequence) const {
    return kv_.layout().blocks_for(sequence.final_tokens - 1);
  }
  std::int64_t final_blocks_of_holders() const { return final_blocks_; }
  std::int64_t prefilling_requests() const { return prefilling_; }
  /// Whether a prompt will be part-way after the step as it stands.
  bool has_partial_prompt() const { return prefilling_ > std::ssize(batch_.prefilled); }
  Turn turn() const { return turn_; }
  std::int64_t decoding_requests() const { return decoding_->size(); }
  std::int64_t decode_steps() const { return decode_steps_; }
  bool is_idle() const { return running_.empty() && waiting_.empty(); }
  bool has_seat_for_head() const;
  void note_obstacle(Obstacle obstacle) { obstacle_ = obstacle; }
  /// Whether it decodes in the lane of the step being composed.
  bool decodes_now(const Sequence& sequence) const {
    return sequence.phase == Sequence::Phase::decoding && &lanes_[sequence.lane] == decoding_;
  }
  bool has_blocks_for_decoding() const;
  /// What a separate draft model takes from the budget for each request of a step.
  std::int64_t drafter_tokens() const { return drafter_tokens_; }

  /// Schedules the running requests in order of admission, while there is budget. For one that
  /// lacks blocks, it preempts the last of them or, with priorities, the least urgent.
  void continue_running(std::int64_t& budget);
  /// Schedules only the prompts that are part-way, which have their blocks already.
  void continue_prompts(std::int64_t& budget);
  /// Starts requests whose KV has arrived. They have blocks for it already. Returns false if one
  /// of them holds up the waiting requests.
  bool start_received(std::int64_t& budget) {
    return received_.empty() || start_all_received(budget);
  }
  bool can_admit_head(std::int64_t budget, Room room) const {
    return budget > 0 && has_seat_for_head() &&
           plan_admission(budget, room).obstacle == Obstacle::none;
  }
  /// If the head of the queue has a seat, budget and blocks: gives it what it hits, and starts it
  /// or else asks for its KV.
  bool admit_head(std::int64_t& budget, Room room);
  /// Frees the victim's blocks, of which those of its first `cached_tokens` can be hit again.
  /// With `reruns`, it waits to run again even if its last token is in flight.
  void preempt(SequenceRef victim, std::int64_t cached_tokens, End end, bool reruns = false);
  /// If a user's policy chooses a victim among these running requests, moves it to their end.
  void put_own_victim_last(std::vector<SequenceRef>& candidates);

  /// Schedules up to `budget` tokens of the one prompt that is part-way, if there are blocks.
  bool continue_prompt(std::int64_t budget);
  /// Schedules all that decode, whatever the budget, and preempts as `continue_running` does.
  void continue_decoding();
  /// Preempts as SGLang does: to the back of the queue, and without a token that is in flight.
  void retract(SequenceRef victim);
  /// Fails a waiting request. Its client is told when the next step is composed.
  void give_up(SequenceQueue::Position sequence);
  /// The tokens that a request has, but for one that the step in flight is sampling.
  std::int64_t seen_tokens(const Sequence& sequence) const {
    return sequence.known_tokens - (has_token_in_flight(sequence) ? 1 : 0);
  }
  /// Whether the step in flight ends a request.
  bool has_finishing() const { return settings_.async_scheduling && !finishing_.empty(); }

 private:
  struct Admission {
    KvManager::Hit hit;
    Obstacle obstacle = Obstacle::none;
    /// The tokens that have KV once it starts, and those that it gets blocks for.
    std::int64_t computed_tokens = 0;
    std::int64_t room_tokens = 0;
    std::int64_t chunk_tokens = 0;
    std::int64_t padding_tokens = 0;
    /// Whether it gets blocks only for KV that comes from elsewhere, and none for a step yet.
    bool only_pulls = false;
  };
  /// A request of the step being composed that has fewer drafts than the others, or overruns.
  struct OddDecode {
    SequenceRef sequence;
    std::int64_t tokens = 0;
  };
  /// A request that has left a decode pool, while a step in flight still writes to its blocks.
  // NOLINTNEXTLINE(bugprone-exception-escape): as for Sequence.
  struct Unfreed {
    Sequence sequence;
    std::int64_t cached_tokens = 0;
    /// That step ends before the next but one is composed.
    bool is_due = false;
  };
  /// The running requests, as a step goes through them.
  struct Round {
    std::int64_t budget = 0;
    SequenceRef next{};
    /// Whether the rest are left out, although there is budget.
    bool has_stopped = false;
  };

  bool has_seat() const { return running_requests() < seats_.running; }
  bool can_start_received() const { return received_.has_first(slots_) && has_seat(); }
  bool awaits_kv(const Sequence& sequence) const {
    return sequence.admission == 0 && settings_.role == PoolRole::decode;
  }
  /// One that has only its first token to give needs a step in which to end.
  bool can_adopt_received() const {
    return can_start_received() && settings_.scheduler_rules.adopts_first_token &&
           received_.first(slots_)->request().output_tokens > 1;
  }
  void adopt_received(std::size_t lane);
  bool start_all_received(std::int64_t& budget);
  /// What earlier steps have left to do before the next is composed.
  bool has_chores() const {
    return !unpublished_.empty() || !unfreed_.empty() || !aborted_.empty() || has_given_up();
  }
  void do_chores();
  /// Has the requests that get a token from the batch decode from now on, or else finish.
  void note_samples(std::size_t lane);
  std::int64_t tokens_per_decode() const { return settings_.tokens_per_decode(); }
  /// The tokens that each request gains in the next decode step.
  std::int64_t next_gain() const { return decoding_->next_gain(); }
  std::int64_t computed_tokens_of(const Sequence& sequence) const {
    return sequence.phase == Sequence::Phase::decoding
               ? lanes_[sequence.lane].computed_tokens(sequence)
               : sequence.computed_tokens;
  }
  /// Whether a request that has `computed` tokens has had no step since its `last_chunk`.
  static bool is_after_last_chunk(const Sequence& sequence, std::int64_t computed) {
    const PrefillChunk& chunk = sequence.last_chunk;
    return computed ==
           chunk.cached_tokens + chunk.new_tokens - sequence.rejected_tokens.value_or(0);
  }
  /// What the step in flight, if any, has of a request that will have `computed` tokens after it.
  PrefillChunk chunk_in_flight(const Sequence& sequence, std::int64_t computed) const;
  /// What a decode needs room for: its tokens, and those that the scheduler takes to be before it.
  PrefillChunk next_decode(const Sequence& sequence, std::int64_t budget) const;
  /// The most tokens past its computed ones that a decode needs room for. All but one token of a
  /// step in flight may be rejected.
  std::int64_t reach_of_drafts() const {
    return settings_.async_scheduling ? 2 * tokens_per_decode() - 1 : tokens_per_decode();
  }
  /// The same for the next step of a request whose last step was like those of the others.
  std::int64_t room_ahead() const {
    return settings_.async_scheduling ? 2 * tokens_per_decode() - decoding_->last_gain()
                                      : tokens_per_decode();
  }
  /// Whether the budget covers that many decodes, with all their drafts.
  bool covers_drafts(std::int64_t requests, std::int64_t budget) const {
    return requests * (tokens_per_decode() + drafter_tokens_) - drafter_tokens_ <= budget;
  }
  void note_common_room();
  /// If all decodes can have all their drafts, gives them room without a look at each.
  bool make_room_for_drafts(std::int64_t& budget);
  /// The part of that for those that overrun or are apart, if `free_blocks` are enough for them.
  bool make_room_apart(std::int64_t free_blocks, std::int64_t& budget);
  /// Schedules the running requests from `round.next` on, one by one.
  void visit_running(Round& round);
  /// Gives window layers their blocks for steps that are passed over.
  void slide_through(std::int64_t steps);
  /// Schedules one that decodes, is paused or overruns; or else pauses it.
  void continue_decode(SequenceRef sequence, Round& round);
  void continue_prompt(SequenceRef sequence, Round& round);
  void schedule_odd_decodes(std::int64_t gain);
  /// The request has finished, after `steps` steps of its decode set.
  void note_last_decode(SequenceRef sequence, std::int64_t steps);
  /// The drafts that make a prompt's last token look like a decode, if it starts with that token.
  std::int64_t padding_for(const Sequence& sequence, std::int64_t computed) const;
  /// The free blocks that a decode pool does not give to a request that asks for its KV.
  std::int64_t blocks_kept_from_pulls() const;
  /// Shortens a chunk so that it ends where linear attention saves its state.
  std::int64_t cut_at_state(const Sequence& sequence, std::int64_t computed,
                            std::int64_t shared_prefix_tokens, std::int64_t chunk) const;
  /// The tokens of a prompt that a step computes after the first `computed`. May be none.
  std::int64_t next_chunk(const Sequence& sequence, std::int64_t computed,
                          std::int64_t shared_prefix_tokens, std::int64_t budget) const;
  Admission plan_admission(std::int64_t budget, Room room) const;
  /// The first running request that is part-way through its prompt, or else the end.
  SequenceRef first_prefilling();
  /// Gives a running request room for `tokens`. Returns false if it was preempted itself, or the
  /// round has stopped. A victim that was in the step gives its budget back.
  bool make_room(SequenceRef sequence, std::int64_t computed, std::int64_t tokens, Round& round);
  /// Who gives up its blocks when a running request lacks some.
  SequenceRef victim();
  SequenceRef own_victim();
  bool own_policy_admits_head();
  /// Whether a user's policy would sort the queue anew for the next step.
  bool sorts_this_step() const;
  /// Takes a victim out of the step being composed, in which it came before `needy`, if it is
  /// there. Returns how many of its tokens stay in the cache.
  std::int64_t unschedule(SequenceRef victim, const Sequence& needy, std::int64_t& budget);
  /// How many of a running request's tokens others can hit, if it leaves between two steps.
  std::int64_t cached_tokens_of(const Sequence& sequence) const;
  /// The same in ATOM, which hashes a token as soon as it sees it.
  std::int64_t hashed_tokens_of(const Sequence& sequence) const;
  bool has_token_in_flight(const Sequence& sequence) const;
  /// Lets others find the prompts of earlier steps. One that ends in the step in flight waits for
  /// that to end, unless `with_step_in_flight`.
  void publish_prompts(bool with_step_in_flight);
  /// The free blocks beyond its need with which a decode step is sure to preempt nobody.
  std::int64_t blocks_to_spare() const;
  /// Has a copy of a request that is being aborted take its blocks and its seat.
  void leave_running_copy(SequenceRef sequence);
  /// Adds those copies to a decode step, and frees the ones whose last step the engine has seen.
  void decode_aborted();
  void end_aborted();
  void end_given_up();
  void add_overrun(const Sequence& sequence, std::int64_t tokens);
  /// Takes a request out of the counts of those that run, but leaves it in their list.
  void stop(SequenceRef sequence);
  /// Frees a request's blocks, if it has any. See `KvManager::release`.
  void release(Sequence& sequence, std::int64_t cached_tokens, bool returns = false);
  /// The same for a request that leaves, as soon as no step that `is_in_flight` forbids it.
  void release_leaver(Sequence& sequence, std::int64_t cached_tokens, bool is_in_flight);
  void release_unfreed();
  void prefill(SequenceRef sequence, std::int64_t tokens, std::int64_t& budget);
  /// Moves the first request of a queue to those that run.
  SequenceRef seat(SequenceQueue& from);
  void start(SequenceRef sequence, std::int64_t tokens, std::int64_t padding_tokens,
             std::int64_t& budget);
  /// Counts the adapters of the step's prompts, and loads those of the whole step.
  void load_adapters();
  Obstacle find_obstacle() const;
  /// Adds the decoding requests to the batch.
  void decode(std::int64_t gain, bool allocates);

  const EngineSettings& settings_;
  std::unique_ptr<SchedulingPolicy> policy_;
  /// Null unless the pool names a user's policy, which alone is told the time.
  std::unique_ptr<OwnScheduling> own_;
  bool by_priority_;
  bool serves_in_order_;
  /// Whether there are drafts, and the release schedules them as tokens.
  bool counts_drafts_;
  bool guards_pulls_;
  bool defers_output_;
  bool holds_back_tokens_ = false;
  /// Whether the step being composed goes on with a prompt.
  bool continues_prompt_ = false;
  Turn turn_ = Turn::free;
  Obstacle obstacle_ = Obstacle::none;
  std::int64_t drafter_tokens_;
  KvManager kv_;
  Seats seats_;
  std::int64_t input_tokens_ = 0;
  std::int64_t final_blocks_ = 0;
  /// The lane of the step being composed.
  DecodeSet* decoding_ = nullptr;
  std::vector<DecodeSet> lanes_;
  std::int64_t decode_steps_ = 0;
  SequenceQueue waiting_;
  Sequences running_;
  /// How many of the running requests are in that phase.
  std::int64_t prefilling_ = 0;
  std::vector<OddDecode> odd_decodes_;
  /// The finishing requests that the next step will take for unfinished.
  std::vector<SequenceRef> overrunning_;
  /// The number of the step that is composed now or next, and of the last that decoded.
  std::int64_t steps_ = 1;
  std::int64_t last_decode_step_ = 0;
  /// The running requests in that phase, and those whose latest chunk others cannot yet find.
  std::vector<SequenceRef> finishing_;
  std::vector<SequenceRef> unpublished_;
  std::vector<SequenceRef> aborted_;
  std::vector<AttemptId> given_up_;
  /// They hold blocks but no seat, while their KV is on its way in or out.
  Sequences in_transfer_;
  SequenceQueue received_;
  std::list<Unfreed> unfreed_;
  Batch batch_;
  std::uint64_t admissions_ = 0;
  EngineTotals totals_;

  // Most steps read none of these, so they are left out of the footprint.

  Sequences evicted_;
  IdMap<SequenceRef> in_transfer_by_id_;
  AdapterSlots slots_;
  /// The tokens of each adapter in the step being composed.
  AdapterCounts step_adapters_;
  Time now_;
  /// Only for `slide_through`, to keep its memory.
  std::vector<DecodeSet::Due> visits_;
};

}  // namespace orrery
