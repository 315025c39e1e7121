#include "tools/refit/accuracy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace orrery::refit {
namespace {

constexpr std::array scored_figures{figure::mean_tpot, figure::output_throughput,
                                    figure::mean_ttft};
constexpr std::size_t worst_cases_shown = 5;

struct Prediction {
  const ServingRun* run;
  Figures predicted;

  /// Signed, in percent of what was measured.
  std::optional<double> error(std::size_t index) const {
    const double measured = run->benchmark.measured[index].value_or(0);
    return measured > 0 ? std::optional(100 * (predicted[index].value_or(0) / measured - 1))
                        : std::nullopt;
  }
};

using Predictions = std::vector<Prediction>;

/// Interpolates between neighbours.
std::optional<double> percentile_of(std::vector<double> values, double percent) {
  if (values.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(values);
  const double rank = percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   rank - static_cast<double>(below));
}

std::optional<double> absolute_error(const Predictions& all, std::size_t index, double percent) {
  std::vector<double> errors;
  for (const Prediction& prediction : all) {
    if (const auto error = prediction.error(index)) {
      errors.push_back(std::abs(*error));
    }
  }
  return percentile_of(errors, percent);
}

std::string percent_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.1f}%", *percent) : "";
}

/// The most that each column of a row may be.
using Targets = std::array<std::optional<double>, 4>;

void print_heading(const std::string& title) {
  fmt::print("\n{}\n\n| runs | count | TPOT | TPOT p90 | throughput | mean TTFT |\n", title);
  fmt::print("|---|---|---|---|---|---|\n");
}

bool print_row(const std::string& label, const Predictions& group, const Targets& targets = {}) {
  const Targets errors{absolute_error(group, figure::mean_tpot, 50),
                       absolute_error(group, figure::mean_tpot, 90),
                       absolute_error(group, figure::output_throughput, 50),
                       absolute_error(group, figure::mean_ttft, 50)};
  bool all_met = true;
  fmt::print("| {} | {} |", label, group.size());
  for (std::size_t column = 0; column < errors.size(); ++column) {
    fmt::print(" {}", percent_text(errors[column]));
    if (const std::optional<double> target = targets[column]) {
      const bool met = errors[column].value_or(100) <= *target;
      fmt::print(" ({} {}%)", met ? "≤" : "MISSES", *target);
      all_met &= met;
    }
    fmt::print(" |");
  }
  fmt::print("\n");
  return all_met;
}

Predictions those(const Predictions& all, const std::function<bool(const ServingRun&)>& wanted) {
  Predictions some;
  std::ranges::copy_if(all, std::back_inserter(some),
                       [&](const Prediction& prediction) { return wanted(*prediction.run); });
  return some;
}

void print_by_machine_and_model(const Predictions& all) {
  std::map<std::string, Predictions> groups;
  for (const Prediction& prediction : all) {
    const ServingRun& run = *prediction.run;
    groups[run.machine + ", " + run.model + (run.is_tier_a ? "" : ", " + run.source)].push_back(
        prediction);
  }
  for (const auto& [label, group] : groups) {
    print_row(label, group);
  }
}

void print_worst_cases(Predictions all) {
  fmt::print("\nThe worst cases\n\n| figure | run | predicted | measured | error |\n");
  fmt::print("|---|---|---|---|---|\n");
  for (const std::size_t index : scored_figures) {
    std::ranges::stable_sort(all, std::greater{}, [&](const Prediction& prediction) {
      return std::abs(prediction.error(index).value_or(0));
    });
    for (const Prediction& worst : std::span(all).first(std::min(all.size(), worst_cases_shown))) {
      fmt::print("| {} | {} | {:.1f} | {:.1f} | {:+.0f}% |\n", figure::names[index], worst.run->id,
                 worst.predicted[index].value_or(0),
                 worst.run->benchmark.measured[index].value_or(0), worst.error(index).value_or(0));
    }
  }
}

void print_each_run(std::string_view title, const Predictions& all) {
  fmt::print("\n{}: errors in percent of", title);
  for (const std::string_view name : figure::names) {
    fmt::print(" {}", name);
  }
  for (const Prediction& prediction : all) {
    fmt::print("\n{:64}", prediction.run->id);
    for (std::size_t index = 0; index < figure::count; ++index) {
      const auto error = prediction.error(index);
      fmt::print(" {:>5}", error ? fmt::format("{:+.0f}", *error) : "-");
    }
  }
  fmt::print("\n");
}

bool is_on_vllm(const ServingRun& run) {
  return run.benchmark.settings.engine == "vllm";
}

std::int64_t width_of(const ServingRun& run) {
  return run.benchmark.settings.tensor_parallel_size;
}

std::int64_t length_of(const ServingRun& run) {
  return run.input_tokens;
}

