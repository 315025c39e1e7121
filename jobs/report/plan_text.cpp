#include "jobs/report/plan_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/table.hpp"
#include "cluster/launch/serve_command.hpp"
#include "jobs/plan/ranking.hpp"
#include "jobs/report/frontier_text.hpp"
#include "jobs/report/plan_words.hpp"
#include "jobs/report/run_text.hpp"
#include "jobs/report/sureness_text.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {
namespace {

using plan_words::and_more;
using plan_words::brief_number;
using plan_words::counted;
using plan_words::printable;

using RankedCandidates = std::vector<sdk::RankedCandidate>;

/// By the titles of their columns.
sdk::Named<std::optional<double>> figures_in_table(const sdk::RankedCandidate& candidate) {
  if (const std::optional<sdk::WholeTraffic>& whole = candidate.whole_traffic) {
    return {{"GPU-hours", whole->gpu_hours},
            {"cost", whole->cost},
            {"cost/Mtok", candidate.cost_per_million_output_tokens},
            {"tok/s/user", candidate.tokens_per_s_per_user}};
  }
  return {{candidate.rate_unit == "requests/s" ? "req/s" : "conv/s", candidate.max_rate},
          {"speedup", candidate.max_speedup},
          {"req/s/GPU", candidate.goodput_per_gpu},
          {"tok/s/GPU", candidate.output_throughput_per_gpu},
          {"tok/s/user", candidate.tokens_per_s_per_user},
          {"cost/h", candidate.cost_per_hour},
          {"cost/Mtok", candidate.cost_per_million_output_tokens}};
}

/// It has a column for each figure that the winner has.
std::string candidates_table(const RankedCandidates& candidates,
                             const std::vector<std::size_t>& places) {
  const auto of_winner = figures_in_table(candidates[0]);
  std::vector<TableRow> rows{{"rank", "GPUs"}};
  for (const auto& [title, value] : of_winner) {
    if (value) {
      rows[0].push_back(title);
    }
  }
  std::vector<TableColumn> columns(rows[0].size(), {TableColumn::right});
  columns.resize(columns.size() + 3);
  rows[0].insert(rows[0].end(), {"evidence", "layout", "settings"});
  const std::vector<std::string> settings = plan_words::distinct_settings_of(candidates);
  for (const std::size_t place : places) {
    const sdk::RankedCandidate& candidate = candidates[place];
    const std::string marks = std::string(candidate.ties_with_winner.value_or(false) ? "=" : "") +
                              (candidate.figures.admissible ? "" : "!");
    TableRow& cells = rows.emplace_back(
        TableRow{marks + std::to_string(place + 1), std::to_string(candidate.gpus)});
    const auto figures = figures_in_table(candidate);
    for (std::size_t index = 0; index < figures.size(); ++index) {
      if (of_winner[index].second) {
        cells.push_back(brief_number(figures[index].second));
      }
    }
    cells.emplace_back(evidence_level_names.at(static_cast<std::size_t>(candidate.evidence.level)));
    cells.push_back(printable(candidate.layout));
    cells.insert(cells.end(), settings[place].empty() ? 0 : 1, settings[place]);
  }
  return table_text(columns, rows);
}

std::string seeds_text(const RankedCandidates& candidates) {
  const std::vector<double>& rates = candidates[0].max_rate_by_seed;
  const auto ties =
      std::ranges::count(candidates, std::optional(true), &sdk::RankedCandidate::ties_with_winner);
  if (rates.empty()) {
    return ties > 0 ? "Those marked = are within the model's error of the winner.\n" : "";
  }
  const auto [least, most] = std::ranges::minmax(rates);
  return (least == most
              ? "Other seeds give the winner the same rate. "
              : fmt::format("Over {} seeds the winner sustains {} to {} {}. ", leader_seeds,
                            brief_number(least), brief_number(most), candidates[0].rate_unit)) +
         (candidates.size() == 1 ? "It is the only candidate that serves.\n"
          : ties == 0            ? "It is clearly ahead, even with the model's error.\n"
                      : "Those marked = could be as good: the seeds or the model's error cover its "
                        "lead.\n");
}

std::string ranking_text(const sdk::PlanResult& plan) {
  const RankedCandidates& candidates = plan.candidates;
  std::vector<std::size_t> top;
  std::vector<std::size_t> front;
  bool has_inadmissible = false;
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    top.insert(top.end(), place < plan_words::most_rows ? 1 : 0, place);
    front.insert(front.end(), candidates[place].on_pareto_front ? 1 : 0, place);
    has_inadmissible = has_inadmissible || !candidates[place].figures.admissible;
  }
  std::ranges::stable_sort(front, std::greater(), [&](std::size_t place) {
    return candidates[place].output_throughput_per_gpu;
  });
  const auto point = [&](std::size_t place) {
    return std::pair(candidates[place].output_throughput_per_gpu,
                     candidates[place].tokens_per_s_per_user);
  };
  front.erase(std::unique(front.begin(), front.end(),
                          [&](std::size_t a, std::size_t b) { return point(a) == point(b); }),
              front.end());
  std::string order = plan.ranked_by;
  std::ranges::replace(order, '_', ' ');
  if (const std::size_t gpu = order.find("gpu"); gpu != std::string::npos) {
    order.replace(gpu, 3, "GPU");
  }
  return "\n" + banner("Ranked by " + order, '-') + candidates_table(candidates, top) +
         and_more(candidates.size()) + seeds_text(candidates) +
         (has_inadmissible ? "Those marked ! have a cost that is not admissible: 'orrery run' "
                             "shows which steps were refused.\n"
                           : "") +
         (candidates[0].whole_traffic
              ? ""
              : "\n" + banner("Pareto front: tok/s/GPU against tok/s/user", '-') +
                    candidates_table(candidates, front));
}

