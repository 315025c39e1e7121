#include <filesystem>

#include "cluster/summary.hpp"
#include "jobs/calibrate/calibration_result.hpp"
#include "jobs/calibrate/replay.hpp"
#include "jobs/files/output_file.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/benchmark_report.hpp"
#include "spec/machine/machine_fields.hpp"
#include "spec/stack/stack.hpp"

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
  refuse_to_overwrite_spec(topology.model, output);
  refuse_to_overwrite_spec(topology.machine, output);
  for (const PoolTopology& pool : topology.pools) {
    refuse_to_overwrite_spec(pool.machine, output);
  }
  // With `-o results/*.json`, the first result is not among the inputs.
  std::error_code missing;
  if (std::filesystem::is_regular_file(output, missing) && read_result_file(output).is_result) {
    throw InputError({output}, "holds a benchmark's result, which would be overwritten",
                     "Name the fragment to write, such as -o calibration.yaml.");
  }
}

void refuse_what_no_fit_prices(const Deployment& deployment) {
  for (const Pool& pool : deployment.pools) {
    if (pool.own_kind) {
      throw InputError(
          {}, "calibrate fits engines, but pool " + in_quotes(pool.name) + " has LPs of your own",
          "Remove lp_kind.");
    }
    if (!pool.price_list.document.is_null() || !pool.cost_source.empty()) {
      throw InputError({},
                       "calibrate fits the machine's law, but a pool is priced by another source",
                       "Remove its price_list or cost_source.");
    }
    if (pool.model_digest != deployment.model_digest) {
      throw InputError({},
                       "calibrate fits the runs of one model, but pool " + in_quotes(pool.name) +
                           " has a model of its own",
                       "Describe only the server that was benchmarked.");
    }
    if (const std::string& first = deployment.pools.front().machine.name;
        pool.machine.name != first) {
      throw InputError({},
                       "calibrate fits one machine, but the pools run on " + in_quotes(first) +
                           " and " + in_quotes(pool.machine.name),
                       "Benchmark a server on each, and calibrate them apart.");
    }
  }
}

/// The deployment as it will be with a fragment that turns `start` into `machine`.
std::shared_ptr<const Deployment> retimed(Deployment deployment, MachineSpec start,
                                          MachineSpec machine) {
  for (Pool& pool : deployment.pools) {
    pool.machine = under_stack(pool.machine, pool.settings);
    for (const FreeField& field : calibrated_fields()) {
      // Asking for a field of the law would give a law to a machine that has none.
      if ((start.fitted_law || !field.path.starts_with(law_section)) &&
          timing_field(machine, field.path) != timing_field(start, field.path)) {
        timing_field(pool.machine, field.path) = timing_field(machine, field.path);
      }
    }
  }
  return std::make_shared<const Deployment>(std::move(deployment));
}

Figures figures_from(const std::function<std::optional<double>(std::string_view)>& named) {
  Figures figures;
  std::ranges::transform(fitted_figures, figures.begin(), named);
  return figures;
}

/// All but how a run is simulated.
FitProblem fit_problem(const Benchmarks& benchmarks, const Deployment& deployment) {
  const Pool& decoding = *std::ranges::find_if(
      deployment.pools, [](const Pool& pool) { return pool.settings.role != PoolRole::prefill; });
  FitProblem problem{under_stack(decoding.machine, decoding.settings), deployment.model};
  std::ranges::transform(deployment.pools, std::back_inserter(problem.pools), &Pool::settings);
  for (const MeasuredRun& run : benchmarks.runs) {
    problem.measured.push_back(
        figures_from([&](std::string_view name) { return run.figure(name); }));
  }
  return problem;
}

}  // namespace

sdk::CalibrateResult jobs::calibrate(const sdk::CalibrateRequest& request, JobContext& job) {
  Benchmarks benchmarks = read_benchmarks(request.benchmarks, job);
  ClusterOptions options = job.cluster_options();
  options.threads = 1;
  options.nodes = 0;
  options.binds_workers = false;
  const Cluster cluster(topology_under(benchmarks.topology, benchmarks.runs.front()), options);
  refuse_what_no_fit_prices(cluster.deployment());
  if (request.out) {
    refuse_to_overwrite_inputs(benchmarks, cluster.topology(), *request.out);
  }
  MeasuredCell cell;
  for (const sdk::Summary& summary : replay_all(benchmarks, job)) {
    add_run(cell, summary.evidence.traits);
  }
  std::optional<OutputFile> output;
  if (request.out) {
    output.emplace(*request.out);
  }
  const Node in_this_process = Node(benchmarks.topology).erase("hosts");
  sdk::Progress progress;
  FitProblem problem = fit_problem(benchmarks, cluster.deployment());
  problem.simulate = [&](std::size_t index, const MachineSpec& machine) {
    const MeasuredRun& run = benchmarks.runs[index];
    options.deployment = retimed(cluster.deployment(), problem.start, machine);
    const sdk::Summary summary =
        replay(in_this_process, run, demands_of(run, cluster.topology().seed), options,
               [&] { return job.keep_going(progress); });
    return figures_from([&](std::string_view name) { return figure_named(summary, name); });
  };
  sdk::CalibrateResult result =
      calibration_result(problem, cell, [&](std::size_t done, std::size_t total) {
        progress = progress_in("fits made", done, total);
        job.go_on_or_throw(progress);
      });
  if (output && result.is_better_than_none) {
    output->write(result.fragment);
    output->publish();
  }
  job.warn(calibration_warnings(result));
  result.warnings = job.take_warnings();
  result.text = calibration_text(result);
  return result;
}

}  // namespace orrery
