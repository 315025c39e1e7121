#include "jobs/report/benchmark_report.hpp"

#include <fmt/core.h>

#include "base/node_of.hpp"
#include "base/table.hpp"

namespace orrery {
namespace {

using ErrorsByFigure = sdk::Named<sdk::ErrorSizes>;

/// A column of names, then columns of numbers whose widths include the space before them.
std::string figures_table(const std::vector<std::size_t>& widths,
                          const std::vector<TableRow>& rows) {
  std::vector<TableColumn> columns{{TableColumn::left, widths[0]}};
  for (std::size_t index = 1; index < widths.size(); ++index) {
    columns.push_back({TableColumn::right, widths[index] - 1, 1});
  }
  return table_text(columns, rows);
}

std::string in_percent(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

std::string error_cell(const ErrorsByFigure& errors, const std::string& figure) {
  for (const auto& [name, sizes] : errors) {
    if (name == figure) {
      return in_percent(sizes.median) + " (" + in_percent(sizes.worst) + ")";
    }
  }
  return "-";
}

Node errors_node(const ErrorsByFigure& errors) {
  return map_of(errors, [](const sdk::ErrorSizes& sizes) {
    return Node::map({{"median", sizes.median}, {"worst", sizes.worst}});
  });
}

}  // namespace

std::string comparison_text(const sdk::CompareResult& result) {
  std::string text;
  for (const sdk::ComparedRun& run : result.runs) {
    std::vector<TableRow> rows{{"", "measured", "predicted", "error"}};
    for (const auto& [name, figure] : run.figures) {
      rows.push_back({"  " + name, fmt::format("{:.2f}", figure.measured),
                      fmt::format("{:.2f}", figure.predicted),
                      fmt::format("{:+.1f}%", 100 * figure.error)});
    }
    text += (text.empty() ? "" : "\n") + run.name + "\n" + figures_table({20, 12, 12, 10}, rows);
  }
  if (result.runs.size() > 1) {
    std::vector<TableRow> rows{{"", "median", "worst"}};
    for (const auto& [name, sizes] : result.errors) {
      rows.push_back({"  " + name, in_percent(sizes.median), in_percent(sizes.worst)});
    }
    text += fmt::format("\nErrors over {} runs\n", result.runs.size()) +
            figures_table({20, 12, 12}, rows);
  }
  return text;
}

std::string calibration_text(const sdk::CalibrateResult& result) {
  const auto four_digits = [](double value) { return fmt::format("{:.4g}", value); };
  std::vector<TableRow> rows{{"Fitted", "before", "after", "uncertainty"}};
  for (const auto& [path, fit] : result.fitted) {
    rows.push_back({"  " + path, four_digits(fit.before), four_digits(fit.after),
                    fmt::format("{:.0f}%", 100 * fit.uncertainty)});
  }
  std::string text = figures_table({44, 11, 11, 13}, rows);
  if (!result.not_pinned_down.empty()) {
    rows.clear();
    for (const auto& [path, value] : result.not_pinned_down) {
      rows.push_back({"  " + path, four_digits(value)});
    }
    text += "\nThe runs cannot pin these down, so they stay as they were\n" +
            figures_table({44, 11}, rows);
  }
  rows.assign(1, {"Median (worst) error", "before", "after", "leave-one-out"});
  for (const auto& [name, sizes] : result.errors_before) {
    rows.push_back({"  " + name, error_cell(result.errors_before, name),
                    error_cell(result.errors_after, name),
                    error_cell(result.errors_leave_one_out.value_or(ErrorsByFigure()), name)});
  }
  return text + "\n" + figures_table({22, 19, 19, 19}, rows) +
         (result.is_better_than_none
              ? ""
              : "\nLeft out, the fit is worse than none. It is not written.\n");
}

Node to_node(const sdk::CompareResult& result) {
  const auto figure_node = [](const sdk::ComparedFigure& figure) {
    return Node::map(
        {{"measured", figure.measured}, {"predicted", figure.predicted}, {"error", figure.error}});
  };
  const auto run_node = [&](const sdk::ComparedRun& run) {
    return Node::map({{"name", run.name}, {"figures", map_of(run.figures, figure_node)}});
  };
  return Node::map(
      {{"runs", list_of(result.runs, run_node)}, {"errors", errors_node(result.errors)}});
}

Node to_node(const sdk::CalibrateResult& result) {
  const auto fit_node = [](const sdk::FittedCoefficient& fit) {
    return Node::map(
        {{"before", fit.before}, {"after", fit.after}, {"uncertainty", fit.uncertainty}});
  };
  const auto& left_out = result.errors_leave_one_out;
  return Node::map(
      {{"runs", result.runs},
       {"better_than_none", result.is_better_than_none},
       {"fitted", map_of(result.fitted, fit_node)},
       {"not_pinned_down", map_of(result.not_pinned_down)},
       {"errors", Node::map({{"before", errors_node(result.errors_before)},
                             {"after", errors_node(result.errors_after)},
                             {"leave_one_out", left_out ? errors_node(*left_out) : Node()}})}});
}

}  // namespace orrery
