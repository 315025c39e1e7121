#include "tests/lp/engine/plain_engine.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "tests/lp/engine/plain_cache.hpp"

namespace orrery::test {
namespace {

struct PlainRequest {
  RequestProgress ending;
  Time ready_at;
  /// The output tokens that it gets here.
  Count wanted = 0;
  /// While it decodes, it takes part only in the steps of this lane.
  std::size_t lane = 0;
  Count computed = 0;
  /// Output tokens that steps in flight are sampling.
  Count placeholders = 0;
  std::vector<Time> token_times;
  Count outputs = 0;
  PlainTable table;
  /// What its latest step computed, if that was part of its prompt.
  Count last_chunk = 0;
  /// How far it had come when it last ran out of blocks with the cache to itself.
  Count reached_alone = 0;
  Count shared_prefix = 0;
  bool is_stuck = false;
  bool was_scheduled = false;
  bool is_decoding = false;

  Count input() const { return ending.request.input_tokens; }
  Count output() const { return wanted; }
  Count known() const { return input() + outputs + placeholders; }
  bool has_last_token() const { return known() == input() + output(); }
};

/// One rank's part of a step.
struct PlainStep {
  BatchView decodes;
  std::vector<PrefillChunk> prefills;
  std::vector<PlainRequest*> sampled;
  /// The tokens that each of those gains.
  std::vector<Count> gains;

  bool empty() const { return prefills.empty() && decodes.decode_requests == 0; }
};

/// When the KV of each request will have moved, or will be found lost.
using PlainTransfers = std::multimap<Time, PlainRequest*>;

class PlainScheduler {
 public:
  PlainScheduler(const EngineSettings& settings, const KvLayout& kv, PlainResult& result)
      : settings_(settings),
        kv_(kv),
        drafts_(settings.speculative.num_speculative_tokens),
        result_(result),
        cache_(settings, kv),
        lane_decode_steps_(settings.pipeline_parallel_size) {}

  void enqueue(PlainRequest& request) { waiting_.push_back(&request); }
  std::size_t load() const {
    const std::size_t awaiting_kv = settings_.role == PoolRole::decode ? transfers_.size() : 0;
    return 4 * (waiting_.size() + received_.size() + awaiting_kv) + running_.size();
  }
  Time next_transfer_end() const {
    return transfers_.empty() ? Time::infinity() : transfers_.begin()->first;
  }
  bool is_clean() const { return load() == 0 && cache_.free_count() == kv_.blocks - 1; }

  Outcome verdict(const Request& request) const {
    const Count total = request.input_tokens + request.output_tokens;
    if (request.input_tokens == 0 || request.output_tokens == 0) {
      return Outcome::no_tokens;
    }
    if (total > settings_.max_model_len) {
      return Outcome::exceeds_max_model_len;
    }
    return cache_.least_blocks(settings_.role == PoolRole::prefill ? request.input_tokens
                                                                   : total - 1) >= kv_.blocks
               ? Outcome::exceeds_kv_cache
               : Outcome::completed;
  }

  PlainStep compose(Time now, std::size_t lane) {
    lane_ = lane;
    PlainStep step;
    has_preempted_ = false;
    cache_.start_step();
    if (Count budget = settings_.max_num_batched_tokens; settings_.policy != "mixed") {
      schedule_prefill_first(step, now);
    } else {
      schedule_running(step, budget);
      schedule_received(step, budget);
      schedule_waiting(step, has_preempted_ ? 0 : budget, now);
    }
    lane_decode_steps_[lane] += step.decodes.decode_requests > 0 ? 1 : 0;
    return step;
  }

  void finish(const PlainStep& step, Time end) {
    for (std::size_t i = 0; i < step.sampled.size(); ++i) {
      PlainRequest* request = step.sampled[i];
      request->placeholders -= step.gains[i];
      request->outputs += step.gains[i];
      if (!request->token_times.empty()) {
        result_.token_gaps.push_back(end - request->token_times.back());
      }
      request->token_times.push_back(end);
      if (request->outputs == request->output()) {
        if (settings_.role == PoolRole::prefill) {
          std::erase(running_, request);
          transfers_.emplace(end + plain_transfer_time(request->ending.request.id), request);
        } else {
          release(*request, request->computed, false);
        }
        request->ending.first_token_at = request->token_times.front();
        result_.endings[request->ending.request.id] = {end, request->ending};
        note_leaving();
      }
    }
  }

