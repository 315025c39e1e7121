#include "cost/prices/price_import.hpp"

#include <algorithm>

#include "cost/prices/table_import.hpp"

namespace orrery {
namespace {

ImportedTables import_steps(std::span<const Timing> steps) {
  ImportedTables out;
  out.source = "a log of whole steps";
  for (const Timing& step : steps) {
    add_by_kind_of_step(out.tables, listed::step_prefill, step.counts, step.seconds);
  }
  return out;
}

}  // namespace

ImportedTables import_tables(std::span<const Timing> timings, const ModelShape& model,
                             const EngineSettings& settings) {
  const auto has_any = [&](TimingKind first, TimingKind last) {
    return std::ranges::any_of(
        timings, [&](const Timing& timing) { return timing.kind >= first && timing.kind <= last; });
  };
  const bool is_profile = has_any(TimingKind::profile_dense, TimingKind::profile_experts);
  const bool is_kernels = has_any(TimingKind::kernel_gemm, TimingKind::kernel_experts);
  const bool is_log = has_any(TimingKind::step_log, TimingKind::step_log);
  if (int{is_profile} + int{is_kernels} + int{is_log} != 1) {
    throw InputError({}, timings.empty() ? "no file holds timings" : "the files are of two sources",
                     "Name an LLMServingSim profile, or aiconfigurator's tables, or step logs.");
  }
  Problems problems;
  const TableImport start(timings, model, settings, problems);
  ImportedTables out = is_profile   ? import_profile(start)
                       : is_kernels ? import_kernels(start)
                                    : import_steps(timings);
  if (std::ranges::all_of(out.tables, [](const auto& table) { return table.rows.empty(); })) {
    problems.push_back({{},
                        "the files hold no timing of this model's shapes and types",
                        "Check --model, --tensor-parallel-size and the types."});
  }
  throw_if_any(problems);
  for (ListedTable& table : out.tables) {
    table.rows = median_rows(std::move(table.rows));
  }
  return out;
}

}  // namespace orrery
