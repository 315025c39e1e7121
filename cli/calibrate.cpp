#include <fmt/core.h>

#include <filesystem>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/replay.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/calibrate/calibration_report.hpp"
#include "jobs/files/output_file.hpp"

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

CalibrationInput calibration_input(const Benchmarks& benchmarks, const Arguments& arguments) {
  const Cluster cluster(topology_under(benchmarks, benchmarks.runs.front()),
                        cluster_options_from(arguments));
  refuse_what_no_fit_prices(cluster);
  if (const auto output = arguments.value("--out")) {
    refuse_to_overwrite_inputs(benchmarks, cluster.topology(), *output);
  }
  CalibrationInput input{cluster.deployment().pools.front().machine};
  BenchmarkCase one = benchmark_case(cluster.topology(), cluster.deployment());
  for (const MeasuredRun& run : benchmarks.runs) {
    one.concurrency = run.concurrency;
    one.demands = demands_of(run, cluster.topology().seed);
    for (std::size_t index = 0; index < figure::count; ++index) {
      const Node* measured = run.figures.find(figure::names[index]);
      one.measured[index] = measured != nullptr ? as_number(*measured) : std::nullopt;
    }
    input.cases.push_back(one);
  }
  return input;
}

Node calibration_fragment(const Calibration& calibration, const std::vector<BenchmarkCase>& cases) {
  Node fragment =
      Node::map({{"schema_version", 1}, {"name", calibration.machine.name}, {"provenance", {}}});
  Node overrides = Node::list();
  for (const Coefficient& coefficient : calibration.coefficients) {
    if (coefficient.fitted) {
      apply_assignment(fragment, fmt::format("{}={}", coefficient.path, coefficient.fitted->value));
      overrides.append(coefficient.path);
    }
  }
  if (overrides.children().empty()) {
    throw InputError({}, "the runs pin down no coefficient",
                     "Check the deployment with 'orrery compare', and add runs at other loads.");
  }
  const BenchmarkCase& first = cases.front();
  const std::string notes =
      fmt::format("Fitted on {} benchmark run{} of {} on {} at tensor-parallel size {}.",
                  cases.size(), cases.size() == 1 ? "" : "s", first.model.name,
                  first.settings.engine, first.settings.tensor_parallel_size);
  return fragment.set("provenance", Node::map({{"authored_by", "orrery calibrate"},
                                               {"method", "fitted"},
                                               {"notes", notes},
                                               {"overrides", overrides}}));
}

ExitStatus calibrate_on_benchmarks(const Arguments& arguments) {
  const Benchmarks benchmarks = benchmarks_from(arguments);
  const CalibrationInput input = calibration_input(benchmarks, arguments);
  // Only the cluster says why a request cannot be served.
  replay_all(benchmarks, cluster_options_from(arguments));
  std::optional<OutputFile> output;
  if (const auto path = arguments.value("--out")) {
    output.emplace(*path);
  }
  const Calibration calibration = calibrate(input.machine, input.cases);
  const Node fragment = calibration_fragment(calibration, input.cases);
  const Node report = calibration_report(input.machine, calibration, input.cases);
  if (output) {
    output->write(to_yaml(fragment));
    output->publish();
  }
  print(arguments.has("--json") ? to_json(report) : calibration_text(report));
  log_warnings(calibration_warnings(report));
  log_news(output
               ? fmt::format("list it after the machine's other parts, as in 'machine: [{}, {}]'",
                             input.machine.name, *arguments.value("--out"))
               : "nothing was written: add -o FRAGMENT to keep the fit");
  return ExitStatus::done;
}

}  // namespace

Command calibrate_command() {
  return {"calibrate", "Fit a machine to the results of 'vllm bench serve'",
          "orrery calibrate --model llama-3.1-8b --machine h100-sxm results/*.json -o mine.yaml",
          with_benchmark_options({{.name = "--out",
                                   .placeholder = "FRAGMENT",
                                   .help = "the machine fragment to write",
                                   .alias = "-o"}}),
          calibrate_on_benchmarks};
}

}  // namespace orrery
