#include "jobs/calibrate/calibration_result.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "base/document.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/calibrate/error_sizes.hpp"

namespace orrery {
namespace {

/// Past this median error in time per token, the law does not describe the deployment.
constexpr double poor_fit_error = 0.1;
/// No installation is this many times slower or faster at moving bytes or computing.
constexpr double implausible_factor = 1.6;

std::vector<Figures> simulate_each(std::span<const BenchmarkCase> cases,
                                   const MachineSpec& machine) {
  std::vector<Figures> predictions;
  for (const BenchmarkCase& run : cases) {
    predictions.push_back(simulate(run, machine));
  }
  return predictions;
}

sdk::Named<sdk::ErrorSizes> figure_errors(std::span<const BenchmarkCase> cases,
                                          const std::vector<Figures>& predictions) {
  sdk::Named<sdk::ErrorSizes> by_figure;
  for (std::size_t figure = 0; figure < figure::count; ++figure) {
    std::vector<double> errors;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const std::optional<double>& measured = cases[index].measured[figure];
      const std::optional<double>& predicted = predictions[index][figure];
      if (measured && predicted) {
        errors.push_back(*predicted / *measured - 1);
      }
    }
    if (!errors.empty()) {
      by_figure.emplace_back(figure::names[figure], error_sizes(errors));
    }
  }
  return by_figure;
}

Node calibration_fragment(const sdk::CalibrateResult& result, const BenchmarkCase& first) {
  Node fragment = Node::map({{"schema_version", 1}, {"name", result.machine}, {"provenance", {}}});
  Node overrides = Node::list();
  for (const auto& [path, coefficient] : result.fitted) {
    std::vector<std::string> keys;
    boost::split(keys, path, [](char letter) { return letter == '.'; });
    override_key(fragment, keys, coefficient.after);
    overrides.append(path);
  }
  const std::string notes =
      fmt::format("Fitted on {} benchmark run{} of {} on {} at tensor-parallel size {}.",
                  result.runs, result.runs == 1 ? "" : "s", first.model.name, first.settings.engine,
                  first.settings.tensor_parallel_size);
  return fragment.set("provenance", Node::map({{"authored_by", "orrery calibrate"},
                                               {"method", "fitted"},
                                               {"notes", notes},
                                               {"overrides", overrides}}));
}

}  // namespace

sdk::CalibrateResult calibration_result(const MachineSpec& start,
                                        std::span<const BenchmarkCase> cases,
                                        const FitWatch& watch) {
  const std::size_t left_out = cases.size() > 1 ? std::min(cases.size(), max_left_out_fits) : 0;
  const Calibration calibration = calibrate(start, cases, [&] { watch(0, 1 + left_out); });
  sdk::CalibrateResult result{.machine = start.name, .runs = cases.size()};
  for (const auto& [path, before, fitted] : calibration.coefficients) {
    if (fitted) {
      result.fitted.emplace_back(path,
                                 sdk::FittedCoefficient{before, fitted->value, fitted->spread});
    } else {
      result.not_pinned_down.emplace_back(path, before);
    }
  }
  if (result.fitted.empty()) {
    throw InputError({}, "the runs pin down no coefficient",
                     "Check the deployment with 'orrery compare', and add runs at other loads.");
  }
  result.errors_before = figure_errors(cases, simulate_each(cases, start));
  result.errors_after = figure_errors(cases, simulate_each(cases, calibration.machine));
  if (left_out > 0) {
    result.errors_leave_one_out = figure_errors(
        cases, predict_left_out(start, cases, [&](std::size_t done, std::size_t total) {
          watch(1 + done, 1 + total);
        }));
  }
  watch(1 + left_out, 1 + left_out);
  result.fragment = to_yaml(calibration_fragment(result, cases.front()));
  return result;
}

Problems calibration_warnings(const sdk::CalibrateResult& result) {
  const std::string check_deployment =
      "Check that the model, machine, width and quantization are those of the server.";
  Problems warnings;
  if (!result.errors_leave_one_out) {
    warnings.push_back({{},
                        "with one run there is no leave-one-out error, so the fit is unchecked",
                        "Add runs at other loads and lengths."});
  }
  for (const auto& [name, errors] : result.errors_after) {
    if (name == figure::names[figure::mean_tpot] && errors.median > poor_fit_error) {
      warnings.push_back(
          {{}, "the fit misses the runs' time per token by over 10%", check_deployment});
    }
  }
  for (const auto& [path, fit] : result.fitted) {
    const double factor = fit.after / fit.before;
    if (path.starts_with("device.") &&
        (std::max(factor, 1 / factor) > implausible_factor || (factor > 1 && fit.after == 1))) {
      warnings.push_back({{},
                          fmt::format("{} came out at {}, which is unlikely", path, fit.after),
                          check_deployment});
    }
  }
  return warnings;
}

}  // namespace orrery
