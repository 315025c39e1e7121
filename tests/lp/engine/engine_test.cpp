#include <doctest/doctest.h>

#include <functional>
#include <map>

#include "base/document.hpp"
#include "lp/engine/connectors/kv_connector.hpp"
#include "lp/engine/executors/stage.hpp"
#include "lp/engine/modelled_engine.hpp"
#include "lp/roles.hpp"
#include "tests/lp/engine/plain_engine.hpp"
#include "tests/support/deployment.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

struct EngineRun {
  std::vector<TimedEnding> endings;
  EngineReport report;
  int wakes = 0;
  std::vector<Request> given_back;
  std::vector<std::int64_t> pulled_tokens;
};

/// Drives an engine as its LP does, and stands in for its later stages and for the other side of
/// its KV transfers. An ending is timed by the wake that finds it, so one that the engine slept
/// through comes out late.
class EngineHarness {
 public:
  EngineHarness(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
                Recorder* recorder = nullptr)
      : role_(settings.role), engine_(settings, kv, plan, recorder) {
    const std::vector<std::int64_t> layers(settings.pipeline_parallel_size, 8);
    for (std::size_t stage = 0; stage < layers.size(); ++stage) {
      stages_.emplace_back(layers, stage, plain_link_latency);
    }
  }

  EngineHarness& with(const Mishaps& mishaps) {
    for (const auto& abort : mishaps.aborts) {
      events_.emplace(abort.first, [id = abort.second, this](Time now) {
        if (const auto gone = engine_.abort(id, now)) {
          run_.endings[id] = {now,
                              {.request = gone->request,
                               .outcome = Outcome::timed_out,
                               .generated_tokens = gone->generated_tokens}};
        }
      });
    }
    if (mishaps.slow_from.is_finite()) {
      events_.emplace(mishaps.slow_from, [rank = mishaps.slow_rank, this](Time /*now*/) {
        engine_.slow_down(rank, 1.5);
      });
    }
    return *this;
  }

  /// An engine that streams composes every step.
  EngineHarness& step_by_step() {
    engine_.stream_tokens();
    return *this;
  }

  /// At `lost_at` the replica is lost. Those of its requests that it gives back have no ending.
  EngineRun run(const std::vector<Request>& requests, Time lost_at = Time::infinity()) {
    run_.endings.resize(requests.size());
    for (const Request& request : requests) {
      events_.emplace(request.sent_at, [&](Time now) {
        if (const auto rejection = engine_.submit({request}, now)) {
          run_.endings[request.id] = {now, {request, *rejection}};
        }
      });
    }
    for (Time now; (now = std::min(engine_.quiet_until(), next_event())) < lost_at;) {
      EngineNews news;
      if (next_event() == now) {
        engine_.advance_to(now - Time::from_ns(1), news);
        events_.extract(events_.begin()).mapped()(now);
      } else {
        engine_.advance_to(now, news);
        ++run_.wakes;
      }
      answer(news, now);
    }
    if (lost_at.is_finite()) {
      run_.given_back = engine_.abandon();
    }
    CHECK(engine_.counts({}).used_blocks == 0);
    run_.report = engine_.finish();
    return run_;
  }

 private:
  Time next_event() const { return events_.empty() ? Time::infinity() : events_.begin()->first; }

  void answer(const EngineNews& news, Time now) {
    for (const RequestProgress& ending : news.ended) {
      run_.endings[ending.request.id] = {now, ending};
      if (role_ == PoolRole::prefill && ending.outcome == Outcome::completed) {
        transfer(ending.request.id, false, now);
      }
    }
    for (const Pull& pull : news.pulls) {
      run_.pulled_tokens.push_back(pull.tokens);
      transfer(pull.attempt, plain_transfer_fails(pull.attempt), now);
    }
    for (const StageLaunch& launch : news.launches) {
      Time at = stages_[0].pass(launch.work, now, launch.on_host);
      for (Stage& stage : std::span(stages_).subspan(1)) {
        at = stage.pass(launch.work, at);
      }
      events_.emplace(at, [this](Time back) { engine_.on_step_back(back); });
    }
  }

  void transfer(std::uint64_t id, bool fails, Time from) {
    events_.emplace(from + plain_transfer_time(id), [=, this](Time now) {
      if (run_.endings[id].ending.outcome == Outcome::timed_out) {
        return;
      }
      if (fails) {
        run_.endings[id] = {now, {engine_.fail_transfer(id, now), Outcome::replica_lost}};
      } else {
        engine_.end_transfer(id, now);
      }
    });
  }

  PoolRole role_;
  ModelledEngine engine_;
  std::vector<Stage> stages_;
  std::multimap<Time, std::function<void(Time)>> events_;
  EngineRun run_;
};

EngineRun run_engine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
                     const std::vector<Request>& requests) {
  return EngineHarness(settings, kv, plan).run(requests);
}

const PricePlan& quick_prices() {
  static const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "");
  return *plan;
}

EngineSettings small_engine(const std::string& engine = "vllm") {
  static const std::map<std::string, std::string> policies{
      {"vllm", "mixed"},
      {"trtllm", "mixed-by-capacity"},
      {"atom", "prefill-first"},
      {"sglang", "prefill-first-with-reserve"}};
  return {.engine = engine,
          .max_num_seqs = 8,
          .max_num_batched_tokens = 64,
          .max_model_len = 4000,
          .block_size = 16,
          .enable_prefix_caching = true,
          .enable_chunked_prefill = true,
          .policy = policies.at(engine)};
}

/// Of a dense model, in blocks of 16 tokens.
KvLayout cache_of(std::int64_t blocks, std::int64_t cpu_blocks = 0) {
  return {.blocks = blocks, .groups = {{.block_tokens = 16}}, .cpu_blocks = cpu_blocks};
}

