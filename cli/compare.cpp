#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/replay.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/calibrate/error_sizes.hpp"

namespace orrery {
namespace {

Node compared_run(const MeasuredRun& run, const Node& summary) {
  Node figures = Node::map();
  for (const Node& figure : run.figures.children()) {
    const double measured = number_at(run.figures, figure.key());
    if (const std::optional<double> predicted = as_number(summary.at(figure.key()))) {
      figures.set(figure.key(), Node::map({{"measured", measured},
                                           {"predicted", predicted},
                                           {"error", *predicted / measured - 1}}));
    }
  }
  return Node::map({{"name", run.name}, {"figures", figures}});
}

Node errors_over(const Node& runs) {
  Node by_figure = Node::map();
  for (const std::string_view name : compared_figures) {
    std::vector<double> errors;
    for (const Node& run : runs.children()) {
      if (const Node* figure = run.at("figures").find(name)) {
        errors.push_back(number_at(*figure, "error"));
      }
    }
    if (!errors.empty()) {
      by_figure.set(name, error_sizes(errors));
    }
  }
  return by_figure;
}

std::string comparison_text(const Node& report) {
  std::string text;
  for (const Node& run : report.at("runs").children()) {
    text += fmt::format("{}{}\n  {:<18}{:>12}{:>12}{:>10}\n", text.empty() ? "" : "\n",
                        run.at("name").text(), "", "measured", "predicted", "error");
    for (const Node& row : run.at("figures").children()) {
      text += fmt::format("  {:<18}{:>12.2f}{:>12.2f}{:>+9.1f}%\n", row.key(),
                          number_at(row, "measured"), number_at(row, "predicted"),
                          100 * number_at(row, "error"));
    }
  }
  if (const std::size_t runs = report.at("runs").children().size(); runs > 1) {
    text +=
        fmt::format("\nErrors over {} runs\n  {:<18}{:>12}{:>12}\n", runs, "", "median", "worst");
    for (const Node& row : report.at("errors").children()) {
      text += fmt::format("  {:<18}{:>11.1f}%{:>11.1f}%\n", row.key(),
                          100 * number_at(row, "median"), 100 * number_at(row, "worst"));
    }
  }
  return text;
}

ExitStatus compare_with_benchmarks(const Arguments& arguments) {
  const Benchmarks benchmarks = benchmarks_from(arguments);
  const std::vector<Node> summaries = replay_all(benchmarks, cluster_options_from(arguments));
  Node runs = Node::list();
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    runs.append(compared_run(benchmarks.runs[index], summaries[index]));
  }
  const Node report = Node::map({{"runs", runs}, {"errors", errors_over(runs)}});
  print(arguments.has("--json") ? to_json(report) : comparison_text(report));
  return ExitStatus::done;
}

}  // namespace

Command compare_command() {
  return {"compare", "Print predictions beside the results of 'vllm bench serve'",
          "orrery compare --model llama-3.1-8b --machine h100-sxm results/*.json",
          with_benchmark_options({}), compare_with_benchmarks};
}

}  // namespace orrery
