#include <doctest/doctest.h>
#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "jobs/plan/model_error.hpp"
#include "spec/evidence/weigh.hpp"
#include "spec/registry.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

using Level = sdk::EvidenceLevel;

constexpr const char* small_evidence = R"(schema_version: 1
factors:
  measured: {mean_tpot_ms: [0.9, 1.1], mean_ttft_ms: [0.8, 1.25], split_mean_ttft_ms: [0.5, 2],
             output_throughput: [0.9, 1.1]}
  similar: {mean_tpot_ms: [0.8, 1.2], mean_ttft_ms: [0.6, 1.5], split_mean_ttft_ms: [0.4, 3],
            output_throughput: [0.8, 1.2]}
  extrapolated: {mean_tpot_ms: [0.1, 10], mean_ttft_ms: [0.1, 10], split_mean_ttft_ms: [0.1, 20],
                 output_throughput: [0.1, 10]}
cells:
  - {model: Llama-8B, model_type: llama, parameters: 8e9, machine: h100-sxm, engine: vllm,
     layout: tp, split_pools: false, drafts: false, gpus: [1, 2], concurrency: [4, 64],
     mechanisms: [16-bit weights, full attention layers], input_tokens: [1000, 4000],
     output_tokens: [100, 1000], runs: 12}
  - {model: Big, model_type: big, parameters: 6e11, machine: b200, engine: sglang,
     layout: attention-dp, split_pools: true, drafts: false, gpus: [8, 32], concurrency: [4, 999],
     mechanisms: [experts], input_tokens: [1000, 1000], output_tokens: [1000, 1000], runs: 3}
)";

EvidenceTable small_table() {
  return read_evidence_table(parse_document(small_evidence, "evidence.yaml"));
}

/// A question within the first cell, but for what `change` does.
Weighed weighed_with(const std::function<void(sdk::RunTraits&)>& change,
                     const std::optional<OwnRuns>& own = {},
                     MachineOrigin origin = MachineOrigin::shipped) {
  sdk::RunTraits question = small_table().cells[0].traits;
  change(question);
  return weigh(question, origin, own, small_table());
}

TEST_CASE("the evidence that is compiled in is that of its file") {
  const auto text_of = [](const EvidenceTable& table) {
    Node all = Node::list();
    for (const auto& [tpot, ttft, split_ttft, throughput] : table.factors_by_level) {
      for (const sdk::Range& range : {tpot, ttft, split_ttft, throughput}) {
        all.append(to_node(range));
      }
    }
    for (const MeasuredCell& cell : table.cells) {
      all.append(to_node(OwnRuns{cell}));
    }
    return to_json(all);
  };
  CHECK(text_of(shipped_evidence()) ==
        text_of(read_evidence_table(shipped_document("configs/evidence.yaml"))));
}

TEST_CASE("the level of evidence falls with each way in which a question is unlike the runs") {
  using Traits = sdk::RunTraits;
  const auto check = [](Level level, const char* words,
                        const std::function<void(Traits&)>& change) {
    const Weighed weighed = weighed_with(change);
    CHECK_MESSAGE(weighed.level == level, words);
    CHECK_CONTAINS(weighed.nearest, words);
  };
  check(Level::measured, "12 runs of Llama-8B on h100-sxm with vllm (plain TP): 1 to 2 GPUs",
        [](Traits& run) {
          run.concurrency = {256, 256};
        });
  check(Level::similar, "far from them in concurrency", [](Traits& run) {
    run.concurrency = {257, 257};
  });
  check(Level::similar, "differs from them in model", [](Traits& run) { run.model_type = "new"; });
  check(Level::extrapolated, "in model", [](Traits& run) { run.parameters *= 9; });
  check(Level::similar, "in machine", [](Traits& run) { run.machine = "b200"; });
  check(Level::extrapolated, "No measured run has l40s", [](Traits& run) { run.machine = "l40s"; });
  check(Level::similar, "in engine and split pools", [](Traits& run) {
    run.engine = "sglang";
    run.split_pools = true;
  });
  check(Level::extrapolated, "No measured run has drafts", [](Traits& run) { run.drafts = true; });
  check(Level::similar, "No measured run has a CPU tier",
        [](Traits& run) { run.mechanisms.emplace_back("a CPU tier"); });
  CHECK(weighed_with([](Traits& run) { run.split_pools = true; }).factors.mean_ttft_ms->high == 3);
}

