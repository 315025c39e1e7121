#pragma once

#include "jobs/job_context.hpp"

namespace orrery {

struct PriceImportRequest {
  /// Its flags say what was measured. They must give the `model` and the `machine`.
  sdk::TopologyInput subject;
  /// Kernel tables or step logs, or folders of them.
  std::vector<std::string> paths;
  std::string output;
};

/// Writes a price list, and returns the words for what it holds. Throws InputError.
std::string import_prices(const PriceImportRequest& request, JobContext& job);

}  // namespace orrery
