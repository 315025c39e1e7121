// Whole topologies and placements, drawn from seeds. ORRERY_SOAK=FIRST-LAST chooses the seeds.

#include <doctest/doctest.h>

#include <set>

#include "tests/cluster/simulated.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/program.hpp"
#include "tests/support/seed_range.hpp"

namespace orrery::test {
namespace {

constexpr std::int64_t soak_requests = 40;

class DrawnTopology {
 public:
  explicit DrawnTopology(std::uint64_t seed) : dice_(seed) {
    model_ = dice_.one_of({"llama-3.1-8b", "llama-3.1-8b", "qwen3-30b-a3b", "gpt-oss-20b"});
    yaml =
        fmt::format("seed: {}\nmodel: {}\nmachine: h100-sxm\nslo: {{ttft: 100ms}}\n", seed, model_);
    has_lora_ = dice_.one_in(4);
    has_second_model = dice_.one_in(4);
    draw_traffic();
    yaml += fmt::format("router: {{policy: {}, signal_delay: {}, dp_aware: {}{}}}\nengines:\n",
                        dice_.one_of({"round-robin", "least-outstanding", "random", "power-of-two",
                                      "sticky", "prefix-aware", "lora-aware"}),
                        dice_.one_of({"1us", "1ms", "200ms"}), dice_.one_in(3),
                        dice_.one_in(4) ? ", max_outstanding: 9" : "");
    is_split = dice_.one_in(2);
    loses_work = dice_.one_in(2);
    if (is_split) {
      draw_pool("in", "role: prefill");
      draw_pool("out", "role: decode");
    } else {
      draw_pool("main", "");
    }
    if (dice_.one_in(2)) {
      const char* const role = dice_.one_of({"role: prefill, ", "role: decode, "});
      draw_pool(
          "extra",
          fmt::format("{}{}", is_split ? role : "",
                      dice_.one_of({"machine: h200-sxm", "joins_at: 100ms", "leaves_at: 300ms"})));
    }
    if (has_second_model) {
      draw_pool("other", "model: qwen3-8b");
    }
    yaml += "failures: [" + (loses_work ? failures_ : "") + slowdowns_ + "]\n";
  }

  /// One or two more hosts, which share the LPs at random.
  std::string draw_hosts() {
    std::array<std::string, 3> shares;
    for (const std::string& lp : lps_) {
      shares[dice_.between(0, 2)] += lp + ", ";
    }
    return fmt::format(
        "hosts: [{{name: a, lps: [{}]}}, {{name: b, lps: [{}]}}, "
        "{{name: c, lps: [{}]}}]\n",
        shares[0], shares[1], shares[2]);
  }

  bool has_windows() const { return model_ == "gpt-oss-20b"; }

  std::string yaml;
  bool is_split = false;
  bool loses_work = false;
  bool has_second_model = false;
  bool has_timeouts = false;

 private:
  std::string draw_class_keys() {
    std::string keys = fmt::format(
        "{}, input_tokens: {{mean: 150, cv: 1}}, output_tokens: {{min: 1, max: 40}}, priority: {}",
        dice_.one_of(
            {"rate: 40", "rate: inf", "concurrency: 7", "rate: {0s: 0, 300ms: 90, 1s: 9}"}),
        dice_.between(-1, 1));
    keys += dice_.one_of({"", ", prefix_tokens: 100, prefixes: 3"});
    keys += dice_.one_of({"", "", ", turns: {min: 1, max: 4}, think_time: 20ms",
                          ", turns: 3, think_time: {mean: 30ms, cv: 1}"});
    keys += dice_.one_of({"", "", ", retries: 2", ", retries: 1, retry_backoff: 30ms"});
    keys += has_lora_ ? dice_.one_of({"", ", adapters: 5"}) : "";
    if (dice_.one_in(3)) {
      has_timeouts = true;
      keys += fmt::format(", timeout: {}us", dice_.between(1000, dice_.one_of({40'000, 400'000})));
    }
    return keys;
  }

  void draw_traffic() {
    std::string keys = draw_class_keys();
    if (has_second_model || dice_.one_in(2)) {
      keys = fmt::format("classes: {{a: {{{}}}, b: {{slo: {{e2el: 200ms}}, {}}}", keys,
                         draw_class_keys());
      keys += has_second_model ? ", c: {model: qwen3-8b, " + draw_class_keys() + "}}" : "}";
    }
    const bool has_warmup = keys.find("rate: inf") == std::string::npos && dice_.one_in(2);
    yaml += fmt::format("traffic: {{requests: {}, warmup: {}, {}}}\n", soak_requests,
                        has_warmup ? "100ms" : "0s", keys);
  }