/// Requests that are all sent at 1 ns, from their input and output lengths.
std::vector<Request> at_once(std::initializer_list<std::pair<int, int>> lengths) {
  std::vector<Request> requests;
  for (const auto& [input, output] : lengths) {
    requests.push_back({requests.size(), Time::from_ns(1), input, output});
  }
  return requests;
}

Time step_time(std::int64_t decodes, std::int64_t context,
               const std::vector<PrefillChunk>& prefills = {}) {
  CostTally unused;
  return Time::from_ns(quick_prices().price_ns({decodes, context, prefills}, unused));
}

Time front_end_time(std::int64_t input_tokens) {
  return Time::from_ns(quick_prices().front_end_ns(input_tokens));
}

struct EngineCase {
  EngineSettings settings;
  KvLayout kv;
  std::vector<Request> requests;
};

/// A way down a small tree, so that requests share more or less of it.
Content draw_content(Dice& dice) {
  Content content;
  for (std::uint64_t key = 1; content.size() < 4 && !dice.one_in(6);) {
    // A key's last digits say how long the stretch before it was, so it always starts at one place.
    const std::int64_t length = dice.one_of({7, 16, 48});
    key = key * 3 + dice.between(0, 1);
    content.push_back({key << 20, (content.empty() ? 0 : content.back().end_token) + length});
    key = key * 50 + length;
  }
  return content;
}

void draw_parallelism(Dice& dice, EngineSettings& settings) {
  settings.pipeline_parallel_size = dice.one_of({1, 1, 1, 1, 2, 4});
  settings.role =
      dice.one_of({PoolRole::both, PoolRole::both, PoolRole::prefill, PoolRole::decode});
  settings.data_parallel_size = dice.one_of({1, 1, 1, 1, 3});
  if (dice.one_in(4)) {
    settings.speculative = {3, dice.one_of({1.0, 2.5, 4.0})};
    settings.max_num_batched_tokens = std::max<std::int64_t>(4, settings.max_num_batched_tokens);
  }
}

/// Any mixture of the rules and the kinds of layer that vLLM's releases have.
void draw_hybrid_cache(Dice& dice, EngineSettings& settings, KvLayout& kv) {
  for (bool KvRules::*rule :
       {&KvRules::keeps_window_for_steps_in_flight, &KvRules::admits_on_first_chunk,
        &KvRules::caps_window_at_admission, &KvRules::reuses_partial_blocks_first,
        &KvRules::drafts_drop_last_hit_block, &KvRules::saves_state_after_shared_prefix}) {
    settings.kv_rules.*rule = dice.one_in(2);
  }
  settings.kv_rules.keeps_duplicate_blocks = true;
  // These came together. The plain engine does not have them for a pipeline.
  if (settings.pipeline_parallel_size == 1 && dice.one_in(2)) {
    SchedulerRules& rules = settings.scheduler_rules;
    rules.lifts_threshold_when_alone = rules.schedules_drafts_as_tokens =
        rules.guards_pulled_blocks = true;
    settings.kv_rules.caches_only_checkpoints = settings.kv_rules.drafts_match_next_token =
        settings.kv_rules.reuses_partial_blocks_first = true;
    settings.kv_rules.drafts_drop_last_hit_block = false;
    settings.speculative.method =
        settings.speculative.num_speculative_tokens > 0 && dice.one_in(3) ? "draft_model" : "";
  }
  const KvGroup full = kv.groups[0];
  if (kv.window_tokens > 0) {
    const bool is_chunked = full.block_tokens <= 50 && dice.one_in(4);
    kv.window_tokens = is_chunked ? 2 * full.block_tokens * dice.between(1, 3) : kv.window_tokens;
    kv.groups.assign(dice.between(1, 3),
                     {is_chunked ? KvGroup::Kind::chunked : KvGroup::Kind::window,
                      full.block_tokens, kv.window_tokens, full.lookahead_tokens});
    kv.groups.insert(kv.groups.end(), dice.between(is_chunked ? 1 : 0, 2),
                     {.block_tokens = full.block_tokens * dice.between(1, 2),
                      .lookahead_tokens = full.lookahead_tokens});
  } else if (kv.state_blocks == 0 && settings.enable_prefix_caching &&
             settings.enable_chunked_prefill && full.block_tokens > 4 &&
             full.block_tokens <= settings.max_num_batched_tokens && dice.one_in(2)) {
    kv.groups.insert(kv.groups.begin(), 2, {KvGroup::Kind::state, full.block_tokens});
  }
}

/// The rules and keys in which the engines' schedulers differ.
void draw_scheduling(Dice& dice, EngineSettings& settings) {
  SchedulerRules& rules = settings.scheduler_rules;
  settings.stream_interval = dice.one_of({1, 1, 2, 7});
  settings.load_balance_method = dice.one_of({"round_robin", "least_requests", "least_tokens"});
  rules.streams_by_steps = dice.one_in(2);
  rules.weighs_waiting_fourfold = dice.one_in(2);
  rules.adopts_first_token = settings.engine != "vllm";
  rules.launches_in_scheduler_thread = settings.engine != "vllm" && !dice.one_in(3);
  if (settings.engine == "trtllm") {
    rules.rejects_prompts_over_budget = rules.cuts_chunks_at_blocks = rules.ranks_share_queue =
        true;
    settings.long_prefill_token_threshold = 0;
    settings.capacity_scheduler_policy =
        dice.one_of({"guaranteed_no_evict", "max_utilization", "static_batch"});
  } else if (settings.engine == "sglang") {
    rules.sends_to_both_pools = true;
    rules.adoption_takes_a_step = dice.one_in(2);
    settings.scheduler_recv_interval = dice.one_of({1, 1, 5});
    settings.max_prefill_tokens = dice.one_of({0, 0, 40});
    settings.enable_mixed_chunk = dice.one_in(4);
    settings.num_reserved_decode_tokens = dice.one_of({0, 32});
    if (settings.data_parallel_size > 1 && settings.role != PoolRole::decode) {
      settings.speculative = {};
    }
  }
}

