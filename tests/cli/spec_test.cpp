#include <doctest/doctest.h>

#include <sstream>

#include "base/document.hpp"
#include "spec/machine/machine_spec.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* box_figures = R"(host: {cores: 8}
device:
  count_per_node: 8
  memory: {capacity_bytes: 80e9, bandwidth_bytes_per_s: 2e12}
  compute: {bf16_flops: 5e14}
  software_pinned_to: {cuda: '12.8'}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 4e11}
  inter_node: {link_bandwidth_bytes_per_s: 5e10}
)";

constexpr const char* box_constants = R"(
host: {front_end_s_per_request: 1e-3, front_end_s_per_token: 1e-6, step_s: 2e-3}
device:
  memory: {derate: 0.75}
  compute: {derate: 0.5}
  runtime_constants: {driver_and_collective_reserve_bytes: {1: 100, 2: 200}}
interconnect:
  intra_node: {link_latency_s: 5e-6, derate: 0.5}
  inter_node: {link_latency_s: 2e-5, derate: 0.8}
  router_relay_s: 1e-4
)";

/// A folder in which a.yaml and b.yaml make up the machine `box`.
struct SpecFolder : ScratchFolder {
  SpecFolder() {
    fragment("a.yaml", "method: datasheet, authored_by: Orrery, date: 2026-03-01", box_figures);
    fragment("b.yaml", "method: fitted, authored_by: a fit, date: 2026-01-02", box_constants);
  }

  void fragment(const std::string& file, const std::string& provenance,
                const std::string& body) const {
    write(file, "schema_version: 1\nname: box\nprovenance: {" + provenance + "}\n" + body + "\n");
  }
  void transfer(const std::string& file, const std::string& pins) const {
    fragment(file, "method: 'transferred-from:old'",
             "device: {software_pinned_to: {" + pins + "}}");
  }
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read(file);
    write(file, text.replace(text.find(from), from.size(), to));
  }
  Finished orrery(const std::string& line) const {
    std::istringstream stream(line);
    std::vector<std::string> words;
    for (std::string word; stream >> word;) {
      words.push_back(word);
    }
    return run_orrery(words, path());
  }
  Node merge(const std::string& files, const std::string& out) const {
    const Finished merged = orrery("spec merge " + files + " -o " + out);
    REQUIRE_MESSAGE(merged.status == 0, merged.err);
    return read_document(path(out));
  }
  Node validate(const std::string& arguments) const {
    const Finished finished = orrery("spec validate --json " + arguments);
    const bool ok = finished.json().at("refusals").children().empty();
    CHECK(finished.status == (ok ? 0 : 2));
    CHECK(as_boolean(finished.json().at("ok")) == ok);
    return finished.json();
  }
  /// A line for each refusal.
  std::string refusals(const std::string& arguments) const {
    std::string text;
    const Node report = validate(arguments);
    for (const Node& each : report.at("refusals").children()) {
      text += each.at("rule").text() + " " + each.at("what").text() + " | " +
              each.at("remedy").text() + "\n";
    }
    return text;
  }
  Node explained(const std::string& arguments) const {
    return orrery("spec explain --json " + arguments).json().at("fields").children().at(0);
  }
};

/// The text of the first fenced block that follows `lead`.
std::string block_after(const std::string& page, const std::string& lead) {
  const std::size_t start = page.find('\n', page.find("```", page.find(lead))) + 1;
  return page.substr(start, page.find("```", start) - start);
}

