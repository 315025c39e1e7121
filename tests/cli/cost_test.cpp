#include <doctest/doctest.h>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// A prompt of 100 tokens takes 20 ms. A decode takes 10 ms, up to a context of 150.
constexpr const char* logged_steps =
    "decode_requests,decode_context_tokens,prefill_tokens,prefill_cached_tokens,step_ms\n"
    "0,0,100,0,20\n1,101,0,0,10\n1,150,0,0,10\n";

/// A folder with a step log, and a topology that names the price list to be made from it.
struct PricesFolder : ScratchFolder {
  PricesFolder() {
    write("steps.csv", logged_steps);
    write("deep/one.yaml",
          "model: llama-3.1-8b\nmachine: h100-sxm\nengines: {main: {price_list: ../prices.yaml}}\n"
          "traffic: {requests: 1, rate: 1, input_tokens: 100, output_tokens: 51}\n");
  }

  Finished orrery(const std::vector<std::string>& arguments) const {
    return run_orrery(arguments, path());
  }
  Finished import_from(const std::string& source, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"cost", "import", source, "--model", "llama-3.1-8b", "--machine",
                               "h100-sxm", "-o", "prices.yaml"});
    return orrery(more);
  }
};

void check_cost_refusal(const Finished& finished, const std::string& part) {
  CHECK(finished.status == 2);
  CHECK_CONTAINS(finished.err, part);
}

TEST_CASE("an imported step log prices a run, and resolved.yaml repeats it without the file") {
  const PricesFolder folder;
  CHECK_CONTAINS(folder.import_from("steps.csv").out, "step.decode             2 rows, measured");
  const Finished run =
      folder.orrery({"run", "deep/one.yaml", "--json", "--out", "out", "--on-refusal", "abort"});
  REQUIRE_MESSAGE(run.status == 0, run.err);
  const Node cost = run.json().at("cost");
  CHECK(as_number(run.json().at("mean_tpot_ms")) == doctest::Approx(10));
  CHECK(as_number(cost.at("seconds_by_term").at("step")) == 0.52);
  CHECK(as_number(cost.at("seconds_by_species").at("measured")) == 0.04);
  CHECK(as_number(cost.at("seconds_by_species").at("interpolated")) == 0.48);
  CHECK(as_boolean(cost.at("admissible")) == true);
  folder.write("prices.yaml", "gone");
  CHECK(folder.orrery({"run", "out/resolved.yaml", "--json"}).out == run.out);
}

TEST_CASE("a refusal in the middle of a run of decode steps is counted, or stops the run") {
  const PricesFolder folder;
  folder.import_from("steps.csv");
  std::vector<std::string> longer{"run", "deep/one.yaml", "--json", "--output-tokens", "81"};
  const Node cost = folder.orrery(longer).json().at("cost");
  CHECK(as_integer(cost.at("refused_steps")) == 30);
  CHECK(cost.at("refusals").children().front().at("source").text() == "price_list");
  CHECK(as_boolean(cost.at("admissible")) == false);
  longer.insert(longer.end(), {"--on-refusal", "abort"});
  check_cost_refusal(folder.orrery(longer),
                     "price_list: the step is outside what was measured of step.decode");
}

TEST_CASE("a price list that was measured for another pool gives a warning") {
  const PricesFolder folder;
  folder.import_from("steps.csv");
  CHECK(folder.orrery({"check", "deep/one.yaml"}).err.empty());
  const std::string warning = folder.orrery({"check", "deep/one.yaml", "--machine", "b200"}).err;
  CHECK_CONTAINS(warning, "one.yaml:3: pool 'main' does not use its price list");
  CHECK_CONTAINS(warning, "h100-sxm");
}

TEST_CASE("pools that differ only in their price list are priced apart") {
  const PricesFolder folder;
  folder.import_from("steps.csv");
  folder.write("two.yaml",
               "model: llama-3.1-8b\nmachine: h100-sxm\n"
               "engines: {listed: {price_list: prices.yaml}, plain: {}}\n");
  const auto price = [&](const std::string& pool) {
    return folder.orrery({"cost", "price", "two.yaml", "--prefill", "100", "--pool", pool});
  };
  CHECK_CONTAINS(price("listed").out, "20.0000  100.0%  measured via price_list/exact");
  CHECK_CONTAINS(price("plain").out, "attention.prefill");
  check_cost_refusal(price("plane"), "plain");
  check_cost_refusal(folder.orrery({"cost", "price", "two.yaml", "--prefill", "1"}),
                     "several pools");
}

