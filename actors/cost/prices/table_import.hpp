#pragma once

#include <functional>

#include "cost/prices/price_import.hpp"
#include "cost/prices/price_table.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {

using TimingCounts = decltype(Timing::counts);

/// An operator's time by tokens or by requests, and how often a step calls it.
struct OperatorCalls {
  std::int64_t count = 0;
  std::function<std::optional<PriceTable::Price>(double)> price;
};

PriceTable table_of_rows(std::size_t axes, std::vector<PriceRow> rows);
/// A row for each size at which every operator has a price.
ListedTable summed(const std::vector<OperatorCalls>& operators, const std::vector<double>& sizes);
/// Files a time whose counts are decodes, prefill tokens, cached tokens and the decodes' context
/// under one of three tables: for prefills alone (`first`), decodes alone, and both.
void add_by_kind_of_step(ListedTables& tables, listed::Index first, const TimingCounts& counts,
                         double seconds);

/// What the importers of operators' timings share.
class TableImport {
 public:
  /// Problems are added to `problems`, and thrown once it cannot go on.
  TableImport(std::span<const Timing> timings, const ModelShape& model,
              const EngineSettings& settings, Problems& problems)
      : timings_(timings),
        model_(model),
        settings_(settings),
        shard_(shard_of(model, settings)),
        problems_(problems) {}

 protected:
  /// The timings whose counts begin with `fixed`, keyed by the counts after those.
  std::vector<PriceRow> rows(TimingKind kind, const std::string& label,
                             const std::vector<std::int64_t>& fixed) const;
  bool require(TimingKind kind, std::string_view file);
  /// Keeps a table that has rows, or else leaves its operator to the law.
  void set(listed::Index index, const ListedTable& table);
  /// Only for full attention: the tables are keyed by whole contexts, not by windows.
  void add_attention(const TimingCounts& counts, double layer_s);
  void finish_attention();

  std::span<const Timing> timings_;
  const ModelShape& model_;
  const EngineSettings& settings_;
  GpuShard shard_;
  Problems& problems_;
  ImportedTables out_;
};

ImportedTables import_profile(const TableImport& start);
ImportedTables import_kernels(const TableImport& start);

}  // namespace orrery