EngineCase draw_engine_case(std::uint64_t seed) {
  Dice dice(seed);
  EngineCase drawn{
      small_engine(dice.one_of({"vllm", "vllm", "sglang", "sglang", "atom", "trtllm"}))};
  EngineSettings& settings = drawn.settings;
  settings.max_model_len = 260;
  settings.block_size = dice.one_of({1, 3, 16, 16, 50, 1000});
  settings.max_num_seqs = dice.one_of({1, 3, 8, 20});
  settings.async_scheduling = dice.one_in(2);
  settings.enable_prefix_caching = !dice.one_in(4);
  settings.enable_chunked_prefill = !dice.one_in(4);
  settings.max_num_batched_tokens = !settings.enable_chunked_prefill && settings.engine == "vllm"
                                        ? settings.max_model_len
                                        : dice.between(settings.max_num_seqs, 150);
  settings.api_server_count = dice.one_of({1, 1, 3});
  if (dice.one_in(3)) {
    settings.long_prefill_token_threshold = settings.block_size * dice.between(1, 8);
  }
  draw_parallelism(dice, settings);
  draw_scheduling(dice, settings);
  drawn.kv = {.groups = {{.block_tokens = std::min<std::int64_t>(settings.block_size, 263),
                          .lookahead_tokens = settings.speculative.num_speculative_tokens}},
              .window_tokens = dice.one_in(3) ? dice.between(2, 120) : 0,
              .state_blocks = dice.one_in(8) ? 2 : 0};
  if (settings.engine == "vllm") {
    draw_hybrid_cache(dice, settings, drawn.kv);
  }
  drawn.kv.blocks =
      dice.between(2, 4) + drawn.kv.blocks_for(200) * dice.one_of({3, 5, 8, 12, 80}) / 4;
  drawn.kv.cpu_blocks = dice.one_of({0, 0, 1, 3}) * drawn.kv.blocks / 2;
  const bool shares = dice.one_in(2);
  const std::int64_t longest_gap_ns = dice.one_of({0, 5'000'000, 100'000'000, 900'000'000});
  Time now = Time::from_ns(1);
  // SGLang runs out of room only once its reserve has decayed, which takes hundreds of steps.
  for (std::uint64_t id = 0; id < (settings.engine == "sglang" ? 100 : 30); ++id) {
    now = now + Time::from_ns(dice.one_in(4) ? 0 : dice.between(0, longest_gap_ns));
    drawn.requests.push_back({id, now, dice.between(0, dice.one_of({20, 120})),
                              dice.between(0, dice.one_of({3, 40, 170}))});
    drawn.requests.back().content = shares ? draw_content(dice) : Content();
  }
  return drawn;
}