TEST_CASE("each fault is refused under its rule, until it is put right") {
  const SpecFolder folder;
  REQUIRE(folder.refusals("a.yaml b.yaml").empty());
  const std::vector<std::vector<std::string>> cases{
      {"schema_version: 1", "schema_version: 2", "VERSION", "reads schema_version 1"},
      {", step_s: 2e-3", "", "SHAPE", "Add host.step_s"},
      {"derate: 0.75", "derate: 75", "SHAPE", "above 0 and at most 1"},
      {"derate: 0.75", "derate: 1e-300", "SHAPE", "once derated"},
      {"relay_s: 1e-4", "relay_s: 0", "SHAPE", "cannot be '0'"},
      {"fitted", "guessed", "SHAPE", "Use datasheet, probed"},
      {"2026-01-02", "2.1.2026", "SHAPE", "year, month and day"},
      {"fitted", "fitted, overrides: [host.stp_s]", "SHAPE", "mean 'host.step_s'"},
      {"2: 200", "two: 200", "SHAPE", "cannot have the width 'two'"},
      {"2: 200", "01: 200", "SHAPE", "Give each width once"},
      {"2: 200", "2: -200", "SHAPE", "at width 2"},
      {"host: {", "host: [", "SHAPE", "not valid YAML"},
      {"host: {", "host: {coers: 8, ", "SEPARATION", "mean 'host.cores'"},
      {"device:", "device:\n  max-num-seqs: 8", "SEPARATION", "Move it to the topology"},
      {"derate: 0.75", "", "DERATE", "Add device.memory.derate"},
      {"2: 200", "4: 400", "NO_DEFAULTS", "reserve_bytes: {2: ...}"},
      {"name: box", "name: crate", "ONE_MACHINE", "a.yaml names the machine 'box', but b.yaml"},
      {"host: {", "host: {cores: 9, ", "ONE_MACHINE", "'8' in a.yaml, but '9' in b.yaml"},
      {"device:", "device:\n  software_pinned_to: {cuda: 12.80}", "PINNED_STACK", "'12.80' in b"}};
  const std::string clean = folder.read("b.yaml");
  for (const auto& each : cases) {
    folder.edit("b.yaml", each[0], each[1]);
    const std::string refused = folder.refusals("a.yaml b.yaml --tensor-parallel-size 1,2");
    CHECK_MESSAGE(refused.starts_with(each[2] + " "), refused);
    CHECK_MESSAGE(refused.find('\n') + 1 == refused.size(), refused);
    CHECK_CONTAINS(refused, each[3]);
    folder.write("b.yaml", clean);
  }
  CHECK(folder.refusals("a.yaml b.yaml --tensor-parallel-size 1,2").empty());
}

TEST_CASE("the override that a disagreement advises clears it, in any order and once saved") {
  const SpecFolder folder;
  for (const char* body : {"device: {software_pinned_to: {cuda: 13}}", "host: {cores: 9}"}) {
    folder.fragment("c.yaml", "method: probed", body);
    const std::string refused = folder.refusals("a.yaml b.yaml c.yaml");
    const std::size_t start = refused.find("overrides: [");
    folder.fragment(
        "c.yaml", "method: probed, " + refused.substr(start, refused.find(']') + 1 - start), body);
    CHECK(folder.refusals("a.yaml b.yaml c.yaml").empty());
  }
  folder.merge("b.yaml c.yaml", "saved.yaml");
  for (const char* files : {"c.yaml a.yaml", "a.yaml c.yaml", "saved.yaml a.yaml"}) {
    CHECK(folder.merge(files, "out.yaml").at("host").at("cores").text() == "9");
  }
  folder.fragment("c.yaml", "method: probed, overrides: [device]",
                  "device: {software_pinned_to: {cuda: 13}}");
  CHECK_CONTAINS(folder.refusals("a.yaml b.yaml c.yaml"), "PINNED_STACK");
}

TEST_CASE("a merge rebuilds provenance, and remembers suppliers through a saved file") {
  const SpecFolder folder;
  folder.fragment("c.yaml", "method: probed, authored_by: a fit",
                  "device: {memory: {bandwidth_bytes_per_s: 2.0e+12}, runtime_constants: "
                  "{driver_and_collective_reserve_bytes: {2: 2e2, 4: 400}}}");
  folder.merge("a.yaml b.yaml", "ab.yaml");
  const Node merged = folder.merge("c.yaml ab.yaml", "all.yaml");
  const Node& provenance = merged.at("provenance");
  CHECK(provenance.at("authored_by").text() == "a fit, Orrery");
  CHECK(provenance.at("date").text() == "2026-03-01");
  CHECK(provenance.at("method").text() == "mixed");
  CHECK(to_yaml(provenance.at("fragments")) == "[a.yaml, b.yaml, c.yaml, ab.yaml]\n");
  CHECK(read_machine_spec(merged).device.driver_and_collective_reserve_bytes ==
        MachineSpec::WidthTable{{1, 100}, {2, 200}, {4, 400}});

  const Node row = folder.explained("all.yaml device.memory.bandwidth_bytes_per_s");
  CHECK(as_number(row.at("value")) == 2e12);
  CHECK(as_number(row.at("derate")) == 0.75);
  CHECK(as_number(row.at("effective_value")) == 1.5e12);
  CHECK(to_yaml(row.at("suppliers")) ==
        "- fragment: c.yaml\n  method: probed\n- fragment: a.yaml\n  method: datasheet\n");
  CHECK(folder.explained("all.yaml KV_blocks").at("path").text() == "device.memory.capacity_bytes");
  CHECK_CONTAINS(folder.orrery("spec explain all.yaml admision").err, "Did you mean 'admission'?");
}

