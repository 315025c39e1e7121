#include "tools/refit/serving_runs.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "cluster/cluster.hpp"
#include "cluster/summary.hpp"
#include "spec/engine/engine_presets.hpp"
#include "tools/refit/data_table.hpp"

namespace orrery::refit {
namespace {

constexpr std::string_view point_columns =
    "id source tier engine engine_version model_config_file gpu tp weight_dtype kv_dtype "
    "max_num_seqs max_num_batched_tokens gpu_memory_utilization prefix_caching async_scheduling "
    "stream_interval kv_tokens concurrency num_requests input_len output_len input_min input_max "
    "output_min output_max trace_file ttft_mean_ms ttft_p50_ms tpot_mean_ms itl_p50_ms "
    "output_tok_per_s notes";

std::string machine_of(std::string_view gpu) {
  const std::map<std::string_view, std::string> by_prefix{
      {"A100", "a100-sxm-80gb"},     {"B200", "b200"},     {"H100", "h100-sxm"},
      {"H200", "h200-sxm"},          {"L40S", "l40s"},     {"MI300X", "mi300x"},
      {"MI325X", "mi325x"},          {"MI355X", "mi355x"}, {"RTX4090", "rtx-4090"},
      {"RTXPRO6000", "rtx-pro-6000"}};
  const auto found = by_prefix.find(gpu.substr(0, gpu.find('-')));
  return found == by_prefix.end() ? std::string(gpu) : found->second;
}

Node lengths_of(DataTable& row, const std::string& side) {
  if (const std::int64_t least = row.count(side + "_min"); least > 0) {
    return Node::map({{"min", least}, {"max", row.count(side + "_max")}});
  }
  return std::llround(row.number(side + "_len").value_or(0));
}

Node traffic_of(DataTable& row) {
  const std::int64_t concurrency = row.count("concurrency");
  std::int64_t requests = row.count("num_requests");
  if (requests == 0) {
    // InferenceMAX sends 10, 20 or 50 times the concurrency. Where it does not say which, its
    // clients idle for under 1% of the run by Little's law, against 2-3% with 10: so it is 50.
    requests = concurrency * (row.text("source") == "inferencemax" ? 50 : 10);
  }
  Node traffic = Node::map({{"requests", requests},
                            {"input_tokens", lengths_of(row, "input")},
                            {"output_tokens", lengths_of(row, "output")}});
  return concurrency > 0 ? traffic.set("concurrency", concurrency) : traffic;
}

Node pool_of(DataTable& row) {
  Node pool = Node::map();
  const auto copy = [&](std::string_view column, std::string_view key) {
    if (!row.text(column).empty()) {
      pool.set(key, row.text(column));
    }
  };
  for (const auto* same : {"engine", "engine_version", "max_num_seqs", "max_num_batched_tokens",
                           "gpu_memory_utilization", "async_scheduling"}) {
    copy(same, same);
  }
  copy("tp", "tensor_parallel_size");
  copy("prefix_caching", "enable_prefix_caching");
  for (const auto& [column, key] :
       {std::pair("weight_dtype", "quantization"), std::pair("kv_dtype", "kv_cache_dtype")}) {
    if (row.text(column) != "bf16") {
      copy(column, key);
    }
  }
  // Up to 0.11, vLLM's images for NVIDIA's GPUs sampled with FlashInfer.
  const auto release = release_number(row.text("engine_version"));
  if (row.text("engine") == "vllm" && release && release < release_number("0.12") &&
      !row.text("gpu").starts_with("MI")) {
    pool.set("use_flashinfer_sampler", true);
  }
  if (row.text("notes").find("block size 64") != std::string_view::npos) {
    pool.set("block_size", 64);
  }
  if (const std::int64_t tokens = row.count("kv_tokens"); tokens > 0) {
    pool.set("num_gpu_blocks_override", tokens / 16);
  }
  // Room for the run's requests, since the model's own limit may not fit.
  const double tokens = row.number("input_len").value_or(0) + row.number("output_len").value_or(0);
  return pool.set("max_model_len", std::max<std::int64_t>(10'240, std::llround(tokens) + 256));
}

Figures measured_in(DataTable& row) {
  Figures figures;
  figures[figure::mean_tpot] = row.number("tpot_mean_ms");
  figures[figure::output_throughput] = row.number("output_tok_per_s");
  figures[figure::mean_ttft] = row.number("ttft_mean_ms");
  figures[figure::median_ttft] = row.number("ttft_p50_ms");
  if (row.count("stream_interval") <= 1) {
    figures[figure::median_itl] = row.number("itl_p50_ms");
  }
  return figures;
}

std::vector<Demand> logged_demands(const std::string& path) {
  std::vector<Demand> demands;
  for (DataTable log(path, "queued_s input_len output_len"); log.next_row();) {
    demands.push_back({Time::from_seconds(log.number("queued_s").value_or(0)),
                       log.count("input_len"), log.count("output_len")});
  }
  std::ranges::stable_sort(demands, {}, &Demand::at);
  return demands;
}

/// The machine's folder. Its bare name would give the constants that this program was built with.
std::string machine_folder(const Folders& folders, const std::string& machine) {
  return folders.configs + "/machines/" + machine;
}

ServingRun read_run(const Folders& folders, DataTable& row) {
  const std::filesystem::path config =
      std::filesystem::absolute(folders.data) / row.text("model_config_file");
  const std::string file = config.stem();
  ServingRun run{.id = std::string(row.text("id")),
                 .source = std::string(row.text("source")),
                 .is_tier_a = row.text("tier") == "A",
                 .machine = machine_of(row.text("gpu")),
                 .model = file.substr(std::min(file.find("--"), file.size() - 2) + 2),
                 .input_tokens = std::llround(row.number("input_len").value_or(0)),
                 .states_requests = row.count("num_requests") > 0};
  run.topology = Node::map({{"model", config.string()},
                            {"machine", machine_folder(folders, run.machine)},
                            {"traffic", traffic_of(row)},
                            {"engines", Node::map({{"main", pool_of(row)}})}});
  const Cluster cluster(run.topology, {.threads = 1});
  cluster.check_runnable();
  run.benchmark = benchmark_case(cluster.topology(), cluster.deployment());
  run.benchmark.measured = measured_in(row);
  return run;
}

}  // namespace

std::vector<ServingRun> read_serving_runs(const Folders& folders) {
  std::vector<ServingRun> runs;
  for (DataTable row(folders.data + "/serving/points.csv", point_columns); row.next_row();) {
    Problems problems;
    if (!collect(problems, [&] { runs.push_back(read_run(folders, row)); })) {
      fmt::print(stderr, "{} is left out: {}\n", row.text("id"), problems.front().cause);
    } else if (const std::string log(row.text("trace_file")); !log.empty()) {
      runs.back().benchmark.demands = logged_demands(folders.data + "/" + log);
      runs.back().topology = Node();
    }
  }
  return runs;
}

Deployment shipped_deployment(const Folders& folders, const std::string& machine) {
  const Node pools = Node::map({{"main", Node::map({{"max_model_len", 1024}})}});
  const Node topology = Node::map({{"model", "llama-3.1-8b"},
                                   {"machine", machine_folder(folders, machine)},
                                   {"engines", pools}});
  return Cluster(topology, {.threads = 1}).deployment();
}

Figures run_on_cluster(const ServingRun& run) {
  Cluster cluster(run.topology, {.threads = 1});
  const sdk::Summary summary =
      make_summary(cluster.topology(), cluster.deployment(), cluster.run({}));
  Figures figures;
  for (std::size_t index = 0; index < figure::count; ++index) {
    figures[index] = figure_named(summary, figure::names[index]);
  }
  return figures;
}

}  // namespace orrery::refit
