#include "jobs/sweep/comparison.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "jobs/sweep/figures.hpp"

namespace orrery {
namespace {

/// Paired seeds can prove a difference that is too small for anyone to act on.
constexpr double least_share_that_matters = 0.01;

std::vector<std::string> figures_to_judge_by(const sdk::SweepResult& sweep,
                                             const std::vector<std::string>& asked_for) {
  std::vector<std::string> judged;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(judged, name) == 0) {
      judged.push_back(name);
    }
  };
  const auto any_row_has = [&](const std::string& name) {
    return std::ranges::any_of(sweep.rows, [&](auto& row) { return figure_in(row, name); });
  };
  std::ranges::for_each(asked_for, add);
  if (asked_for.empty()) {
    for (const char* name : {"mean_ttft_ms", "p99_ttft_ms", "mean_tpot_ms", "p99_tpot_ms",
                             "output_throughput", "slo_attainment"}) {
      if (any_row_has(name)) {
        add(name);
      }
    }
    for (const auto& figure : sweep.rows[sweep.baseline].figures) {
      const std::string& name = figure.first;
      if (name.starts_with("classes.") &&
          (name.ends_with(".p99_ttft_ms") || name.ends_with(".slo_attainment"))) {
        add(name);
      }
    }
  }
  // Latencies leave failed requests out, so a row must not win by failing the slow ones.
  for (const sdk::SweepRow& row : sweep.rows) {
    if (const auto* failed = figure_in(row, "failed"); failed && failed->value.mean > 0) {
      add("failed");
    }
  }
  return judged;
}

sdk::Verdict verdict_on(const std::string& name, double baseline, const sdk::Estimate& difference) {
  if (!difference.interval) {
    return sdk::Verdict::unclear;
  }
  const auto [low, high] = *difference.interval;
  // From 99% to 99.9% within the SLO is a tenth of the misses.
  const double scale =
      name.ends_with("slo_attainment") ? std::min(baseline, 1 - baseline) : baseline;
  const double least = least_share_that_matters * scale;
  if (low >= -least && high <= least) {
    return sdk::Verdict::same;
  }
  if ((low <= 0 && high >= 0) || std::abs(difference.mean) < least) {
    return sdk::Verdict::unclear;
  }
  return difference.mean * better_direction(name) > 0 ? sdk::Verdict::better : sdk::Verdict::worse;
}

sdk::Verdict verdict_over(const std::set<sdk::Verdict>& verdicts) {
  using enum sdk::Verdict;
  if (verdicts.contains(better) && verdicts.contains(worse)) {
    return mixed;
  }
  return verdicts.empty() ? unclear : *verdicts.rbegin();  // They are declared by precedence.
}

void compare_with_baseline(sdk::SweepRow& row, const sdk::SweepResult& sweep) {
  const sdk::SweepRow& baseline = sweep.rows[sweep.baseline];
  // Bonferroni's correction: each further figure is a further chance of a false win.
  const double risk = 0.05 / static_cast<double>(std::max<std::size_t>(1, sweep.judged_by.size()));
  std::set<sdk::Verdict> verdicts;
  for (auto& [name, figure] : row.figures) {
    const sdk::SweptFigure* first = figure_in(baseline, name);
    if (first == nullptr) {
      continue;
    }
    std::vector<double> differences(figure.by_seed.size());
    std::ranges::transform(figure.by_seed, first->by_seed, differences.begin(), std::minus());
    figure.difference = estimate_of(differences);
    if (&row != &baseline && better_direction(name) != 0 &&
        std::ranges::count(sweep.judged_by, name) > 0) {
      figure.verdict = verdict_on(name, first->value.mean, estimate_of(differences, risk));
      verdicts.insert(*figure.verdict);
    }
  }
  if (&row != &baseline && !row.refused) {
    row.verdict = verdict_over(verdicts);
  }
}

}  // namespace

sdk::Estimate estimate_of(const std::vector<double>& samples, double risk) {
  const auto count = static_cast<double>(samples.size());
  // Summed as offsets from the first, so that equal samples give exactly their value.
  double offsets = 0;
  for (const double sample : samples) {
    offsets += sample - samples.front();
  }
  const double mean = samples.front() + offsets / count;
  if (samples.size() < 2) {
    return {mean};
  }
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - mean) * (sample - mean);
  }
  // By default Boost computes in long double, which differs between processors and fails in
  // Valgrind.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double t = boost::math::quantile(
      boost::math::students_t_distribution<double, InDouble>(count - 1), 1 - risk / 2);
  const double margin = t * std::sqrt(squares / (count - 1) / count);
  return {mean, sdk::Range{mean - margin, mean + margin}};
}

const sdk::SweptFigure* figure_in(const sdk::SweepRow& row, std::string_view name) {
  const auto found =
      std::ranges::find_if(row.figures, [&](auto& one) { return one.first == name; });
  return found == row.figures.end() ? nullptr : &found->second;
}

void compare_rows(sdk::SweepResult& sweep, const std::vector<std::string>& asked_for) {
  for (sdk::SweepRow& row : sweep.rows) {
    for (auto& [name, figure] : row.figures) {
      figure.value = estimate_of(figure.by_seed);
    }
  }
  sweep.baseline =
      std::ranges::find_if(sweep.rows, [](auto& row) { return !row.refused; }) - sweep.rows.begin();
  sweep.judged_by = figures_to_judge_by(sweep, asked_for);
  for (sdk::SweepRow& row : sweep.rows) {
    compare_with_baseline(row, sweep);
  }
}

}  // namespace orrery
