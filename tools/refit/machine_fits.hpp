#pragma once

#include "jobs/calibrate/spec_fit.hpp"
#include "tools/refit/kernel_tables.hpp"
#include "tools/refit/serving_runs.hpp"

namespace orrery::refit {

/// Where a shipped machine's measurements are.
struct MachineData {
  enum class Tables { none, aiconfigurator, llmservingsim };

  std::string_view name;
  Tables tables = Tables::none;
  /// Under ops/.
  std::string_view folder;
  /// The machine whose all-reduce is the starting point, if it has no table of its own.
  std::string_view links_like;
  /// For a machine with many serving runs: the other such machine with the same software.
  std::string_view sibling;
};

/// One machine's constants, stage by stage.
struct MachineFit {
  MachineData data;
  KernelTables tables;
  /// After the kernel tables. The fields that they moved are in `table_paths`.
  MachineSpec kernels;
  std::vector<std::string_view> table_paths;
  /// Fitted on its own runs with no help from another machine's. Only a sibling has use for this.
  MachineSpec alone;
  /// The prior of the final fit: `kernels`, and what other machines' runs show. None of its own.
  MachineSpec start;
  /// After the serving runs too, of which `runs` were used.
  MachineSpec serving;
  std::vector<std::string_view> serving_paths;
  std::size_t runs = 0;

  bool is_amd() const { return kernels.device.vendor == "amd"; }
};

/// Fits every machine that has measurements on its kernel tables. No shipped timing is used.
std::vector<MachineFit> fit_kernels(const Folders& folders);

/// Whether the run is one that its machine's constants are fitted on.
bool is_fitted_on(const ServingRun& run);

/// Fits one machine on those of its runs that `keep` accepts, starting from `start`.
MachineSpec fit_serving(const MachineFit& fit, const MachineSpec& start,
                        std::span<const ServingRun> runs,
                        const std::function<bool(const ServingRun&)>& keep);

/// Fills in all that comes between `kernels` and `serving`, for every machine.
void prepare_serving(std::vector<MachineFit>& fits, std::span<const ServingRun> runs);

/// Fills in `serving` for every machine.
void fit_all_serving(std::vector<MachineFit>& fits, std::span<const ServingRun> runs);

}  // namespace orrery::refit
