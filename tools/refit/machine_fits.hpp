#pragma once

#include <set>

#include "tools/refit/table_builder.hpp"

namespace orrery::refit {

struct Folders {
  std::string data;
  std::string configs;
};

/// Where a shipped machine's measurements are.
struct MachineData {
  enum class Tables : std::uint8_t { none, aiconfigurator, llmservingsim };

  std::string_view name;
  Tables tables = Tables::none;
  /// Under ops/.
  std::string_view folder;
  /// The GPU whose published exchanges and KV transfers it takes.
  std::string_view published_as;
};

/// One machine's kernel constants.
struct MachineFit {
  MachineData data;
  KernelTables tables;
  MachineSpec machine;
  /// The fields that its own tables decided. The others follow other machines'.
  std::set<std::string_view> table_paths;
};

/// Fits every machine on kernel tables. No shipped timing is used. Throws InputError.
std::vector<MachineFit> fit_kernels(const Folders& folders);

/// The median error of each kind of kernel, against the sample that it was fitted on.
void print_kernel_errors(std::span<const MachineFit> fits);

}  // namespace orrery::refit
