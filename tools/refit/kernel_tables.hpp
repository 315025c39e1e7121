#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cost/law/kernel_laws.hpp"

namespace orrery::refit {

struct KernelTiming {
  double measured_s = 0;
  std::function<double(const KernelLaws&)> predict_s;
};

/// Timings of one kind of kernel, at the sizes that serving meets.
struct KernelTable {
  std::string kind;
  std::vector<KernelTiming> timings;
};

struct KernelTables {
  std::vector<KernelTable> tables;
  /// What the timings cover.
  StepRange range;
};

/// One GPU's folder of NVIDIA's aiconfigurator tables. Throws InputError.
KernelTables read_aiconfigurator(const std::string& folder);

/// One folder of LLMServingSim's tables, for the dense model that `shard` describes.
KernelTables read_llmservingsim(const std::string& folder, const GpuShard& shard);

}  // namespace orrery::refit
