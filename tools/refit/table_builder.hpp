#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cost/law/kernel_laws.hpp"
#include "tools/refit/data_table.hpp"

namespace orrery::refit {

/// Kernels are fitted one stage after the other, and a constant belongs to the first stage that it
/// bears on. So a GPU's derates come from its products alone.
enum class Stage : std::uint8_t {
  products,
  elementwise,
  experts,
  attention,
  all_reduce,
  exchange,
  kv_transfer
};

struct KernelTiming {
  double measured_s = 0;
  std::function<double(const KernelLaws&)> predict_s;
};

/// Timings of one kind of kernel, at the sizes that serving meets.
struct KernelTable {
  Stage stage = Stage::products;
  std::string kind;
  std::vector<KernelTiming> timings;
};

struct KernelTables {
  std::vector<KernelTable> tables;
  /// What the timings cover.
  StepRange range;
};

class TableBuilder {
 public:
  /// A timing of zero is a row that failed, and is passed over.
  void add(Stage stage, const std::string& kind, double measured_s,
           std::function<double(const KernelLaws&)> predict_s);
  /// Notes that steps of this size were measured.
  void cover(const StepRange& range);
  /// A seeded sample of each kind, so that none outweighs the others.
  KernelTables finish();

 private:
  std::map<std::pair<Stage, std::string>, std::vector<KernelTiming>> by_kind_;
  StepRange range_;
};

/// The files of one of aiconfigurator's tables, whose names go on with the software that they were
/// measured on. None if the GPU has no such table.
std::vector<std::string> table_paths(const std::string& folder, const std::string& name);

/// The `latency` column of such a table.
double latency_s(DataTable& table);

/// A matrix of the type that such a table names. Nothing for one that the law does not price.
std::optional<Matrix> matrix_of(std::string_view type, std::int64_t inputs, std::int64_t outputs);

}  // namespace orrery::refit