  /// Ends the transfers up to `now` that fail, or else those that succeed.
  void end_transfers(Time now, bool that_fail) {
    for (auto next = transfers_.begin(); next != transfers_.end() && next->first <= now;) {
      const auto [at, request] = *next;
      const std::uint64_t id = request->ending.request.id;
      if (that_fail != (settings_.role == PoolRole::decode && plain_transfer_fails(id))) {
        ++next;
        continue;
      }
      next = transfers_.erase(next);
      if (that_fail) {
        release(*request, 0, false);
        result_.endings[id] = {at, {request->ending.request, Outcome::replica_lost}};
      } else if (settings_.role == PoolRole::prefill) {
        release(*request, request->computed, false);
      } else {
        received_.push_back(request);
      }
      note_leaving();
    }
  }

  /// For an engine that is idle. Returns whether another try could give a step.
  bool unblock(Time now) {
    if (!received_.empty()) {
      return true;
    }
    if (waiting_.empty() || !transfers_.empty()) {
      return false;
    }
    if (!has_preempted_) {
      const Request& request = waiting_.front()->ending.request;
      result_.endings[request.id] = {now, {request, Outcome::exceeds_kv_cache}};
      waiting_.pop_front();
      note_leaving();
    }
    return true;
  }

 private:
  bool keeps_reserve() const { return settings_.policy == "prefill-first-with-reserve"; }

  void note_leaving() {
    is_full_ = false;
    if (running_.empty() && waiting_.empty()) {
      share_ = 0.7;
      decode_steps_ = 0;
    }
  }

  void release(PlainRequest& request, Count cached_tokens, bool returns) {
    cache_.release(request.ending.request, request.table, cached_tokens, returns);
    std::erase(running_, &request);
  }

  void preempt(PlainRequest& victim, bool is_retraction = false) {
    const bool has_unknown_token =
        settings_.async_scheduling && victim.last_chunk == 0 && victim.is_decoding;
    release(victim, is_retraction ? victim.input() : victim.computed - (has_unknown_token ? 1 : 0),
            !victim.has_last_token());
    ++victim.ending.preemptions;
    has_preempted_ = true;
    victim.computed = 0;
    victim.is_decoding = false;
    // One that has its last token in flight only waits for that.
    if (!victim.has_last_token()) {
      waiting_.insert(is_retraction ? waiting_.end() : waiting_.begin(), &victim);
    }
  }

  Count chunk_of(const PlainRequest& request, Count computed, Count budget) const {
    const Count left = request.known() - computed;
    Count end = computed + left;
    if (settings_.long_prefill_token_threshold > 0) {
      end = std::min(end, computed + settings_.long_prefill_token_threshold);
    }
    if (settings_.enable_chunked_prefill || std::ranges::count(running_, &request) > 0) {
      end = std::min(end, computed + budget);
    }
    if (const Count size = cache_.state_block_tokens(); size > 0 && left > 1) {
      if (const Count last_saved = request.known() - request.known() % size;
          computed < last_saved) {
        end = std::min(end - end % size, last_saved);
      }
      if (settings_.kv_rules.saves_state_after_shared_prefix && computed < request.shared_prefix) {
        end = std::min(end, request.shared_prefix);
      }
    }
    return end - computed;
  }

  /// What a decoding request gains in this step.
  Count gain_of(const PlainRequest& request) const {
    const double length = settings_.speculative.acceptance_length;
    const auto gain = std::floor(length * (lane_decode_steps_[lane_] + 1)) -
                      std::floor(length * lane_decode_steps_[lane_]);
    return std::min(static_cast<Count>(gain), request.input() + request.output() - request.known());
  }

  void grant(PlainRequest& request, Count tokens, PlainStep& step, Count& budget) {
    const bool decodes = request.is_decoding;
    if (decodes) {
      ++step.decodes.decode_requests;
      step.decodes.decode_context_tokens += request.computed + 1;
      step.decodes.decode_window_tokens += std::min(request.computed + 1, kv_.window_tokens);
      step.decodes.decode_requests_in_window += request.computed < kv_.window_tokens ? 1 : 0;
    } else {
      step.prefills.push_back({tokens, request.computed});
    }
    budget -= decodes ? 1 + drafts_ : tokens;
    request.computed += tokens;
    request.last_chunk = decodes ? 0 : tokens;
    if (!decodes) {
      cache_.publish(request.ending.request, request.table, request.computed);
    }
    if (request.computed >= request.known()) {
      step.gains.push_back(decodes ? tokens : 1);
      request.placeholders += step.gains.back();
      request.is_decoding = true;
      request.lane = lane_;
      step.sampled.push_back(&request);
    }
  }

