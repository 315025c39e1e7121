#include "orrery/real_engine.hpp"

#include <doctest/doctest.h>

#include <list>

#include "orrery/conform.hpp"
#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

/// An engine with endless memory that waits for each step. Up to `seats` requests run, each with
/// its whole prompt in its first step. With that many seats and room to spare, vLLM does the same.
class ToyLoop {
 public:
  ToyLoop(const std::string& rank, std::int64_t seats)
      : role_(parse_document(rank, "rank").at("settings").at("role").text()), seats_(seats) {}

  sdk::RankTurn operator()(const sdk::RankOrder& order) {
    sdk::RankTurn turn;
    for (const sdk::RankOrder::Arrival& one : order.arrivals) {
      jobs_.push_back({one.id, one.input_tokens, one.output_tokens, role_ == "decode"});
      if (role_ == "decode") {
        turn.pulls.emplace_back(one.id, one.input_tokens);
      }
    }
    for (Job& job : jobs_) {
      job.awaits_kv = job.awaits_kv && std::ranges::count(order.ended_transfers, job.id) == 0;
    }
    jobs_.remove_if([&](const Job& job) { return std::ranges::count(order.aborts, job.id) > 0; });
    for (Job& job : jobs_) {
      if (!job.awaits_kv && std::ssize(turn.tokens) < seats_) {
        schedule(job, turn);
      }
    }
    jobs_.remove_if([](const Job& job) { return job.produced == job.output_tokens; });
    turn.waited = turn.has_work = !turn.tokens.empty();
    turn.running = std::ssize(turn.tokens) - std::ssize(turn.finished);
    turn.waiting = std::ssize(jobs_) - turn.running;
    return turn;
  }

 private:
  struct Job {
    std::uint64_t id = 0;
    std::int64_t input_tokens = 0;
    std::int64_t output_tokens = 0;
    bool awaits_kv = false;
    std::int64_t produced = 0;
  };

  void schedule(Job& job, sdk::RankTurn& turn) const {
    if (job.produced > 0) {
      turn.decode_contexts.push_back(job.input_tokens + job.produced);
    } else {
      const std::int64_t has_kv = role_ == "decode" ? job.input_tokens - 1 : 0;
      turn.prefills.emplace_back(job.input_tokens - has_kv, has_kv);
      turn.started.emplace_back(job.id, 0);
    }
    turn.tokens.push_back(job.id);
    if (++job.produced == job.output_tokens) {
      turn.finished.push_back(job.id);
    }
  }

  std::string role_;
  std::int64_t seats_;
  std::list<Job> jobs_;
};

sdk::JobOptions with_toy_engine(std::int64_t seats, std::size_t threads = 1) {
  sdk::JobOptions options{.threads = threads};
  options.extensions.real_engines["vllm"] = {
      [] { return std::string("0.36.1"); },
      [seats](const std::string& rank) { return ToyLoop(rank, seats); }};
  return options;
}

/// `$` stands for the keys that make the modelled scheduler do as the toy does.
sdk::TopologyInput toy_topology(std::string rest, const std::string& traffic = "") {
  for (std::size_t at = rest.find('$'); at != std::string::npos; at = rest.find('$')) {
    rest.replace(at, 1,
                 "async_scheduling: false, max_num_batched_tokens: 65536, max_model_len: 9000");
  }
  return {.text =
              "model: qwen3-30b-a3b\nmachine: h200-sxm\ntraffic: {requests: 60, rate: 40, "
              "input_tokens: {mean: 500, cv: 0.5}, output_tokens: {mean: 30, cv: 0.5}" +
              traffic + "}\n" + rest};
}

TEST_CASE("a real scheduler that does as the model does gives the same steps and requests") {
  for (const char* pools : {
           "engines: {main: {replicas: 2, $}}\nrouter: {policy: least-outstanding}",
           "engines: {main: {data_parallel_size: 4, enable_expert_parallel: true, $}}",
           "engines: {p: {role: prefill, $}, d: {role: decode, $}}",
           "engines: {p: {role: prefill, data_parallel_size: 2, $},\n"
           "  d: {role: decode, data_parallel_size: 2, $}}",
           "engines: {a: {scheduler: real, data_parallel_size: 2, leaves_at: 0.7s, $}, b: {}}",
           "engines: {main: {replicas: 2, data_parallel_size: 2, $}}\n"
           "failures: [{replica: main-0, at: 0.5s, returns_at: 0.9s},\n"
           "  {replica: main-1, rank: 1, at: 0.2s, slowdown: 2}]",
       }) {
    for (const char* traffic : {"", ", timeout: 300ms, retries: 1"}) {
      const sdk::ConformResult result = sdk::conform({toy_topology(pools, traffic)},
                                                     with_toy_engine(1000, *traffic == 0 ? 2 : 1));
      CHECK_MESSAGE(result.identical(), std::string(pools), std::string(traffic), "\n",
                    result.text);
      CHECK(result.requests == 60);
      CHECK(result.steps > 30);
    }
  }
}

TEST_CASE("conform names the first step at which the schedulers part") {
  const ScratchFolder folder;
  // The second request comes during the first one's prompt, and the toy has no seat for it.
  const std::string trace = folder.write(
      "trace.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n0,4000,3\n0.02,100,1\n");
  sdk::TopologyInput topology = toy_topology("engines: {main: {$}}");
  topology.set = {"traffic={trace: '" + trace + "'}"};
  const sdk::ConformResult result = sdk::conform({topology}, with_toy_engine(1));
  const sdk::Parting parting = result.parting.value();
  CHECK(parting.replica == "main-0");
  CHECK(parting.step == 2);
  CHECK(parting.shared.at(0).prefill_tokens == 4000);
  CHECK(parting.modelled.value().prefill_tokens == 100);
  CHECK(parting.real.value().prefill_tokens == 0);
  CHECK(result.steps == 4);
  CHECK(result.differing_requests == std::vector<std::uint64_t>{0, 1});
  CHECK(result.text.starts_with("The schedulers part at step 2 of main-0."));
}

TEST_CASE("requests that a real scheduler would keep for ever fail") {
  const sdk::ConformResult result =
      sdk::conform({toy_topology("engines: {main: {$}}")}, with_toy_engine(0));
  CHECK(result.steps == 0);
  CHECK(result.differing_requests.size() == 60);
}

TEST_CASE("a real scheduler is refused where it cannot run") {
  const auto refusal = [](const std::string& keys, const sdk::JobOptions& options) {
    return refusal_of(
        [&] { sdk::conform({toy_topology("engines: {main: {" + keys + "}}")}, options); });
  };
  const sdk::JobOptions toy = with_toy_engine(1);
  CHECK(refusal("", {}).find("needs Orrery's Python package") != std::string::npos);
  CHECK(refusal("engine: trtllm", toy).find("real scheduler of trtllm") != std::string::npos);
  CHECK(refusal("engine_version: '0.19'", toy).find("0.36.1 is installed") != std::string::npos);
  CHECK(refusal("pipeline_parallel_size: 2", toy).find("cannot be above 1") != std::string::npos);
}

}  // namespace
}  // namespace orrery::test
