#include "jobs/calibrate/calibration_result.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "base/document.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/calibrate/error_sizes.hpp"
#include "spec/evidence/machine_origin.hpp"
#include "spec/machine/machine_fields.hpp"

namespace orrery {
namespace {

/// Past this median error in time per token, the law does not describe the deployment.
constexpr double poor_fit_error = 0.1;
/// No installation is this many times slower or faster at moving bytes or computing.
constexpr double implausible_factor = 1.6;
/// No gain in other figures makes up for a median error in TPOT that grows by this much.
constexpr double most_lost_in_tpot = 0.02;

using ErrorsOfFigures = sdk::Named<sdk::ErrorSizes>;

std::vector<Figures> simulate_each(const FitProblem& problem, const MachineSpec& machine) {
  std::vector<Figures> predictions;
  predictions.reserve(problem.measured.size());
  for (std::size_t run = 0; run < problem.measured.size(); ++run) {
    predictions.push_back(problem.simulate(run, machine));
  }
  return predictions;
}

std::size_t index_of_figure(std::string_view name) {
  return std::ranges::find(fitted_figures, name) - fitted_figures.begin();
}

/// predicted / measured, of the runs that have the figure.
std::vector<double> ratios_of(std::string_view name, const FitProblem& problem,
                              const std::vector<Figures>& predictions) {
  std::vector<double> ratios;
  for (std::size_t run = 0; run < predictions.size(); ++run) {
    const std::optional<double>& measured = problem.measured[run][index_of_figure(name)];
    const std::optional<double>& predicted = predictions[run][index_of_figure(name)];
    if (measured && predicted) {
      ratios.push_back(*predicted / *measured);
    }
  }
  return ratios;
}

ErrorsOfFigures figure_errors(const FitProblem& problem, const std::vector<Figures>& predictions) {
  ErrorsOfFigures by_figure;
  for (const std::string_view name : fitted_figures) {
    std::vector<double> errors = ratios_of(name, problem, predictions);
    for (double& error : errors) {
      error -= 1;
    }
    if (!errors.empty()) {
      by_figure.emplace_back(name, error_sizes(errors));
    }
  }
  return by_figure;
}

/// By the median errors, each in units of its expected size.
bool is_better(const ErrorsOfFigures& left_out, const ErrorsOfFigures& before) {
  double gain = 0;
  for (std::size_t index = 0; index < std::min(before.size(), left_out.size()); ++index) {
    const auto& [name, sizes] = before[index];
    const double own_gain = sizes.median - left_out[index].second.median;
    if (name == "mean_tpot_ms" && own_gain < -most_lost_in_tpot) {
      return false;
    }
    gain += own_gain / expected_errors.at(index_of_figure(name));
  }
  return gain >= 0;
}

/// The factor that holds four new runs in five: of n errors in order, the one at 0.8 x (n + 1).
/// It is at least `repeat_error`, by which two runs of one real server differ.
std::optional<sdk::Range> factors_from(std::vector<double> ratios, double repeat_error) {
  if (ratios.size() < 2) {
    return std::nullopt;
  }
  for (double& ratio : ratios) {
    ratio = std::max({ratio, 1 / ratio, 1 + repeat_error});
  }
  std::ranges::sort(ratios);
  const double factor = ratios[std::min(ratios.size(), (4 * (ratios.size() + 1) + 4) / 5) - 1];
  const auto rounded = [](double value) { return as_number(fmt::format("{:.4g}", value)).value(); };
  return sdk::Range{rounded(1 / factor), rounded(factor)};
}

std::string calibration_yaml(const sdk::CalibrateResult& result, const OwnRuns& own) {
  Node fragment = Node::map({{"schema_version", 1}, {"name", result.machine}, {"provenance", {}}});
  Node overrides = Node::list();
  for (const auto& [path, coefficient] : result.fitted) {
    std::vector<std::string> keys;
    boost::split(keys, path, [](char letter) { return letter == '.'; });
    override_key(fragment, keys, coefficient.after);
    overrides.append(path);
  }
  fragment.set(calibration_path, to_node(own));
  overrides.append(calibration_path);
  const std::string notes =
      fmt::format("Fitted on {} {}{} of {} on {}.", result.runs, calibration_mark,
                  result.runs == 1 ? "" : "s", own.cell.traits.model, own.cell.traits.engine);
  return to_yaml(fragment.set("provenance", Node::map({{"authored_by", "orrery calibrate"},
                                                       {"method", "fitted"},
                                                       {"notes", notes},
                                                       {"overrides", overrides}})));
}

}  // namespace

sdk::CalibrateResult calibration_result(const FitProblem& problem, const MeasuredCell& cell,
                                        const FitWatch& watch) {
  const Calibration calibration = calibrate(problem, watch);
  sdk::CalibrateResult result{.machine = problem.start.name, .runs = problem.measured.size()};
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
  result.errors_before = figure_errors(problem, simulate_each(problem, problem.start));
  result.errors_after = figure_errors(problem, simulate_each(problem, calibration.machine));
  if (!calibration.left_out.empty()) {
    result.errors_leave_one_out = figure_errors(problem, calibration.left_out);
    result.is_better_than_none = is_better(*result.errors_leave_one_out, result.errors_before);
  }
  const auto factors = [&](std::string_view name, double repeat_error) {
    return factors_from(ratios_of(name, problem, calibration.left_out), repeat_error);
  };
  if (result.is_better_than_none) {
    result.fragment =
        calibration_yaml(result, {cell,
                                  {factors("mean_tpot_ms", 0.01), factors("mean_ttft_ms", 0.05),
                                   factors("output_throughput", 0.01)}});
  }
  return result;
}

Problems calibration_warnings(const sdk::CalibrateResult& result) {
  const std::string check_deployment =
      "Check that the model, machine, width and quantization are those of the server.";
  if (!result.is_better_than_none) {
    return {
        {{},
         "on the runs that it left out, the calibration is worse than none, so it is not written",
         "Go on without one. If the errors before it are large, check that all the runs are of "
         "this deployment, and add runs at other loads and lengths."}};
  }
  Problems warnings;
  if (!result.errors_leave_one_out) {
    warnings.push_back({{},
                        "with one run there is no leave-one-out error, so the fit is unchecked",
                        "Add runs at other loads and lengths."});
  }
  for (const auto& [name, errors] : result.errors_after) {
    if (name == "mean_tpot_ms" && errors.median > poor_fit_error) {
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
