#include "jobs/calibrate/calibration_report.hpp"

#include <fmt/core.h>

#include "jobs/calibrate/error_sizes.hpp"

namespace orrery {
namespace {

/// Past this median error in time per token, the law does not describe the deployment.
constexpr double poor_fit_error = 0.1;
/// No installation is this many times slower or faster at moving bytes or computing.
constexpr double implausible_factor = 1.6;

std::vector<Figures> simulate_each(std::span<const BenchmarkCase> cases,
                                   const MachineSpec& machine) {
  std::vector<Figures> predictions;
  for (const BenchmarkCase& run : cases) {
    predictions.push_back(simulate(run, machine));
  }
  return predictions;
}

Node figure_errors(std::span<const BenchmarkCase> cases, const std::vector<Figures>& predictions) {
  Node by_figure = Node::map();
  for (std::size_t figure = 0; figure < figure::count; ++figure) {
    std::vector<double> errors;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const std::optional<double>& measured = cases[index].measured[figure];
      const std::optional<double>& predicted = predictions[index][figure];
      if (measured && predicted) {
        errors.push_back(*predicted / *measured - 1);
      }
    }
    if (!errors.empty()) {
      by_figure.set(figure::names[figure], error_sizes(errors));
    }
  }
  return by_figure;
}

std::string error_cell(const Node& errors, const std::string& figure) {
  const Node* sizes = errors.find(figure);
  return sizes == nullptr ? "-"
                          : fmt::format("{:.1f}% ({:.1f}%)", 100 * number_at(*sizes, "median"),
                                        100 * number_at(*sizes, "worst"));
}

}  // namespace

Node calibration_report(const MachineSpec& start, const Calibration& calibration,
                        std::span<const BenchmarkCase> cases) {
  Node fitted = Node::map();
  Node not_pinned_down = Node::map();
  for (const Coefficient& coefficient : calibration.coefficients) {
    if (coefficient.fitted) {
      fitted.set(coefficient.path, Node::map({{"before", coefficient.before},
                                              {"after", coefficient.fitted->value},
                                              {"uncertainty", coefficient.fitted->spread}}));
    } else {
      not_pinned_down.set(coefficient.path, coefficient.before);
    }
  }
  const Node left_out =
      cases.size() > 1 ? figure_errors(cases, predict_left_out(start, cases)) : Node();
  const Node errors =
      Node::map({{"before", figure_errors(cases, simulate_each(cases, start))},
                 {"after", figure_errors(cases, simulate_each(cases, calibration.machine))},
                 {"leave_one_out", left_out}});
  return Node::map({{"runs", cases.size()},
                    {"fitted", fitted},
                    {"not_pinned_down", not_pinned_down},
                    {"errors", errors}});
}

std::string calibration_text(const Node& report) {
  std::string text =
      fmt::format("{:<44}{:>11}{:>11}{:>13}\n", "Fitted", "before", "after", "uncertainty");
  for (const Node& row : report.at("fitted").children()) {
    text +=
        fmt::format("  {:<42}{:>11.4g}{:>11.4g}{:>12.0f}%\n", row.key(), number_at(row, "before"),
                    number_at(row, "after"), 100 * number_at(row, "uncertainty"));
  }
  if (const Node& kept = report.at("not_pinned_down"); !kept.children().empty()) {
    text += "\nThe runs cannot pin these down, so they stay as they were\n";
    for (const Node& row : kept.children()) {
      text += fmt::format("  {:<42}{:>11.4g}\n", row.key(), number_at(kept, row.key()));
    }
  }
  const Node& errors = report.at("errors");
  text += fmt::format("\n{:<22}{:>19}{:>19}{:>19}\n", "Median (worst) error", "before", "after",
                      "leave-one-out");
  for (const Node& row : errors.at("before").children()) {
    text += fmt::format("  {:<20}", row.key());
    for (const Node& column : errors.children()) {
      text += fmt::format("{:>19}", error_cell(column, row.key()));
    }
    text += "\n";
  }
  return text;
}

Problems calibration_warnings(const Node& report) {
  const std::string check_deployment =
      "Check that the model, machine, width and quantization are those of the server.";
  Problems warnings;
  const Node& errors = report.at("errors");
  if (errors.at("leave_one_out").is_null()) {
    warnings.push_back({{},
                        "with one run there is no leave-one-out error, so the fit is unchecked",
                        "Add runs at other loads and lengths."});
  }
  const Node* tpot = errors.at("after").find(figure::names[figure::mean_tpot]);
  if (tpot != nullptr && number_at(*tpot, "median") > poor_fit_error) {
    warnings.push_back(
        {{}, "the fit misses the runs' time per token by over 10%", check_deployment});
  }
  for (const Node& row : report.at("fitted").children()) {
    const double factor = number_at(row, "after") / number_at(row, "before");
    if (row.key().starts_with("device.") && (std::max(factor, 1 / factor) > implausible_factor ||
                                             (factor > 1 && number_at(row, "after") == 1))) {
      warnings.push_back(
          {{},
           fmt::format("{} came out at {}, which is unlikely", row.key(), row.at("after").text()),
           check_deployment});
    }
  }
  return warnings;
}

}  // namespace orrery
