#include <doctest/doctest.h>

#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

Simulated run_pool(const std::string& keys,
                   const std::string& traffic = "requests: 1, concurrency: 1",
                   const std::string& fleet = small_fleet) {
  return simulate(
      fmt::format("{}engines: {{main: {{{}}}}}\ntraffic: {{{}}}\n", fleet, keys, traffic));
}

EngineSettings settings_in(const std::string& keys, const std::string& fleet = small_fleet) {
  return run_pool(keys, "requests: 1, concurrency: 1, output_tokens: 1", fleet)
      .deployment.pools[0]
      .settings;
}

double part_ms(const Simulated& run, const std::string& part) {
  return as_number(run.summary.at("ttft_breakdown_ms").at(part)).value();
}

double step_ms(const Pool& pool, const BatchView& batch) {
  CostTally unused;
  return static_cast<double>(pool.plan->price_ns(batch, unused)) / 1e6;
}

TEST_CASE("the newest releases are the defaults, and a resolved topology keeps its own") {
  const EngineSettings vllm = settings_in("");
  CHECK(vllm.engine_version == "0.36");
  CHECK(vllm.block_size == 64);
  CHECK(settings_in("engine_version: '0.33'").block_size == 16);
  CHECK(settings_in("engine: sglang").engine_version == "1.0");
  for (const auto& [given, preset] : {std::pair("0.4.9", "0.5"),
                                      {"0.5.9", "0.5"},
                                      {"v0.5.10.post1", "0.5.10"},
                                      {"0.5.23", "0.5.11"},
                                      {"1.0.1", "1.0"}}) {
    CHECK(settings_in(fmt::format("engine: sglang, engine_version: '{}'", given)).engine_version ==
          preset);
  }
  for (const char* const keys :
       {"engine_version: '0.19'", "engine: sglang, engine_version: 0.5.10",
        "engine: trtllm, speculative: {num_speculative_tokens: 3, acceptance_length: 2}"}) {
    const Simulated first = run_pool(keys);
    CHECK(simulate(to_yaml(first.resolved)).deployment.pools[0].settings ==
          first.deployment.pools[0].settings);
  }
}

TEST_CASE("defaults follow from a pool's drafts and its GPUs") {
  const std::string drafts = ", speculative: {num_speculative_tokens: 3, acceptance_length: 2}";
  const EngineSettings old = settings_in("engine: sglang, engine_version: 0.5.9" + drafts);
  CHECK(old.max_num_seqs == 48);
  CHECK_FALSE(old.async_scheduling);
  CHECK(settings_in("engine: sglang" + drafts).async_scheduling);
  CHECK(settings_in("engine: trtllm" + drafts).max_cudagraph_capture_size == 128 * 4);

  const auto exchange = [](const std::string& machine, const std::string& keys) {
    return settings_in("enable_expert_parallel: true, " + keys,
                       "model: qwen3-30b-a3b\nmachine: " + machine + "\n")
        .all2all_backend;
  };
  CHECK(exchange("b200", "data_parallel_size: 8, all2all_backend: auto") ==
        "flashinfer_nvlink_one_sided");
  CHECK(exchange("b200", "data_parallel_size: 16") == "allgather_reducescatter");
  CHECK(exchange("gb200", "data_parallel_size: 16") == "flashinfer_nvlink_one_sided");
  CHECK(exchange("h200-sxm", "data_parallel_size: 8") == "allgather_reducescatter");
}

TEST_CASE("an engine refuses the keys of another") {
  const auto refusal = [](const std::string& keys) { return refusal_of([&] { run_pool(keys); }); };
  CHECK_CONTAINS(refusal("scheduler_recv_interval: 10"), "is no setting of vLLM");
  CHECK_CONTAINS(refusal("engine: sglang, capacity_scheduler_policy: static_batch"),
                 "is no setting of SGLang");
  CHECK_CONTAINS(refusal("engine: trtllm, gpu_memory_utilization: 0.9"),
                 "Set kv_cache_free_gpu_memory_fraction");
}

TEST_CASE("each engine leaves its own part of the GPU free") {
  const auto memory = [](const std::string& keys) {
    return run_pool(keys).deployment.pools[0].memory;
  };
  const auto free_bytes = [](const MemoryPlan& plan) {
    return static_cast<double>(plan.capacity_bytes - plan.budget_bytes);
  };
  const MemoryPlan trtllm = memory("engine: trtllm, kv_cache_free_gpu_memory_fraction: 0.75");
  CHECK(static_cast<double>(trtllm.kv_bytes) == doctest::Approx(3 * free_bytes(trtllm)));
  const MemoryPlan vllm = memory("");
  CHECK(free_bytes(vllm) == doctest::Approx(0.75 * static_cast<double>(vllm.activations_bytes)));
  CHECK(free_bytes(memory("max_num_seqs: 8, max_num_batched_tokens: 512")) == 0x1p30);
  CHECK(memory("enforce_eager: true").cuda_graphs_bytes == 0);
  // One block more, which is never handed out.
  CHECK(memory("engine: sglang, max_total_tokens: 5000").kv_blocks == 5001);
}

