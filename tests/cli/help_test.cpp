#include <doctest/doctest.h>

#include <filesystem>
#include <sstream>

#include "base/document.hpp"
#include "base/json.hpp"
#include "build_info.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// The first word of each line under `heading`, up to a blank line.
std::vector<std::string> entries_under(const std::string& heading, const std::string& help) {
  std::vector<std::string> entries;
  std::istringstream lines(help.substr(std::min(help.find(heading), help.size())));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line) && !line.empty()) {
    if (line.find_first_not_of(' ') == 2) {
      entries.push_back(line.substr(2, line.find(' ', 2) - 2));
    }
  }
  return entries;
}

/// Returns how many commands there are below this one.
int check_examples_below(const std::vector<std::string>& command, const std::string& help) {
  int count = 0;
  for (const std::string& name : entries_under("Subcommands:", help)) {
    std::vector<std::string> words = command;
    words.push_back(name);
    std::string example = "Example:\n  orrery";
    for (const std::string& word : words) {
      example += " " + word;
    }
    const std::vector<std::string> path = words;
    words.emplace_back("--help");
    const Finished asked = run_orrery(words);
    CHECK(asked.status == 0);
    CHECK_CONTAINS(asked.out, example);
    const int below = check_examples_below(path, asked.out);
    const std::size_t start = std::min(asked.out.find(example), asked.out.size());
    std::istringstream shown(asked.out.substr(start));
    for (std::string word; below == 0 && shown >> word;) {
      if (word.starts_with("--")) {
        CHECK_CONTAINS(asked.out.substr(0, start), word.substr(0, word.find('=')));
      }
    }
    count += 1 + below;
  }
  return count;
}

TEST_CASE("every command's help has an example, made of flags that it takes") {
  CHECK(check_examples_below({}, run_orrery({"--help"}).out) >= 19);
}

TEST_CASE("--version prints the project's version") {
  const Finished version = run_orrery({"--version"});
  CHECK(version.status == 0);
  CHECK(version.out == std::string("orrery ") + build_info::version + "\n");
}

/// Checks topologies with Debian's validator, which is slow to start, so all go at once.
class SchemaTrial {
 public:
  void add(const Node& topology, bool is_valid) {
    const std::string name = std::to_string(cases_.size()) + ".json";
    cases_.emplace_back(folder_.write(name, to_json(topology)), is_valid);
  }

  void judge() const {
    std::vector<std::string> command{"jsonschema", "--output", "pretty",
                                     folder_.write("schema", run_orrery({"schema"}).out)};
    for (const auto& [path, is_valid] : cases_) {
      command.insert(command.end(), {"--instance", path});
    }
    const Finished verdicts = Process(command).wait();
    for (const auto& [path, is_valid] : cases_) {
      const std::string topology = read_file(path);
      CAPTURE(topology);
      const std::string verdict = (is_valid ? "[SUCCESS]===(" : "[ValidationError]===(") + path;
      const bool is_as_expected = (verdicts.out + verdicts.err).find(verdict) != std::string::npos;
      const std::string fault = is_valid ? "the schema refuses it" : "the schema lets it pass";
      CHECK_MESSAGE(is_as_expected, fault);
    }
  }

 private:
  ScratchFolder folder_;
  std::vector<std::pair<std::string, bool>> cases_;
};

/// Copies of `node`, each with an unknown key in one of its maps.
std::vector<Node> with_a_stray_key(const Node& node) {
  std::vector<Node> copies;
  if (node.is_map()) {
    copies.push_back(Node(node).set("stray", 1));
  }
  for (const Node& spoilt : node.children()) {
    for (const Node& replacement : with_a_stray_key(spoilt)) {
      copies.push_back(node.is_map() ? Node::map() : Node::list());
      for (const Node& child : node.children()) {
        copies.back().append(&child == &spoilt ? replacement : child, child.key());
      }
    }
  }
  return copies;
}

// If this fails for a new section, add its table to `schema_sections`.
TEST_CASE("the schema passes every example, and knows the keys of each section in them") {
  const ScratchFolder folder;
  SchemaTrial trial;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("topologies"))) {
    if (entry.path().extension() == ".yaml") {
      Node example = read_document(entry.path());
      trial.add(example, true);
      // Its keys are the user's own choice of paths.
      example.erase("search");
      for (const Node& spoilt : with_a_stray_key(example)) {
        trial.add(spoilt, false);
      }
    }
  }
  REQUIRE(run_orrery({"run", source_path("topologies/mixed-fleet.yaml"), "--requests", "1", "--out",
                      folder.path()})
              .status == 0);
  trial.add(read_document(folder.path("resolved.yaml")), true);
  trial.judge();
}

TEST_CASE("the schema agrees with the parser on values") {
  const ScratchFolder folder;
  SchemaTrial trial;
  const auto expect = [&](bool is_valid, const std::string& keys) {
    CAPTURE(keys);
    const std::string path = folder.write("t.yaml", "model: llama-3.1-8b\n" + keys);
    CHECK(run_orrery({"check", path}).status == (is_valid ? 0 : 2));
    trial.add(read_document(path), is_valid);
  };
  expect(false, "");
  for (const char* const keys :
       {"engines: {a: {max-num-seqs: 1_024, max_model_len: 8K, async_scheduling: no, dtype: null}, "
        "b: null}",
        "traffic: {requests: '1e3', rate: inf, input_tokens: {mean: 9.5, cv: 0}, turns: 2}",
        "slo: {ttft: 0.5 s, tpot: 1e2us, attainment: 1}", "hosts: [{name: head, port: 0}]"}) {
    expect(true, std::string("machine: h100-sxm\n") + keys);
  }
  for (const char* const keys :
       {"engines: {a: {replicas: 0}}", "engines: {a: {max-num-seqs: 1.5}}",
        "engines: {a: {dtype: int3}}", "engines: {a: {async_scheduling: maybe}}", "engines: [a]",
        "engines: {a: {speculative: {acceptance_length: 2}}}",
        "engines: {a: {gpu_memory_utilization: 1.1}}", "traffic: {requests: inf}",
        "traffic: {requests: 1, rate: 0}", "traffic: {requests: 1, input_tokens: many}",
        "slo: {ttft: 500}", "slo: {ttft: 5 weeks}", "hosts: [{port: 1}]",
        "router: {policy: best}"}) {
    expect(false, std::string("machine: h100-sxm\n") + keys);
  }
  trial.judge();
}

}  // namespace
}  // namespace orrery::test