TEST_CASE("a transfer is judged by its pins") {
  const SpecFolder folder;
  const std::string files = "a.yaml b.yaml t.yaml";
  folder.transfer("t.yaml", "cuda: 12.4");
  CHECK_CONTAINS(folder.refusals(files), "pinned to cuda '12.4', but the machine to cuda '12.8'");
  CHECK(to_yaml(folder.merge(files, "out.yaml").at("device").at("software_pinned_to")) ==
        "cuda: \"12.8\"\n");
  folder.edit("a.yaml", "12.8", "12.4");
  CHECK(folder.refusals(files).empty());

  for (const char* more : {"", ", fragments: []"}) {
    folder.fragment("t.yaml", std::string("method: 'transferred-from:old'") + more, "");
    CHECK_CONTAINS(folder.refusals(files),
                   "PINNED_STACK t.yaml:3: t.yaml is a transfer whose author did not say");
  }
  folder.transfer("t.yaml", "cuda: 12.4");
  CHECK(folder.refusals(files).empty());
}

TEST_CASE("a transfer that was saved and merged twice is cleared by its remedy") {
  const SpecFolder folder;
  folder.transfer("t1.yaml", "cuda: 12.8");
  folder.transfer("t2.yaml", "cuda: 12.8");
  folder.merge("t1.yaml", "once.yaml");
  folder.merge("once.yaml t2.yaml", "twice.yaml");
  const std::string refused = folder.refusals("a.yaml b.yaml twice.yaml");
  CHECK_CONTAINS(refused, "saved merge of transfers (t1.yaml, once.yaml, t2.yaml)");
  const std::string advised = refused.substr(refused.rfind(": ") + 2);
  CHECK(advised == "t1.yaml t2.yaml\n");
  CHECK(folder.refusals("a.yaml b.yaml " + advised).empty());
}

TEST_CASE("a check says when it saw none or only part of its input") {
  const SpecFolder folder;
  folder.edit("a.yaml", "cuda:", "nccl: 2.27.3, cuda:");
  folder.transfer("t.yaml", "cuda: 12.8, nccl: 2.27.3");
  folder.merge("a.yaml b.yaml", "mixed.yaml");
  const auto unasked = [&](const std::string& arguments) {
    const Node report = folder.validate(arguments);
    return std::vector{report.at("not_asked").children().size(),
                       report.at("asked_in_part").children().size()};
  };
  using Counts = std::vector<std::size_t>;
  const std::string all = " --widths 2 --stack cuda=12.8,nccl=2.27.3";
  CHECK(unasked("a.yaml b.yaml") == Counts{2, 0});
  CHECK(unasked("a.yaml b.yaml t.yaml" + all) == Counts{0, 0});
  CHECK(unasked("mixed.yaml" + all) == Counts{1, 0});
  CHECK(unasked("mixed.yaml t.yaml" + all) == Counts{0, 1});
  CHECK(unasked("a.yaml b.yaml --widths 2 --stack cuda=12.8") == Counts{0, 1});

  folder.write("stack.yaml", "cuda: 13.0");
  CHECK(to_yaml(folder.validate("mixed.yaml --stack stack.yaml").at("stack_differences")) ==
        "- component: cuda\n  pinned: \"12.8\"\n  given: \"13.0\"\n");
  CHECK(folder.refusals("mixed.yaml --stack cuda=13.0").empty());
  CHECK_CONTAINS(folder.refusals("mixed.yaml --strict --stack cuda=13.0"), "Run cuda '12.8'");
  CHECK(folder.refusals("mixed.yaml --strict --stack cuda=12.8").empty());
}

TEST_CASE("every shipped machine is valid at widths 1, 2, 4 and 8") {
  const SpecFolder folder;
  for (const std::string name : {"h100-sxm", "h200-sxm", "b200", "a100-sxm-80gb", "l40s",
                                 "rtx-4090", "rtx-pro-6000", "mi300x", "mi325x", "mi355x"}) {
    CHECK_MESSAGE(folder.refusals(name + " --widths 1,2,4,8").empty(), name);
  }
}