  void schedule_running(PlainStep& step, Count& budget) {
    // The list shrinks from its end as it is walked.
    for (std::size_t next = 0; next < running_.size();) {
      PlainRequest& request = *running_[next++];
      if (request.has_last_token() || (request.is_decoding && request.lane != lane_)) {
        continue;
      }
      if (request.is_decoding && budget < 1 + drafts_) {
        request.is_decoding = false;
        request.last_chunk = 0;
        continue;
      }
      const Count computed = request.computed;
      const Count tokens =
          request.is_decoding ? gain_of(request) : chunk_of(request, computed, budget);
      if (tokens == 0) {
        continue;
      }
      const bool waits =
          settings_.kv_rules.keeps_window_for_steps_in_flight && settings_.async_scheduling;
      const Count in_flight =
          request.last_chunk == 0 && request.is_decoding ? 1 : request.last_chunk;
      cache_.slide(request.ending.request, request.table, computed - (waits ? in_flight : 0));
      while (next <= running_.size() &&
             cache_.missing(request.table, 0, computed + tokens) > cache_.free_count()) {
        preempt(*running_.back());
      }
      if (next <= running_.size()) {
        cache_.allocate(request.ending.request, request.table, 0, computed + tokens);
        grant(request, tokens, step, budget);
      } else if (running_.empty() && transfers_.empty() && received_.empty()) {
        request.is_stuck = computed <= std::exchange(request.reached_alone, computed);
      }
    }
  }

  Count still_to_come(const PlainRequest& request) const {
    const Count last = request.input() + request.output() - 1;
    return cache_.least_blocks(std::min(request.known() + 4096, last)) - request.table.size();
  }

  bool sglang_has_room(const PlainRequest& head, const PlainTable& hit,
                       const PlainStep& step) const {
    Count sure = still_to_come(head) - hit.size() + PlainCache::unused(hit);
    Count likely = 0;
    for (const PlainRequest* request : running_) {
      const bool is_new = !request->is_decoding || std::ranges::count(step.sampled, request) > 0;
      (is_new ? sure : likely) += still_to_come(*request);
    }
    const double share = std::max(0.098, share_ - (0.7 - 0.098) / 600 * decode_steps_);
    return share * static_cast<double>(likely) <= static_cast<double>(cache_.free_count() - sure);
  }

  bool has_seat() const {
    return std::ssize(running_) <
           std::min(settings_.max_num_seqs, settings_.max_num_batched_tokens / (1 + drafts_));
  }

  void schedule_received(PlainStep& step, Count& budget) {
    for (; budget > 0 && !received_.empty() && has_seat(); received_.pop_front()) {
      running_.push_back(received_.front());
      grant(*received_.front(), 1, step, budget);
    }
  }

  void schedule_waiting(PlainStep& step, Count budget, Time now) {
    while (budget > 0 && !waiting_.empty() && has_seat()) {
      PlainRequest& head = *waiting_.front();
      const Request& request = head.ending.request;
      const auto [shared, hit] = cache_.hit_tokens(request, head.known());
      head.shared_prefix = shared;
      const PlainTable found = cache_.hit_table(request, hit);
      if (keeps_reserve() && (is_full_ || !sglang_has_room(head, found, step))) {
        is_full_ = true;
        return;
      }
      const bool pulls = settings_.role == PoolRole::decode && !head.was_scheduled;
      const Count computed = pulls ? head.known() - 1 : hit;
      const Count tokens = chunk_of(head, computed, budget);
      const Count room = settings_.policy == "mixed" ? computed + tokens : head.known();
      const Count spare = cache_.free_count() - PlainCache::unused(found);
      const KvRules& rules = settings_.kv_rules;
      const bool is_alone = step.prefills.empty() && step.decodes.decode_requests == 0;
      if (head.is_stuck || tokens == 0 || (tokens > budget && !is_alone) ||
          cache_.is_pending(request, hit) || cache_.missing(found, computed, room) > spare ||
          (!rules.admits_on_first_chunk && !pulls &&
           cache_.missing(found, hit, head.known(), rules.caps_window_at_admission) > spare)) {
        return;
      }
      head.table = found;
      head.computed = computed;
      const Count loaded = cache_.use(found);
      step.decodes.loaded_tokens += pulls ? 0 : loaded;
      cache_.allocate(request, head.table, computed, room);
      if (!std::exchange(head.was_scheduled, true)) {
        head.ending.queue_time = now - head.ready_at;
        head.ending.cached_tokens = pulls ? 0 : hit;
      }
      waiting_.pop_front();
      if (pulls) {
        transfers_.emplace(now + plain_transfer_time(request.id), &head);
      } else {
        running_.push_back(&head);
        grant(head, tokens, step, budget);
      }
    }
  }

