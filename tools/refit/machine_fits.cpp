#include "tools/refit/machine_fits.hpp"

#include <algorithm>
#include <cmath>

#include "tools/refit/priors.hpp"

namespace orrery::refit {
namespace {

using Tables = MachineData::Tables;

/// The first two have tables of every kind of kernel, and their mean is the prior of the others.
constexpr std::size_t reference_machines = 2;
constexpr auto machines = std::to_array<MachineData>({
    {"h100-sxm", Tables::aiconfigurator, "aiconfigurator/h100_sxm", {}, "b200"},
    {"b200", Tables::aiconfigurator, "aiconfigurator/b200_sxm", {}, "h100-sxm"},
    {"a100-sxm-80gb", Tables::aiconfigurator, "aiconfigurator/a100_sxm"},
    {"l40s", Tables::aiconfigurator, "aiconfigurator/l40s"},
    {"rtx-4090", Tables::llmservingsim, "llmservingsim/RTX4090", "l40s"},
    {"rtx-pro-6000", Tables::llmservingsim, "llmservingsim/RTXPRO6000", "l40s"},
    {.name = "mi300x", .sibling = "mi355x"},
    {.name = "mi355x", .sibling = "mi300x"},
});

constexpr double expected_kernel_error = 0.1;
constexpr int kernel_iterations = 30;
/// How much further serving runs may move a kernel's field where no table has measured it.
constexpr double unmeasured_widening = 2.5;
constexpr double widest_spread = 0.8;
constexpr std::string_view quantized_bytes_path = "fitted_law.all_reduce.quantized_bytes_ratio";

bool is_about_links(std::string_view path) {
  return path.starts_with("interconnect.") || path.starts_with("fitted_law.all_reduce.");
}

bool is_about_host(std::string_view path) {
  return path.starts_with("host.") || path.starts_with("fitted_law.host.");
}

bool contains(std::span<const std::string_view> paths, std::string_view path) {
  return std::ranges::find(paths, path) != paths.end();
}

/// The fields whose change changes `outcome`.
template <class Outcome>
std::vector<std::string_view> paths_that_move(const MachineSpec& machine, const Outcome& outcome) {
  std::vector<std::string_view> paths;
  const auto before = outcome(machine);
  for (const Prior& prior : priors()) {
    MachineSpec changed = machine;
    timing_field(changed, prior.path) *= 0.9;
    if (outcome(changed) != before) {
      paths.push_back(prior.path);
    }
  }
  return paths;
}

MachineSpec starting_point(const MachineFit& fit, MachineSpec machine,
                           std::span<const MachineFit> earlier) {
  machine.fitted_law = LawCoefficients{};
  for (const Prior& prior : priors()) {
    double& value = timing_field(machine, prior.path) = prior.value;
    if (earlier.size() >= reference_machines) {
      value = std::sqrt(timing_value(earlier[0].kernels, prior.path) *
                        timing_value(earlier[1].kernels, prior.path));
    }
    for (const MachineFit& other : earlier) {
      if (other.data.name == fit.data.links_like && is_about_links(prior.path)) {
        value = timing_value(other.kernels, prior.path);
      }
    }
  }
  if (machine.device.vendor == "amd") {
    // Each pair of GPUs has one of the seven links, and large messages are sent as INT4.
    machine.fitted_law->pair_bandwidth_ratio = 1.0 / 7;
    machine.fitted_law->quantized_bytes_ratio = 0.5;
  }
  return machine;
}

void fit_on_tables(MachineFit& fit) {
  const auto errors_of = [&](const MachineSpec& machine) {
    const KernelLaws laws(machine, *machine.fitted_law);
    std::vector<double> errors;
    for (const KernelTable& table : fit.tables.tables) {
      for (const KernelTiming& timing : table.timings) {
        errors.push_back(std::log(timing.predict_s(laws) / timing.measured_s) /
                         expected_kernel_error);
      }
    }
    return errors;
  };
  const std::vector<std::string_view> moving = paths_that_move(fit.kernels, errors_of);
  std::vector<FreeField> free_fields;
  for (const Prior& prior : priors()) {
    if (prior.table_spread > 0 && contains(moving, prior.path)) {
      // A table's rows are many, but their errors are not independent.
      free_fields.push_back({prior.path, prior.table_spread / 4});
      fit.table_paths.push_back(prior.path);
    }
  }
  fit.kernels = fit_spec(fit.kernels, free_fields, errors_of, kernel_iterations).machine;
}

void widen(LawCoefficients& law, const StepRange& range) {
  law.max_step_tokens = std::max(law.max_step_tokens, static_cast<double>(range.max_step_tokens));
  law.max_requests = std::max(law.max_requests, static_cast<double>(range.max_requests));
  law.max_context_tokens =
      std::max(law.max_context_tokens, static_cast<double>(range.max_context_tokens));
}

/// A run's largest step is at most its first wave.
StepRange range_of(const BenchmarkCase& run) {
  const std::int64_t wave = run.concurrency.value_or(std::ssize(run.demands));
  StepRange range{.max_requests = std::min(wave, run.settings.max_num_seqs)};
  for (std::int64_t index = 0; const Demand& demand : run.demands) {
    range.max_step_tokens += index++ < range.max_requests ? demand.input_tokens : 0;
    range.max_context_tokens =
        std::max(range.max_context_tokens, demand.input_tokens + demand.output_tokens);
  }
  range.max_step_tokens = std::min(range.max_step_tokens, run.settings.max_num_batched_tokens);
  return range;
}

/// The run without the figures that say more of how it was started than of the machine.
BenchmarkCase case_to_fit(const ServingRun& run, bool is_amd) {
  BenchmarkCase kept = run.benchmark;
  // In ROCm's runs of tier B the first wave stalls for seconds.
  if (!run.states_requests || (is_amd && !run.is_tier_a)) {
    kept.measured[figure::mean_ttft].reset();
  }
  // What remains of a run of unstated length does not depend on that, so ten waves are enough.
  if (!run.states_requests && kept.concurrency) {
    kept.measured[figure::output_throughput].reset();
    kept.demands.resize(std::min<std::size_t>(kept.demands.size(), 10 * *kept.concurrency));
  }
  return kept;
}

std::vector<BenchmarkCase> cases_of(const MachineFit& fit, std::span<const ServingRun> runs,
                                    const std::function<bool(const ServingRun&)>& keep) {
  std::vector<BenchmarkCase> cases;
  for (const ServingRun& run : runs) {
    if (run.machine == fit.data.name && is_fitted_on(run) && keep(run)) {
      cases.push_back(case_to_fit(run, fit.is_amd()));
    }
  }
  return cases;
}

std::vector<FreeField> serving_fields(const MachineFit& fit, std::span<const BenchmarkCase> cases) {
  const std::vector<std::string_view> moving =
      paths_that_move(fit.kernels, [&](const MachineSpec& machine) {
        std::vector<StepLawWords> laws;
        for (const BenchmarkCase& run : cases) {
          laws.push_back(to_words(law_of(run, machine)));
        }
        return laws;
      });
  std::vector<FreeField> free_fields;
  for (const Prior& prior : priors()) {
    double spread = fit.is_amd() && prior.path == quantized_bytes_path ? 0.4 : prior.serving_spread;
    if (prior.table_spread > 0 &&
        (fit.is_amd() || (!fit.data.links_like.empty() && is_about_links(prior.path)))) {
      spread = std::min(widest_spread, spread * unmeasured_widening);
    }
    if (spread > 0 && contains(moving, prior.path)) {
      free_fields.push_back({prior.path, spread});
    }
  }
  return free_fields;
}

bool is_any(const ServingRun& /*run*/) {
  return true;
}

/// Where the fit of a machine with few runs starts: its kernels, and the reference machines' hosts.
MachineSpec with_reference_hosts(const MachineFit& fit, std::span<const MachineFit> all) {
  MachineSpec machine = fit.kernels;
  for (const Prior& prior : priors()) {
    if (prior.table_spread == 0) {
      timing_field(machine, prior.path) = std::sqrt(timing_value(all[0].alone, prior.path) *
                                                    timing_value(all[1].alone, prior.path));
    }
  }
  return machine;
}

/// The machine's kernels, moved part of the way that its sibling's runs moved the sibling's.
/// Each has a host of its own. Where both have tables, they share only what its runs do not bear
/// on.
MachineSpec following(const MachineFit& fit, const MachineFit& sibling) {
  const double share = fit.data.tables == Tables::none ? 0.75 : 0.5;
  MachineSpec machine = fit.kernels;
  for (const std::string_view path : sibling.serving_paths) {
    if (!is_about_host(path) &&
        (!contains(fit.table_paths, path) || !contains(fit.serving_paths, path))) {
      double& value = timing_field(machine, path);
      value *=
          std::pow(timing_value(sibling.alone, path) / timing_value(sibling.kernels, path), share);
    }
  }
  return machine;
}

}  // namespace

std::vector<MachineFit> fit_kernels(const Folders& folders) {
  std::vector<MachineFit> fits;
  for (const MachineData& data : machines) {
    MachineFit fit{data};
    const Deployment shipped = shipped_deployment(folders, std::string(data.name));
    const std::string folder = folders.data + "/ops/" + std::string(data.folder);
    fit.kernels = starting_point(fit, shipped.machine, fits);
    if (data.tables != Tables::none) {
      fit.tables = data.tables == Tables::aiconfigurator
                       ? read_aiconfigurator(folder)
                       : read_llmservingsim(folder + "/meta-llama/Llama-3.1-8B/bf16/tp1",
                                            shard_of(shipped.model, shipped.pools[0].settings));
      fit_on_tables(fit);
      widen(*fit.kernels.fitted_law, fit.tables.range);
    }
    fits.push_back(std::move(fit));
  }
  return fits;
}

bool is_fitted_on(const ServingRun& run) {
  // Tier B counts where there is nothing else: for 4-bit experts on AMD, and for the A100.
  // Its runs of Qwen3-32B and of long prompts stay out, as a test of what no fit saw.
  return run.is_tier_a || run.source == "inferencemax" ||
         (run.machine == "a100-sxm-80gb" && run.model != "Qwen3-32B" && run.input_tokens <= 8192);
}

MachineSpec fit_serving(const MachineFit& fit, const MachineSpec& start,
                        std::span<const ServingRun> runs,
                        const std::function<bool(const ServingRun&)>& keep) {
  const std::vector<BenchmarkCase> cases = cases_of(fit, runs, keep);
  if (cases.empty()) {
    return start;
  }
  MachineSpec fitted = fit_to_benchmarks(start, serving_fields(fit, cases), cases).machine;
  for (const BenchmarkCase& run : cases) {
    widen(*fitted.fitted_law, range_of(run));
  }
  return fitted;
}

void prepare_serving(std::vector<MachineFit>& fits, std::span<const ServingRun> runs) {
  for (MachineFit& fit : fits) {
    const std::vector<BenchmarkCase> cases = cases_of(fit, runs, is_any);
    fit.runs = cases.size();
    for (const FreeField& field : serving_fields(fit, cases)) {
      fit.serving_paths.push_back(field.path);
    }
    if (!fit.data.sibling.empty()) {
      fit.alone = fit_serving(fit, fit.kernels, runs, is_any);
    }
  }
  for (MachineFit& fit : fits) {
    const auto sibling = std::ranges::find_if(
        fits, [&](const MachineFit& other) { return other.data.name == fit.data.sibling; });
    fit.start = sibling == fits.end() ? with_reference_hosts(fit, fits) : following(fit, *sibling);
  }
}

void fit_all_serving(std::vector<MachineFit>& fits, std::span<const ServingRun> runs) {
  for (MachineFit& fit : fits) {
    fit.serving = fit_serving(fit, fit.start, runs, is_any);
  }
}

}  // namespace orrery::refit
