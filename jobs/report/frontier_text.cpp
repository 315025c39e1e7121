#include "jobs/report/frontier_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/table.hpp"
#include "jobs/report/plan_words.hpp"
#include "jobs/report/run_text.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {
namespace {

using plan_words::brief_number;
using plan_words::printable;
/// One machine's points, by rising speed.
using Curve = std::span<const sdk::FrontierPoint>;

std::vector<Curve> curves_of(const std::vector<sdk::FrontierPoint>& points) {
  std::vector<Curve> curves;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const sdk::FrontierPoint& point) {
      return point.machine != first->machine;
    });
    curves.emplace_back(first, end);
    first = end;
  }
  return curves;
}

/// The point with the most throughput of those that are at least so fast, or null.
const sdk::FrontierPoint* best_at_speed(Curve curve, double speed) {
  const auto point =
      std::ranges::lower_bound(curve, speed, {}, &sdk::FrontierPoint::tokens_per_s_per_user);
  return point != curve.end() ? &*point : nullptr;
}

/// Round speeds, from the slowest point to the fastest.
std::vector<double> round_speeds(const std::vector<sdk::FrontierPoint>& points) {
  const auto [slowest, fastest] =
      std::ranges::minmax_element(points, {}, &sdk::FrontierPoint::tokens_per_s_per_user);
  std::vector<double> speeds;
  for (std::int64_t decade = 1; decade <= 100'000; decade *= 10) {
    for (const double step : {1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.5}) {
      const double speed = static_cast<double>(decade) * step;
      if (speed <= slowest->tokens_per_s_per_user) {
        speeds.clear();
      }
      speeds.insert(speeds.end(), speed <= fastest->tokens_per_s_per_user ? 1 : 0, speed);
    }
  }
  return speeds;
}

std::string comparison_text(const std::vector<sdk::FrontierPoint>& points) {
  const std::vector<Curve> curves = curves_of(points);
  const bool has_costs = points[0].cost_per_million_output_tokens.has_value();
  std::vector<TableRow> rows{{"tok/s/user"}};
  for (const Curve& curve : curves) {
    rows[0].push_back(printable(curve[0].machine));
  }
  for (const double speed : round_speeds(points)) {
    TableRow& cells = rows.emplace_back(TableRow{fmt::format("{:g}", speed)});
    for (const Curve& curve : curves) {
      const sdk::FrontierPoint* best = best_at_speed(curve, speed);
      cells.push_back(
          best == nullptr
              ? "-"
              : brief_number(best->output_throughput_per_gpu) +
                    (has_costs ? " (" + brief_number(best->cost_per_million_output_tokens) + ")"
                               : ""));
    }
  }
  return "\n" + banner("At a speed for each user", '-') +
         fmt::format("The most output tokens a second for each GPU{}:\n",
                     has_costs ? " (and the cost of a million)" : "") +
         table_text(std::vector<TableColumn>(rows[0].size(), {TableColumn::right}), rows);
}

/// Its ends, and the best at each round speed.
std::string curve_text(Curve curve) {
  const std::vector<sdk::FrontierPoint> all(curve.begin(), curve.end());
  std::vector<sdk::FrontierPoint> shown;
  std::vector<const sdk::FrontierPoint*> marks{&curve.front(), &curve.back()};
  for (const double speed : round_speeds(all)) {
    marks.push_back(best_at_speed(curve, speed));
  }
  std::ranges::copy_if(curve, std::back_inserter(shown), [&](const sdk::FrontierPoint& point) {
    return curve.size() <= plan_words::most_rows || std::ranges::count(marks, &point) > 0;
  });
  const std::vector<std::string> settings = plan_words::distinct_settings_of(shown);
  std::vector<TableRow> rows;
  for (const sdk::FrontierPoint& point : shown) {
    const auto [low, high] = point.output_throughput_per_gpu_range;
    const std::optional<double>& attainment = point.figures.slo_attainment;
    const std::optional<double>& cost = point.cost_per_million_output_tokens;
    sdk::Named<std::string> cells{
        {"tok/s/user",
         (point.figures.admissible ? "" : "!") + brief_number(point.tokens_per_s_per_user)},
        {"tok/s/GPU", brief_number(point.output_throughput_per_gpu)},
        {"expected", brief_number(low) + "-" + brief_number(high)},
        {cost ? "cost/Mtok" : "", brief_number(cost)},
        {"TTFT ms", brief_number(point.figures.median_ttft_ms)},
        {attainment ? "in SLO" : "",
         fmt::format("{:.0f}%", std::floor(100 * attainment.value_or(0)))},
        {"GPUs", std::to_string(point.gpus)},
        {"clients", std::to_string(point.concurrency)},
        {"evidence",
         std::string(evidence_level_names.at(static_cast<std::size_t>(point.evidence.level)))},
        {"layout", printable(point.layout)},
        {"settings", settings[&point - shown.data()]}};
    rows.resize(std::max<std::size_t>(2, rows.size() + 1));
    for (const auto& [title, cell] : cells) {
      rows[0].insert(rows[0].end(), rows.size() == 2 && !title.empty() ? 1 : 0, title);
      rows.back().insert(rows.back().end(), !title.empty() && !cell.empty() ? 1 : 0, cell);
    }
  }
  std::vector<TableColumn> columns(rows[0].size() - 3, {TableColumn::right});
  columns.resize(rows[0].size());
  return "\n" +
         banner(fmt::format("{}: {} of {}", printable(curve[0].machine), shown.size(),
                            plan_words::counted(curve.size(), "point")),
                '-') +
         table_text(columns, rows);
}

}  // namespace

std::string frontier_answer(const sdk::PlanResult& plan) {
  if (plan.frontier.empty()) {
    return "No layout serves the traffic.";
  }
  const sdk::FrontierPoint& most =
      *std::ranges::max_element(plan.frontier, {}, &sdk::FrontierPoint::output_throughput_per_gpu);
  const sdk::FrontierPoint& fastest =
      *std::ranges::max_element(plan.frontier, {}, &sdk::FrontierPoint::tokens_per_s_per_user);
  return fmt::format(
      "{} gives up to {} output tokens/s for each GPU, on {} as {}; and up to {} tokens/s for a "
      "user, on {} as {}.",
      printable(most.evidence.traits.model), brief_number(most.output_throughput_per_gpu),
      printable(most.machine), printable(most.layout), brief_number(fastest.tokens_per_s_per_user),
      printable(fastest.machine), printable(fastest.layout));
}

std::string frontier_text(const sdk::PlanResult& plan) {
  std::string text = banner("Frontier", '=') + plan.answer + "\n" + trace_outline_text(plan.trace);
  if (plan.frontier.empty()) {
    return text + plan_words::ruled_out_text(plan.ruled_out);
  }
  text += comparison_text(plan.frontier);
  for (const Curve& curve : curves_of(plan.frontier)) {
    text += curve_text(curve);
  }
  const bool are_admissible = std::ranges::all_of(
      plan.frontier, [](const sdk::FrontierPoint& point) { return point.figures.admissible; });
  return text + fmt::format(
                    "\n'expected' is where four real runs in five would have tok/s/GPU. TTFT is "
                    "the median.\n"
                    "{}Of {}, {} were simulated. --json lists every point, with the keys\n"
                    "that repeat it in 'orrery run', and the {} that were ruled out.\n",
                    are_admissible ? "" : "Those marked ! have a cost that is not admissible.\n",
                    plan_words::counted(plan.layouts_estimated, "layout"),
                    plan_words::counted(plan.points_simulated, "promising load"),
                    plan.ruled_out.size());
}

}  // namespace orrery
