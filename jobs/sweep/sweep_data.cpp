// A sweep as JSON and as CSV.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/node_of.hpp"
#include "jobs/files/csv_rows.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/sweep/comparison.hpp"
#include "jobs/sweep/sweep_report.hpp"

namespace orrery {
namespace {

constexpr int sweep_schema_version = 1;

Node verdict_node(const std::optional<sdk::Verdict>& verdict) {
  constexpr std::array names{"same", "unclear", "better", "worse", "mixed"};
  return verdict ? Node(names.at(static_cast<std::size_t>(*verdict))) : Node();
}

Node estimate_node(const sdk::Estimate& estimate) {
  const std::optional<sdk::Range>& interval = estimate.interval;
  return Node::map({{"mean", estimate.mean},
                    {"low", interval ? Node(interval->low) : Node()},
                    {"high", interval ? Node(interval->high) : Node()}});
}

Node swept_figure_node(const sdk::SweptFigure& figure) {
  return estimate_node(figure.value)
      .set("difference", figure.difference ? estimate_node(*figure.difference) : Node())
      .set("verdict", verdict_node(figure.verdict))
      .set("by_seed", list_of(figure.by_seed));
}

Node sweep_row_node(const sdk::SweepRow& row) {
  return Node::map({{"label", row.label},
                    {"set", to_node(row.set)},
                    {"refused", row.refused},
                    {"verdict", verdict_node(row.verdict)},
                    {"answer", row.answer.empty() ? Node() : Node(row.answer)},
                    {"figures", map_of(row.figures, swept_figure_node)}});
}

/// The judged figures, and then all others that any row has.
std::vector<std::string> figures_in_csv(const sdk::SweepResult& sweep) {
  std::vector<std::string> names = sweep.judged_by;
  for (const sdk::SweepRow& row : sweep.rows) {
    for (const auto& figure : row.figures) {
      if (std::ranges::count(names, figure.first) == 0) {
        names.push_back(figure.first);
      }
    }
  }
  return names;
}

void add_estimate_cells(const std::optional<sdk::Estimate>& estimate,
                        std::vector<std::string>& cells) {
  const Node parts = estimate_node(estimate.value_or(sdk::Estimate()));
  for (const Node& part : parts.children()) {
    cells.push_back(estimate ? part.text() : "");
  }
}

}  // namespace

Node to_node(const sdk::SweepResult& sweep) {
  return Node::map({{"schema_version", sweep_schema_version},
                    {"seeds", list_of(sweep.seeds)},
                    {"baseline", sweep.rows[sweep.baseline].label},
                    {"judged_by", list_of(sweep.judged_by)},
                    {"rows", list_of(sweep.rows, sweep_row_node)}});
}

std::string sweep_csv(const sdk::SweepResult& sweep) {
  const std::vector<std::string> figures = figures_in_csv(sweep);
  std::vector<std::string> cells;
  for (const sdk::KeyValue& setting : sweep.rows.front().set) {
    cells.push_back(text_cell(setting.key));
  }
  cells.emplace_back("verdict");
  for (const std::string& name : figures) {
    for (const char* part :
         {"", "_low", "_high", "_difference", "_difference_low", "_difference_high"}) {
      cells.push_back(text_cell(name + part));
    }
  }
  std::string csv = fmt::format("{}\n", fmt::join(cells, ","));
  for (const sdk::SweepRow& row : sweep.rows) {
    cells.clear();
    for (const sdk::KeyValue& setting : row.set) {
      cells.push_back(as_number(setting.value) ? setting.value : text_cell(setting.value));
    }
    cells.push_back(row.refused ? "refused" : verdict_node(row.verdict).text());
    for (const std::string& name : figures) {
      const sdk::SweptFigure* figure = figure_in(row, name);
      add_estimate_cells(figure ? std::optional(figure->value) : std::nullopt, cells);
      add_estimate_cells(figure ? figure->difference : std::nullopt, cells);
    }
    csv += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return csv;
}

}  // namespace orrery
