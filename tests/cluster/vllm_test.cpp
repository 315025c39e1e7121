#include <doctest/doctest.h>

#include <fstream>
#include <set>

#include "cluster/topology/overrides.hpp"
#include "tests/cluster/simulated.hpp"

namespace orrery::test {
namespace {

/// For each request: its first and last token in microseconds, its preemptions and its hit tokens.
using ServedRows = std::vector<std::vector<std::int64_t>>;

/// Of the requests that were completed.
ServedRows rows_of(const Simulated& run) {
  ServedRows rows;
  for (std::uint64_t id = 0; id < run.records.size(); ++id) {
    if (const RequestRecord& record = run.record_of(id);
        record.ending.outcome == Outcome::completed) {
      rows.push_back({(record.ending.first_token_at.ns() + 500) / 1000,
                      (record.ended_at.ns() + 500) / 1000, record.ending.preemptions,
                      record.ending.cached_tokens});
    }
  }
  return rows;
}

ServedRows expected_rows(const Node& recorded) {
  ServedRows rows;
  for (const Node& row : recorded.at("served").children()) {
    rows.emplace_back();
    for (const Node& figure : row.children()) {
      rows.back().push_back(as_integer(figure).value());
    }
  }
  return rows;
}

/// Runs a case of bench/conformance: a `model`, the keys of an `engine`, and the rows of a trace.
Simulated simulate_case(const Node& recorded, const Node& rows, bool is_split = false) {
  const ScratchFolder folder;
  std::string trace;
  for (const Node& row : rows.children()) {
    std::string line = to_json(row);
    std::erase(line, '\n');
    trace += line + "\n";
  }
  Node topology = read_document(source_path("tests/conformance/topology.yaml"));
  const std::string model =
      source_path("tests/conformance/models/" + recorded.at("model").text() + ".json");
  topology.set("model", model);
  override_key(topology, {"traffic", "trace"}, folder.write("trace.jsonl", trace));
  Node pool = topology.at("engines").at("main");
  pool.set("engine_version", recorded.at("release"));
  for (const Node& value : recorded.at("engine").children()) {
    pool.set(value.key(), value);
    if (value.key() == "speculative" && value.find("method") != nullptr) {
      override_key(pool, {"speculative", "model"}, model);
    }
  }
  topology.set("engines", is_split ? Node::map({{"prefill", Node(pool).set("role", "prefill")},
                                                {"decode", Node(pool).set("role", "decode")}})
                                   : Node::map({{"main", pool}}));
  return simulate(to_json(topology));
}

/// A request is its arrival in microseconds, its input and output tokens, and its hashes.
ServedRows serve_in_fixed_steps(const Node& recorded) {
  Node trace = Node::list();
  for (const Node& request : recorded.at("requests").children()) {
    const std::span<const Node> fields = request.children();
    trace.append(Node::map({{"timestamp", as_number(fields[0]).value() / 1000},
                            {"input_length", fields[1]},
                            {"output_length", fields[2]},
                            {"hash_ids", fields[3]}}));
  }
  return rows_of(simulate_case(recorded, trace));
}

TEST_CASE("requests have the times, preemptions and hits that were recorded from the real vLLM") {
  std::ifstream file(source_path("tests/conformance/vllm.jsonl"));
  int line_number = 0;
  for (std::string line; std::getline(file, line);) {
    ++line_number;
    CAPTURE(line_number);
    const Node recorded = parse_document(line, "recorded.json");
    CHECK(serve_in_fixed_steps(recorded) == expected_rows(recorded));
  }
  CHECK(line_number >= 40);
}

/// Holds the model to the steps, the order of tokens, the preemptions and the hits that a real
/// engine gave. Returns the features of its cases.
std::set<std::string> replay_recorded(const std::string& engine, const std::string& release) {
  std::ifstream file(source_path("tests/conformance/" + engine + "-" + release + ".jsonl"));
  std::set<std::string> features;
  for (std::string line; std::getline(file, line);) {
    CAPTURE(line);
    const Node recorded = parse_document(line, "recorded.json").set("release", release);
    for (const Node& feature : recorded.at("features").children()) {
      features.insert(feature.text());
    }
    const Simulated run = simulate_case(recorded, recorded.at("trace"),
                                        line.find("split pools") != std::string::npos);
    ServedRows rows = rows_of(run);
    std::set<std::int64_t> times;
    for (const auto& row : rows) {
      times.insert({row[0], row[1]});
    }
    for (auto& row : rows) {
      row[0] = std::distance(times.begin(), times.find(row[0]));
      row[1] = std::distance(times.begin(), times.find(row[1]));
    }
    CHECK(rows == expected_rows(recorded));
    CHECK(run.number("engine_steps") == as_number(recorded.at("steps")).value());
  }
  return features;
}

TEST_CASE("the models of SGLang 1.0 and ATOM do what was recorded from the real ones") {
  const std::set<std::string> sglang = replay_recorded("sglang", "1.0");
  CHECK((sglang.contains("overlap") && sglang.contains("priority") && sglang.contains("aborts")));
  CHECK(replay_recorded("atom", "0.1").contains("long prefill threshold"));
}

TEST_CASE("the model of vLLM 0.36 does what was recorded from the real one") {
  const std::set<std::string> features = replay_recorded("vllm", "0.36");
  for (const char* const feature :
       {"long prefill threshold", "model window", "model linear", "drafts", "separate draft model",
        "split pools", "priority", "aborts", "LoRA"}) {
    CHECK_MESSAGE(features.contains(feature), std::string(feature));
  }
}

/// Blocks are of 16 tokens and steps of 64. A request is its arrival in milliseconds, its input and
/// output tokens, and the first of its hashes, which count up from there.
ServedRows serve_small_case(const std::string& model, const std::string& release,
                            const std::string& keys,
                            std::initializer_list<std::array<int, 4>> requests) {
  Node rows = Node::list();
  for (const auto& [arrival_ms, input, output, first_hash] : requests) {
    Node hashes = Node::list();
    for (int block = 0; 16 * block < input; ++block) {
      hashes.append(first_hash + block);
    }
    rows.append(Node::list().append(1000 * arrival_ms).append(input).append(output).append(hashes));
  }
  const Node engine = parse_document(
      "{max_num_batched_tokens: 64, max_num_seqs: 4, async_scheduling: false, " + keys + "}",
      "e.yaml");
  return serve_in_fixed_steps(
      Node::map({{"model", model}, {"release", release}, {"engine", engine}, {"requests", rows}}));
}

TEST_CASE("blocks that leave a window pass through the free queue, and push other prefixes out") {
  const ServedRows rows = serve_small_case(
      "window", "0.19", "max_model_len: 512, num_gpu_blocks_override: 100",
      {{0, 400, 1, 0}, {1000, 500, 1, 100}, {1500, 500, 1, 200}, {2000, 400, 1, 0}});
  CHECK(rows.back()[3] == 0);
}

TEST_CASE("vLLM 0.19 admits a prompt only if its window layers could hold all of it") {
  const auto first_token_us = [](const std::string& release) {
    return serve_small_case(
        "window", release,
        "max_model_len: 512, num_gpu_blocks_override: 80, enable_prefix_caching: false",
        {{0, 300, 50, 0}, {105, 480, 1, 100}})[1][0];
  };
  CHECK(first_token_us("0.19") == 620'000);
  CHECK(first_token_us("0.20") == 190'000);
}

TEST_CASE("before vLLM 0.19 a request is admitted once its first chunk fits") {
  const auto preemptions = [](const std::string& release) {
    return serve_small_case(
        "dense", release,
        "max_model_len: 256, num_gpu_blocks_override: 21, enable_prefix_caching: false",
        {{0, 160, 20, 0}, {35, 200, 1, 100}})[1][2];
  };
  CHECK(preemptions("0.18") == 6);
  CHECK(preemptions("0.19") == 0);
}

TEST_CASE("two requests that compute the same block each keep their own") {
  const ServedRows rows =
      serve_small_case("dense", "0.19", "max_model_len: 96, num_gpu_blocks_override: 8",
                       {{0, 48, 30, 0}, {15, 48, 30, 0}});
  CHECK(rows[1] == std::vector<std::int64_t>{30'000, 330'000, 1, 32});
}

TEST_CASE("a model with linear attention hits whole blocks, in releases that keep its state") {
  const auto hit_tokens = [](const std::string& keys) {
    return simulate("model: qwen3.5-35b-a3b\nmachine: h200-sxm\nengines: {main: {" + keys + "}}\n" +
                    "traffic: {requests: 5, concurrency: 1, prefix_tokens: 2200, input_tokens: 10}")
        .number("prefix_cache_hit_tokens");
  };
  // Blocks are of 1,056 tokens, and the first request finds nothing.
  CHECK(hit_tokens("engine_version: '0.19', enable_prefix_caching: true") == 4 * 2 * 1056);
  CHECK(hit_tokens("engine_version: '0.28'") == 4 * 2 * 1056);
  CHECK(hit_tokens("engine_version: '0.19'") == 0);
  CHECK(hit_tokens("engine: sglang, enable_prefix_caching: true") == 0);
}

TEST_CASE("each data-parallel rank has a front end, unless the release or the pool says not") {
  const auto throughput = [](const std::string& keys) {
    return simulate(std::string(small_fleet) + "engines: {main: {" + keys + "}}\n" +
                    "traffic: {requests: 3000, concurrency: 512, input_tokens: 200, "
                    "output_tokens: 20}")
        .number("request_throughput");
  };
  const double one_server = throughput("data_parallel_size: 16, api_server_count: 1");
  CHECK(throughput("data_parallel_size: 8, api_server_count: 1") ==
        doctest::Approx(one_server).epsilon(0.02));
  CHECK(throughput("data_parallel_size: 16, engine_version: '0.14'") ==
        doctest::Approx(one_server).epsilon(0.02));
  CHECK(throughput("data_parallel_size: 16") > 4 * one_server);
}

}  // namespace
}  // namespace orrery::test