TEST_CASE("the fast-forwarding engine agrees with a step-by-step one to the nanosecond") {
  // This model's prices depend on the window sums too.
  const auto windowed_plan = plan_for("gpt-oss-20b", "h100-sxm", "async_scheduling: false");
  // It has no graph for a step with a prompt.
  const auto eager_plan = plan_for("llama-3.1-8b", "h100-sxm", "enforce_eager: true");
  std::map<std::string, std::int64_t> preemptions;
  EngineTotals totals;
  int stuck_cases = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    const EngineCase drawn = draw_engine_case(seed);
    INFO(to_yaml(to_document(drawn.settings)));
    const PricePlan& plan = drawn.kv.window_tokens > 0        ? *windowed_plan
                            : drawn.settings.engine == "vllm" ? quick_prices()
                                                              : *eager_plan;
    const PlainResult plain = run_plain_engine(drawn.settings, drawn.kv, plan, drawn.requests);
    const EngineRun fast = run_engine(drawn.settings, drawn.kv, plan, drawn.requests);
    const auto ours = std::ranges::mismatch(fast.endings, plain.endings).in1;
    const auto theirs = plain.endings.begin() + (ours - fast.endings.begin());
    REQUIRE_MESSAGE(ours == fast.endings.end(), "request ", ours->ending.request.id, " ends at ",
                    ours->at.ns(), " and ", theirs->at.ns(), ", with its first token at ",
                    ours->ending.first_token_at.ns(), " and ", theirs->ending.first_token_at.ns());
    REQUIRE(fast.report.cost == plain.cost);
    REQUIRE(fast.report.steps == plain.cost.steps());
    Distribution gaps;
    for (const Time gap : plain.token_gaps) {
      gaps.add(gap);
    }
    REQUIRE(fast.report.itl.first.buckets() == gaps.buckets());
    REQUIRE(fast.report.itl.first.mean_ms().value_or(0) ==
            doctest::Approx(gaps.mean_ms().value_or(0)).epsilon(1e-12));
    preemptions[drawn.settings.engine] += fast.report.totals.preemptions;
    totals.add(fast.report.totals);
    std::int64_t output_tokens = 0;
    for (const TimedEnding& timed : fast.endings) {
      output_tokens += timed.ending.outcome != Outcome::completed ? 0
                       : drawn.settings.role == PoolRole::prefill
                           ? 1
                           : timed.ending.request.output_tokens;
    }
    // One that got stuck may have produced some.
    const bool has_stuck = std::ranges::any_of(fast.endings, [](const TimedEnding& timed) {
      return timed.at > timed.ending.request.sent_at &&
             timed.ending.outcome == Outcome::exceeds_kv_cache;
    });
    stuck_cases += has_stuck ? 1 : 0;
    REQUIRE((has_stuck || fast.report.totals.generated_tokens == output_tokens));
  }
  for (const char* const engine : {"vllm", "sglang", "atom", "trtllm"}) {
    CHECK_MESSAGE(preemptions[engine] > 30, std::string(engine));
  }
  CHECK(stuck_cases > 0);
  CHECK(totals.hit_tokens > 30'000);
  CHECK(totals.cpu_hit_tokens > 3'000);
}

/// Adds priorities and adapters where they are vLLM's, and to any engine aborts and a slow rank.
Mishaps draw_shared_platform(std::uint64_t seed, EngineCase& drawn) {
  Dice dice(~seed);
  EngineSettings& settings = drawn.settings;
  if (settings.engine == "vllm") {
    settings.scheduling_policy = dice.one_of({"priority", "priority", "fcfs"});
    settings.scheduler_rules.own_victim_ends_step = dice.one_in(3);
    settings.enable_lora = dice.one_in(2);
    settings.max_loras = dice.between(1, 3);
    settings.max_cpu_loras = settings.max_loras + dice.between(0, 2);
  }
  const std::int64_t last_rank = settings.data_parallel_size - 1;
  const bool picks_ranks = last_rank > 0 && dice.one_in(2);
  const bool aborts = dice.one_in(2);
  Mishaps mishaps;
  for (Request& request : drawn.requests) {
    request.priority = static_cast<std::int32_t>(dice.between(-1, 2));
    request.adapter = static_cast<std::uint16_t>(settings.enable_lora ? dice.between(0, 6) : 0);
    if (picks_ranks) {
      request.rank = dice.between(0, last_rank);
    }
    if (aborts && dice.one_in(3)) {
      const std::int64_t most_ns = dice.one_of({2'000'000, 50'000'000, 900'000'000});
      mishaps.aborts.emplace(request.sent_at + Time::from_ns(dice.between(1, most_ns)), request.id);
    }
  }
  if (dice.one_in(3)) {
    mishaps.slow_from = Time::from_ns(dice.between(1, 900'000'000));
    mishaps.slow_rank = dice.one_in(2) ? std::optional(last_rank) : std::nullopt;
  }
  return mishaps;
}

TEST_CASE("the two engines also agree with priorities, adapters, aborts and slow ranks") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "enable_lora: true");
  EngineTotals totals;
  std::int64_t aborted = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    EngineCase drawn = draw_engine_case(seed);
    if (drawn.settings.engine != "vllm" && seed > 300) {
      continue;
    }
    const Mishaps mishaps = draw_shared_platform(seed, drawn);
    INFO(to_yaml(to_document(drawn.settings)));
    const PlainResult plain =
        run_plain_engine(drawn.settings, drawn.kv, *plan, drawn.requests, mishaps);
    const EngineRun fast =
        EngineHarness(drawn.settings, drawn.kv, *plan).with(mishaps).run(drawn.requests);
    for (std::size_t id = 0; id < fast.endings.size(); ++id) {
      REQUIRE_MESSAGE(fast.endings[id] == plain.endings[id], "request ", id, " ends at ",
                      fast.endings[id].at.ns(), " and ", plain.endings[id].at.ns());
      aborted += fast.endings[id].ending.outcome == Outcome::timed_out ? 1 : 0;
    }
    REQUIRE(fast.report.cost == plain.cost);
    // The engine times a token when it composes the step, so also one that an abort then drops.
    REQUIRE((!mishaps.aborts.empty() ||
             fast.report.itl.first.moments().count == plain.token_gaps.size()));
    totals.add(fast.report.totals);
  }
  CHECK(aborted > 1000);
  CHECK(totals.preemptions > 1000);
  CHECK(totals.adapter_disk_loads > 1000);
  CHECK(totals.adapter_gpu_loads > totals.adapter_disk_loads + 300);
}

/// Turns a case of SGLang into one of its release 1.0, and gives one of ATOM all its rules.
void use_real_rules(std::uint64_t seed, EngineSettings& settings) {
  KvRules& kv = settings.kv_rules;
  SchedulerRules& rules = settings.scheduler_rules;
  kv.shares_blocks_within_step = false;
  if (settings.engine == "atom") {
    kv.keeps_duplicate_blocks = kv.hides_older_duplicates = kv.reuses_partial_blocks_first = true;
    rules.defers_output = rules.resumes_after_prompt = rules.launches_in_scheduler_thread = true;
    return;
  }
  kv.keeps_radix_tree = rules.projects_decodes = seed % 4 > 0;
  settings.scheduling_policy = seed % 3 == 0 ? "priority" : "fcfs";
  settings.priority_preemption_threshold = seed % 2;
  settings.long_prefill_token_threshold = 0;
  settings.max_num_batched_tokens = std::max(settings.max_num_batched_tokens, settings.block_size);
  if (settings.role == PoolRole::both && seed % 5 == 0) {
    settings.speculative = {3, 2.5};
  }
}

void check_same_totals(const EngineRun& fast, const EngineRun& slow) {
  for (std::size_t index = 0; index < EngineTotals::fields.size(); ++index) {
    const auto field = EngineTotals::fields[index];
    REQUIRE_MESSAGE(fast.report.totals.*field == slow.report.totals.*field, "total ", index);
  }
}