  void draw_outages(const std::string& replica, std::int64_t from_ms) {
    for (std::int64_t at_ms = from_ms; dice_.one_in(2);) {
      at_ms += dice_.between(0, 400);
      failures_ += fmt::format("{{replica: {}, at: {}ms, requests: {}", replica, at_ms,
                               dice_.one_of({"retry", "retry", "fail"}));
      if (dice_.one_in(3)) {
        failures_ += "}, ";
        return;
      }
      failures_ += fmt::format(", returns_at: {}ms}}, ", at_ms += dice_.one_of({1, 50, 200}));
    }
  }

  /// Only what the real engine starts with.
  std::string draw_engine_keys(std::int64_t stages, bool is_dense, bool suits_sglang) {
    const std::string engine =
        has_lora_ ? "vllm"
                  : dice_.one_of({"vllm", "vllm", "atom", suits_sglang ? "sglang" : "vllm"});
    const bool is_sglang_pipeline = engine == "sglang" && stages > 1;
    std::string keys = fmt::format("engine: {}, pipeline_parallel_size: {}, async_scheduling: {}, ",
                                   engine, stages, !is_sglang_pipeline && dice_.one_in(2));
    if (engine == "vllm") {
      keys += fmt::format("engine_version: '{}', ", dice_.one_of({"0.18", "0.19", "0.28"}));
    }
    if (engine != "atom" && dice_.one_in(2)) {
      keys += "scheduling_policy: priority, ";
    }
    if (has_lora_) {
      keys += fmt::format("enable_lora: true, max_loras: {}, ", dice_.between(1, 3));
    }
    if (!is_sglang_pipeline && dice_.one_in(3)) {
      keys += "speculative: {num_speculative_tokens: 3, acceptance_length: 2.4}, ";
    }
    if (engine != "sglang" && dice_.one_in(3)) {
      keys += "long_prefill_token_threshold: 48, ";
    }
    if ((engine != "atom" || stages == 1) && dice_.one_in(3)) {
      keys += is_dense && stages > 2 ? ""
              : is_dense             ? "data_parallel_size: 2, "
                                     : "data_parallel_size: 2, enable_expert_parallel: true, ";
    }
    return keys;
  }

  void draw_pool(const std::string& name, const std::string& own_keys) {
    const std::int64_t replicas = dice_.between(1, 3);
    const std::int64_t stages = dice_.one_in(3) ? dice_.between(2, 3) : 1;
    const std::int64_t block_size = dice_.one_of({5, 16, 32});
    std::string keys = fmt::format(
        "replicas: {}, tensor_parallel_size: {}, max_model_len: 1500, max_num_seqs: {}, "
        "max_num_batched_tokens: {}, block_size: {}, num_gpu_blocks_override: {}, {}",
        replicas, dice_.one_of({1, 2}), dice_.one_of({3, 32}), dice_.one_of({160, 2080}),
        block_size, dice_.one_of({600, 1200, 20000}) / block_size,
        dice_.one_of({"", "enable_prefix_caching: false, ", "kv_offloading_size: 1, "}));
    keys +=
        draw_engine_keys(stages, model_ == "llama-3.1-8b" || name == "other",
                         !is_split || name == "in" || name == "other" ||
                             (stages == 1 && keys.find("kv_offloading_size") == std::string::npos));
    if (dice_.one_in(3)) {
      keys +=
          "autoscale: {max_replicas: 4, target_outstanding: 2, period: 100ms, startup_delay: 50ms, "
          "scale_down_delay: 100ms}, ";
    }
    for (std::int64_t replica = 0; replica < replicas; ++replica) {
      draw_outages(fmt::format("{}-{}", name, replica), name == "extra" ? 100 : 0);
      if (dice_.one_in(4)) {
        slowdowns_ += fmt::format("{{replica: {}-{}, at: {}ms, slowdown: 2.5{}}}, ", name, replica,
                                  dice_.between(100, 400),
                                  dice_.one_of({"", ", rank: 0", ", returns_at: 500ms"}));
      }
    }
    yaml += fmt::format("  {}: {{{}{}}}\n", name, keys, own_keys);
    for (std::int64_t lp = 0; lp < replicas * stages; ++lp) {
      lps_.push_back(fmt::format("{}-{}", name, lp / stages) +
                     (lp % stages > 0 ? fmt::format(".stage-{}", lp % stages) : ""));
    }
  }