/// Predicts each tier A run from a fit without any run of its machine that has the same `group`.
/// If that leaves none of its model, it is not a test of a width or a length, and is passed over.
Predictions leave_out_each(std::int64_t (*group)(const ServingRun&), MachineSpec MachineFit::*prior,
                           std::span<const MachineFit> fits, std::span<const ServingRun> runs) {
  Predictions all;
  for (const MachineFit& fit : fits) {
    std::map<std::string, std::set<std::int64_t>> groups_by_model;
    std::map<std::int64_t, std::vector<const ServingRun*>> runs_by_group;
    for (const ServingRun& run : runs) {
      if (run.machine == fit.data.name && run.is_tier_a) {
        groups_by_model[run.model].insert(group(run));
        runs_by_group[group(run)].push_back(&run);
      }
    }
    for (auto& entry : runs_by_group) {
      std::erase_if(entry.second,
                    [&](const ServingRun* run) { return groups_by_model[run->model].size() < 2; });
      if (entry.second.empty()) {
        continue;
      }
      const MachineSpec machine = fit_serving(
          fit, fit.*prior, runs, [&](const ServingRun& run) { return group(run) != entry.first; });
      for (const ServingRun* run : entry.second) {
        all.push_back({run, simulate(run->benchmark, machine)});
      }
    }
  }
  return all;
}

}  // namespace

void print_kernel_errors(std::span<const MachineFit> fits) {
  fmt::print("\nKernel laws against a sample of their tables: median absolute error\n\n");
  for (const MachineFit& fit : fits) {
    const KernelLaws laws(fit.kernels, *fit.kernels.fitted_law);
    std::string line;
    for (const KernelTable& table : fit.tables.tables) {
      std::vector<double> errors;
      for (const KernelTiming& timing : table.timings) {
        errors.push_back(100 * std::abs(timing.predict_s(laws) / timing.measured_s - 1));
      }
      line += fmt::format("{}{} {}", line.empty() ? "" : ", ", table.kind,
                          percent_text(percentile_of(errors, 50)));
    }
    fmt::print("- {}: {}\n", fit.data.name, line.empty() ? "no tables" : line);
  }
}

bool report_shipped(const Folders& folders, std::span<const ServingRun> runs, bool lists_runs) {
  Predictions all;
  for (const ServingRun& run : runs) {
    all.push_back(
        {&run, run.topology.is_null()
                   ? simulate(run.benchmark, shipped_deployment(folders, run.machine).machine)
                   : run_on_cluster(run)});
  }
  if (lists_runs) {
    print_each_run("The shipped constants", all);
  }
  print_heading("The shipped constants, on the runs that they were fitted on");
  print_row("vLLM, tier A",
            those(all, [](const ServingRun& run) { return run.is_tier_a && is_on_vllm(run); }));
  print_by_machine_and_model(those(all, is_fitted_on));
  print_heading("The shipped constants, on runs that no fit saw");
  const bool met = print_row(
      "Qwen3-32B, aiconfigurator",
      those(all, [](const ServingRun& run) { return run.source == "aiconfigurator"; }), {10});
  print_by_machine_and_model(those(all, [](const ServingRun& run) {
    return !is_fitted_on(run) && run.source != "aiconfigurator";
  }));
  return met;
}

bool report_cross_validation(std::span<const MachineFit> fits, std::span<const ServingRun> runs,
                             bool lists_runs) {
  const Predictions by_width = leave_out_each(width_of, &MachineFit::start, fits, runs);
  const Predictions by_length = leave_out_each(length_of, &MachineFit::start, fits, runs);
  if (lists_runs) {
    print_each_run("A width left out", by_width);
    print_each_run("A length left out", by_length);
  }
  const Targets for_vllm{5, 15, 5, 10};
  print_heading("Cross-validated: median absolute error");
  bool met = print_row("vLLM, a width left out", those(by_width, is_on_vllm), for_vllm);
  met &= print_row("vLLM, a length left out", those(by_length, is_on_vllm), for_vllm);
  met &= print_row("DeepSeek-R1 on SGLang, a length left out",
                   those(by_length, std::not_fn(is_on_vllm)), {10, std::nullopt, 10, 20});
  print_heading("The same, with no serving run of another machine in the prior");
  const Predictions alone_by_length = leave_out_each(length_of, &MachineFit::kernels, fits, runs);
  print_row("vLLM, a width left out",
            those(leave_out_each(width_of, &MachineFit::kernels, fits, runs), is_on_vllm));
  print_row("vLLM, a length left out", those(alone_by_length, is_on_vllm));
  print_row("DeepSeek-R1 on SGLang, a length left out",
            those(alone_by_length, std::not_fn(is_on_vllm)));
  print_heading("A width left out, by machine and model");
  print_by_machine_and_model(by_width);
  print_heading("A length left out, by machine and model");
  print_by_machine_and_model(by_length);
  Predictions both = by_width;
  both.insert(both.end(), by_length.begin(), by_length.end());
  print_worst_cases(both);
  return met;
}

}  // namespace orrery::refit