TEST_CASE("cost price gives rows that keep their provenance, and fold to the total") {
  const PricesFolder folder;
  folder.import_from("steps.csv");
  const Node step =
      folder
          .orrery({"cost", "price", "deep/one.yaml", "-tp", "2", "--decodes", "8", "--context",
                   "500", "--prefill", "64:128", "--prefill", "32", "--json"})
          .json();
  double sum_s = 0;
  for (const Node& row : step.at("terms").children()) {
    sum_s += *as_number(row.at("seconds"));
    CHECK(row.at("source").text().ends_with("_law"));
    CHECK(row.at("refusals").children().front().at("reason").text() ==
          "it was measured for tensor_parallel_size 1, not 2");
  }
  CHECK(step.at("terms").children().size() >= 8);
  CHECK(as_number(step.at("seconds")) == sum_s);
  const auto price = [&](const std::string& flag, const std::string& value) {
    return folder.orrery({"cost", "price", "deep/one.yaml", flag, value});
  };
  check_cost_refusal(price("--decodes", "8"), "--decodes with --context");
  check_cost_refusal(price("--prefill", "0"), "whole number from 1");
  check_cost_refusal(price("--prefill", "8:1e30"), "whole number from 0");
  check_cost_refusal(folder.orrery({"check", "deep/one.yaml", "--price-list", "absent.yaml"}),
                     "absent.yaml");
}

TEST_CASE("a step log as a spreadsheet saves it, or gzipped, gives the same tables") {
  const PricesFolder folder;
  const auto tables_from = [&](const std::string& source) {
    REQUIRE(folder.import_from(source).status == 0);
    return to_yaml(read_document(folder.path("prices.yaml")).at("tables"));
  };
  const std::string clean = tables_from("steps.csv");
  folder.write(
      "saved.csv",
      "\xEF\xBB\xBFSteps\r\nStep ms;Decode Requests;Decode Context Tokens;Prefill Tokens;"
      "Prefill Cached Tokens;Note\r\n10,0;1;150;0;0;\r\n\r\n20;0;0;100;0;x\r\n10;1;101;0;0;\r\n");
  CHECK(tables_from("saved.csv") == clean);
  REQUIRE(Process({"gzip", "steps.csv"}, folder.path()).wait().status == 0);
  CHECK(tables_from("steps.csv.gz") == clean);

  const std::string before = folder.read("prices.yaml");
  const std::string packed = folder.read("steps.csv.gz");
  folder.write("cut.csv.gz", packed.substr(0, packed.size() - 6));
  check_cost_refusal(folder.import_from("cut.csv.gz"), "cannot be read to its end");
  check_cost_refusal(folder.import_from("absent.csv"), "absent.csv");
  check_cost_refusal(folder.import_from("prices.yaml"), "prices.yaml");
  CHECK(folder.read("prices.yaml") == before);
}

TEST_CASE("a profile's folder is read at the pool's width, and only for its model and types") {
  const PricesFolder folder;
  std::string dense = "layer,tokens,time_us\n";
  for (const char* layer : {"embedding", "layernorm", "rotary_emb", "act_fn", "final_layernorm",
                            "qkv_proj", "o_proj", "gate_up_proj", "down_proj"}) {
    dense += std::string(layer) + ",1,10\n";
  }
  folder.write("bf16/tp2/dense.csv", dense);
  folder.write("bf16/tp2/per_sequence.csv",
               "layer,sequences,time_us\nlm_head,1,500\nsampler,1,9\n");
  folder.write("bf16/tp2/attention.csv",
               "prefill_chunk,kv_prefill,n_decode,kv_decode,time_us\n0,0,1,16,10\n16,0,0,0,12\n");
  folder.write("bf16/tp2/other.csv", "a,b\n1,2\n");
  const std::string meta = "variant: bf16\ntp_degrees: [2]\nengine_effective: {hf_overrides: ";
  folder.write("bf16/meta.yaml", meta + "{num_attention_heads: 16}}\n");
  CHECK_CONTAINS(folder.import_from("bf16", {"-tp", "2"}).err, "other.csv: is not imported");
  CHECK_CONTAINS(folder
                     .orrery({"cost", "price", "deep/one.yaml", "-tp", "2", "--decodes", "1",
                              "--context", "17"})
                     .out,
                 "attention.decode              0.3200");
  check_cost_refusal(folder.import_from("bf16"), "profiled at width 2, not 1");
  check_cost_refusal(folder.import_from("bf16/tp2/"), "profiled at width 2, not 1");
  check_cost_refusal(folder.import_from("bf16", {"-tp", "2", "--kv-cache-dtype", "fp8"}),
                     "not bf16-kvfp8");
  folder.write("bf16/meta.yaml", meta + "{num_attention_heads: 32}}\n");
  check_cost_refusal(folder.import_from("bf16", {"-tp", "2"}), "num_attention_heads");
}

TEST_CASE("a pool that no source can price is sized by check, and refused by run") {
  const PricesFolder folder;
  folder.import_from("steps.csv");
  const Finished checked =
      folder.orrery({"check", "deep/one.yaml", "--dtype", "float32", "--json"});
  REQUIRE_MESSAGE(checked.status == 0, checked.err);
  CHECK(as_number(checked.json().at("memory").at("main").at("weights_bytes")) ==
        doctest::Approx(4 * 8.03e9).epsilon(0.01));
  CHECK_CONTAINS(checked.err, "no source can price a step");
  const Finished run = folder.orrery({"run", "deep/one.yaml", "--dtype", "float32"});
  check_cost_refusal(run, "price_list: it was measured for dtype bfloat16, not float32");
  CHECK_CONTAINS(run.err, "analytic_law: ");
}

}  // namespace
}  // namespace orrery::test