std::string pool_comments(const sdk::WinnerPool& pool) {
  std::string text = fmt::format("# Pool {}: {} on {} x {}.\n", in_quotes(pool.name),
                                 counted(pool.replicas, "replica"), pool.gpus_per_replica,
                                 printable(pool.machine));
  for (const std::string& note : pool.notes) {
    // A note may quote a user's file, and what followed a line break would be a command.
    text += "# " + boost::replace_all_copy(note, "\n", "\n# ") + "\n";
  }
  return text;
}

std::string attainment_text(const sdk::RankedCandidate& best) {
  const sdk::TrialFigures& figures = best.figures;
  std::string text = fmt::format(
      "{}, {:.1f}% of {} requests meet the SLO. P90 TTFT is {} ms{}.\n",
      best.whole_traffic ? "Over the whole traffic"
                         : "At " + brief_number(best.max_rate) + " " + best.rate_unit,
      100 * figures.slo_attainment.value_or(1), best.requests, brief_number(figures.p90_ttft_ms),
      figures.p90_tpot_ms ? ", and P90 TPOT " + brief_number(figures.p90_tpot_ms) + " ms" : "");
  for (const auto& [name, share] : figures.slo_attainment_by_class) {
    text += fmt::format("  {:.1f}% of class {}\n", 100 * share, printable(name));
  }
  return text;
}

std::string winner_text(const sdk::PlanResult& plan) {
  const sdk::RankedCandidate& best = plan.candidates[0];
  const std::string settings = plan_words::settings_text(best.set);
  std::string text = "\n" + banner("Winner", '-') + printable(best.layout) + "\n" +
                     (settings.empty() ? "" : settings + "\n") + attainment_text(best);
  if (best.whole_traffic && !best.whole_traffic->autoscales &&
      best.whole_traffic->gpus_for_peak > best.gpus) {
    text += fmt::format("Its misses gather at the peak. To meet the SLO there too takes {} GPUs.\n",
                        *best.whole_traffic->gpus_for_peak);
  }
  for (const auto& [outcome, count] : best.figures.failures) {
    text += fmt::format("It fails {} of them as {}, which is within the SLO's allowance.\n", count,
                        outcome);
  }
  if (best.limited_by == sdk::LoadLimit::throughput) {
    text += "With more, its queues grow without end, though a short run may still meet the SLO.\n";
  } else if (best.limited_by == sdk::LoadLimit::trace_length) {
    text += "It may sustain more, but the trace is too short to show it. Give a longer one.\n";
  }
  for (const sdk::WinnerPool& pool : plan.winner->pools) {
    text += "\n" + pool_comments(pool) + pool.command.value_or("") + "\n";
  }
  return text;
}

std::string winner_sureness_text(const sdk::PlanResult& plan) {
  const sdk::RankedCandidate& best = plan.candidates[0];
  const auto [low, high] = best.max_rate_range;
  const std::string text = "\n" + sureness_text(best.expected_range, best.evidence);
  if (best.whole_traffic) {
    const double hours = best.whole_traffic->gpu_hours;
    return text + fmt::format("A real fleet likely takes {} to {} GPU-hours.\n",
                              brief_number(hours * best.max_rate / high),
                              brief_number(hours * best.max_rate / low));
  }
  const double needed_rate = plan.goal.target_speedup ? best.max_rate * *plan.goal.target_speedup /
                                                            best.max_speedup.value()
                                                      : plan.goal.target_rate.value_or(0);
  return text + fmt::format("The winner's real highest load is likely {} to {} {}{}.\n",
                            brief_number(low), brief_number(high), best.rate_unit,
                            low < needed_rate ? ", so it may miss the target" : "");
}

/// The winner, and beside it the best of the other kind.
std::string whole_traffic_answer(const sdk::PlanResult& plan) {
  const sdk::RankedCandidate& best = plan.candidates[0];
  const auto outlay = [](const sdk::RankedCandidate& fleet) {
    const sdk::WholeTraffic& whole = fleet.whole_traffic.value();
    return brief_number(whole.gpu_hours) + " GPU-hours" +
           (whole.cost ? ", which cost " + brief_number(whole.cost) : "");
  };
  const bool scales = best.whole_traffic->autoscales;
  const auto other = std::ranges::find_if(plan.candidates, [&](const sdk::RankedCandidate& fleet) {
    return fleet.whole_traffic->autoscales != scales;
  });
  return fmt::format("{} is cheapest {} {} on {}: {}{}.", printable(plan.winner->model),
                     scales ? "with autoscaling, as" : "as a fixed", printable(best.layout),
                     printable(best.machine), outlay(best),
                     other == plan.candidates.end()
                         ? ""
                         : fmt::format("; the best {} takes {}",
                                       scales ? "fixed fleet" : "that scales", outlay(*other)));
}

}  // namespace