  void sglang_retract() {
    for (bool has_retracted = false;; has_retracted = true) {
      Count needed = 0;
      Count produced = 0;
      Count asked_for = 1;
      PlainRequest* victim = nullptr;
      const auto progress = [](const PlainRequest* r) {
        return std::pair(r->known() - r->input(), -r->input());
      };
      for (PlainRequest* request : running_) {
        if (!request->has_last_token() && request->lane == lane_) {
          needed += cache_.missing(request->table, 0, request->computed + gain_of(*request));
          produced += progress(request).first + 20;
          asked_for += request->ending.request.output_tokens;
          victim = victim == nullptr || progress(request) <= progress(victim) ? request : victim;
        }
      }
      if (needed <= cache_.free_count()) {
        if (has_retracted) {
          share_ = std::min(1.0, static_cast<double>(produced) / static_cast<double>(asked_for));
          decode_steps_ = 0;
          is_full_ = false;
        }
        return;
      }
      preempt(*victim, true);
    }
  }

  void schedule_prefill_first(PlainStep& step, Time now) {
    Count budget = settings_.max_num_batched_tokens;
    for (PlainRequest* request : running_) {
      if (!request->is_decoding && budget > 0) {
        grant(*request, chunk_of(*request, request->computed, budget), step, budget);
      }
    }
    schedule_received(step, budget);
    schedule_waiting(step, budget, now);
    if (step.prefills.empty()) {
      if (keeps_reserve()) {
        sglang_retract();
      }
      schedule_running(step, budget);
      decode_steps_ += step.sampled.empty() ? 0 : 1;
    }
  }

  const EngineSettings& settings_;
  const KvLayout& kv_;
  Count drafts_;
  PlainResult& result_;
  PlainCache cache_;
  std::deque<PlainRequest*> waiting_;
  std::vector<PlainRequest*> running_;
  std::deque<PlainRequest*> received_;
  PlainTransfers transfers_;
  std::size_t lane_ = 0;
  std::vector<int> lane_decode_steps_;
  double share_ = 0.7;
  int decode_steps_ = 0;
  bool is_full_ = false;
  bool has_preempted_ = false;
};

class PlainEngine {
 public:
  PlainEngine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan)
      : settings_(settings),
        plan_(plan),
        stage_free_at_(settings.pipeline_parallel_size),
        free_lanes_(settings.pipeline_parallel_size) {
    std::iota(free_lanes_.begin(), free_lanes_.end(), 0);
    while (std::ssize(ranks_) < settings.data_parallel_size) {
      ranks_.emplace_back(settings, kv, result_);
    }
  }

  PlainResult run(const std::vector<Request>& requests) {
    result_.endings.resize(requests.size());
    std::deque<PlainRequest> all;
    std::vector<Time> servers(settings_.api_server_count);
    for (const Request& request : requests) {
      if (const Outcome outcome = ranks_[0].verdict(request); outcome != Outcome::completed) {
        result_.endings[request.id] = {request.sent_at, {request, outcome}};
        continue;
      }
      Time& front_end = *std::ranges::min_element(servers);
      front_end = std::max(front_end, request.sent_at) +
                  Time::from_ns(plan_.front_end_ns(request.input_tokens));
      all.push_back(
          {{request}, front_end, settings_.role == PoolRole::prefill ? 1 : request.output_tokens});
    }
    std::ranges::stable_sort(all, {}, &PlainRequest::ready_at);
    for (std::size_t next = 0;;) {
      Time now = next < all.size() ? all[next].ready_at : Time::infinity();
      for (const PlainScheduler& rank : ranks_) {
        now = std::min(now, rank.next_transfer_end());
      }
      now = in_flight_.empty() ? now : in_flight_.front().end;
      if (!now.is_finite()) {
        break;
      }
      end_step_and_transfers(now);
      for (; next < all.size() && all[next].ready_at <= now; ++next) {
        std::ranges::min_element(ranks_, {}, &PlainScheduler::load)->enqueue(all[next]);
      }
      const auto unblock = [&](PlainScheduler& rank) { return rank.unblock(now); };
      do {
        start_steps(now);
      } while (in_flight_.empty() && std::ranges::any_of(ranks_, unblock));
    }
    if (!std::ranges::all_of(ranks_, &PlainScheduler::is_clean)) {
      throw std::logic_error("the plain engine lost a request or a block");
    }
    return result_;
  }