TEST_CASE("TensorRT-LLM fails a prompt above its token budget, unless it may cut it") {
  const ScratchFolder folder;
  const std::string trace = trace_topology(folder, "0,8192,2\n0,8193,2\n");
  CHECK(to_yaml(simulate(trace + "engines: {e: {engine: trtllm}}").summary.at("failures")) ==
        "exceeds_max_num_batched_tokens: 1\n");
  CHECK(simulate(trace + "engines: {e: {engine: trtllm, enable_chunked_prefill: true}}")
            .number("completed") == 2);
}

TEST_CASE("stream_interval sends the first token at once, and the others in chunks") {
  const auto gaps_of = [](const std::string& keys) {
    const Simulated run = run_pool(keys, "requests: 1, concurrency: 1, output_tokens: 101");
    CHECK(part_ms(run, "prefill") ==
          doctest::Approx(
              step_ms(run.deployment.pools[0], {.prefills = std::vector{PrefillChunk{1024, 0}}})));
    return (run.number("mean_e2el_ms") - run.number("mean_ttft_ms")) / run.number("mean_itl_ms");
  };
  CHECK(gaps_of("stream_interval: 1") == doctest::Approx(100));
  CHECK(gaps_of("stream_interval: 30") == doctest::Approx(4));
  // 50 steps of two tokens. TensorRT-LLM counts the steps, and vLLM the tokens.
  const std::string drafts =
      "stream_interval: 10, speculative: {num_speculative_tokens: 1, acceptance_length: 2}";
  CHECK(gaps_of(drafts) == doctest::Approx(10));
  CHECK(gaps_of(drafts + ", engine: trtllm") == doctest::Approx(5));
}

TEST_CASE("SGLang sees a request only every scheduler_recv_interval decode steps") {
  const ScratchFolder folder;
  const auto steps_waited = [&](int interval) {
    const Simulated run = simulate(trace_topology(folder, "0,10,400\n0.1,10,1\n") +
                                   fmt::format("engines: {{e: {{engine: sglang, async_scheduling: "
                                               "false, scheduler_recv_interval: {}}}}}",
                                               interval));
    const RequestRecord& late = run.record_of(1);
    const Time seen_at = late.ending.first_token_at - late.ending.ttft_parts[ttft_part::prefill];
    return 1e3 * (seen_at - run.record_of(0).ending.first_token_at).seconds() /
           step_ms(run.deployment.pools[0], {1, 40});
  };
  CHECK(steps_waited(1) < 25);
  CHECK(steps_waited(60) == doctest::Approx(60).epsilon(0.01));
}

TEST_CASE("an overlapping scheduler hands a first token on only after its next eager launch") {
  const ScratchFolder folder;
  // The second prompt comes in while the first is being launched.
  const auto first_ttft = [&](const std::string& rows) {
    return simulate(trace_topology(folder, rows) +
                    "engines: {e: {engine: trtllm, api_server_count: 2}}");
  };
  const Simulated alone = first_ttft("0,16,1\n");
  const Pool& pool = alone.deployment.pools[0];
  const double launch_ms = 1e3 * pool.plan->law().eager_launch_s;
  const double prefill_ms = step_ms(pool, {.prefills = std::vector{PrefillChunk{16, 0}}});
  REQUIRE(launch_ms <= prefill_ms);
  const Simulated followed = first_ttft("0,16,1\n0.0001,16,1\n");
  CHECK(1e3 * followed.record_of(0).ending.ttft_parts[ttft_part::prefill].seconds() ==
        doctest::Approx(std::max(prefill_ms, 2 * launch_ms)));
}

Simulated run_split(const std::string& prefill, const std::string& decode,
                    const std::string& traffic) {
  return simulate(fmt::format(
      "{}engines: {{p: {{role: prefill, {}}}, d: {{role: decode, {}}}}}\ntraffic: {{{}}}\n",
      small_fleet, prefill, decode, traffic));
}