std::string plan_answer(const sdk::PlanResult& plan) {
  const std::string so_far = plan.complete ? "" : "Of the candidates searched so far: ";
  if (plan.goal.frontier) {
    return so_far + frontier_answer(plan);
  }
  if (plan.winner && plan.candidates[0].whole_traffic) {
    return so_far + whole_traffic_answer(plan);
  }
  const char* const paced = plan.trace ? "trace" : "traffic";
  std::string target;
  if (plan.goal.target_rate) {
    target = fmt::format("{:g} {}", *plan.goal.target_rate,
                         plan.winner ? plan.candidates[0].rate_unit : "a second");
  } else if (plan.goal.target_speedup) {
    target = fmt::format("the {} at {:g} times its rate", paced, *plan.goal.target_speedup);
  }
  if (!plan.winner) {
    return so_far + (target.empty() ? "No candidate meets the SLO."
                                    : "No candidate serves " + target + " within the SLO.");
  }
  const sdk::RankedCandidate& best = plan.candidates[0];
  std::map<std::string, std::int64_t> gpus_by_machine;
  for (const sdk::WinnerPool& pool : plan.winner->pools) {
    gpus_by_machine[pool.machine] += pool.replicas * pool.gpus_per_replica;
  }
  std::string gpus;
  for (const auto& [machine, count] : gpus_by_machine) {
    gpus += fmt::format("{}{} x {}", gpus.empty() ? "" : " and ", count, printable(machine));
  }
  std::string most = brief_number(best.max_rate) + " " + best.rate_unit;
  if (best.max_speedup) {
    most += fmt::format(" ({} times the {}'s rate)", brief_number(best.max_speedup), paced);
  }
  const std::string model = printable(plan.winner->model);
  const std::optional<double>& cost = best.cost_per_million_output_tokens;
  if (!target.empty()) {
    return fmt::format("{}{} needs {} for {}, and as {} sustains up to {} within the SLO.", so_far,
                       model, gpus, target, printable(best.layout), most);
  }
  return fmt::format("{}{} does best on {} as {}, where it sustains {} within the SLO: {}.", so_far,
                     model, gpus, printable(best.layout), most,
                     cost ? "a million output tokens cost " + brief_number(cost)
                          : brief_number(best.goodput_per_gpu) + " requests/s for each GPU");
}

std::string plan_text(const sdk::PlanResult& plan) {
  if (plan.goal.frontier) {
    return frontier_text(plan);
  }
  const std::size_t left = plan.not_searched.size();
  return banner("Plan", '=') + plan.answer + "\n" + trace_outline_text(plan.trace) +
         (left > 0 ? "Not searched: " + counted(left, "candidate") + ".\n" : "") +
         (plan.winner ? winner_text(plan) + winner_sureness_text(plan) + ranking_text(plan) : "") +
         plan_words::ruled_out_text(plan.ruled_out);
}

std::string serve_script(const sdk::Winner& winner, const std::optional<std::string>& checkpoint) {
  const bool takes_pool = winner.pools.size() > 1;
  std::string text = fmt::format(
      "#!/bin/sh\n# Starts one replica{}. Other arguments go to the server.\n"
      "# The plan has a {} router in front of the replicas.\nset -eu\n",
      takes_pool ? " of the pool that the first argument names" : "",
      printable(winner.router_policy));
  if (checkpoint) {
    text += fmt::format(
        "# The checkpoint is found from this script's folder or, if either has moved, in MODEL.\n"
        "case $0 in (*/*) here=${{0%/*}} ;; (*) here=. ;; esac\n"
        "checkpoint=$(CDPATH='' cd -P -- \"$here\"/{} 2>/dev/null && pwd) || checkpoint=''\n",
        shell_word(*checkpoint));
  }
  text += takes_pool ? "pool=${1:?name a pool}\nshift\ncase $pool in\n" : "";
  for (const sdk::WinnerPool& pool : winner.pools) {
    std::string start = pool.command ? with_exec(*pool.command) + R"( "$@")" : "exit 1";
    if (checkpoint) {
      boost::replace_first(start, " " + shell_word(*checkpoint) + " ",
                           R"( "${checkpoint:-$MODEL}" )");
    }
    text += pool_comments(pool) +
            (takes_pool ? "(" + shell_word(pool.name) + ") " + start + " ;;" : start) + "\n";
  }
  return text + (takes_pool ? "(*) echo \"there is no pool $pool\" >&2; exit 1 ;;\nesac\n" : "");
}

}  // namespace orrery