// The plain engine does not have these rules. tests/conformance holds them to the real engines.
TEST_CASE("SGLang and ATOM end every request once, the same with and without fast-forwarding") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "enforce_eager: true");
  EngineTotals totals;
  for (std::uint64_t seed = 0; seed < 900; ++seed) {
    CAPTURE(seed);
    EngineCase drawn = draw_engine_case(seed);
    EngineSettings& settings = drawn.settings;
    if (settings.engine != "sglang" && settings.engine != "atom") {
      continue;
    }
    const Mishaps mishaps = draw_shared_platform(seed, drawn);
    use_real_rules(seed, settings);
    INFO(to_yaml(to_document(settings)));
    const EngineRun fast =
        EngineHarness(settings, drawn.kv, *plan).with(mishaps).run(drawn.requests);
    const EngineRun slow =
        EngineHarness(settings, drawn.kv, *plan).step_by_step().with(mishaps).run(drawn.requests);
    for (std::size_t id = 0; id < fast.endings.size(); ++id) {
      REQUIRE_MESSAGE(fast.endings[id].at >= drawn.requests[id].sent_at, "request ", id);
      REQUIRE_MESSAGE(fast.endings[id] == slow.endings[id], "request ", id);
    }
    REQUIRE(fast.report.cost == slow.report.cost);
    check_same_totals(fast, slow);
    totals.add(fast.report.totals);
  }
  CHECK(totals.preemptions > 300);
  CHECK(totals.hit_tokens > 10'000);
}

TEST_CASE("an engine counts and records the same with and without fast-forwarding") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "");
  std::int64_t saved_wakes = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    EngineCase drawn = draw_engine_case(seed);
    EngineSettings& settings = drawn.settings;
    settings.prefill_delay_steps = settings.engine != "vllm" && seed % 2 == 0 ? 7 : 0;
    INFO(to_yaml(to_document(settings)));
    Recorder fast_recorder(false);
    Recorder slow_recorder(false);
    const EngineRun fast =
        EngineHarness(settings, drawn.kv, *plan, &fast_recorder).run(drawn.requests);
    const EngineRun slow =
        EngineHarness(settings, drawn.kv, *plan, &slow_recorder).step_by_step().run(drawn.requests);
    REQUIRE(fast.endings == slow.endings);
    REQUIRE(fast.report.cost == slow.report.cost);
    check_same_totals(fast, slow);
    for (std::size_t index = 0; index < histogram::count; ++index) {
      REQUIRE(fast.report.sample->histograms[index].counts ==
              slow.report.sample->histograms[index].counts);
      REQUIRE(fast.report.sample->histograms[index].sum ==
              slow.report.sample->histograms[index].sum);
    }
    saved_wakes += slow.wakes - fast.wakes;
  }
  CHECK(saved_wakes > 10'000);
}

TEST_CASE("a more urgent request passes those that wait, and the least urgent is preempted") {
  EngineSettings settings = small_engine();
  settings.scheduling_policy = "priority";
  settings.max_num_seqs = 1;
  std::vector<Request> requests = at_once({{16, 9}, {16, 9}, {16, 9}, {16, 9}});
  requests[0].priority = 5;
  requests[3].priority = -1;
  const std::vector<TimedEnding> queued =
      run_engine(settings, cache_of(100), quick_prices(), requests).endings;
  // The first has its seat before the others are through the front end, and keeps it.
  CHECK(queued[0].at < queued[3].at);
  CHECK(queued[3].at < queued[1].at);
  CHECK(queued[1].at < queued[2].at);

  // Each grows to 7 of 9 usable blocks. Without priorities the later one would give way.
  settings.max_num_seqs = 2;
  requests = at_once({{16, 90}, {16, 90}});
  requests[0].priority = 1;
  const std::vector<TimedEnding> crowded =
      run_engine(settings, cache_of(10), quick_prices(), requests).endings;
  CHECK(crowded[0].ending.preemptions == 1);
  CHECK(crowded[1].ending.preemptions == 0);
}

TEST_CASE("a request whose adapter has no slot is passed over, and shares no cache with others") {
  EngineSettings settings = small_engine();
  settings.enable_lora = true;
  std::vector<Request> requests = at_once({{40, 50}, {40, 1}, {40, 1}, {40, 1}});
  for (const auto& [id, adapter] : {std::pair(0, 1), {1, 2}, {2, 1}, {3, 0}}) {
    requests[id].adapter = static_cast<std::uint16_t>(adapter);
    requests[id].content = {{7, 40}};
  }
  const EngineRun run = run_engine(settings, cache_of(100), quick_prices(), requests);
  CHECK(run.endings[1].at == run.endings[0].at + step_time(0, 0, {{40, 0}}));
  CHECK(run.endings[2].at < run.endings[0].at);
  CHECK(run.endings[3].at < run.endings[0].at);
  CHECK(run.endings[2].ending.cached_tokens == 32);
  CHECK(run.endings[3].ending.cached_tokens == 0);
  CHECK(run.report.totals.adapter_disk_loads == 2);
}

TEST_CASE("an engine that is lost has done what the plain one had, and gives back all the rest") {
  std::size_t given_back = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    const EngineCase drawn = draw_engine_case(seed);
    const PlainResult plain =
        run_plain_engine(drawn.settings, drawn.kv, quick_prices(), drawn.requests);
    const Time lost_at =
        Time::from_ns(std::ranges::max(plain.endings, {}, &TimedEnding::at).at.ns() / 2);
    const EngineRun lost =
        EngineHarness(drawn.settings, drawn.kv, quick_prices()).run(drawn.requests, lost_at);
    std::vector<Request> unfinished;
    for (const Request& request : drawn.requests) {
      if (plain.endings[request.id].at < lost_at) {
        REQUIRE(lost.endings[request.id] == plain.endings[request.id]);
      } else if (request.sent_at < lost_at) {
        unfinished.push_back(request);
      }
    }
    REQUIRE(lost.given_back == unfinished);
    given_back += unfinished.size();
  }
  CHECK(given_back > 300);
}

