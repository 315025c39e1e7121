#include <tuple>

#include "cost/law/expert_laws.hpp"
#include "tools/refit/kernel_tables.hpp"

namespace orrery::refit {
namespace {

constexpr std::string_view expert_columns =
    "moe_dtype num_tokens hidden_size inter_size topk num_experts moe_tp_size moe_ep_size "
    "distribution latency";

/// The tokens are those of all GPUs together, and the time is that of the busiest.
struct ExpertRow {
  std::string type;
  ExpertLayers layers;
  std::int64_t tokens = 0;
  double measured_s = 0;

  auto shape() const {
    return std::tuple(tokens, layers.up.inputs, layers.down.inputs, layers.count, layers.active,
                      layers.spread);
  }
};

/// Nothing for a row outside what is deployed, or with other routing than the tables' usual skew.
std::optional<ExpertRow> expert_row(DataTable& table) {
  const std::int64_t slices = table.count("moe_tp_size");
  const std::int64_t sets = table.count("moe_ep_size");
  const std::int64_t hidden = table.count("hidden_size");
  const std::int64_t experts = table.count("num_experts");
  const std::int64_t active = table.count("topk");
  // The tables do not say that Nemotron's experts have no gate, so its two shapes are left out.
  const bool has_no_gate = hidden == 2688 || active == 22;
  if (!table.text("distribution").starts_with("power_law_1.01") || has_no_gate || slices < 1 ||
      slices > 8 || sets < 1 || (sets > 1 && slices > 1) || sets * slices > 64 || active < 1 ||
      active > experts) {
    return std::nullopt;
  }
  const std::string type(table.text("moe_dtype"));
  const std::int64_t columns = table.count("inter_size") / slices;
  const auto up = matrix_of(type, hidden, 2 * columns);
  const auto down = matrix_of(type, columns, hidden);
  if (!up || !down || columns == 0) {
    return std::nullopt;
  }
  return ExpertRow{type,
                   {1, experts, active, unquantized_matrix(hidden, experts, 2), *up, *down, sets},
                   table.count("num_tokens"),
                   latency_s(table)};
}

std::vector<ExpertRow> expert_rows(const std::string& folder, const std::string& name) {
  std::vector<ExpertRow> rows;
  for (const std::string& path : table_paths(folder, name)) {
    for (DataTable table(path, expert_columns); table.next_row();) {
      if (const auto row = expert_row(table)) {
        rows.push_back(*row);
      }
    }
  }
  return rows;
}

/// The whole term is fitted, though the rows have no router. That leaves it a few microseconds
/// short, which engines win back by running the shared experts beside the router.
void add_row(const std::string& kind, const ExpertRow& row, ExpertFeed feed,
             TableBuilder& builder) {
  feed.ranks = row.layers.spread;
  builder.add(Stage::experts, kind, row.measured_s,
              [layers = row.layers, tokens = row.tokens, feed](const KernelLaws& laws) {
                return experts_law(laws, layers, feed).seconds(tokens);
              });
}

/// Deployments use the best kernel that can run their weights. That for block scales also runs
/// weights with one scale, and MXFP4 gets FP8 activations where the GPU can multiply those.
void add_gathered(std::vector<ExpertRow> rows, TableBuilder& builder) {
  std::map<decltype(ExpertRow{}.shape()), double> block_s;
  bool has_w4a8 = false;
  for (const ExpertRow& row : rows) {
    if (row.type == "fp8_block") {
      block_s[row.shape()] = row.measured_s;
    }
    has_w4a8 = has_w4a8 || row.type == "w4a8_mxfp4_mxfp8";
  }
  for (ExpertRow& row : rows) {
    if (row.type == "fp8") {
      const auto block = block_s.find(row.shape());
      row.measured_s = block == block_s.end() ? 0 : std::min(row.measured_s, block->second);
    }
    if (row.type != "w4a16_mxfp4" || !has_w4a8) {
      // As a kind of their own, the few wide rows are not crowded out of the sample.
      add_row(row.type + (row.layers.spread > 8 ? " experts, wide" : " experts"), row, {}, builder);
    }
  }
}

/// These were launched from Python, which hides any kernel that is not well above the fastest row.
void add_contiguous(const std::vector<ExpertRow>& rows, TableBuilder& builder) {
  for (const ExpertRow& row : rows) {
    if (row.tokens >= 4096 &&
        row.measured_s > 3 * std::ranges::min(rows, {}, &ExpertRow::measured_s).measured_s) {
      add_row("dispatched fp8_block experts, prefill", row, {.is_dispatched = true}, builder);
    }
  }
}

void add_with_balancer(const std::string& path, TableBuilder& builder) {
  const std::string columns = std::string(expert_columns) + " num_slots";
  for (DataTable table(path, columns); table.next_row();) {
    if (auto row = expert_row(table)) {
      const bool is_balanced = table.text("distribution").ends_with("_eplb");
      row->layers.redundant = table.count("num_slots") - row->layers.count;
      add_row("dispatched " + row->type + (is_balanced ? " experts, balanced" : " experts"), *row,
              {.is_dispatched = true, .is_balanced = is_balanced}, builder);
    }
  }
}

}  // namespace

void add_expert_timings(const std::string& folder, TableBuilder& builder) {
  add_gathered(expert_rows(folder, "moe"), builder);
  for (const ExpertRow& row : expert_rows(folder, "wideep_generation_moe")) {
    // With fewer tokens, this table's GPU reads more experts than random routing would give it.
    if (row.tokens * row.layers.active >= 2 * row.layers.count) {
      add_row("dispatched fp8_block experts, decode", row, {.is_dispatched = true}, builder);
    }
  }
  add_contiguous(expert_rows(folder, "wideep_context_moe"), builder);
  for (const std::string& path : table_paths(folder, "wideep_moe")) {
    add_with_balancer(path, builder);
  }
}

}  // namespace orrery::refit
