#include "tools/refit/machine_fits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/document.hpp"
#include "jobs/calibrate/spec_fit.hpp"
#include "spec/machine/merge.hpp"
#include "tools/refit/kernel_tables.hpp"
#include "tools/refit/priors.hpp"

namespace orrery::refit {
namespace {

using Tables = MachineData::Tables;

/// The first few have the fullest tables, and lend to all. The others lend only to later machines
/// of their own architecture.
constexpr std::size_t pooled_machines = 6;
constexpr auto machines = std::to_array<MachineData>({
    {"h100-sxm", Tables::aiconfigurator, "aiconfigurator/h100_sxm", "H800"},
    {"h200-sxm", Tables::aiconfigurator, "aiconfigurator/h200_sxm"},
    {"b200", Tables::aiconfigurator, "aiconfigurator/b200_sxm"},
    {"b300", Tables::aiconfigurator, "aiconfigurator/b300_sxm"},
    {"gb200", Tables::aiconfigurator, "aiconfigurator/gb200"},
    {"gb300", Tables::aiconfigurator, "aiconfigurator/gb300"},
    {"a100-sxm-80gb", Tables::aiconfigurator, "aiconfigurator/a100_sxm"},
    {"l40s", Tables::aiconfigurator, "aiconfigurator/l40s"},
    {"rtx-4090", Tables::llmservingsim, "llmservingsim/RTX4090"},
    {"rtx-pro-6000", Tables::llmservingsim, "llmservingsim/RTXPRO6000"},
    {.name = "mi300x", .published_as = "MI300X"},
    {.name = "mi355x", .published_as = "MI355X"},
});

constexpr double expected_kernel_error = 0.1;
constexpr int kernel_iterations = 30;

/// The machine without any fitted constant.
MachineSpec described_machine(const std::string& folder) {
  SpecRefusals refusals;
  std::vector<Fragment> fragments;
  for (const char* name : {"/assumed.yaml", "/datasheet.yaml", "/startup.yaml"}) {
    if (std::filesystem::exists(folder + name)) {
      fragments.push_back(read_fragment(read_document(folder + name), folder + name, refusals));
    }
  }
  const Fragment merged = merge_fragments(fragments, refusals);
  throw_if_any(as_problems(refusals));
  return read_machine_spec(to_document(merged));
}

KernelTables read_tables(const Folders& folders, const MachineFit& fit) {
  const std::string ops = folders.data + "/ops";
  const std::string folder = ops + "/" + std::string(fit.data.folder);
  TableBuilder builder;
  if (fit.data.tables == Tables::aiconfigurator) {
    add_product_timings(folder, builder);
    add_expert_timings(folder, builder);
    add_attention_timings(folder, builder);
    add_collective_timings(folder, fit.machine.device.count_per_node, builder);
  } else if (fit.data.tables == Tables::llmservingsim) {
    const ModelShape model =
        read_model_shape(read_document(folders.configs + "/models/llama-3.1-8b.yaml"));
    add_llmservingsim_timings(folder + "/meta-llama/Llama-3.1-8B/bf16/tp1",
                              shard_of(model, {.tensor_parallel_size = 1}), builder);
  }
  if (!fit.data.published_as.empty()) {
    add_published_timings(ops, fit.data.published_as, builder);
  }
  return builder.finish();
}

std::vector<double> errors_on(const KernelTable& table, const MachineSpec& machine) {
  const KernelLaws laws(machine, machine.fitted_law.value());
  std::vector<double> errors;
  for (const KernelTiming& timing : table.timings) {
    errors.push_back(std::log(timing.predict_s(laws) / timing.measured_s));
  }
  return errors;
}

/// Fits the fields that the stage's tables bear on, if no earlier stage has a claim to them.
void fit_stage(MachineFit& fit, Stage stage) {
  const auto errors_of = [&](const MachineSpec& machine) {
    std::vector<double> errors;
    for (const KernelTable& table : fit.tables.tables) {
      if (table.stage != stage) {
        continue;
      }
      // Rows are not independent, so a short table counts about as much as one of 200.
      const std::size_t repeats = 1 + 200 / table.timings.size();
      for (const double error : errors_on(table, machine)) {
        errors.insert(errors.end(), repeats, error / expected_kernel_error);
      }
    }
    return errors;
  };
  const std::vector<double> before = errors_of(fit.machine);
  std::vector<FreeField> free_fields;
  for (const Prior& prior : priors()) {
    if (prior.stage != stage || prior.spread == 0) {
      continue;
    }
    MachineSpec changed = fit.machine;
    timing_field(changed, prior.path) *= 0.5;
    if (errors_of(changed) != before) {
      // The priors are tightened for the same reason.
      free_fields.push_back({prior.path, prior.spread / 4});
      fit.table_paths.insert(prior.path);
    }
  }
  if (!free_fields.empty()) {
    fit.machine = fit_spec(fit.machine, free_fields, errors_of, kernel_iterations).machine;
  }
}

/// Sets each of the stage's fields that the machine has not measured to the geometric mean of the
/// `lenders` that have: those of its own architecture if there are any, and else the pooled ones.
void borrow(MachineFit& fit, Stage stage, std::span<const MachineFit> lenders) {
  for (const Prior& prior : priors()) {
    if (prior.stage != stage || fit.table_paths.contains(prior.path)) {
      continue;
    }
    for (const bool wants_kin : {false, true}) {
      double logs = 0;
      double count = 0;
      for (const MachineFit& other : wants_kin ? lenders : lenders.first(pooled_machines)) {
        const bool is_kin = other.machine.device.architecture == fit.machine.device.architecture;
        if (other.table_paths.contains(prior.path) && (is_kin || !wants_kin)) {
          logs += std::log(timing_value(other.machine, prior.path));
          ++count;
        }
      }
      if (count > 0) {
        timing_field(fit.machine, prior.path) = std::exp(logs / count);
      }
    }
  }
}

bool is_on_pcie(const MachineSpec& machine) {
  return machine.intra_node.link_bandwidth_bytes_per_s < 100e9;
}

/// What the pooled machines' NVLink switches cannot say of other kinds of link.
void correct_links(MachineFit& fit, std::span<const MachineFit> all) {
  MachineSpec& machine = fit.machine;
  LawCoefficients& law = machine.fitted_law.value();
  if (machine.device.vendor == "amd") {
    // Each pair of GPUs has one of the seven links.
    law.pair_bandwidth_ratio = 1.0 / 7;
  } else if (machine.device.architecture == "blackwell-rtx") {
    // The one table for PCIe is the L40S's, whose eight GPUs reach a tenth of what two do. That is
    // its host's doing, so a newer server is taken to lose half.
    const MachineSpec& table = std::ranges::find(all, "l40s", [](const MachineFit& other) {
                                 return other.data.name;
                               })->machine;
    const LawCoefficients& measured = table.fitted_law.value();
    machine.intra_node.link_latency_s = table.intra_node.link_latency_s;
    machine.intra_node.derate =
        std::min(1.0, table.intra_node.derate * measured.pair_bandwidth_ratio) / 2;
    law.ring_latency_s = measured.ring_latency_s;
    law.pair_latency_ratio = measured.pair_latency_ratio;
    law.pair_bandwidth_ratio = 2;
  }
}

/// Over PCIe, an exchange that no table has measured goes at the pace of the link's all-reduce.
void leave_exchanges_to_link(MachineFit& fit) {
  for (const Prior& prior : priors()) {
    if (prior.stage == Stage::exchange && !fit.table_paths.contains(prior.path)) {
      timing_field(fit.machine, prior.path) = 0;
    }
  }
}

}  // namespace

std::vector<MachineFit> fit_kernels(const Folders& folders) {
  std::vector<MachineFit> fits;
  for (const MachineData& data : machines) {
    MachineFit fit{
        .data = data,
        .machine = described_machine(folders.configs + "/machines/" + std::string(data.name))};
    for (const Prior& prior : priors()) {
      timing_field(fit.machine, prior.path) = prior.value;
    }
    fit.tables = read_tables(folders, fit);
    if (const StepRange& range = fit.tables.range; range.max_step_tokens > 0) {
      LawCoefficients& law = fit.machine.fitted_law.value();
      law.max_step_tokens = static_cast<double>(range.max_step_tokens);
      law.max_requests = static_cast<double>(range.max_requests);
      law.max_context_tokens = static_cast<double>(range.max_context_tokens);
    }
    fits.push_back(std::move(fit));
  }
  const std::span all(fits);
  for (const Stage stage : {Stage::products, Stage::elementwise, Stage::experts, Stage::attention,
                            Stage::all_reduce, Stage::exchange, Stage::kv_transfer}) {
    for (MachineFit& fit : all.first(pooled_machines)) {
      fit_stage(fit, stage);
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
      MachineFit& fit = all[index];
      borrow(fit, stage, all.first(std::max(index, pooled_machines)));
      if (index >= pooled_machines) {
        fit_stage(fit, stage);
      }
      if (stage == Stage::all_reduce) {
        correct_links(fit, all);
      } else if (stage == Stage::exchange && is_on_pcie(fit.machine)) {
        leave_exchanges_to_link(fit);
      }
    }
  }
  return fits;
}

void print_kernel_errors(std::span<const MachineFit> fits) {
  fmt::print("Kernel laws against a sample of their tables: median absolute error\n\n");
  for (const MachineFit& fit : fits) {
    std::string line;
    for (const KernelTable& table : fit.tables.tables) {
      std::vector<double> errors = errors_on(table, fit.machine);
      for (double& error : errors) {
        error = std::abs(std::expm1(error));
      }
      std::ranges::sort(errors);
      line += fmt::format("{}{} {:.0f}%", line.empty() ? "" : "; ", table.kind,
                          100 * errors[errors.size() / 2]);
    }
    fmt::print("- {}: {}\n", fit.data.name, line.empty() ? "no tables" : line);
  }
}

}  // namespace orrery::refit