TEST_CASE(
    "only vLLM's decode pool computes the first token again, and SGLang's has tokenized already") {
  for (const std::string engine : {"vllm", "sglang", "trtllm"}) {
    CAPTURE(engine);
    const Simulated run = run_split("engine: " + engine, "engine: " + engine,
                                    "requests: 1, concurrency: 1, output_tokens: 5");
    const Pool& decode = *std::ranges::find(run.deployment.pools, "d", &Pool::name);
    const Pool& prefill = *std::ranges::find(run.deployment.pools, "p", &Pool::name);
    const double again_ms = step_ms(decode, {.prefills = std::vector{PrefillChunk{1, 1023}}});
    CHECK(part_ms(run, "decode_queue") == doctest::Approx(engine == "vllm" ? again_ms : 0));
    CHECK(run.number("engine_steps") == (engine == "vllm" ? 6 : 5));
    CHECK(part_ms(run, "front_end") ==
          doctest::Approx(1e-6 * static_cast<double>(
                                     prefill.plan->front_end_ns(1024) +
                                     (engine == "sglang" ? 0 : decode.plan->front_end_ns(1024)))));
    CHECK(part_ms(run, "kv_transfer") ==
          doctest::Approx(as_number(run.summary.at("kv_transfers").at("mean_ms")).value()));
    // Two hops to the prefill pool, two on to the decode pool, and one back.
    CHECK(part_ms(run, "router") == doctest::Approx(5e3 * decode.machine.router_relay_s));
  }
}

TEST_CASE("each data-parallel rank moves KV over links of its own") {
  const auto transfer_ms = [](int requests) {
    const std::string ranks =
        "data_parallel_size: 4, max_num_batched_tokens: 16384, engine: trtllm, api_server_count: 4";
    const Simulated run = run_split(
        ranks, ranks, fmt::format("requests: {0}, concurrency: {0}, input_tokens: 8000", requests));
    return part_ms(run, "kv_transfer");
  };
  CHECK(transfer_ms(4) == doctest::Approx(transfer_ms(1)));
}

TEST_CASE("the parts of TTFT add up to its mean exactly, on any threads") {
  const std::string topology = std::string(small_fleet) +
                               "engines: {p: {role: prefill, replicas: 2, engine: trtllm}, d: "
                               "{role: decode, replicas: 3, engine: trtllm, max_num_seqs: 4}}\n"
                               "traffic: {requests: 200, rate: 60, input_tokens: {min: 1, max: "
                               "3000}, output_tokens: {min: 1, max: 60}}\n";
  const Simulated run = simulate(topology);
  double forwards = 0;
  double backwards = 0;
  const auto parts = run.summary.at("ttft_breakdown_ms").children();
  for (std::size_t part = 0; part < parts.size(); ++part) {
    CHECK(as_number(parts[part]) > 0);
    forwards += as_number(parts[part]).value();
    backwards += as_number(parts[parts.size() - 1 - part]).value();
  }
  CHECK(forwards == run.number("mean_ttft_ms"));
  CHECK(backwards == forwards);
  CHECK(fingerprint(simulate(topology, 3, false)) == fingerprint(run));
}

TEST_CASE("a result names what limits the deployment") {
  const auto cause = [](const Simulated& run) {
    return run.summary.at("limit").at("cause").text();
  };
  const std::string crowd = "requests: 200, concurrency: 40";
  CHECK(cause(run_pool("", "requests: 50, rate: 1")) == "offered_load");
  CHECK(cause(run_pool("", "requests: 20, concurrency: 2")) == "step_time");
  CHECK(cause(run_pool("", "requests: 50, rate: 100, concurrency: 2")) == "concurrency_cap");
  CHECK(cause(run_pool("", crowd + ", output_tokens: 2, input_tokens: 8000")) == "token_budget");
  CHECK(cause(run_pool("replicas: 1",
                       "requests: 2000, concurrency: 500, input_tokens: 4, output_tokens: 1")) ==
        "front_end");
  for (const std::string engine : {"engine: vllm", "engine: sglang", "engine: trtllm"}) {
    CAPTURE(engine);
    const std::string small_cache = engine + ", max_total_tokens: 6000, max_model_len: 2000";
    const std::string few_seats = engine + ", max_num_seqs: 4";
    CHECK(cause(run_pool(small_cache, crowd)) == "kv_capacity");
    CHECK(cause(run_pool(few_seats, crowd)) == "seats");
    CHECK(cause(run_split(engine, engine, crowd + ", input_tokens: 8000, output_tokens: 8")) ==
          "prefill_pool");
    CHECK(cause(run_split(small_cache, few_seats, crowd)) == "decode_seats");
    CHECK(cause(run_split(engine, small_cache, crowd)) == "decode_kv_capacity");
  }
}

}  // namespace
}  // namespace orrery::test
