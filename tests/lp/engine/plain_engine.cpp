#include "tests/lp/engine/plain_engine.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <set>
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
  /// When its client was sent tokens, and the steps since then.
  std::vector<Time> token_times;
  Count unsent_steps = 0;
  Time first_token_at;
  Count outputs = 0;
  PlainTable table;
  /// What its latest step computed, if that was part of its prompt.
  Count last_chunk = 0;
  /// Where drafts are scheduled as tokens: what the latest composition gave it, and whether that
  /// was a decode or padded like one.
  PrefillChunk latest;
  bool latest_decodes = false;
  bool is_paused = false;
  /// How far it had come when it last ran out of blocks with the cache to itself.
  Count reached_alone = 0;
  Count shared_prefix = 0;
  bool is_stuck = false;
  bool was_scheduled = false;
  bool is_decoding = false;
  bool is_aborted = false;
  /// Counts the requests of its rank from 1.
  Count arrival = 0;

  Count input() const { return ending.request.input_tokens; }
  std::pair<Count, Count> urgency() const { return {ending.request.priority, arrival}; }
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
  /// Whether each got its token from a prompt.
  std::vector<bool> is_prefilled;
  /// Who is in the step, with the tokens that each took from the budget.
  std::map<const PlainRequest*, Count> granted;
  /// They had been paused.
  std::set<const PlainRequest*> resumed;
  /// The request of each of the prefills.
  std::vector<const PlainRequest*> prompts;

  bool ends_prompt_of(const PlainRequest* request) const {
    const auto index = std::ranges::find(sampled, request) - sampled.begin();
    return index < std::ssize(sampled) && is_prefilled[index];
  }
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
        as_tokens_(settings.scheduler_rules.schedules_drafts_as_tokens),
        guards_pulls_(settings.scheduler_rules.guards_pulled_blocks &&
                      settings.role == PoolRole::decode),
        drafter_tokens_(as_tokens_ && settings.speculative.method == "draft_model" ? 1 : 0),
        result_(result),
        cache_(settings, kv),
        lane_decode_steps_(settings.pipeline_parallel_size) {}

  void enqueue(PlainRequest& request) {
    request.arrival = ++arrivals_;
    line_up(waiting_, request, false);
  }
  /// Does nothing if the request is not here.
  void abort(PlainRequest& request) {
    if (!waiting_.empty() && waiting_.front() != &request && std::erase(waiting_, &request) > 0) {
      return;
    }
    const bool runs = std::ranges::count(running_, &request) > 0;
    const std::size_t waits =
        std::erase(waiting_, &request) + std::erase(received_, &request) +
        std::erase_if(transfers_, [&](const auto& one) { return one.second == &request; });
    if (runs || waits > 0) {
      leave(request, runs ? cached_tokens(request) : 0);
      note_leaving();
    }
  }
  Count waiting() const {
    const std::size_t awaiting_kv = settings_.role == PoolRole::decode ? transfers_.size() : 0;
    return static_cast<Count>(waiting_.size() + received_.size() + awaiting_kv);
  }
  Count requests() const { return waiting() + std::ssize(running_); }
  Count load() const {
    if (settings_.load_balance_method != "least_tokens") {
      return requests() + (settings_.scheduler_rules.weighs_waiting_fourfold ? 3 * waiting() : 0);
    }
    Count tokens = 0;
    for (const PlainRequest* request : waiting_) {
      tokens += request->input();
    }
    for (const PlainRequest* request : holders()) {
      const bool is_handed_on =
          settings_.role == PoolRole::prefill && request->outputs == request->output();
      tokens += is_handed_on ? 0 : request->input();
    }
    return tokens;
  }
  Time next_transfer_end() const {
    return transfers_.empty() ? Time::infinity() : transfers_.begin()->first;
  }
  bool is_clean() const { return requests() == 0 && cache_.free_count() == kv_.blocks - 1; }

  Outcome verdict(const Request& request) const {
    const Count total = request.input_tokens + request.output_tokens;
    if (request.input_tokens == 0 || request.output_tokens == 0) {
      return Outcome::no_tokens;
    }
    if (total > settings_.max_model_len) {
      return Outcome::exceeds_max_model_len;
    }
    if (settings_.scheduler_rules.rejects_prompts_over_budget &&
        !settings_.enable_chunked_prefill && settings_.role != PoolRole::decode &&
        request.input_tokens > settings_.max_num_batched_tokens) {
      return Outcome::exceeds_max_num_batched_tokens;
    }
    return cache_.least_blocks(settings_.role == PoolRole::prefill ? request.input_tokens
                                                                   : total - 1) >= kv_.blocks
               ? Outcome::exceeds_kv_cache
               : Outcome::completed;
  }

  Count decoding_in(std::size_t lane) const {
    return std::ranges::count_if(running_, [&](const PlainRequest* request) {
      return request->is_decoding && !request->has_last_token() && request->lane == lane;
    });
  }
  bool can_adopt() const {
    return settings_.scheduler_rules.adopts_first_token && first_in(received_) != nullptr &&
           has_seat() && first_in(received_)->output() > 1;
  }

  /// With `others_go_on`, a rank that adopts a request does not decode.
  PlainStep compose(Time now, Time start, std::size_t lane, bool others_go_on) {
    lane_ = lane;
    start_ = start;
    PlainStep step;
    has_preempted_ = false;
    took_turns_ = others_go_on;
    cache_.start_step();
    for (; unfreed_.contains(compositions_); unfreed_.erase(unfreed_.begin())) {
      release(*unfreed_.begin()->second.first, unfreed_.begin()->second.second, false);
    }
    const bool sits_out = others_go_on && can_adopt();
    adopt(now);
    if (Count budget = settings_.max_num_batched_tokens - drafter_tokens_; prefills_first()) {
      schedule_prefill_first(step, now, sits_out);
    } else {
      const bool is_closed = settings_.capacity_scheduler_policy == "static_batch" &&
                             std::ranges::any_of(running_, &PlainRequest::is_decoding);
      schedule_running(step, budget);
      continues_prompt_ = !step.prefills.empty();
      if (schedule_received(step, budget) && !has_preempted_ && !is_closed) {
        schedule_waiting(step, budget, now);
      }
    }
    load_adapters(step);
    lane_decode_steps_[lane] += std::ranges::count(step.is_prefilled, false) > 0 ? 1 : 0;
    last_granted_ = step.granted;
    return step;
  }

  void finish(const PlainStep& step, Time computed_at, Time end) {
    for (std::size_t i = 0; i < step.sampled.size(); ++i) {
      PlainRequest* request = step.sampled[i];
      if (request->is_aborted) {
        continue;
      }
      request->placeholders -= step.gains[i];
      request->outputs += step.gains[i];
      const bool is_done = request->outputs == request->output();
      if (request->token_times.empty()) {
        request->first_token_at = end;
      }
      const double per_step =
          settings_.scheduler_rules.streams_by_steps ? 1 : settings_.speculative.acceptance_length;
      request->unsent_steps = step.resumed.contains(request) ? 0 : request->unsent_steps;
      const bool has_chunk = static_cast<double>(++request->unsent_steps) * per_step >=
                             static_cast<double>(settings_.stream_interval);
      const bool restarts = step.is_prefilled[i] && settings_.pipeline_parallel_size == 1;
      if (request->token_times.empty() || is_done || has_chunk || restarts) {
        send(*request, computed_at);
      }
      if (is_done) {
        if (settings_.scheduler_rules.guards_pulled_blocks && settings_.role != PoolRole::both &&
            runs(*request)) {
          cache_.slide(request->ending.request, request->table, request->computed);
        }
        if (settings_.role == PoolRole::prefill) {
          std::erase(running_, request);
          transfers_.emplace(end + plain_transfer_time(request->ending.request.id), request);
        } else {
          leave(*request, request->computed);
        }
        request->ending.first_token_at = request->first_token_at;
        auto& parts = request->ending.ttft_parts;
        const Time here = request->first_token_at - request->ready_at;
        if (settings_.role == PoolRole::decode) {
          parts[ttft_part::kv_transfer] = plain_transfer_time(request->ending.request.id);
          parts[ttft_part::decode_queue] = here - parts[ttft_part::kv_transfer];
        } else {
          parts[ttft_part::prefill] = here - parts[ttft_part::queue];
        }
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
        line_up(received_, *request, false);
      }
      note_leaving();
    }
  }

  /// For an engine that is idle. Returns whether another try could give a step.
  bool unblock(Time now) {
    if (!received_.empty() || took_turns_ || !running_.empty()) {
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

  bool is_trtllm() const { return settings_.policy == "mixed-by-capacity"; }
  bool prefills_first() const { return settings_.policy.starts_with("prefill-first"); }
  double caution() const { return settings_.data_parallel_size > 1 ? 0.3 : 1; }

  void line_up(std::deque<PlainRequest*>& queue, PlainRequest& request, bool at_front) const {
    queue.insert(at_front ? queue.begin() : queue.end(), &request);
    if (settings_.serves_by_priority()) {
      std::ranges::sort(queue, {}, &PlainRequest::urgency);
    }
  }

  /// Skips those whose adapter would be one too many. Null if that is all of them.
  PlainRequest* first_in(const std::deque<PlainRequest*>& queue) const {
    for (PlainRequest* next : queue) {
      std::set<int> adapters{0, next->ending.request.adapter};
      for (const PlainRequest* request : running_) {
        adapters.insert(request->ending.request.adapter);
      }
      if (std::ssize(adapters) - 1 <= settings_.max_loras) {
        return next;
      }
    }
    return nullptr;
  }

  /// Two caches, each of which drops what was used longest ago; of equals, the highest number.
  void load_adapters(PlainStep& step) {
    std::set<int> used;
    AdapterWork& work = step.decodes.lora;
    for (const auto& [request, tokens] : step.granted) {
      if (const int adapter = request->ending.request.adapter; adapter > 0) {
        used.insert(adapter);
        work.tokens += tokens;
      }
    }
    work.adapters = std::ssize(used);
    ++compositions_;
    const auto touch = [&](std::map<int, Count>& cache, Count slots, Count& loads) {
      for (const int adapter : used) {
        loads += cache.insert_or_assign(adapter, compositions_).second ? 1 : 0;
      }
      while (std::ssize(cache) > slots) {
        cache.erase(std::ranges::min_element(
            cache, {}, [](const auto& one) { return std::pair(one.second, -one.first); }));
      }
    };
    touch(on_gpu_, settings_.max_loras, work.gpu_loads);
    touch(on_cpu_, settings_.cpu_loras(), work.disk_loads);
  }

  std::vector<PlainRequest*> holders() const {
    std::vector<PlainRequest*> all = running_;
    all.insert(all.end(), received_.begin(), received_.end());
    for (const auto& [at, request] : transfers_) {
      all.push_back(request);
    }
    return all;
  }

  void send(PlainRequest& request, Time at) {
    if (!request.token_times.empty()) {
      result_.token_gaps.push_back(at - request.token_times.back());
    }
    request.token_times.push_back(at);
    request.unsent_steps = 0;
  }

  void adopt(Time now) {
    while (can_adopt()) {
      PlainRequest& request = *running_.emplace_back(first_in(received_));
      std::erase(received_, &request);
      request.computed = request.input();
      request.outputs = request.last_chunk = 1;
      request.is_decoding = true;
      request.lane = lane_;
      request.first_token_at = now;
      send(request, now);
      cache_.publish(request.ending.request, request.table, request.computed);
    }
  }

  void note_leaving() {
    is_full_ = false;
    if (running_.empty() && waiting_.empty()) {
      share_ = caution() * 0.7;
      decode_steps_ = 0;
    }
  }

  void release(PlainRequest& request, Count cached_tokens, bool returns) {
    cache_.release(request.ending.request, request.table, cached_tokens, returns);
    std::erase(running_, &request);
  }

  void leave(PlainRequest& request, Count cached) {
    if (guards_pulls_ && settings_.async_scheduling && last_granted_.contains(&request)) {
      unfreed_.emplace(compositions_ + 1, std::pair(&request, cached));
      std::erase(running_, &request);
    } else {
      release(request, cached, false);
    }
  }

  bool runs(const PlainRequest& request) const {
    return std::ranges::count(running_, &request) > 0;
  }

  PrefillChunk in_flight(const PlainRequest& request) const {
    return settings_.async_scheduling ? request.latest : PrefillChunk{0, request.computed};
  }

  Count cached_tokens(const PlainRequest& request) const {
    if (as_tokens_ && in_flight(request).new_tokens > 0) {
      return request.latest_decodes
                 ? request.latest.cached_tokens
                 : request.computed - (request.is_decoding ? cache_.name_lookahead() : 0);
    }
    const bool has_unknown_token =
        settings_.async_scheduling && request.last_chunk == 0 && request.is_decoding && !as_tokens_;
    return request.computed - (has_unknown_token ? 1 : 0);
  }

  /// Takes a request out of the step, if it is there. Returns its tokens that stay cached.
  Count withdraw(PlainRequest& request, PlainStep& step, Count& budget) const {
    const auto granted = step.granted.extract(&request);
    if (granted.empty()) {
      return cached_tokens(request);
    }
    budget += granted.mapped() + drafter_tokens_;
    Count gain = 0;
    if (const auto index = std::ranges::find(step.sampled, &request) - step.sampled.begin();
        index < std::ssize(step.sampled)) {
      gain = step.gains[index];
      request.placeholders -= gain;
      step.sampled.erase(step.sampled.begin() + index);
      step.gains.erase(step.gains.begin() + index);
      step.is_prefilled.erase(step.is_prefilled.begin() + index);
    }
    if (request.last_chunk > 0) {
      const auto prompt = std::ranges::find(step.prompts, &request);
      step.prefills.erase(step.prefills.begin() + (prompt - step.prompts.begin()));
      step.prompts.erase(prompt);
      return std::min(request.computed, request.known() - cache_.name_lookahead());
    }
    request.computed -= gain;
    count_decode(request, -1, step);
    if (as_tokens_ && drafts_ > 0 && settings_.async_scheduling) {
      return cached_tokens(request);
    }
    return request.computed + (settings_.async_scheduling ? 0 : 1 - cache_.name_lookahead());
  }

  void count_decode(const PlainRequest& request, Count sign, PlainStep& step) const {
    step.decodes.decode_requests += sign;
    step.decodes.decode_context_tokens += sign * (request.computed + 1);
    step.decodes.decode_window_tokens += sign * std::min(request.computed + 1, kv_.window_tokens);
    step.decodes.decode_requests_in_window += request.computed < kv_.window_tokens ? sign : 0;
  }

  void preempt(PlainRequest& victim, Count cached, bool is_retraction = false) {
    release(victim, cached, !victim.has_last_token());
    ++victim.ending.preemptions;
    has_preempted_ = true;
    victim.computed = 0;
    victim.is_decoding = victim.is_paused = false;
    // One that has its last token in flight only waits for that.
    if (!victim.has_last_token()) {
      line_up(waiting_, victim, !is_retraction);
    }
  }

  Count chunk_of(const PlainRequest& request, Count computed, Count budget) const {
    const Count left = request.known() - computed;
    Count end = computed + left;
    const bool is_atom = settings_.policy == "prefill-first";
    const bool is_lifted = (settings_.scheduler_rules.lifts_threshold_when_alone &&
                            (requests() == 1 || !settings_.enable_chunked_prefill)) ||
                           (is_atom && !settings_.enable_chunked_prefill);
    if (settings_.long_prefill_token_threshold > 0 && !is_lifted) {
      end = std::min(end, computed + settings_.long_prefill_token_threshold);
    }
    if (settings_.enable_chunked_prefill || std::ranges::count(running_, &request) > 0) {
      const bool cuts_at_blocks = settings_.scheduler_rules.cuts_chunks_at_blocks &&
                                  settings_.block_size <= settings_.max_num_batched_tokens;
      const Count unit = std::max<Count>(64, settings_.block_size);
      if (end > computed + budget && is_atom) {
        const bool is_first = budget == settings_.max_num_batched_tokens;
        end = computed + (is_first && budget < unit ? budget : budget / unit * unit);
      } else if (end > computed + budget) {
        end = computed + budget - (cuts_at_blocks ? budget % settings_.block_size : 0);
      }
    }
    if (settings_.kv_rules.caches_only_checkpoints) {
      return end_at_state(request, computed, end) - computed;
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

  /// The budget and the threshold hold a whole block of state.
  Count end_at_state(const PlainRequest& request, Count computed, Count end) const {
    const Count size = cache_.state_block_tokens();
    const Count prompt_end = std::max(request.input(), request.known() - 1);
    if (size == 0 || computed >= prompt_end) {
      return end;
    }
    end = end < prompt_end ? std::max(computed, end - end % size) : end;
    for (Count stop = computed + size - computed % size; stop < end; stop += size) {
      if (computed % size > 0 || stop + size >= request.known() ||
          stop / size == request.shared_prefix / size) {
        return stop;
      }
    }
    return end;
  }

  Count padding_of(const PlainRequest& request, Count computed, const PlainStep& step) const {
    const Count end = computed + 1 + drafts_;
    return as_tokens_ && request.known() == computed + 1 && !continues_prompt_ &&
                   (computed > 0 || step.decodes.decode_requests > 0) &&
                   end < settings_.max_model_len &&
                   1 + drafts_ + drafter_tokens_ <= settings_.max_num_batched_tokens &&
                   end_at_state(request, computed, end) == end
               ? drafts_
               : 0;
  }

  /// What a decoding request gains in this step.
  Count gain_of(const PlainRequest& request) const {
    const double length = settings_.speculative.acceptance_length;
    const auto gain = std::floor(length * (lane_decode_steps_[lane_] + 1)) -
                      std::floor(length * lane_decode_steps_[lane_]);
    return std::min(static_cast<Count>(gain), request.input() + request.output() - request.known());
  }

  /// It computes `tokens`. A decode takes `drafts` more than one from the budget, whatever it
  /// gains.
  void grant(PlainRequest& request, Count tokens, PlainStep& step, Count& budget,
             Count drafts = 0) {
    const bool decodes = request.is_decoding;
    if (decodes) {
      count_decode(request, 1, step);
    } else {
      step.prefills.push_back({tokens, request.computed});
      step.prompts.push_back(&request);
    }
    budget -= drafter_tokens_ + (step.granted[&request] = (decodes ? 1 : tokens) + drafts);
    if (!decodes) {
      request.latest = {tokens + drafts, request.computed};
      request.latest_decodes = drafts > 0;
    }
    request.computed += tokens;
    request.last_chunk = decodes ? 0 : tokens;
    if (!decodes) {
      cache_.publish(request.ending.request, request.table,
                     std::min(request.computed, request.known() - cache_.name_lookahead()));
    }
    if (request.computed >= request.known()) {
      step.gains.push_back(decodes ? tokens : 1);
      step.is_prefilled.push_back(!decodes);
      request.placeholders += step.gains.back();
      request.is_decoding = true;
      request.lane = lane_;
      step.sampled.push_back(&request);
    }
  }

  bool overruns(const PlainRequest& request) const {
    return as_tokens_ && settings_.async_scheduling && request.latest_decodes &&
           request.computed > request.latest.cached_tokens + 1;
  }

  /// Returns false if the request was preempted itself, or the victim cannot be freed yet.
  bool make_room(PlainRequest& request, Count tokens, PlainStep& step, Count& budget) {
    const Count computed = request.computed;
    const bool waits =
        settings_.kv_rules.keeps_window_for_steps_in_flight && settings_.async_scheduling;
    const Count last = request.last_chunk == 0 && request.is_decoding ? 1 : request.last_chunk;
    cache_.slide(request.ending.request, request.table,
                 !waits       ? computed
                 : as_tokens_ ? request.latest.cached_tokens
                              : computed - last);
    while (cache_.missing(request.table, 0, tokens) > cache_.free_count()) {
      PlainRequest& victim = settings_.serves_by_priority()
                                 ? *std::ranges::max(running_, {}, &PlainRequest::urgency)
                                 : *running_.back();
      if (guards_pulls_ && in_flight(victim).new_tokens > 0) {
        return false;
      }
      const bool ends_step = &victim == &request && &victim != running_.back() &&
                             settings_.scheduler_rules.own_victim_ends_step;
      preempt(victim, withdraw(victim, step, budget));
      budget = ends_step ? 0 : budget;
      if (&victim == &request) {
        if (running_.empty() && transfers_.empty() && received_.empty()) {
          request.is_stuck = computed <= std::exchange(request.reached_alone, computed);
        }
        return false;
      }
    }
    cache_.allocate(request.ending.request, request.table, 0, tokens);
    return true;
  }

  void schedule_running(PlainStep& step, Count& budget) {
    bool has_stopped = false;
    std::map<PlainRequest*, PrefillChunk> decodes;
    for (PlainRequest* next : std::vector(running_)) {
      PlainRequest& request = *next;
      if (!runs(request) || (request.has_last_token() && !overruns(request)) ||
          (request.is_decoding && request.lane != lane_)) {
        continue;
      }
      if (request.is_decoding && budget < 1 + drafts_ && !as_tokens_) {
        request.is_decoding = false;
        request.last_chunk = 0;
        continue;
      }
      const Count computed = request.computed;
      const bool is_decode = request.is_decoding;
      // What it computes, what it takes from the budget, and what it needs room for.
      Count tokens =
          is_decode ? gain_of(request) : chunk_of(request, computed, std::max<Count>(0, budget));
      Count taken = is_decode ? 1 + drafts_ : tokens;
      Count room = computed + tokens;
      if (is_decode && as_tokens_) {
        const Count assumed = in_flight(request).cached_tokens + in_flight(request).new_tokens;
        taken = std::min({taken, budget, settings_.max_model_len - 1 - assumed});
        tokens = std::min(tokens, taken);
        room = assumed + taken;
      }
      const bool tries = taken > 0 && !has_stopped;
      if (tries && make_room(request, room, step, budget)) {
        grant(request, tokens, step, budget, is_decode ? taken - 1 : 0);
        if (is_decode && tokens > 0) {
          decodes[&request] = {taken, computed};
        }
        if (std::exchange(request.is_paused, false)) {
          step.resumed.insert(&request);
        }
      } else if (runs(request)) {
        has_stopped = has_stopped || tries;
        request.is_paused = is_decode;
        request.latest = request.has_last_token() ? request.latest : PrefillChunk{0, computed};
      }
    }
    for (const auto& [request, chunk] : decodes) {
      request->latest = chunk;
      request->latest_decodes = true;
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
      const bool is_new = !request->is_decoding || step.ends_prompt_of(request);
      (is_new ? sure : likely) += still_to_come(*request);
    }
    const double share =
        std::max(caution() * 0.098, share_ - caution() * ((0.7 - 0.098) / 600) * decode_steps_);
    return share * static_cast<double>(likely) <= static_cast<double>(cache_.free_count() - sure);
  }

  /// Follows the free tokens step by step, until every request has ended.
  bool sglang_never_runs_out(const PlainRequest& head, const PlainStep& step) const {
    std::vector<const PlainRequest*> all(running_.begin(), running_.end());
    all.push_back(&head);
    const auto had = [&](const PlainRequest* r) {
      return r->known() - (step.ends_prompt_of(r) ? 1 : 0);
    };
    const auto left = [&](const PlainRequest* r) { return r->input() + r->output() - had(r); };
    const Count free =
        (cache_.free_count() - cache_.least_blocks(head.known())) * kv_.groups.back().block_tokens;
    return running_.empty() || std::ranges::all_of(all, [&](const PlainRequest* ending) {
             Count spare = free;
             for (const PlainRequest* other : all) {
               spare += left(other) < left(ending) ? had(other) : -left(ending) - 1;
             }
             return spare > 0;
           });
  }

  bool has_room(const PlainRequest& head, const PlainTable& hit, const PlainStep& step) const {
    const Count shared = hit.size() - PlainCache::unused(hit);
    const auto last_blocks = [&](const PlainRequest& request) {
      return cache_.least_blocks(request.input() + request.output() - 1);
    };
    if (is_trtllm() && settings_.capacity_scheduler_policy != "max_utilization") {
      Count promised = last_blocks(head) - shared;
      for (const PlainRequest* holder : holders()) {
        promised += last_blocks(*holder) - holder->table.size();
      }
      return promised <= cache_.free_count();
    }
    if (keeps_reserve() && settings_.role == PoolRole::decode) {
      const Count prompt = cache_.least_blocks(head.known());
      const Count each =
          cache_.least_blocks(head.known() + settings_.num_reserved_decode_tokens) - prompt;
      return holders().empty() ||
             prompt - shared + each * (std::ssize(holders()) + 1) <= cache_.free_count();
    }
    return !keeps_reserve() ||
           (settings_.enable_prefix_caching ? sglang_has_room(head, hit, step)
                                            : sglang_never_runs_out(head, step));
  }

  bool has_seat() const {
    const Count by_budget = settings_.max_num_batched_tokens / (1 + drafts_);
    return std::ssize(running_) < settings_.max_num_seqs &&
           (prefills_first() || as_tokens_ || std::ssize(running_) < by_budget);
  }

  bool has_seat_for(const PlainRequest& head) const {
    const bool decodes = settings_.role == PoolRole::decode;
    if (head.was_scheduled || !(keeps_reserve() || (is_trtllm() && decodes))) {
      return has_seat();
    }
    const bool has_spare_rows = keeps_reserve() && decodes && settings_.max_num_seqs <= 32;
    return std::ssize(holders()) < settings_.max_num_seqs * (has_spare_rows ? 3 : 1);
  }

  /// Returns false if one holds up the waiting requests.
  bool schedule_received(PlainStep& step, Count& budget) {
    while (budget > 0 && first_in(received_) != nullptr && has_seat() && !can_adopt()) {
      PlainRequest& next = *first_in(received_);
      const Count padding = padding_of(next, next.computed, step);
      if (1 + padding > budget || (guards_pulls_ && has_preempted_) ||
          cache_.missing(next.table, 0, next.known() + padding) > cache_.free_count()) {
        return false;
      }
      cache_.allocate(next.ending.request, next.table, 0, next.known() + padding);
      running_.push_back(&next);
      std::erase(received_, &next);
      grant(next, 1, step, budget, padding);
    }
    return true;
  }

  /// A step with drafts for the request that asks, and for each that does not decode yet.
  Count kept_from_pulls(const PlainStep& step) const {
    const Count step_tokens = drafts_ > 0 ? 1 + drafts_ : 0;
    Count blocks = 0;
    for (const KvGroup& group : kv_.groups) {
      blocks += group.kind == KvGroup::Kind::state
                    ? 0
                    : (step_tokens + drafts_ + group.block_tokens - 1) / group.block_tokens;
    }
    for (const PlainRequest* holder : holders()) {
      if (const bool ends_prompt = step.ends_prompt_of(holder);
          ends_prompt || !holder->is_decoding) {
        blocks +=
            cache_.missing(holder->table, 0, holder->known() - (ends_prompt ? 1 : 0) + step_tokens);
      }
    }
    return blocks;
  }

  /// Whether no further prompt may join the step, whatever its budget.
  bool is_closed(const PlainStep& step, Count new_tokens) const {
    Count tokens = settings_.enable_prefix_caching ? new_tokens : 0;
    for (const PrefillChunk& chunk : step.prefills) {
      tokens += chunk.new_tokens;
    }
    return is_trtllm() ? !std::ranges::all_of(running_, &PlainRequest::is_decoding)
                       : settings_.max_prefill_tokens > 0 && !step.prefills.empty() &&
                             tokens >= settings_.max_prefill_tokens;
  }

  void schedule_waiting(PlainStep& step, Count& budget, Time now) {
    while (first_in(waiting_) != nullptr && has_seat_for(*first_in(waiting_))) {
      PlainRequest& head = *first_in(waiting_);
      const Request& request = head.ending.request;
      const auto [shared, hit] = cache_.hit_tokens(request, head.known());
      head.shared_prefix = shared;
      const bool pulls = settings_.role == PoolRole::decode && !head.was_scheduled;
      const bool only_pulls = pulls && guards_pulls_;
      const PlainTable found = cache_.hit_table(request, hit, only_pulls ? head.known() : hit);
      const Count offered = pulls && settings_.scheduler_rules.adopts_first_token ? 1 : budget;
      if (offered <= 0 || is_closed(step, head.known() - hit)) {
        return;
      }
      if (is_full_ || !has_room(head, found, step)) {
        is_full_ = true;
        return;
      }
      const Count computed = pulls ? head.known() - 1 : hit;
      const Count tokens = chunk_of(head, computed, offered);
      const Count padding = pulls ? 0 : padding_of(head, computed, step);
      const Count room = settings_.policy == "mixed" ? computed + tokens + padding : head.known();
      const Count with_kv = only_pulls ? head.known() : computed;
      const Count spare = cache_.free_count() - PlainCache::unused(found) -
                          (only_pulls ? kept_from_pulls(step) : 0);
      const KvRules& rules = settings_.kv_rules;
      const bool is_alone = step.prefills.empty() && step.decodes.decode_requests == 0;
      if (head.is_stuck || tokens == 0 || (tokens + padding > offered && !is_alone) ||
          cache_.is_pending(request, hit) ||
          cache_.missing(found, with_kv, room, false, !only_pulls) > spare ||
          (!rules.admits_on_first_chunk && !pulls &&
           cache_.missing(found, hit, head.known(), rules.caps_window_at_admission, false) >
               spare)) {
        return;
      }
      head.table = found;
      head.table.checkpoints = {kv_.groups.back().kind == KvGroup::Kind::full ? shared : 0};
      head.computed = computed;
      const Count loaded = cache_.use(found);
      step.decodes.loaded_tokens += pulls ? 0 : loaded;
      cache_.allocate(request, head.table, with_kv, room, !only_pulls);
      if (!std::exchange(head.was_scheduled, true)) {
        head.ending.queue_time = now - head.ready_at;
        head.ending.ttft_parts[ttft_part::queue] = pulls ? Time() : start_ - head.ready_at;
        head.ending.cached_tokens = pulls ? 0 : hit;
      }
      std::erase(waiting_, &head);
      if (pulls) {
        transfers_.emplace(now + plain_transfer_time(request.id), &head);
      } else {
        running_.push_back(&head);
        grant(head, tokens, step, budget, padding);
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
        if (request->is_decoding && !request->has_last_token() && request->lane == lane_) {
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
      preempt(*victim, victim->input(), true);
    }
  }

  void schedule_decodes(PlainStep& step, Count& budget) {
    if (keeps_reserve()) {
      sglang_retract();
    }
    budget = std::max(budget, decoding_in(lane_) * (1 + drafts_));
    schedule_running(step, budget);
    decode_steps_ += step.decodes.decode_requests > 0 ? 1 : 0;
  }

  void schedule_prefill_first(PlainStep& step, Time now, bool sits_out) {
    Count budget = settings_.max_num_batched_tokens;
    const bool mixes = settings_.enable_mixed_chunk && !sits_out;
    if (mixes) {
      schedule_decodes(step, budget);
    }
    for (PlainRequest* request : running_) {
      if (!mixes && !request->is_decoding && budget > 0) {
        const Count tokens = chunk_of(*request, request->computed, budget);
        if (tokens == 0) {
          break;
        }
        grant(*request, tokens, step, budget);
      }
    }
    schedule_received(step, budget);
    if (!has_preempted_) {
      schedule_waiting(step, budget, now);
    }
    if (!mixes && !sits_out && step.prefills.empty()) {
      schedule_decodes(step, budget);
    }
  }

  const EngineSettings& settings_;
  const KvLayout& kv_;
  Count drafts_;
  bool as_tokens_;
  bool guards_pulls_;
  Count drafter_tokens_;
  bool continues_prompt_ = false;
  /// Who is in the step that was composed last.
  std::map<const PlainRequest*, Count> last_granted_;
  /// By the composition before which they are freed, with their tokens that stay cached.
  std::multimap<Count, std::pair<PlainRequest*, Count>> unfreed_;
  PlainResult& result_;
  PlainCache cache_;
  std::deque<PlainRequest*> waiting_;
  std::vector<PlainRequest*> running_;
  std::deque<PlainRequest*> received_;
  PlainTransfers transfers_;
  std::size_t lane_ = 0;
  std::vector<int> lane_decode_steps_;
  Time start_;
  bool took_turns_ = false;
  double share_ = caution() * 0.7;
  int decode_steps_ = 0;
  bool is_full_ = false;
  bool has_preempted_ = false;
  Count arrivals_ = 0;
  /// When each adapter that is there was last used.
  std::map<int, Count> on_gpu_;
  std::map<int, Count> on_cpu_;
  Count compositions_ = 0;
};

class PlainEngine {
 public:
  PlainEngine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
              Mishaps mishaps)
      : settings_(settings),
        plan_(plan),
        mishaps_(std::move(mishaps)),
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
      const bool is_free =
          settings_.scheduler_rules.sends_to_both_pools && settings_.role == PoolRole::decode;
      const Time delay = Time::from_ns(is_free ? 0 : plan_.front_end_delay_ns());
      front_end = std::max(front_end, request.sent_at) +
                  Time::from_ns(is_free ? 0 : plan_.front_end_ns(request.input_tokens)) - delay;
      all.push_back({{request},
                     front_end + delay,
                     settings_.role == PoolRole::prefill ? 1 : request.output_tokens});
      all.back().ending.ttft_parts[ttft_part::front_end] = front_end + delay - request.sent_at;
    }
    std::ranges::stable_sort(all, {}, &PlainRequest::ready_at);
    for (std::size_t next = 0;;) {
      Time now = next < all.size() ? all[next].ready_at : Time::infinity();
      for (const PlainScheduler& rank : ranks_) {
        now = std::min(now, rank.next_transfer_end());
      }
      now = mishaps_.aborts.empty() ? now : std::min(now, mishaps_.aborts.begin()->first);
      now = in_flight_.empty() ? now : in_flight_.front().end;
      const bool only_launched = in_flight_.size() == 1 && is_launching_ && launched_at_ < now;
      now = only_launched ? launched_at_ : now;
      if (!now.is_finite()) {
        break;
      }
      is_launching_ = false;
      abort_until(now, all);
      end_step_and_transfers(now, !in_flight_.empty() && !only_launched);
      const auto has_arrival = [&] { return next < all.size() && all[next].ready_at <= now; };
      const auto unblock = [&](PlainScheduler& rank) { return rank.unblock(now); };
      bool looks = decode_steps_in_a_row_ % settings_.scheduler_recv_interval == 0;
      do {
        while (looks && has_arrival()) {
          take_in(all[next++]);
        }
        if (ranks_.size() == 1) {
          deal();
        }
        start_steps(now);
        looks = true;
      } while (in_flight_.empty() && (has_arrival() || std::ranges::any_of(ranks_, unblock)));
    }
    if (!std::ranges::all_of(ranks_, &PlainScheduler::is_clean)) {
      throw std::logic_error("the plain engine lost a request or a block");
    }
    return result_;
  }

 private:
  struct InFlight {
    /// When the scheduler sees its tokens.
    Time end;
    std::size_t lane = 0;
    /// By rank.
    std::vector<PlainStep> parts;
    Time computed_at;
  };

  void take_in(PlainRequest& request) {
    if (const auto rank = request.ending.request.rank; rank && !request.is_aborted) {
      ranks_[*rank].enqueue(request);
    } else if (!request.is_aborted) {
      without_rank_.push_back(&request);
    }
  }

  void abort_until(Time now, std::deque<PlainRequest>& all) {
    auto& aborts = mishaps_.aborts;
    for (; !aborts.empty() && aborts.begin()->first <= now; aborts.erase(aborts.begin())) {
      const Time at = aborts.begin()->first;
      const std::uint64_t id = aborts.begin()->second;
      for (PlainScheduler& rank : ranks_) {
        rank.end_transfers(at, true);
      }
      if (result_.endings[id].at > Time()) {
        continue;
      }
      PlainRequest& request = *std::ranges::find(
          all, id, [](const PlainRequest& one) { return one.ending.request.id; });
      request.is_aborted = true;
      result_.endings[id] = {
          at,
          {.request = request.ending.request,
           .outcome = Outcome::timed_out,
           .generated_tokens = static_cast<std::int32_t>(request.known() - request.input())}};
      std::erase(without_rank_, &request);
      for (PlainScheduler& rank : ranks_) {
        rank.abort(request);
      }
    }
  }

  void deal() {
    const Count count = std::ssize(ranks_);
    Count most = 1 << 30;
    if (settings_.scheduler_rules.ranks_share_queue && count > 1) {
      Count all = std::ssize(without_rank_);
      most = 0;
      for (const PlainScheduler& rank : ranks_) {
        all += rank.requests();
        most = std::max(most, rank.requests());
      }
      most = std::min(std::max(most, (all + count - 1) / count), settings_.max_num_seqs);
    }
    for (; !without_rank_.empty(); without_rank_.pop_front()) {
      const auto rank = std::ranges::min_element(ranks_, {}, [&](const PlainScheduler& one) {
        const Count steps_away = (&one - ranks_.data() + count - dealt_ % count) % count;
        return std::pair(one.requests() >= most,
                         settings_.load_balance_method == "round_robin" ? steps_away : one.load());
      });
      if (rank->requests() >= most) {
        return;
      }
      ++dealt_;
      rank->enqueue(*without_rank_.front());
    }
  }

  void end_step_and_transfers(Time now, bool ends_step) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      ranks_[rank].end_transfers(now, true);
      if (ends_step) {
        ranks_[rank].finish(in_flight_.front().parts[rank], in_flight_.front().computed_at, now);
      }
      ranks_[rank].end_transfers(now, false);
    }
    if (ends_step) {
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
    if (settings_.async_scheduling && !in_flight_.empty() && !is_launching_) {
      start_step(now, in_flight_.front().lane, in_flight_.front().end);
    }
  }

  /// The step is composed at `now`, and cannot start before `start`.
  bool start_step(Time now, std::size_t lane, Time start) {
    deal();
    const bool others_go_on = settings_.scheduler_rules.adoption_takes_a_step &&
                              settings_.role == PoolRole::decode && ranks_.size() > 1 &&
                              std::ranges::any_of(ranks_, [&](const PlainScheduler& rank) {
                                return rank.decoding_in(lane) > 0 && !rank.can_adopt();
                              });
    const bool has_stages = stage_free_at_.size() > 1;
    std::vector<PlainStep> parts;
    Count tokens = 0;
    for (PlainScheduler& rank : ranks_) {
      const PlainStep& part =
          parts.emplace_back(rank.compose(now, has_stages ? now : start, lane, others_go_on));
      tokens += part.decodes.decode_requests * (1 + settings_.speculative.num_speculative_tokens);
      for (const PrefillChunk& chunk : part.prefills) {
        tokens += chunk.new_tokens;
      }
    }
    if (tokens == 0) {
      return false;
    }
    // The ranks that only decode count as one, with the most of everything.
    std::vector<BatchView> views(1);
    Count most_prompt_tokens = 0;
    for (const PlainStep& part : parts) {
      BatchView& view = part.prefills.empty() ? views[0] : views.emplace_back(part.decodes);
      view.prefills = part.prefills;
      if (now >= mishaps_.slow_from &&
          &parts[mishaps_.slow_rank.value_or(&part - parts.data())] == &part) {
        view.slowdown = 1.5;
      }
      for (const auto field : {&AdapterWork::adapters, &AdapterWork::tokens,
                               &AdapterWork::gpu_loads, &AdapterWork::disk_loads}) {
        view.lora.*field = std::max(view.lora.*field, part.decodes.lora.*field);
      }
      for (const auto field :
           {&BatchView::decode_requests, &BatchView::decode_context_tokens,
            &BatchView::decode_window_tokens, &BatchView::decode_requests_in_window}) {
        view.*field = std::max(view.*field, part.decodes.*field);
      }
      Count prompt_tokens = 0;
      for (const PrefillChunk& chunk : part.prefills) {
        prompt_tokens += chunk.new_tokens;
      }
      most_prompt_tokens = std::max(most_prompt_tokens, prompt_tokens);
    }
    BatchView slowest;
    CostTally its_cost;
    Count longest_ns = 0;
    for (BatchView& view : views) {
      view.group_tokens = parts.size() > 1 ? tokens : 0;
      CostTally cost;
      const bool is_empty =
          view.prefills.empty() && view.decode_requests == 0 && view.slowdown == 1;
      if (const Count ns = is_empty ? 0 : plan_.price_ns(view, cost); ns > longest_ns) {
        std::tie(slowest, its_cost, longest_ns) = std::tie(view, cost, ns);
      }
    }
    plan_.price_ns(slowest, result_.cost);
    const Time end = end_of(its_cost.ns_by_term, longest_ns, start);
    in_flight_.push_back({end, lane, parts, end});
    decode_steps_in_a_row_ = most_prompt_tokens > 0 ? 0 : decode_steps_in_a_row_ + 1;
    if (settings_.scheduler_rules.launches_in_scheduler_thread && settings_.async_scheduling &&
        !has_stages && most_prompt_tokens > plan_.law().max_prefill_graph_tokens) {
      is_launching_ = true;
      launched_at_ =
          now + std::min(Time::from_ns(longest_ns), Time::from_seconds(plan_.law().eager_launch_s));
      in_flight_.front().end = std::max(in_flight_.front().end, launched_at_);
    }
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
  Mishaps mishaps_;
  PlainResult result_;
  std::vector<PlainScheduler> ranks_;
  std::vector<Time> stage_free_at_;
  std::deque<InFlight> in_flight_;
  std::deque<PlainRequest*> without_rank_;
  Count dealt_ = 0;
  Count decode_steps_in_a_row_ = 0;
  /// Whether the scheduler's thread is busy, and until when.
  bool is_launching_ = false;
  Time launched_at_;
  /// The one that was freed last is used first.
  std::vector<std::size_t> free_lanes_;
};

}  // namespace

PlainResult run_plain_engine(const EngineSettings& settings, const KvLayout& kv,
                             const PricePlan& plan, const std::vector<Request>& requests,
                             const Mishaps& mishaps) {
  return PlainEngine(settings, kv, plan, mishaps).run(requests);
}

}  // namespace orrery::test