TEST_CASE("a calibration overrides a shipped machine in a topology, and resolved.yaml repeats it") {
  const SpecFolder folder;
  folder.write(
      "in/mine.yaml",
      "{schema_version: 1, name: h100-sxm, host: {step_s: 0.5}, provenance: {method: fitted}}");
  folder.write("in/t.yaml",
               "{model: qwen3-8b, machine: [h100-sxm, mine.yaml], traffic: {requests: 1, rate: 1, "
               "input_tokens: 8, output_tokens: 9}}");
  CHECK_CONTAINS(folder.orrery("run in/t.yaml").err, "overrides: [host.step_s]");
  folder.edit("in/mine.yaml", "fitted", "fitted, overrides: [host.step_s]");
  const Finished first = folder.orrery("run in/t.yaml --json --out out");
  REQUIRE_MESSAGE(first.status == 0, first.err);
  CHECK(as_number(first.json().at("mean_tpot_ms")) >= 499.0);
  CHECK(folder.orrery("run out/resolved.yaml --json").out == first.out);
}

TEST_CASE("a transfer replaces what a machine assumes, and leaves what it measured") {
  const SpecFolder folder;
  folder.write("x.yaml",
               "{schema_version: 1, name: new, provenance: {method: assumed}, host: {step_s: 1}}");
  folder.write("y.yaml",
               "{schema_version: 1, name: new, provenance: {method: fitted}, device: {memory: "
               "{derate: 0.9}}}");
  REQUIRE(folder.orrery("spec transfer a.yaml b.yaml --beside x.yaml --beside y.yaml -o t.yaml")
              .status == 0);
  const Node merged = folder.merge("t.yaml x.yaml y.yaml", "new.yaml");
  CHECK(as_number(merged.at("host").at("step_s")) == 2e-3);
  CHECK(to_yaml(merged.at("device").at("memory")) == "derate: 0.9\n");
}

TEST_CASE("the manual's walk-through gets an unlisted GPU going") {
  const SpecFolder folder;
  const std::string page = read_file(source_path("docs/specs.md"));
  folder.write("my-gpu/datasheet.yaml", block_after(page, "my-gpu/datasheet.yaml"));
  std::istringstream commands(block_after(page, "Then borrow"));
  int count = 0;
  for (std::string line; std::getline(commands, line); ++count) {
    const Finished finished = folder.orrery(line.substr(line.find(' ')));
    CHECK_MESSAGE(finished.status == 0, line, finished.out, finished.err);
  }
  CHECK(count == 3);
}

TEST_CASE("a probe reads the host, and each form of vLLM's memory lines") {
  const SpecFolder folder;
  CHECK(as_integer(parse_document(folder.orrery("spec probe").out, "").at("host").at("cores")) >=
        1);
  folder.write("1.log",
               "config: tensor_parallel_size=1, pipeline_parallel_size=1\r\n"
               "can use total_gpu_memory (80.00GiB)\r\nnon_torch_memory takes 0.25GiB;\r\n");
  folder.write("2.log",
               "tensor_parallel_size=2,\nvLLM is using nccl==2.27.3\n"
               "Free memory on device (78.5/80.0 GiB) on startup. 2.0 GiB for non-torch memory\n"
               "(rank 1) non-torch forward increase memory: 2.50GiB;\n");
  const Node probed = parse_document(folder.orrery("spec probe --log 1.log --log 2.log").out, "");
  CHECK(probed.find("host") == nullptr);
  CHECK(to_yaml(probed.at("device")) ==
        "memory:\n  capacity_bytes: 85899345920\nruntime_constants:\n"
        "  driver_and_collective_reserve_bytes:\n    1: 268435456\n    2: 2684354560\n"
        "software_pinned_to:\n  nccl: 2.27.3\n");
  folder.write("both.log", folder.read("1.log") + folder.read("2.log"));
  CHECK_CONTAINS(folder.orrery("spec probe --log both.log").err,
                 "both.log:4: tensor_parallel_size");
  CHECK_CONTAINS(folder.orrery("spec probe --log a.yaml").err, "VLLM_LOGGING_LEVEL=DEBUG");
}

}  // namespace
}  // namespace orrery::test
