#include "jobs/calibrate/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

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

constexpr const char* aiperf_summary = "profile_export_aiperf.json";

/// The file itself, or a folder's JSON files in order of name. AIPerf gives each run a folder, in
/// which its summary is the result.
std::vector<std::string> result_files_at(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    const fs::path beside = path.parent_path() / (path.stem().string() + "_aiperf.json");
    return {path.extension() == ".jsonl" && fs::exists(beside, error) ? beside : path};
  }
  if (fs::exists(path / aiperf_summary, error)) {
    return {path / aiperf_summary};
  }
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(path, error)) {
    // vLLM can save each result a second time, in the format of PyTorch's dashboard.
    const auto extension = entry.path().extension();
    if (std::error_code absent; fs::exists(entry.path() / aiperf_summary, absent)) {
      files.push_back(entry.path() / aiperf_summary);
    } else if ((extension == ".json" || extension == ".jsonl") &&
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

/// Adds the runs of the files, and what is wrong with them.
void add_results(const std::vector<std::string>& paths, std::vector<MeasuredRun>& runs,
                 Problems& problems, JobContext& job) {
  const auto folder_of = [](const std::string& path) {
    return std::filesystem::path(path).parent_path();
  };
  std::vector<ResultFile> files;
  std::set<std::filesystem::path> aiperf_folders;
  for (const std::string& path : paths) {
    const ResultFile& file = files.emplace_back(read_result_file(path));
    if (!file.runs.empty() && file.runs.front().client == BenchmarkClient::aiperf) {
      aiperf_folders.insert(folder_of(path));
    }
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    const ResultFile& file = files[index];
    // AIPerf writes its inputs, its records and more beside a result.
    std::error_code absent;
    if (file.is_result || !aiperf_folders.contains(folder_of(paths[index])) ||
        !std::filesystem::exists(paths[index], absent)) {
      runs.insert(runs.end(), file.runs.begin(), file.runs.end());
      problems.insert(problems.end(), file.problems.begin(), file.problems.end());
      job.warn(file.warnings);
    }
  }
}

/// Gives the ratio to the runs whose files have none.
void apply_range_ratio(double ratio, std::vector<MeasuredRun>& runs, JobContext& job) {
  for (MeasuredRun& run : runs) {
    const bool is_from_sglang = run.client == BenchmarkClient::sglang;
    if (run.range_ratio.value_or(ratio) != ratio) {
      job.warn({{run.where, fmt::format("the file has its own range ratio, {:g}", *run.range_ratio),
                 "That is used, and not --random-range-ratio."}});
    } else if (std::isnan(ratio) || ratio < 0 || ratio > 1 || (ratio == 1 && !is_from_sglang)) {
      throw InputError({"--random-range-ratio"}, fmt::format("cannot be '{}'", ratio),
                       is_from_sglang
                           ? "Write a number from 0 to 1, which is SGLang's for fixed lengths."
                           : "Write a number from 0, for fixed lengths, to below 1.");
    }
    run.range_ratio = run.range_ratio.value_or(ratio);
  }
}

Problems doubts_about(const std::vector<MeasuredRun>& runs) {
  Problems doubts;
  std::string model_id;
  const auto other = std::ranges::find_if(runs, [&](const MeasuredRun& run) {
    model_id = model_id.empty() ? run.served_by.model_id : model_id;
    return !run.served_by.model_id.empty() && run.served_by.model_id != model_id;
  });
  if (other != runs.end()) {
    doubts.push_back({other->where,
                      fmt::format("this run is of {}, but an earlier one is of {}",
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
  std::vector<std::string> results;
  for (const std::string& given : request.files) {
    for (const std::string& path : result_files_at(given)) {
      benchmarks.paths.push_back(path);
      if (!is_topology_file(path)) {
        // A run that counted twice would be in the fit that is to leave it out.
        const auto is_same = [&](const std::string& other) {
          std::error_code absent;
          return std::filesystem::equivalent(path, other, absent);
        };
        results.insert(results.end(), std::ranges::any_of(results, is_same) ? 0 : 1, path);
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
  add_results(results, benchmarks.runs, problems, job);
  if (benchmarks.runs.empty() && problems.empty()) {
    problems.push_back(
        {{},
         "there are no results",
         "Name the JSON files that vLLM's or SGLang's benchmark, GuideLLM or AIPerf wrote."});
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