TEST_CASE("with long_prefill_token_threshold, a short prompt does not wait for a long one") {
  EngineSettings settings = small_engine();
  settings.long_prefill_token_threshold = 20;
  settings.api_server_count = 2;
  // Both leave the front end at once. Without the threshold the first would take whole steps.
  const Time ready = Time::from_ns(1) + front_end_time(300);
  const std::vector<Request> requests{{0, Time::from_ns(1), 300, 1},
                                      {1, ready - front_end_time(30), 30, 1}};
  CHECK(run_engine(settings, cache_of(100), quick_prices(), requests).endings[1].at ==
        ready + step_time(0, 0, {{20, 0}, {20, 0}}) + step_time(0, 0, {{20, 20}, {10, 20}}));
}

TEST_CASE("each lane of a pipeline gains the declared acceptance length") {
  EngineSettings settings = small_engine();
  settings.speculative = {3, 2.5};
  settings.pipeline_parallel_size = 2;
  settings.api_server_count = 2;
  // Each prompt fills a step, so the two decode in steps that take turns.
  const EngineRun run =
      run_engine(settings, cache_of(100), quick_prices(), at_once({{64, 101}, {64, 101}}));
  CHECK(run.report.steps == 2 * (1 + 40));
}

TEST_CASE(
    "a prompt is chunked, its last chunk yields a token, and N outputs take N - 1 more steps") {
  const EngineRun run =
      run_engine(small_engine(), cache_of(100), quick_prices(), at_once({{100, 3}}));
  const Time first_token = Time::from_ns(1) + front_end_time(100) + step_time(0, 0, {{64, 0}}) +
                           step_time(0, 0, {{36, 64}});
  CHECK(run.endings[0].ending.first_token_at == first_token);
  CHECK(run.endings[0].at == first_token + step_time(1, 101) + step_time(1, 102));
  CHECK(run.report.steps == 4);
}

TEST_CASE("a request that arrives during a step joins the next, or under async the one after") {
  const Time second_step = Time::from_ns(1) + front_end_time(10) + step_time(0, 0, {{10, 0}});
  const Time third_step = second_step + step_time(1, 11);
  const std::vector<Request> requests{
      {0, Time::from_ns(1), 10, 9},
      {1, second_step + Time::from_ns(1) - front_end_time(20), 20, 1}};
  const auto first_token = [&](const std::string& engine, bool is_async) {
    EngineSettings settings = small_engine(engine);
    settings.async_scheduling = is_async;
    return run_engine(settings, cache_of(100), quick_prices(), requests).endings[1].at;
  };
  CHECK(first_token("vllm", false) == third_step + step_time(1, 12, {{20, 0}}));
  CHECK(first_token("vllm", true) == third_step + step_time(1, 12) + step_time(1, 13, {{20, 0}}));
  // A prefill-first engine stops the decoding request for it.
  CHECK(first_token("sglang", false) == third_step + step_time(0, 0, {{20, 0}}));
  CHECK(first_token("atom", false) == third_step + step_time(0, 0, {{20, 0}}));
}

TEST_CASE("a preempted request ends once, keeps its first token, and hits what is left of it") {
  // Five usable blocks of 16. The first request is ahead: it takes the fifth block for its 33rd
  // token, so the second, with 32 computed, preempts itself. Nobody takes its two blocks.
  const std::vector<Request> requests = at_once({{30, 15}, {30, 15}});
  EngineSettings settings = small_engine();
  const EngineRun run = run_engine(settings, cache_of(6), quick_prices(), requests);
  const RequestProgress& victim = run.endings[1].ending;
  CHECK(run.report.totals.preemptions == 1);
  CHECK(victim.preemptions == 1);
  CHECK(victim.cached_tokens == 0);
  CHECK(victim.first_token_at < run.endings[0].at);
  CHECK(run.report.itl.first.moments().count == 14 + 14);

  settings.enable_prefix_caching = false;
  const EngineRun recomputed = run_engine(settings, cache_of(6), quick_prices(), requests);
  CHECK(recomputed.endings[1].at - run.endings[1].at ==
        step_time(0, 0, {{33, 0}}) - step_time(0, 0, {{1, 32}}));
}

TEST_CASE("SGLang keeps room for output that vLLM and ATOM would preempt for") {
  // Each request grows to 7 of 9 usable blocks.
  const std::vector<Request> requests = at_once({{16, 90}, {16, 90}});
  const auto preemptions = [&](const std::string& engine) {
    return run_engine(small_engine(engine), cache_of(10), quick_prices(), requests)
        .report.totals.preemptions;
  };
  CHECK(preemptions("vllm") == 1);
  CHECK(preemptions("atom") == 1);
  CHECK(preemptions("sglang") == 0);
}

TEST_CASE("a request that can never be served is rejected, and the others go on") {
  // Four usable blocks hold 64 tokens, and the last token needs none.
  const EngineRun run =
      run_engine(small_engine(), cache_of(5), quick_prices(),
                 at_once({{65, 1}, {60, 6}, {60, 5}, {0, 5}, {5, 0}, {3999, 2}, {5, 1}}));
  const std::vector<Outcome> expected{Outcome::exceeds_kv_cache, Outcome::exceeds_kv_cache,
                                      Outcome::completed,        Outcome::no_tokens,
                                      Outcome::no_tokens,        Outcome::exceeds_max_model_len,
                                      Outcome::completed};
  for (std::size_t id = 0; id < expected.size(); ++id) {
    CHECK(run.endings[id].ending.outcome == expected[id]);
  }
  // The request with one output token adds no gap.
  CHECK(run.report.itl.first.moments().count == 4);
}

