#include "jobs/plan/space/default_space.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/document.hpp"
#include "cluster/cluster.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

/// The candidates that a plan tries for one pool with these keys.
struct DefaultCandidates {
  DefaultCandidates(const std::string& model, const std::string& machine, const std::string& keys)
      : topology(parse_document(
            "{model: " + model + ", machine: " + machine + ", engines: {main: {" + keys + "}}}",
            "t.yaml")) {
    const Deployment deployment = Cluster(Node(topology).erase("engines"), options).deployment();
    choices = combinations(
        default_space(topology, {{"main", {deployment.model, deployment.machine}}}, false));
  }

  /// How many have every one of these values.
  std::int64_t with(const std::string& keys) const {
    const Node wanted = parse_document("{" + keys + "}", "wanted");
    return std::ranges::count_if(choices, [&](const Choice& choice) {
      const Node pool = with_choice(topology, choice).at("engines").at("main");
      return std::ranges::all_of(wanted.children(), [&](const Node& key) {
        return pool.find(key.key()) != nullptr && pool.at(key.key()).text() == key.text();
      });
    });
  }

  ClusterOptions options{.threads = 1, .binds_workers = false};
  Node topology;
  std::vector<Choice> choices;
};

TEST_CASE("a plan tries the choices of expert parallelism where they can matter") {
  const DefaultCandidates wide("deepseek-r1", "h200-sxm", "");
  CHECK(wide.with("tensor_parallel_size: 8, enable_expert_parallel: true") > 0);
  CHECK(wide.with("data_parallel_size: 32, all2all_backend: deepep_low_latency, "
                  "num_redundant_experts: 32, enable_dbo: true") > 0);
  CHECK(wide.with("data_parallel_size: 8, enable_eplb: true") == 0);
  CHECK(wide.choices.size() < 100);

  const DefaultCandidates rack("deepseek-r1", "gb200", "engine: trtllm");
  CHECK(rack.with("data_parallel_size: 64, enable_eplb: true") > 0);
  CHECK(rack.with("tensor_parallel_size: 8, expert_parallel_size: 4") > 0);
  CHECK(rack.with("enable_chunked_prefill: true") == std::ssize(rack.choices));

  CHECK(DefaultCandidates("qwen3-30b-a3b", "h100-sxm", "").with("data_parallel_size: 16") == 0);
  CHECK(
      DefaultCandidates("deepseek-r1", "h200-sxm", "enable_dbo: false").with("enable_dbo: true") ==
      0);
  // Four widths, three budgets and two counts of seats.
  CHECK(DefaultCandidates("llama-3.1-70b", "h100-sxm", "").choices.size() == 24);
}

TEST_CASE("a plan tries no choice for the experts that the engine refuses") {
  for (const auto& [engine, machine] : {std::pair("vllm", "h200-sxm"),
                                        {"vllm", "mi355x"},
                                        {"sglang", "gb300"},
                                        {"sglang", "h200-sxm"},
                                        {"sglang", "mi355x"},
                                        {"trtllm", "b200"},
                                        {"atom", "mi355x"}}) {
    const DefaultCandidates candidates(
        "deepseek-r1", machine,
        std::string("max_num_seqs: 64, max_num_batched_tokens: 512, engine: ") + engine);
    for (const Choice& choice : candidates.choices) {
      CHECK(refusal_of([&] {
              const Cluster cluster(with_choice(candidates.topology, choice), candidates.options);
            }) == "");
    }
  }
}

}  // namespace
}  // namespace orrery::test