 private:
  struct InFlight {
    Time end;
    std::size_t lane = 0;
    /// By rank.
    std::vector<PlainStep> parts;
  };

  void end_step_and_transfers(Time now) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      ranks_[rank].end_transfers(now, true);
      if (!in_flight_.empty()) {
        ranks_[rank].finish(in_flight_.front().parts[rank], now);
      }
      ranks_[rank].end_transfers(now, false);
    }
    if (!in_flight_.empty()) {
      const std::size_t lane = in_flight_.front().lane;
      in_flight_.pop_front();
      if (std::ranges::count(in_flight_, lane, &InFlight::lane) == 0) {
        free_lanes_.push_back(lane);
      }
    }
  }

  void start_steps(Time now) {
    while (!free_lanes_.empty() && start_step(now, free_lanes_.back(), now)) {
      free_lanes_.pop_back();
    }
    if (settings_.async_scheduling && !in_flight_.empty()) {
      start_step(now, in_flight_.front().lane, in_flight_.front().end);
    }
  }

  /// The step is composed at `now`, and cannot start before `start`.
  bool start_step(Time now, std::size_t lane, Time start) {
    std::vector<PlainStep> parts;
    Count tokens = 0;
    for (PlainScheduler& rank : ranks_) {
      const PlainStep& part = parts.emplace_back(rank.compose(now, lane));
      tokens += part.decodes.decode_requests * (1 + settings_.speculative.num_speculative_tokens);
      for (const PrefillChunk& chunk : part.prefills) {
        tokens += chunk.new_tokens;
      }
    }
    if (tokens == 0) {
      return false;
    }
    BatchView slowest;
    CostTally its_cost;
    Count longest_ns = 0;
    for (const PlainStep& part : parts) {
      BatchView view = part.decodes;
      view.prefills = part.prefills;
      view.group_tokens = parts.size() > 1 ? tokens : 0;
      CostTally cost;
      if (const Count ns = part.empty() ? 0 : plan_.price_ns(view, cost); ns > longest_ns) {
        std::tie(slowest, its_cost, longest_ns) = std::tie(view, cost, ns);
      }
    }
    plan_.price_ns(slowest, result_.cost);
    in_flight_.push_back({end_of(its_cost.ns_by_term, longest_ns, start), lane, parts});
    return true;
  }

  /// Stages have equal shares of the layers.
  Time end_of(const ByTerm<Count>& ns, Count whole_ns, Time at) {
    const Count stages = std::ssize(stage_free_at_);
    const Count first_ns = ns[term::host] + ns[term::kv_load];
    const Count last_ns = ns[term::lm_head] + ns[term::sampling] + ns[term::draft];
    const Count layers_ns = whole_ns - first_ns - last_ns - ns[term::pipeline_send];
    for (Count stage = 0; stage < stages; ++stage) {
      const bool is_last = stage + 1 == stages;
      const Count own_ns = layers_ns * (stage + 1) / stages - layers_ns * stage / stages +
                           (stage == 0 ? first_ns : 0) + (is_last ? last_ns : 0);
      at = stage_free_at_[stage] = std::max(at, stage_free_at_[stage]) + Time::from_ns(own_ns);
      if (stages > 1) {
        at = at + std::max(plain_link_latency,
                           Time::from_ns(is_last ? 0 : ns[term::pipeline_send] / (stages - 1)));
      }
    }
    return at;
  }

  const EngineSettings& settings_;
  const PricePlan& plan_;
  PlainResult result_;
  std::vector<PlainScheduler> ranks_;
  std::vector<Time> stage_free_at_;
  std::deque<InFlight> in_flight_;
  /// The one that was freed last is used first.
  std::vector<std::size_t> free_lanes_;
};

}  // namespace

PlainResult run_plain_engine(const EngineSettings& settings, const KvLayout& kv,
                             const PricePlan& plan, const std::vector<Request>& requests) {
  return PlainEngine(settings, kv, plan).run(requests);
}

}  // namespace orrery::test