/// The tokens that each of these requests hits. They are sent a second apart.
std::vector<std::int64_t> hits_of(const KvLayout& kv,
                                  const std::vector<std::pair<int, Content>>& prompts) {
  std::vector<Request> requests;
  requests.reserve(prompts.size());
  for (const auto& [input, content] : prompts) {
    requests.push_back({requests.size(),
                        Time::from_seconds(1.0 + static_cast<double>(requests.size())), input, 1, 0,
                        content});
  }
  std::vector<std::int64_t> hits;
  for (const TimedEnding& timed :
       run_engine(small_engine(), kv, quick_prices(), requests).endings) {
    hits.push_back(timed.ending.cached_tokens);
  }
  return hits;
}

TEST_CASE("a hit is of whole blocks, stops at the first miss, and leaves a token to compute") {
  CHECK(hits_of(cache_of(100), {{64, {{1, 64}}},
                                {64, {{1, 64}}},
                                {65, {{1, 65}}},
                                {90, {{1, 40}, {2, 90}}},
                                {99, {{1, 40}, {2, 99}}},
                                {50, {{3, 50}}}}) ==
        std::vector<std::int64_t>{0, 48, 64, 32, 80, 0});
}

TEST_CASE("eviction takes a suffix before its prefix, and the CPU tier keeps what it takes") {
  // Of six usable blocks the first prompt takes four. The second takes the two that were never
  // used, and then the first prompt's last two.
  const std::vector<std::pair<int, Content>> prompts{
      {64, {{1, 64}}}, {64, {{2, 64}}}, {70, {{1, 70}}}};
  CHECK(hits_of(cache_of(7), prompts).back() == 32);
  CHECK(hits_of(cache_of(7, 1), prompts).back() == 48);
  CHECK(hits_of(cache_of(7, 2), prompts).back() == 64);
}

TEST_CASE("drafts cut the steps by the acceptance length, and tokens come in chunks") {
  EngineSettings settings = small_engine();
  settings.speculative = {3, 2.5};
  const EngineRun run = run_engine(settings, cache_of(100), quick_prices(), at_once({{10, 101}}));
  CHECK(run.report.steps == 1 + 40);
  CHECK(run.report.itl.first.moments().count == 40);
}

TEST_CASE("an engine that is lost gives its requests back, and starts again with a cold cache") {
  const EngineSettings settings = small_engine();
  const KvLayout kv = cache_of(100);
  ModelledEngine engine(settings, kv, quick_prices());
  EngineNews news;
  const Request request{0, {}, 40, 1000, 0, {{1, 40}}};
  engine.submit({request}, Time::from_ns(1));
  engine.advance_to(Time::from_seconds(0.1), news);
  CHECK(engine.abandon() == std::vector{request});
  CHECK(engine.quiet_until() == Time::infinity());
  engine.submit({request}, Time::from_seconds(1));
  engine.advance_to(Time::from_seconds(100), news);
  REQUIRE(news.ended.size() == 1);
  CHECK(news.ended[0].cached_tokens == 0);
}

TEST_CASE("engines that share buckets report each token gap once, and their own moments") {
  const EngineSettings settings = small_engine();
  const KvLayout kv = cache_of(100);
  const auto gaps_of_two = [&](Distribution* shared) {
    std::array engines{ModelledEngine(settings, kv, quick_prices(), nullptr, shared),
                       ModelledEngine(settings, kv, quick_prices(), nullptr, shared)};
    EngineNews news;
    engines[0].submit({{0, {}, 40, 11}}, Time());
    engines[1].submit({{1, {}, 900, 201}}, Time());
    engines[0].advance_to(Time::from_seconds(100), news);
    engines[1].advance_to(Time::from_seconds(0.1), news);
    Distribution gaps = engines[0].finish().itl.first;
    CHECK(gaps.moments().count == 10);
    engines[1].advance_to(Time::from_seconds(100), news);
    gaps.merge(engines[1].finish().itl.first);
    return gaps;
  };
  Distribution shared;
  const Distribution together = gaps_of_two(&shared);
  const Distribution apart = gaps_of_two(nullptr);
  CHECK(together.moments().count == 10 + 200);
  CHECK(together.buckets() == apart.buckets());
  CHECK(together.std_ms() == apart.std_ms());
}

TEST_CASE("a rank that has gone idle counts no more gaps for the class that it served") {
  EngineSettings settings = small_engine();
  settings.data_parallel_size = 2;
  std::vector<Request> requests = at_once({{10, 5}, {10, 50}});
  requests[0].traffic_class = 1;
  const EngineRun run = run_engine(settings, cache_of(100), quick_prices(), requests);
  CHECK(run.report.itl.others.at(cohort_of_class(1)).moments().count == 4);
  CHECK(run.report.itl.first.moments().count == 49);
}

TEST_CASE("an engine wakes far less often than it steps") {
  const EngineRun run =
      run_engine(small_engine(), cache_of(1000), quick_prices(), at_once({{10, 3000}}));
  CHECK(run.report.steps == 3000);
  CHECK(run.wakes < 30);
}

TEST_CASE("so does one with several ranks, of which some are idle, or with drafts") {
  EngineSettings settings = small_engine();
  settings.async_scheduling = settings.scheduler_rules.schedules_drafts_as_tokens = true;
  KvLayout kv = cache_of(1000);
  // After the prompt's step, 3,000 tokens are left.
  std::int64_t steps = 1 + 3000;
  SUBCASE("ranks") {
    settings.data_parallel_size = 4;
  }
  SUBCASE("drafts") {
    settings.speculative = {3, 2.5};
    kv.groups[0].lookahead_tokens = 3;
    // The last token is an accepted draft, so the request is in one step more.
    steps = 1 + 1200 + 1;
  }
  const EngineRun run = run_engine(settings, kv, quick_prices(), at_once({{10, 3001}}));
  CHECK(run.report.steps == steps);
  CHECK(run.wakes < 30);
}

