// What users stored with an earlier release still opens whole: see tests/stored.

#include <doctest/doctest.h>

#include <filesystem>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

std::string stored_path(const std::string& name) {
  return source_path("tests/stored/66095cc/" + name);
}

/// Every value of `stored` is in `now` too, which may have more.
void check_kept(const Node& stored, const Node* now, const std::string& path) {
  if (stored.is_null() || path.ends_with(".provenance") || path == ".traffic.trace") {
    return;
  }
  CAPTURE(path);
  REQUIRE(now != nullptr);
  if (stored.is_map()) {
    for (const Node& entry : stored.children()) {
      check_kept(entry, now->find(entry.key()), path + "." + entry.key());
    }
  } else if (stored.is_list()) {
    REQUIRE(now->children().size() == stored.children().size());
    for (std::size_t index = 0; index < stored.children().size(); ++index) {
      check_kept(stored.children()[index], &now->children()[index], path);
    }
  } else if (as_number(stored)) {
    CHECK(as_number(*now) == as_number(stored));
  } else {
    CHECK(now->text() == stored.text());
  }
}

struct StoredRun {
  explicit StoredRun(std::vector<std::string> words) {
    words.insert(words.begin(), {"run", "--json", "--out", folder.path()});
    const Finished run = run_orrery(words);
    REQUIRE_MESSAGE(run.status == 0, run.err);
    summary = run.json();
    resolved = read_document(folder.path("resolved.yaml"));
  }

  ScratchFolder folder;
  Node summary;
  Node resolved;
};

TEST_CASE("a stored resolved.yaml of a fleet runs with all its values") {
  const StoredRun run({stored_path("fleet/resolved.yaml")});
  check_kept(read_document(stored_path("fleet/resolved.yaml")), &run.resolved, "");
  CHECK(number_at(run.summary, "total_output_tokens") == 24 * 20);
  CHECK(number_at(run.summary.at("memory").at("main"), "kv_blocks") == 900);
  CHECK(number_at(run.summary.at("cost").at("seconds_by_term"), "step") > 0);
  CHECK_FALSE(run.summary.at("slo_met").is_null());
  CHECK_CONTAINS(run.folder.read("metrics.prom"), " 2.000\n");
}

TEST_CASE("a stored resolved.yaml of split pools, drafts and window layers runs with them") {
  const StoredRun run({stored_path("split/resolved.yaml")});
  check_kept(read_document(stored_path("split/resolved.yaml")), &run.resolved, "");
  CHECK(number_at(run.summary, "total_output_tokens") == 12 * 31);
  CHECK(number_at(run.summary.at("kv_transfers"), "count") == 12);
  // Tokens come three at a time.
  CHECK(number_at(run.summary, "mean_itl_ms") > 2 * number_at(run.summary, "mean_tpot_ms"));
}

TEST_CASE("a stored resolved.yaml of linear attention accepts its trace by the stored digest") {
  const StoredRun run({stored_path("linear/resolved.yaml")});
  check_kept(read_document(stored_path("linear/resolved.yaml")), &run.resolved, "");
  CHECK(number_at(run.summary, "total_input_tokens") == 300 + 500 + 700);
  CHECK_CONTAINS(run.folder.read("requests.csv"), "\n2,3.250000000,");
  CHECK(number_at(run.summary.at("memory").at("main"), "draft_weights_bytes") > 0);
}

TEST_CASE("a stored winner.yaml runs with all its values") {
  const StoredRun run({stored_path("plan/winner.yaml")});
  const Node stored = read_document(stored_path("plan/winner.yaml"));
  check_kept(Node(stored).erase("model").erase("machine"), &run.resolved, "");
  CHECK(run.resolved.at("model").at("name").text() == "llama-3.1-8b");
  CHECK(number_at(run.summary, "completed") == 11'000);
  CHECK(number_at(run.summary, "gpu_hours") * 3600 ==
        doctest::Approx(2 * number_at(run.summary, "duration")));
}

TEST_CASE("a stored merged spec and a stored calibration make the machine") {
  const auto run_on = [](const std::string& machine) {
    return StoredRun({"--model", "llama-3.1-8b", "--machine", machine, "--requests", "1"});
  };
  const StoredRun merged = run_on(stored_path("merged.yaml"));
  check_kept(read_document(stored_path("merged.yaml")), &merged.resolved.at("machine"), "");
  CHECK(number_at(merged.summary.at("memory").at("main"), "capacity_bytes") == 60e9);

  const StoredRun fitted = run_on("[h100-sxm, '" + stored_path("calibration.yaml") + "']");
  check_kept(read_document(stored_path("calibration.yaml")), &fitted.resolved.at("machine"), "");
  // A step reads at least 15 GB of weights, at 0.6491 of 3.35 TB/s.
  CHECK(number_at(fitted.summary, "mean_tpot_ms") > 15 / (0.6491 * 3.35));
}

TEST_CASE("a stored price list prices the steps that it lists") {
  const auto price = [](std::vector<std::string> words) {
    words.insert(words.begin(), {"cost", "price", "--model", "llama-3.1-8b", "--machine",
                                 "h100-sxm", "--price-list", stored_path("prices.yaml")});
    return run_orrery(words).out;
  };
  CHECK_CONTAINS(price({"--decodes", "8", "--context", "4000"}), " 9.0000  100.0%");
  CHECK_CONTAINS(price({"--prefill", "1024"}), " 31.0000  100.0%");
}

TEST_CASE("a stored result folder is one: a complete result replaces it, but for what was edited") {
  const ScratchFolder folder;
  for (const char* const name : {"plan.json", "serve.sh", "winner.yaml"}) {
    const std::string text = read_file(stored_path(std::string("plan/") + name));
    folder.write(std::string("same/") + name, text);
    folder.write(std::string("edited/") + name, text + (name[0] == 'p' ? "" : "# mine\n"));
    std::string changed = text;
    if (const std::size_t at = changed.find("max_num_seqs: 24"); name[0] == 'w') {
      changed.replace(at, 16, "max_num_seqs: 48");
    }
    folder.write(std::string("changed/") + name, changed);
  }
  for (const char* const out : {"same", "edited", "changed"}) {
    CHECK(run_orrery({"plan", stored_path("inputs/plan.yaml"), "--ttft", "1ms", "--out", out},
                     folder.path())
              .status == 0);
    CHECK(read_document(folder.path(out) + "/plan.json").at("winner").is_null());
  }
  for (const std::string name : {"serve.sh", "winner.yaml"}) {
    CHECK_FALSE(std::filesystem::exists(folder.path("same/" + name)));
    CHECK(folder.read("edited/" + name).ends_with("# mine\n"));
  }

  CHECK_CONTAINS(folder.read("changed/winner.yaml"), "max_num_seqs: 48");

  folder.write("run/summary.json", read_file(stored_path("fleet/summary.json")));
  folder.write("run/resolved.yaml", read_file(stored_path("fleet/resolved.yaml")));
  CHECK(run_orrery({"run", "run/resolved.yaml", "--requests", "5", "--out", "run"}, folder.path())
            .status == 0);
  CHECK(number_at(read_document(folder.path("run/summary.json")), "completed") == 5);
}

}  // namespace
}  // namespace orrery::test
