#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/table.hpp"
#include "jobs/sweep/comparison.hpp"
#include "jobs/sweep/sweep_report.hpp"

namespace orrery {
namespace {

/// A map or a list is indented JSON, which would break a line of the table.
std::string value_on_one_line(const sdk::KeyValue& setting) {
  std::string line;
  for (const char letter : setting.value) {
    const bool is_space = letter == '\n' || letter == ' ';
    if (!is_space || !line.ends_with(' ')) {
      line += is_space ? ' ' : letter;
    }
  }
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

/// With four digits of `scale`, so that a column's means and differences end in the same place.
std::string estimate_text(const sdk::Estimate& estimate, double scale, bool shows_sign) {
  const int decimals = scale > 0 ? std::clamp(3 - static_cast<int>(std::log10(scale)), 0, 3) : 0;
  const std::string mean =
      fmt::format("{}{:.{}f}", shows_sign && estimate.mean > 0 ? "+" : "", estimate.mean, decimals);
  return estimate.interval ? fmt::format("{} +/- {:.{}f}", mean,
                                         estimate.interval->high - estimate.mean, decimals)
                           : mean;
}

std::string change_text(const std::string& name, const sdk::SweptFigure& figure) {
  const double change = figure.difference.value().mean;
  const double before = figure.value.mean - change;
  if (name.ends_with("slo_attainment")) {
    return fmt::format("{} ({:+.1f} points)", name, 100 * change);
  }
  return before > 0 && !name.ends_with("failed")
             ? fmt::format("{} ({:+.0f}%)", name, 100 * change / before)
             : fmt::format("{} ({:+.1f})", name, change);
}

std::string changes_that_are(sdk::Verdict verdict, const sdk::SweepRow& row,
                             const sdk::SweepResult& sweep) {
  std::vector<std::string> changes;
  for (const std::string& name : sweep.judged_by) {
    if (const auto* figure = figure_in(row, name); figure && figure->verdict == verdict) {
      changes.push_back(change_text(name, *figure));
    }
  }
  return fmt::format("{}", fmt::join(changes, ", "));
}

/// More GPUs nearly always win, so the sentence says what a win costs.
std::string gpu_hours_remark(const sdk::SweepRow& row) {
  const sdk::SweptFigure* hours = figure_in(row, "gpu_hours");
  if (hours == nullptr || hours->verdict || !hours->difference) {
    return "";
  }
  const double share = hours->difference->mean / (hours->value.mean - hours->difference->mean);
  return std::isfinite(share) && std::abs(share) >= 0.02
             ? fmt::format(" It uses {:.0f}% {} GPU-hours.", 100 * std::abs(share),
                           share > 0 ? "more" : "fewer")
             : "";
}

std::string verdict_sentence(const sdk::SweepRow& row, const sdk::SweepResult& sweep) {
  const std::string& first = sweep.rows[sweep.baseline].label;
  const std::string better = changes_that_are(sdk::Verdict::better, row, sweep);
  const std::string worse = changes_that_are(sdk::Verdict::worse, row, sweep);
  switch (row.verdict.value()) {
    case sdk::Verdict::better:
      return fmt::format("beats {}: it is better in {}.", first, better);
    case sdk::Verdict::worse:
      return fmt::format("loses to {}: it is worse in {}.", first, worse);
    case sdk::Verdict::mixed:
      return fmt::format("is a trade-off against {}: better in {}, but worse in {}.", first, better,
                         worse);
    case sdk::Verdict::same:
      return fmt::format("does not beat {}: they are the same, to within 1%.", first);
    default:
      return fmt::format("is not clearly better or worse than {}. More seeds may tell.", first);
  }
}

TableRow cells_of_row(const sdk::SweepRow& row, const sdk::SweepResult& sweep, bool is_difference) {
  TableRow cells{is_difference ? row.label + " - " + sweep.rows[sweep.baseline].label : row.label};
  for (const sdk::KeyValue& setting : row.set) {
    cells.push_back(value_on_one_line(setting));
  }
  for (const std::string& name : sweep.judged_by) {
    const sdk::SweptFigure* figure = figure_in(row, name);
    if (figure == nullptr || (is_difference && !figure->difference)) {
      cells.emplace_back("-");
    } else {
      const sdk::SweptFigure* first = figure_in(sweep.rows[sweep.baseline], name);
      cells.push_back(estimate_text(is_difference ? *figure->difference : figure->value,
                                    std::max(figure->value.mean, first ? first->value.mean : 0),
                                    is_difference));
    }
  }
  return cells;
}

std::string seeds_remark(const sdk::SweepResult& sweep) {
  if (sweep.seeds.size() == 1) {
    return "One seed gives no intervals.";
  }
  const auto varies = [](const sdk::SweepRow& row) {
    return std::ranges::any_of(row.figures, [](const auto& figure) {
      return std::ranges::min(figure.second.by_seed) != std::ranges::max(figure.second.by_seed);
    });
  };
  return std::ranges::any_of(sweep.rows, varies)
             ? fmt::format("Means over {} seeds, with 95% intervals.", sweep.seeds.size())
             : "Nothing here is random, so every seed gave the same figures: they hold for these "
               "requests alone.";
}

}  // namespace

std::string row_label(std::size_t index) {
  const auto letter = static_cast<char>('A' + index % 26);
  return (index < 26 ? "" : row_label(index / 26 - 1)) + letter;
}

std::string row_name(const sdk::SweepRow& row) {
  std::vector<std::string> settings;
  for (const sdk::KeyValue& setting : row.set) {
    settings.push_back(setting.key + "=" + value_on_one_line(setting));
  }
  return settings.empty() ? row.label
                          : fmt::format("{} ({})", row.label, fmt::join(settings, ", "));
}

std::string row_answer(const sdk::SweepRow& row, const sdk::SweepResult& sweep) {
  if (row.refused) {
    return row_name(row) + " was not run: " + *row.refused;
  }
  return row.verdict ? row_name(row) + " " + verdict_sentence(row, sweep) + gpu_hours_remark(row)
                     : "";
}

std::string sweep_text(const sdk::SweepResult& sweep) {
  TableRow heading{""};
  for (const sdk::KeyValue& setting : sweep.rows.front().set) {
    heading.push_back(setting.key);
  }
  std::vector<TableColumn> columns(heading.size());
  heading.insert(heading.end(), sweep.judged_by.begin(), sweep.judged_by.end());
  columns.resize(heading.size(), {TableColumn::right});

  std::vector<TableRow> table{heading};
  std::vector<TableRow> differences;
  std::string answers;
  for (const sdk::SweepRow& row : sweep.rows) {
    table.push_back(cells_of_row(row, sweep, false));
    if (row.verdict) {
      differences.push_back(cells_of_row(row, sweep, true));
    }
    answers += row.answer.empty() ? "" : row.answer + "\n";
  }
  if (!differences.empty()) {
    table.emplace_back();
    table.insert(table.end(), differences.begin(), differences.end());
  }
  return seeds_remark(sweep) + "\n\n" + table_text(columns, table) +
         (answers.empty() ? "" : "\n" + answers);
}

}  // namespace orrery
