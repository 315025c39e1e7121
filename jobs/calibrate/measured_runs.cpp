#include "jobs/calibrate/measured_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/json_reader.hpp"
#include "jobs/calibrate/result_formats.hpp"

namespace orrery {
namespace {

/// Tells by its keys which benchmark wrote each JSON value of a file, and gathers the runs.
class ResultFileReader {
 public:
  explicit ResultFileReader(std::string path) : path_(std::move(path)) {}

  ResultFile read() {
    const auto is_used = [](const std::string& key) {
      return key != "itls" && key != "ttfts" && key != "generated_texts" && key != "data";
    };
    const auto add_all = [&](const Node& value) {
      for (const Node& result :
           value.is_list() ? std::span(value.children()) : std::span(&value, 1)) {
        add(result, value.where());
      }
    };
    const JsonReader reader{
        is_used,
        add_all,
        saved_result_remedy,
        "Remove the texts and the gaps between tokens from it. They are not used.",
        // Most of what GuideLLM keeps of a request or a distribution.
        {"request_args", "timings", "scheduler_info", "input_metrics", "output_metrics",
         "response_metrics", "pdf", "cumulative_distribution_function"}};
    collect(file_.problems, [&] { reader.read(path_); });
    if (file_.runs.empty() && file_.problems.empty()) {
      file_.problems.push_back({{path_}, "the file is empty", saved_result_remedy});
    }
    for (MeasuredRun& run : file_.runs) {
      run.name = count_ == 1 ? path_ : run.name;
    }
    return std::move(file_);
  }

 private:
  void add(const Node& json, const Location& where) {
    const auto has = [&](const char* key) { return json.find(key) != nullptr; };
    const bool is_aiperf = has("input_config") || has("request_latency");
    if (!has("completed") && !has("num_prompts") && !has("benchmarks") && !is_aiperf) {
      throw has("metadata") && has("metrics")
          ? InputError(where, "these are AIPerf's records, which do not say what the load was",
                       "Keep them beside its profile_export_aiperf.json, and give that.")
          : InputError(where, "this is not a benchmark's result", saved_result_remedy);
    }
    file_.is_result = true;
    if (has("benchmarks")) {
      add_guidellm(json, where);
    } else {
      name_and_keep([&] {
        return is_aiperf ? read_aiperf_run(json, where) : read_bench_serve_run(json, where);
      });
    }
  }

  void name_and_keep(const std::function<MeasuredRun()>& read_run) {
    ++count_;
    file_.runs.push_back(read_run());
    file_.runs.back().name = fmt::format("{}, run {}", path_, count_);
  }

  /// A sweep goes up to overload on purpose, and nobody can take one run out of its file by hand.
  /// So a run that cannot be used is left out, if another can.
  void add_guidellm(const Node& report, const Location& where) {
    const std::vector<Node>& benchmarks = report.at("benchmarks").children();
    const std::size_t runs_before = file_.runs.size();
    Problems problems;
    for (const Node& benchmark : benchmarks) {
      const Location place =
          benchmarks.size() == 1 ? where : Location{fmt::format("{}, run {}", path_, count_ + 1)};
      collect(problems,
              [&] { name_and_keep([&] { return read_guidellm_run(benchmark, report, place); }); });
    }
    if (file_.runs.size() == runs_before) {
      throw_if_any(problems);
    }
    for (const Problem& problem : problems) {
      file_.warnings.push_back({problem.where, problem.cause, "The run is left out."});
    }
  }

  std::string path_;
  ResultFile file_;
  /// Of runs, with those that were left out.
  std::size_t count_ = 0;
};

}  // namespace

std::optional<double> MeasuredRun::figure(std::string_view figure_name) const {
  const auto found =
      std::ranges::find_if(figures, [&](const auto& each) { return each.first == figure_name; });
  return found != figures.end() ? std::optional(found->second) : std::nullopt;
}

ResultFile read_result_file(const std::string& path) {
  ResultFile file = ResultFileReader(path).read();
  if (file.runs.size() == 1 && file.runs[0].client == BenchmarkClient::aiperf) {
    add_aiperf_records(path, file.runs[0]);
  }
  return file;
}

}  // namespace orrery
