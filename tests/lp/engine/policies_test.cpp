#include <doctest/doctest.h>
#include <fmt/format.h>

#include <utility>

#include "lp/engine/ranks.hpp"
#include "tests/support/shipped_pool.hpp"

// Each case is worked by hand from the scheduler in its engine's source.

namespace orrery::test {
namespace {

/// The ranks of a pool with its engine's presets, one step at a time and with no clock.
class SteppedRanks {
 public:
  explicit SteppedRanks(const std::string& keys, std::int64_t usable_blocks = 100'000)
      : settings_(settings_of(keys)),
        kv_{.blocks = usable_blocks + 1, .groups = {{.block_tokens = settings_.block_size}}},
        ranks_(settings_, kv_) {}

  /// Adds requests, from their input and output lengths.
  SteppedRanks& add(std::initializer_list<std::pair<int, int>> lengths, std::int32_t priority = 0) {
    for (const auto& [input, output] : lengths) {
      Request request{sent_++, {}, input, output};
      request.priority = priority;
      Sequences arrivals;
      arrivals.emplace_back(RequestProgress{request}, Time());
      ranks_.enqueue(arrivals, {});
    }
    return *this;
  }

  /// Such as "d2 p60 | -": two decodes and a chunk of 60 tokens, beside a rank that is idle.
  std::string step() {
    ranks_.compose(0, {}, {}, pulls_);
    std::vector<std::string> parts;
    std::vector<RequestProgress> ended;
    for (const auto& rank : ranks_) {
      const Batch& batch = rank->batch();
      std::string part =
          batch.decodes.requests > 0 ? fmt::format(" d{}", batch.decodes.requests) : "";
      for (const PrefillChunk& chunk : batch.prefills) {
        part += fmt::format(" p{}", chunk.new_tokens);
      }
      parts.push_back(part.empty() ? "-" : part.substr(1));
      for (const auto sequence : batch.finishing) {
        rank->retire(sequence, ended);
      }
    }
    return fmt::format("{}", fmt::join(parts, " | "));
  }

  /// The steps without a prompt before the next that has one.
  int steps_until_prompt() {
    int steps = 0;
    while (steps < 1000 && step().find('p') == std::string::npos) {
      ++steps;
    }
    return steps;
  }

  /// Delivers the KV that was asked for. Returns for how many requests.
  std::size_t deliver() {
    for (const Pull& pull : pulls_) {
      ranks_.end_transfer(pull.attempt, {});
    }
    return std::exchange(pulls_, {}).size();
  }

  std::int64_t preemptions_in(int steps) {
    while (steps-- > 0) {
      step();
    }
    return ranks_.counts().totals.preemptions;
  }

 private:
  static EngineSettings settings_of(const std::string& keys) {
    const ShippedPool parts("qwen3-30b-a3b", "", "h200-sxm");
    Problems problems;
    Problems warnings;
    const Fields pool(parse_document("{" + keys + "}", "pool.yaml"), engine_keys(), "", problems);
    EngineSettings settings = resolve_engine_settings(
        pool, read_engine_presets(shipped_file("engines/" + pool.text("engine").value_or("vllm"))),
        parts.machine, parts.model, warnings);
    throw_if_any(problems);
    return settings;
  }

  EngineSettings settings_;
  KvLayout kv_;
  Ranks ranks_;
  std::vector<Pull> pulls_;
  std::uint64_t sent_ = 0;
};

TEST_CASE("TensorRT-LLM takes whole prompts in order, or cuts them where a block ends") {
  SteppedRanks whole("engine: trtllm, max_num_batched_tokens: 100");
  CHECK(whole.add({{60, 9}, {60, 9}, {30, 9}}).step() == "p60");
  CHECK(whole.step() == "d1 p60 p30");
  SteppedRanks cut("engine: trtllm, max_num_batched_tokens: 100, enable_chunked_prefill: true");
  CHECK(cut.add({{60, 9}, {60, 9}, {5, 9}}).step() == "p60 p32");
  CHECK(cut.step() == "d1 p28 p5");
}

TEST_CASE("TensorRT-LLM's capacity policies wait, evict, or let a batch end") {
  // Each request grows to 6 of 10 blocks.
  SteppedRanks safe("engine: trtllm", 10);
  CHECK(safe.add({{32, 160}, {32, 160}}).step() == "p32");
  CHECK(safe.steps_until_prompt() == 159);
  CHECK(safe.preemptions_in(200) == 0);

  SteppedRanks greedy("engine: trtllm, capacity_scheduler_policy: MAX_UTILIZATION", 10);
  CHECK(greedy.add({{32, 160}, {32, 160}}).step() == "p32 p32");
  CHECK(greedy.preemptions_in(200) == 1);

  SteppedRanks batched("engine: trtllm, capacity_scheduler_policy: static_batch");
  CHECK(batched.add({{32, 3}, {32, 20}}).step() == "p32 p32");
  CHECK(batched.add({{32, 3}}).steps_until_prompt() == 19);
}

TEST_CASE("a request waits for the first free rank in TensorRT-LLM, and for its own in SGLang") {
  const auto third_step = [](const std::string& engine) {
    SteppedRanks ranks("data_parallel_size: 2, max_num_seqs: 1, engine: " + engine);
    CHECK(ranks.add({{10, 50}, {10, 2}, {30, 5}}).step() == "p10 | p10");
    ranks.step();
    return ranks.step();
  };
  CHECK(third_step("trtllm") == "d1 | p30");
  CHECK(third_step("sglang") == "d1 | -");
}

/// The steps that prompts wait, if they come while each rank decodes one request.
int prompt_wait(const std::string& keys, std::initializer_list<std::pair<int, int>> prompts) {
  SteppedRanks ranks("data_parallel_size: 2, " + keys);
  CHECK(ranks.add({{10, 900}, {10, 900}}).step() == "p10 | p10");
  return ranks.add(prompts).steps_until_prompt();
}

TEST_CASE("ranks hold a prompt until each has one, or until a timeout") {
  for (const std::string engine : {"engine: trtllm", "engine: sglang"}) {
    CAPTURE(engine);
    CHECK(prompt_wait(engine, {{20, 1}}) == 0);
    CHECK(prompt_wait(engine + ", prefill_delay_steps: 5", {{20, 1}}) == 4);
    CHECK(prompt_wait(engine + ", prefill_delay_steps: 5", {{20, 1}, {20, 1}}) == 0);
  }
  CHECK(prompt_wait("engine: trtllm, prefill_delay_steps: 5, batch_wait_steps: 2",
                    {{20, 1}, {20, 1}}) == 2);
}

TEST_CASE("ATOM's ranks hold prompts until they fill a step, stop coming, or time out") {
  CHECK(prompt_wait("engine: atom", {{20, 1}}) == 200);
  CHECK(prompt_wait("engine: atom", {{20, 1}, {20, 1}}) == 10);
  CHECK(prompt_wait("engine: atom", {{15'000, 1}, {15'000, 1}}) == 0);
  CHECK(prompt_wait("engine: atom, prefill_delay_steps: 0", {{20, 1}}) == 0);
}

TEST_CASE("TensorRT-LLM's batch wait ends at its timeout, or with enough tokens") {
  const auto wait_of = [](int input_tokens) {
    SteppedRanks ranks(
        "engine: trtllm, max_num_batched_tokens: 100, batch_wait_steps: 3, "
        "batch_wait_max_tokens_ratio: 0.5");
    CHECK(ranks.add({{10, 900}}).step() == "p10");
    return ranks.add({{input_tokens, 1}}).steps_until_prompt();
  };
  CHECK(wait_of(48) == 3);
  CHECK(wait_of(49) == 0);
}

TEST_CASE("a rank of SGLang decodes beside one that prefills, unless it drafts") {
  const auto second_step = [](const std::string& keys) {
    SteppedRanks ranks("engine: sglang, data_parallel_size: 2" + keys);
    ranks.add({{10, 90}, {10, 90}}).step();
    return ranks.add({{20, 9}}).step();
  };
  CHECK(second_step("") == "p20 | d1");
  CHECK(second_step(", enable_mixed_chunk: true") == "d1 p20 | d1");
  CHECK(second_step(", speculative: {num_speculative_tokens: 2, acceptance_length: 2}") ==
        "p20 | -");
}

TEST_CASE("max_prefill_tokens closes a step of SGLang 0.5 to further prompts") {
  const auto first_step = [](const std::string& keys, int input_tokens) {
    return SteppedRanks("engine: sglang, engine_version: '0.5', max_prefill_tokens: 100" + keys)
        .add({{input_tokens, 9}, {40, 9}, {40, 9}, {40, 9}})
        .step();
  };
  CHECK(first_step("", 40) == "p40 p40");
  CHECK(first_step("", 500) == "p500");
  CHECK(first_step(", enable_prefix_caching: false", 40) == "p40 p40 p40");
}

TEST_CASE("without the radix cache, SGLang 0.5 admits whoever leaves before the cache is full") {
  const auto first_step = [](int second_output) {
    return SteppedRanks("engine: sglang, engine_version: '0.5', enable_prefix_caching: false", 1000)
        .add({{100, 700}, {200, second_output}})
        .step();
  };
  // Both grow until the second ends: 100 + 200 + 2 x (its output + 1) must stay below 1000.
  CHECK(first_step(348) == "p100 p200");
  CHECK(first_step(349) == "p100");
}

TEST_CASE("SGLang's token budget does not limit how many decode") {
  SteppedRanks ranks(
      "engine: sglang, role: decode, max_num_batched_tokens: 4, max_num_seqs: 8, "
      "speculative: {num_speculative_tokens: 3, acceptance_length: 2}");
  ranks.add({{10, 9}, {10, 9}, {10, 9}}).step();
  CHECK(ranks.deliver() == 3);
  CHECK(ranks.step() == "d3");
}

TEST_CASE("a decode pool asks for KV as far as its engine keeps room") {
  const auto asked = [](SteppedRanks& ranks) {
    ranks.add({{400, 9}, {400, 9}, {400, 9}, {400, 9}}).step();
    return ranks.deliver();
  };
  // Each takes its prompt and a reserve of 512.
  SteppedRanks sglang("engine: sglang, role: decode", 2000);
  CHECK(asked(sglang) == 2);
  CHECK(sglang.step() == "d2");
  // The batch size counts those in transfer, and the token budget those that decode.
  SteppedRanks trtllm("engine: trtllm, role: decode, max_num_seqs: 3, max_num_batched_tokens: 2");
  CHECK(asked(trtllm) == 3);
  CHECK(trtllm.step() == "d2");
  SteppedRanks vllm("role: decode");
  CHECK(asked(vllm) == 4);
  CHECK(vllm.step() == "p1 p1 p1 p1");
}

TEST_CASE("until SGLang 0.5.9, a rank that takes a request from prefill sits out a step") {
  const auto step_of = [](const std::string& release) {
    SteppedRanks ranks("engine: sglang, role: decode, data_parallel_size: 2, engine_version: " +
                       release);
    ranks.add({{10, 90}, {10, 90}}).step();
    ranks.deliver();
    CHECK(ranks.add({{10, 90}}).step() == "d1 | d1");
    ranks.deliver();
    return ranks.step();
  };
  CHECK(step_of("0.5.9") == "- | d1");
  CHECK(step_of("0.5.10.post1") == "d2 | d1");
}

TEST_CASE("each wait of ATOM's ranks counts its own ten steps in which no prompt comes") {
  SteppedRanks ranks("engine: atom, data_parallel_size: 2");
  ranks.add({{10, 900}, {10, 900}}).step();
  CHECK(ranks.add({{50, 1}, {50, 1}}).steps_until_prompt() == 10);
  CHECK(ranks.add({{20, 1}, {20, 1}}).steps_until_prompt() == 10);
}

TEST_CASE("vLLM gives later requests the budget of a chunk that it takes out of the step again") {
  SteppedRanks ranks(
      "engine_version: '0.18', scheduling_policy: priority, async_scheduling: false, "
      "max_num_seqs: 8, max_num_batched_tokens: 80, long_prefill_token_threshold: 32",
      9);
  CHECK(ranks.add({{128, 1}}, 1).step() == "p32");
  CHECK(ranks.add({{64, 1}, {64, 1}}).step() == "p32 p32 p16");
  // The first request takes the last two blocks of 16, and is then preempted for the second.
  CHECK(ranks.step() == "p32 p32");
}

}  // namespace
}  // namespace orrery::test
