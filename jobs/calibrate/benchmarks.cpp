#include "jobs/calibrate/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/document.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

/// A topology may be JSON too, so the name does not always tell.
bool is_topology_file(const std::string& path) {
  constexpr std::uintmax_t largest_bytes = std::uintmax_t{1} << 18;
  if (path.ends_with(".yaml") || path.ends_with(".yml")) {
    return true;
  }
  Node document;
  Problems left_to_its_reader;
  if (std::error_code no_size; std::filesystem::file_size(path, no_size) <= largest_bytes) {
    collect(left_to_its_reader, [&] { document = read_document(path); });
  }
  const auto has = [&](std::string_view key) { return document.find(key) != nullptr; };
  return (has("model") || has("machine") || has("engines")) && !has("completed");
}

/// The file itself, or a folder's JSON files in order of name.
std::vector<std::string> result_files_at(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) {
    return {path};
  }
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    // vLLM can save each result a second time, in the format of PyTorch's dashboard.
    const auto extension = entry.path().extension();
    if ((extension == ".json" || extension == ".jsonl") &&
        entry.path().stem().extension() != ".pytorch") {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw InputError({path}, "the folder has no .json or .jsonl files", "Name the result files.");
  }
  std::ranges::sort(files);
  return files;
}

/// Gives the ratio to the runs whose files have none.
void apply_range_ratio(double ratio, std::vector<MeasuredRun>& runs, JobContext& job) {
  for (MeasuredRun& run : runs) {
    if (run.range_ratio.value_or(ratio) != ratio) {
      job.warn({{run.where, fmt::format("the file has its own range ratio, {:g}", *run.range_ratio),
                 "That is used, and not --random-range-ratio."}});
    } else if (std::isnan(ratio) || ratio < 0 || ratio > 1 || (ratio == 1 && !run.is_from_sglang)) {
      throw InputError({"--random-range-ratio"}, fmt::format("cannot be '{}'", ratio),
                       run.is_from_sglang
                           ? "Write a number from 0 to 1, which is SGLang's for fixed lengths."
                           : "Write a number from 0, for fixed lengths, to below 1.");
    }
    run.range_ratio = run.range_ratio.value_or(ratio);
  }
}

Problems doubts_about(const std::vector<MeasuredRun>& runs) {
  Problems doubts;
  const auto varied = std::ranges::find_if(runs, [](const MeasuredRun& run) {
    return !run.range_ratio && run.outputs.each_tokens.empty() &&
           run.outputs.total_tokens % run.requests != 0;
  });
  if (varied != runs.end()) {
    doubts.push_back(
        {varied->where, "the answers' lengths varied, but only their mean is known",
         varied->is_from_sglang
             ? "Save the run with --output-details."
             : "Give the run's --random-range-ratio, or save it with --save-detailed."});
  }
  const std::string& model_id = runs.front().served_by.model_id;
  const auto other = std::ranges::find_if(
      runs, [&](const MeasuredRun& run) { return run.served_by.model_id != model_id; });
  if (other != runs.end()) {
    doubts.push_back({other->where,
                      fmt::format("this run is of {}, but the first is of {}",
                                  in_quotes(other->served_by.model_id), in_quotes(model_id)),
                      "All are taken for runs of one deployment. Leave out those of another."});
  }
  return doubts;
}

}  // namespace

Benchmarks read_benchmarks(const sdk::CompareRequest& request, JobContext& job) {
  Benchmarks benchmarks{.paths = {request.topology.file.value_or("")}};
  sdk::TopologyInput topology = request.topology;
  Problems problems;
  for (const std::string& given : request.files) {
    for (const std::string& path : result_files_at(given)) {
      benchmarks.paths.push_back(path);
      if (!is_topology_file(path)) {
        collect(problems, [&] {
          const std::vector<MeasuredRun> runs = read_measured_runs(path);
          benchmarks.runs.insert(benchmarks.runs.end(), runs.begin(), runs.end());
        });
      } else if (topology.text || topology.file.value_or(path) != path) {
        problems.push_back(
            {{path},
             "is a second topology, after " + in_quotes(topology.file.value_or("the text")),
             "Give one topology. A machine's fragments go under its 'machine:'."});
      } else {
        topology.file = path;
      }
    }
  }
  if (benchmarks.runs.empty() && problems.empty()) {
    problems.push_back({{},
                        "there are no results",
                        "Name the JSON files that 'vllm bench serve --save-result' wrote."});
  }
  collect(problems, [&] { benchmarks.topology = topology_document(topology); });
  throw_if_any(problems);
  if (request.random_range_ratio) {
    apply_range_ratio(*request.random_range_ratio, benchmarks.runs, job);
  }
  job.warn(doubts_about(benchmarks.runs));
  return benchmarks;
}

}  // namespace orrery