TEST_CASE("a calibration gives its own error, but only to what it was made with") {
  const OwnRuns own{small_table().cells[0], {.mean_tpot_ms = sdk::Range{0.98, 1.02}}};
  const auto same = [](sdk::RunTraits&) {};
  const Weighed calibrated = weighed_with(same, own);
  CHECK(calibrated.factors.mean_tpot_ms->high == 1.02);
  CHECK(calibrated.factors.mean_ttft_ms->high == 1.25);
  const Weighed of_own_machine = weighed_with(same, own, MachineOrigin::written);
  CHECK(of_own_machine.level == Level::similar);
  CHECK(of_own_machine.factors.mean_tpot_ms->high == 1.02);
  for (const Weighed& other :
       {weighed_with([](sdk::RunTraits& run) { run.engine = "sglang"; }, own),
        weighed_with([](sdk::RunTraits& run) { run.parameters += 1'000'000'000; }, own),
        weighed_with([](sdk::RunTraits& run) { run.gpus.low = 8; }, own)}) {
    CHECK(other.factors.mean_tpot_ms->high >= 1.1);
    CHECK_CONTAINS(other.nearest, "its error is not used");
  }
}

TEST_CASE("a lead is clear only beyond the two candidates' errors together") {
  // Errors of 30% and 40% add to 50% in squares, so each counts five sevenths: 17/14 x 18/14.
  const auto is_clear = [](double lead) {
    return lead_outlasts_error({{0, lead}, {1 / 1.3, 2}}, {{0, 1}, {0.5, 1.4}});
  };
  CHECK_FALSE(is_clear(1.55));
  CHECK(is_clear(1.57));
  // With a target, two replicas of 4 GPUs beat one of 10, unless a third may be needed.
  const Contender of_ten{{10, 1}, {0.9, 1.1}, 1, 1.2};
  CHECK(lead_outlasts_error({{8, 1}, {0.9, 1.1}, 2, 1.3}, of_ten));
  CHECK_FALSE(lead_outlasts_error({{8, 1}, {0.9, 1.1}, 2, 1.01}, of_ten));
}

struct EvidenceFolder : ScratchFolder {
  Finished orrery(const std::string& command, const std::string& machine,
                  const std::vector<std::string>& more) const {
    std::vector<std::string> words{"env", "ORRERY_EVIDENCE=" + write("e.yaml", small_evidence)};
    std::ranges::copy(orrery_command({command, "--model", "llama-3.1-8b", "--machine", machine,
                                      "--requests", "40", "--output-tokens", "40"}),
                      std::back_inserter(words));
    words.insert(words.end(), more.begin(), more.end());
    Finished finished = Process(words, path()).wait();
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished;
  }
};

double high_end(const Node& result, const char* figure) {
  return as_number(result.at("expected_range").at(figure).children().at(1)).value();
}

TEST_CASE("a run says how sure it is, in JSON, text and its resolved topology") {
  const EvidenceFolder folder;
  const Node summary = folder
                           .orrery("run", "h100-sxm",
                                   {"--rate", "4", "--set", "engines.main.unmodelled=[--odd]",
                                    "--out", "out", "--json"})
                           .json();
  CHECK(summary.at("evidence").at("level").text() == "measured");
  CHECK(summary.at("evidence").at("unmodelled").children().at(0).text() == "--odd");
  CHECK(high_end(summary, "mean_tpot_ms") == 1.1 * number_at(summary, "mean_tpot_ms"));
  CHECK(high_end(summary, "output_throughput") == 4 * 40);
  const std::string text = folder.orrery("run", "h100-sxm", {"out/resolved.yaml"}).out;
  CHECK_CONTAINS(text, fmt::format("{:<40} measured\nNearest: 12 runs", "Evidence:"));
  CHECK_CONTAINS(text, "Not modelled: --odd");
  CHECK_CONTAINS(text, fmt::format("{:.3g}", 1.25 * number_at(summary, "mean_ttft_ms")));
}

TEST_CASE("a machine that was changed, written or transferred is not measured, nor fitted") {
  const EvidenceFolder folder;
  const auto changed = [&](const std::string& section, const std::string& value) {
    folder.write("change.yaml", fmt::format("schema_version: 1\nname: h100-sxm\nprovenance: "
                                            "{{method: fitted, overrides: [{0}]}}\n{0}: {1}\n",
                                            section, value));
    return folder.orrery("run", "[h100-sxm, change.yaml]", {"--rate", "4", "--json"}).json();
  };
  const auto check = [](const Node& summary, const std::string& level) {
    CHECK(summary.at("evidence").at("level").text() == level);
    CHECK((summary.at("cost").at("seconds_by_species").find("fitted") != nullptr) ==
          (level == "measured"));
  };
  check(changed("device", "{memory: {capacity_bytes: 70e9}}"), "measured");
  check(changed("host", "{step_s: 0.01}"), "similar");
  check(changed("device", "{memory: {bandwidth_bytes_per_s: 9e12}}"), "extrapolated");
  const Node transferred = folder.orrery("run", "mi325x", {"--json"}).json();
  check(transferred, "extrapolated");
  CHECK_CONTAINS(transferred.at("evidence").at("nearest").text(), "transferred");
}

TEST_CASE("a plan's winner is clear on a measured machine, and not on one that is far from any") {
  const EvidenceFolder folder;
  const std::vector<std::string> search{"--set", "slo={ttft: 2s, tpot: 100ms}", "--search",
                                        "engines.main.max_num_seqs=2,32"};
  CHECK_CONTAINS(folder.orrery("plan", "h100-sxm", search).out, "clearly ahead");
  std::vector<std::string> as_json = search;
  as_json.emplace_back("--json");
  const Node candidates = folder.orrery("plan", "mi325x", as_json).json().at("candidates");
  const Node& second = candidates.children().at(1);
  CHECK(second.at("ties_with_winner").text() == "true");
  CHECK(second.at("evidence").at("level").text() == "extrapolated");
  CHECK(high_end(second, "mean_ttft_ms") == 10 * number_at(second, "mean_ttft_ms"));
}

}  // namespace
}  // namespace orrery::test
