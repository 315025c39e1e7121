#include "cluster/summary.hpp"
#include "jobs/calibrate/error_sizes.hpp"
#include "jobs/calibrate/replay.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/benchmark_report.hpp"

namespace orrery {

sdk::CompareResult jobs::compare(const sdk::CompareRequest& request, JobContext& job) {
  Benchmarks benchmarks = read_benchmarks(request, job);
  const std::vector<sdk::Summary> summaries = replay_all(benchmarks, job);
  sdk::CompareResult result;
  std::map<std::string, std::vector<double>> errors_by_figure;
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    sdk::ComparedRun compared{benchmarks.runs[index].name};
    for (const auto& [name, measured] : benchmarks.runs[index].figures) {
      if (const std::optional<double> predicted = figure_named(summaries[index], name)) {
        const double error = errors_by_figure[name].emplace_back(*predicted / measured - 1);
        compared.figures.emplace_back(name, sdk::ComparedFigure{measured, *predicted, error});
      }
    }
    result.runs.push_back(std::move(compared));
  }
  for (const std::string_view name : compared_figures) {
    if (const auto errors = errors_by_figure.find(std::string(name));
        errors != errors_by_figure.end()) {
      result.errors.emplace_back(name, error_sizes(errors->second));
    }
  }
  result.warnings = job.take_warnings();
  result.text = comparison_text(result);
  return result;
}

}  // namespace orrery
