#pragma once

#include "orrery/plan.hpp"

namespace orrery::sdk {

struct SweepRequest {
  TopologyInput topology{};
  /// Each as for `--search`: `router.policy=round-robin,least-outstanding`.
  std::vector<std::string> search{};
  /// Every row is run with the same seeds: the topology's own, and those that follow it.
  std::int64_t seeds = 10;
  /// The figures to judge the rows by. Without any, the main latencies, throughput and the SLO.
  std::vector<std::string> figures{};
  /// Where to write what a host that is started by hand needs.
  std::optional<std::string> control{};
};

/// A mean over seeds, and its 95% confidence interval. One seed gives no interval.
struct Estimate {
  double mean = 0;
  std::optional<Range> interval{};
};

/// How a row stands against the baseline. `mixed` is better in one figure and worse in another.
enum class Verdict : std::uint8_t { same, unclear, better, worse, mixed };

struct SweptFigure {
  std::vector<double> by_seed{};
  Estimate value{};
  /// From the baseline, seed by seed. Absent if that lacks the figure.
  std::optional<Estimate> difference{};
  /// Only for the figures that rows are judged by.
  std::optional<Verdict> verdict{};
};

struct SweepRow {
  /// A, B and so on.
  std::string label{};
  std::vector<KeyValue> set{};
  /// Why it was not run, such as that it does not fit in memory.
  std::optional<std::string> refused{};
  /// The numbers of summary.json that every seed gave, and those of classes as `classes.NAME.KEY`.
  Named<SweptFigure> figures{};
  /// Absent for the baseline, and for a row that was not run.
  std::optional<Verdict> verdict{};
  /// The verdict in a sentence.
  std::string answer{};
};

struct SweepResult {
  std::vector<std::int64_t> seeds{};
  /// One for each combination. The last key changes fastest.
  std::vector<SweepRow> rows{};
  /// The index of the first row that ran, with which the others are compared.
  std::size_t baseline = 0;
  std::vector<std::string> judged_by{};
  Problems warnings{};
  /// What `orrery sweep` prints.
  std::string text{};
};

/// Runs each combination of the searched values with several seeds, and compares it with the first.
SweepResult sweep(const SweepRequest& request, const JobOptions& options = {});

/// What `orrery sweep --json` and `orrery sweep --csv` print.
std::string to_json(const SweepResult& result);
std::string to_csv(const SweepResult& result);

}  // namespace orrery::sdk