  Dice dice_;
  std::string model_;
  std::vector<std::string> lps_;
  bool has_lora_ = false;
  std::string failures_;
  std::string slowdowns_;
};

/// `counted` and `retries` are from the records.
void check_counts(const Simulated& run, std::int64_t counted, std::int64_t retries) {
  REQUIRE(run.number("completed") + run.number("failed") == static_cast<double>(counted));
  REQUIRE(run.number("warmup_requests") == static_cast<double>(soak_requests - counted));
  REQUIRE(run.number("retries") == static_cast<double>(retries));
  const std::vector<Node>& classes = run.summary.at("classes").children();
  for (const char* const key :
       {"completed", "failed", "retries", "total_output_tokens", "wasted_output_tokens"}) {
    double sum = 0;
    for (const Node& each : classes) {
      sum += number_at(each, key);
    }
    REQUIRE((classes.empty() || sum == run.number(key)));
  }
}

void check_conservation(const Simulated& run, const DrawnTopology& drawn) {
  std::vector<int> endings(soak_requests);
  std::int64_t transfers = 0;
  std::set<LpId> of_second_model;
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  std::int64_t counted = 0;
  std::int64_t retries = 0;
  bool has_stuck = false;
  const bool fails_running_requests = drawn.yaml.find("engine: sglang") != std::string::npos ||
                                      drawn.yaml.find("engine: atom") != std::string::npos;
  for (const RequestRecord& record : run.records) {
    ++endings.at(record.ending.request.id);
    counted += record.ending.request.is_warmup ? 0 : 1;
    retries += record.ending.request.is_warmup ? 0 : record.attempts - 1;
    has_stuck = has_stuck || (record.ending.outcome == Outcome::exceeds_kv_cache &&
                              (drawn.has_windows() || fails_running_requests));
    if (record.ending.outcome == Outcome::completed) {
      if (drawn.has_second_model && record.ending.request.traffic_class == 2) {
        of_second_model.insert(record.replica);
      } else {
        transfers += drawn.is_split ? 1 : 0;
      }
      inputs += record.ending.request.input_tokens;
      outputs += record.ending.request.output_tokens;
      REQUIRE(record.ending.queue_time < *record.ttft);
      REQUIRE(*record.ttft <= *record.e2el);
    }
  }
  REQUIRE(endings == std::vector(soak_requests, 1));
  check_counts(run, counted, retries);
  REQUIRE(
      (drawn.has_timeouts || std::ranges::is_sorted(run.records, {}, &RequestRecord::ended_at)));
  // A request that is lost, stuck or given up may have had its transfer and some of its tokens.
  const bool wastes_work = drawn.loses_work || has_stuck || drawn.has_timeouts;
  std::int64_t wasted_transfers = -transfers;
  EngineTotals of_decoders;
  for (const auto& [replica, sample] : run.last_scrape.targets) {
    REQUIRE(sample->counts.running + sample->counts.waiting + sample->counts.used_blocks == 0);
    wasted_transfers += sample->counts.totals.transfers;
    if (!drawn.is_split || sample->counts.totals.transfers > 0 ||
        of_second_model.contains(replica)) {
      of_decoders.add(sample->counts.totals);
    }
  }
  REQUIRE((wastes_work && drawn.is_split ? wasted_transfers >= 0 : wasted_transfers == 0));
  const std::int64_t lost_inputs = of_decoders.prompt_tokens - inputs;
  const std::int64_t lost_outputs = of_decoders.generated_tokens - outputs;
  REQUIRE(std::min(lost_inputs, lost_outputs) >= 0);
  REQUIRE((wastes_work || lost_inputs + lost_outputs == 0));
}

void check_on_hosts(const Simulated& run, DrawnTopology& drawn) {
  const ScratchFolder folder;
  const std::string hosts = drawn.draw_hosts();
  CAPTURE(hosts);
  const Finished spread = run_orrery({"run", folder.write("t.yaml", drawn.yaml + hosts), "--json"});
  REQUIRE_MESSAGE(spread.out == to_json(run.summary), spread.err);
}

TEST_CASE("drawn topologies conserve requests, tokens and blocks, however they are run") {
  const SeedRange seeds("ORRERY_SOAK", 0, 199);
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    DrawnTopology drawn(seed);
    INFO("ORRERY_SOAK=", seed, " replays this topology:\n", drawn.yaml);
    const Simulated run = simulate(drawn.yaml + "metrics: {interval: 70ms}");
    check_conservation(run, drawn);
    // With no metrics, too.
    const std::size_t way = seed % 4;
    REQUIRE(fingerprint(way == 0 ? simulate(to_yaml(run.resolved))
                                 : simulate(drawn.yaml, way, way == 2)) == fingerprint(run));
    if (seed % 11 == 0) {
      check_on_hosts(run, drawn);
    }
  }
}

}  // namespace
}  // namespace orrery::test
