#include <filesystem>

#include "jobs/calibrate/calibration_result.hpp"
#include "jobs/calibrate/replay.hpp"
#include "jobs/files/output_file.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/benchmark_report.hpp"

namespace orrery {
namespace {

/// A `model` or `machine` may be a file, a folder of files, or a list of those.
void refuse_to_overwrite_spec(const Node& reference, const std::string& output) {
  namespace fs = std::filesystem;
  if (reference.is_list()) {
    for (const Node& item : reference.children()) {
      refuse_to_overwrite_spec(item, output);
    }
  }
  if (!reference.is_scalar()) {
    return;
  }
  const fs::path path = fs::path(base_folder_of(reference)) / reference.text();
  refuse_to_overwrite(path, output);
  std::error_code not_a_folder;
  for (const auto& entry : fs::directory_iterator(path, not_a_folder)) {
    refuse_to_overwrite(entry.path(), output);
  }
}

void refuse_to_overwrite_inputs(const Benchmarks& benchmarks, const Topology& topology,
                                const std::string& output) {
  for (const std::string& path : benchmarks.paths) {
    refuse_to_overwrite(path, output);
  }
  for (const Node& reference : {topology.model, topology.machine, topology.pools.front().machine}) {
    refuse_to_overwrite_spec(reference, output);
  }
  // With `-o results/*.json`, the first result is not among the inputs.
  std::error_code missing;
  if (Problems of_another_kind; std::filesystem::is_regular_file(output, missing) &&
                                collect(of_another_kind, [&] { read_measured_runs(output); })) {
    throw InputError({output}, "holds a benchmark's result, which would be overwritten",
                     "Name the fragment to write, such as -o calibration.yaml.");
  }
}

void refuse_what_no_fit_prices(const Cluster& cluster) {
  cluster.check_runnable();
  if (cluster.topology().replicas() != 1) {
    throw InputError(
        {}, "calibrate needs runs of one replica",
        "Benchmark one server, and give --replicas 1. The fragment serves any number.");
  }
  const Pool& pool = cluster.deployment().pools.front();
  if (!pool.price_list.document.is_null() || !pool.cost_source.empty()) {
    throw InputError({},
                     "calibrate fits the machine's law, but the pool is priced by another source",
                     "Remove its price_list or cost_source.");
  }
}

struct CalibrationInput {
  MachineSpec machine;
  std::vector<BenchmarkCase> cases;
};

CalibrationInput calibration_input(const Benchmarks& benchmarks,
                                   const std::optional<std::string>& output,
                                   const ClusterOptions& options) {
  const Cluster cluster(topology_under(benchmarks, benchmarks.runs.front()), options);
  refuse_what_no_fit_prices(cluster);
  if (output) {
    refuse_to_overwrite_inputs(benchmarks, cluster.topology(), *output);
  }
  CalibrationInput input{cluster.deployment().pools.front().machine};
  BenchmarkCase one = benchmark_case(cluster.topology(), cluster.deployment());
  for (const MeasuredRun& run : benchmarks.runs) {
    one.concurrency = run.concurrency;
    one.demands = demands_of(run, cluster.topology().seed);
    for (std::size_t index = 0; index < figure::count; ++index) {
      const auto measured = std::ranges::find_if(
          run.figures, [&](const auto& each) { return each.first == figure::names[index]; });
      one.measured[index] =
          measured != run.figures.end() ? std::optional(measured->second) : std::nullopt;
    }
    input.cases.push_back(one);
  }
  return input;
}

}  // namespace

sdk::CalibrateResult jobs::calibrate(const sdk::CalibrateRequest& request, JobContext& job) {
  const Benchmarks benchmarks = read_benchmarks(request.benchmarks, job);
  const CalibrationInput input = calibration_input(benchmarks, request.out, job.cluster_options());
  // The fit runs a bare engine. Only a whole cluster says why a request cannot be served.
  replay_all(benchmarks, job);
  std::optional<OutputFile> output;
  if (request.out) {
    output.emplace(*request.out);
  }
  sdk::CalibrateResult result =
      calibration_result(input.machine, input.cases, [&](std::size_t done, std::size_t total) {
        job.go_on_or_throw(progress_in("fits made", done, total));
      });
  if (output) {
    output->write(result.fragment);
    output->publish();
  }
  job.warn(calibration_warnings(result));
  result.warnings = job.take_warnings();
  result.text = calibration_text(result);
  return result;
}

}  // namespace orrery