TEST_CASE("an abort at the instant at which a prompt's step ends comes before its token") {
  const EngineSettings settings = small_engine();
  const KvLayout kv = cache_of(100);
  const auto first_token_if_aborted_at = [&](Time at) {
    ModelledEngine engine(settings, kv, quick_prices());
    EngineNews news;
    engine.submit({{0, {}, 40, 9}}, Time());
    engine.advance_to(at - Time::from_ns(1), news);
    return engine.abort(0, at).value().first_token_at;
  };
  const Time step_end = front_end_time(40) + step_time(0, 0, {{40, 0}});
  CHECK(first_token_if_aborted_at(step_end) == Time());
  CHECK(first_token_if_aborted_at(step_end + Time::from_ns(1)) == step_end);
}

TEST_CASE("slow GPUs are still slow when their lost engine has started again") {
  const EngineSettings settings = small_engine();
  const KvLayout kv = cache_of(100);
  ModelledEngine engine(settings, kv, quick_prices());
  engine.slow_down(std::nullopt, 2);
  engine.abandon();
  EngineNews news;
  engine.submit({{0, {}, 40, 1}}, Time());
  engine.advance_to(Time::from_seconds(1), news);
  const Time usual = step_time(0, 0, {{40, 0}});
  CHECK(news.ended.at(0).first_token_at == front_end_time(40) + usual + usual);
}

/// What a prefill replica sees of a run with one decode replica. It keeps the last timer.
struct PrefillContext : Context {
  PrefillContext() { network_ = &lps; }

  Random& random() override { return stream; }
  void send_at(Time /*arrival*/, Link /*link*/, const Payload& /*payload*/,
               Urgency /*urgency*/) override {}
  void set_timer(TimerId /*timer*/, Time at, Urgency /*urgency*/) override { timer_at = at; }
  void be_busy_until(Time /*time*/) override {}
  void end() override {}

  Network lps{{{"prefill", {"prefill"}}, {"decode", {"decode"}}},
              {{0, 1, std::string(channel_kind::transfer), Time()}}};
  Random stream{0, "prefill"};
  Time& clock = now_;
  Time timer_at;
};

TEST_CASE("the transfers that a loss cuts off no longer keep the sender's link busy") {
  // A block of 16 tokens takes a second.
  EnginePool pool{.settings = small_engine(), .kv = cache_of(100), .kv_transfer = {0, 1}};
  pool.kv.block_bytes = 1;
  ModelledEngine engine(pool.settings, pool.kv, quick_prices());
  const auto sender = make_kv_sender(pool, engine, 0);
  PrefillContext context;
  sender->on_transfer({Transfer::Phase::asked, 0, 160}, 1, context);
  CHECK(context.timer_at == Time::from_seconds(10));
  context.clock = Time::from_seconds(2);
  sender->on_loss(AfterLoss::retry, context);
  context.clock = Time::from_seconds(3);
  sender->on_transfer({Transfer::Phase::asked, 1, 16}, 1, context);
  CHECK(context.timer_at == Time::from_seconds(4));
}

TEST_CASE("in a pipeline, the last stage does all of the drafting") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm",
                             "speculative: {num_speculative_tokens: 3, acceptance_length: 2}");
  EngineSettings settings = small_engine();
  settings.speculative = {3, 2};
  settings.pipeline_parallel_size = 2;
  const KvLayout kv = cache_of(100);
  ModelledEngine engine(settings, kv, *plan);
  EngineNews news;
  engine.submit({{0, {}, 40, 9}}, Time());
  engine.advance_to(Time::from_seconds(1), news);
  const PrefillChunk prompt{40, 0};
  CostTally step;
  plan->price_ns({.prefills = {&prompt, 1}}, step);
  const ByTerm<std::int64_t>& ns = step.ns_by_term;
  REQUIRE(ns[term::draft] > 0);
  CHECK(news.launches.at(0).work.in_head.ns() ==
        ns[term::lm_head] + ns[term::sampling] + ns[term::draft]);
}

TEST_CASE("a decode pool asks for all the KV that is not on its GPUs, also what its CPU tier has") {
  EngineSettings settings = small_engine();
  settings.role = PoolRole::decode;
  // Of the first prompt's four blocks, the second leaves two on the GPU and one on the CPU.
  const std::vector<Request> requests{{0, Time::from_seconds(1), 64, 1, 0, {{1, 64}}},
                                      {1, Time::from_seconds(2), 64, 1, 0, {{2, 64}}},
                                      {2, Time::from_seconds(3), 70, 1, 0, {{1, 70}}}};
  CHECK(run_engine(settings, cache_of(7, 1), quick_prices(), requests).pulled_tokens ==
        std::vector<std::int64_t>{64, 64, 70 - 2 * 16});
}

TEST_CASE("a block table is steady only until a state that was saved in the output can go") {
  EngineSettings settings = small_engine();
  settings.kv_rules.caches_only_checkpoints = true;
  KvLayout layout = cache_of(100);
  layout.groups.insert(layout.groups.begin(), {KvGroup::Kind::state, 16});
  KvManager kv(settings, layout);
  const Request request{0, {}, 10, 90};
  BlockTable table;
  kv.admit(request, table, {}, 0, 10, true);
  kv.grow(request, table, 10, 17);
  // Room for a token and three drafts reaches into the third block.
  kv.slide(request, table, 31);
  kv.grow(request, table, 31, 35);
  // The state after 32 tokens replaces that after 16, so the step of the 33rd frees a block.
  CHECK(table.steady_until_tokens == 32);
  const std::int64_t free_before = kv.free_blocks();
  kv.slide(request, table, 32);
  CHECK(kv.free_blocks() == free_before + 1);
}

}  // namespace
}  // namespace orrery::test
