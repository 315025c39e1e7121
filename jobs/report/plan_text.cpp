#include "jobs/report/plan_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jobs/plan/ranking.hpp"
#include "jobs/plan/serve_command.hpp"
#include "jobs/report/run_text.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_plan_rows = 12;

using TextRow = std::vector<std::string>;

bool is_true(const Node& value) {
  return as_boolean(value).value_or(false);
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Three digits, or all those before the point.
std::string brief_number(const Node& value) {
  const std::optional<double> number = as_number(value);
  return !number          ? "n/a"
         : *number < 99.5 ? fmt::format("{:#.3g}", *number)
                          : fmt::format("{:.0f}", *number);
}

std::string rate_unit(const Node& candidate) {
  return candidate.at("rate_unit").text();
}

std::string printable(const std::string& text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }) ? in_quotes(text)
                                                                            : text;
}

std::string short_key(std::string key) {
  static const std::map<std::string, std::string> short_names{
      {"tensor_parallel_size", "tp"},       {"pipeline_parallel_size", "pp"},
      {"data_parallel_size", "dp"},         {"enable_expert_parallel", "ep"},
      {"max_num_batched_tokens", "tokens"}, {"max_num_seqs", "seqs"}};
  for (const std::string_view section : {"engines.main.", "engines.", "router."}) {
    if (key.starts_with(section)) {
      key.erase(0, section.size());
      break;
    }
  }
  const std::size_t last = key.rfind('.') + 1;
  const auto known = short_names.find(key.substr(last));
  return printable(known == short_names.end() ? key : key.substr(0, last) + known->second);
}

/// A `set`, or a value in one, on a line.
std::string settings_text(const Node& set) {
  std::string text;
  for (const Node& value : set.children()) {
    text += (text.empty() ? "" : " ") + (set.is_map() ? short_key(value.key()) + "=" : "");
    text += value.is_scalar() ? printable(value.text())
            : value.is_null() ? "null"
                              : "{" + settings_text(value) + "}";
  }
  return text;
}

/// A value as it is written in a topology, on a line.
std::string flow_text(const Node& value) {
  if (value.is_scalar() || value.is_null()) {
    return value.is_null() ? "null" : printable(value.text());
  }
  std::string text;
  for (const Node& child : value.children()) {
    text += (text.empty() ? "" : ", ") + (value.is_map() ? printable(child.key()) + ": " : "") +
            flow_text(child);
  }
  return value.is_map() ? "{" + text + "}" : "[" + text + "]";
}

std::string candidate_name(const Node& candidate) {
  const std::string text = settings_text(candidate.at("set"));
  return text.empty() ? "as written" : text;
}

/// Columns of numbers, and a last one of text.
std::string aligned_rows(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const TextRow& cells : rows) {
    for (std::size_t column = 0; column + 1 < cells.size(); ++column) {
      widths[column] = std::max(widths[column], cells[column].size());
    }
  }
  std::string text;
  for (const TextRow& cells : rows) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      text += fmt::format("{}{:>{}}", column == 0 ? "" : "  ", cells[column], widths[column]);
    }
    text += "\n";
  }
  return text;
}

std::string candidates_table(const std::vector<Node>& candidates,
                             const std::vector<std::size_t>& places) {
  std::vector<std::pair<std::string, std::string>> columns{
      {"max_rate", rate_unit(candidates[0]) == "requests/s" ? "req/s" : "conv/s"},
      {"max_speedup", "speedup"},
      {"goodput_per_gpu", "req/s/GPU"},
      {"output_throughput_per_gpu", "tok/s/GPU"},
      {"tokens_per_s_per_user", "tok/s/user"},
      {"cost_per_hour", "cost/h"},
      {"cost_per_million_output_tokens", "cost/Mtok"}};
  std::erase_if(columns, [&](const auto& each) { return candidates[0].at(each.first).is_null(); });
  std::vector<TextRow> rows{{"rank", "GPUs"}};
  for (const auto& column : columns) {
    rows[0].push_back(column.second);
  }
  rows[0].emplace_back("settings");
  for (const std::size_t place : places) {
    const Node& candidate = candidates[place];
    const std::string marks = std::string(is_true(candidate.at("ties_with_winner")) ? "=" : "") +
                              (is_true(candidate.at("admissible")) ? "" : "!");
    TextRow& cells =
        rows.emplace_back(TextRow{marks + std::to_string(place + 1), candidate.at("gpus").text()});
    for (const auto& column : columns) {
      cells.push_back(brief_number(candidate.at(column.first)));
    }
    cells.push_back(candidate_name(candidate));
  }
  return aligned_rows(rows);
}

std::string and_more(std::size_t total) {
  return total > most_plan_rows
             ? fmt::format("and {} more, which --json lists\n", total - most_plan_rows)
             : "";
}

std::string seeds_text(const std::vector<Node>& candidates) {
  std::vector<double> rates;
  for (const Node& rate : candidates[0].at("max_rate_by_seed").children()) {
    rates.push_back(as_number(rate).value());
  }
  if (rates.empty()) {
    return "";
  }
  const auto ties = std::ranges::count_if(
      candidates, [](const Node& each) { return is_true(each.at("ties_with_winner")); });
  const bool may_be_more = candidates.size() > most_leaders &&
                           is_true(candidates[most_leaders - 1].at("ties_with_winner"));
  const auto [least, most] = std::ranges::minmax(rates);
  return (least == most
              ? "Other seeds give the winner the same rate. "
              : fmt::format("Over {} seeds the winner sustains {} to {} {}. ", leader_seeds,
                            brief_number(least), brief_number(most), rate_unit(candidates[0]))) +
         (candidates.size() == 1 ? "It is the only candidate that serves.\n"
          : ties == 0            ? "It is clearly ahead.\n"
          : may_be_more ? "Those marked =, and maybe more, are too close to it to tell apart.\n"
                        : "Those marked = are too close to it to tell apart.\n");
}

std::string ranking_text(const Node& plan) {
  const std::vector<Node>& candidates = plan.at("candidates").children();
  std::vector<std::size_t> top;
  std::vector<std::size_t> front;
  bool has_inadmissible = false;
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    top.insert(top.end(), place < most_plan_rows ? 1 : 0, place);
    front.insert(front.end(), is_true(candidates[place].at("on_pareto_front")) ? 1 : 0, place);
    has_inadmissible = has_inadmissible || !is_true(candidates[place].at("admissible"));
  }
  std::ranges::stable_sort(front, std::greater(), [&](std::size_t place) {
    return as_number(candidates[place].at("output_throughput_per_gpu")).value();
  });
  const auto point = [&](std::size_t place) {
    return std::pair(candidates[place].at("output_throughput_per_gpu").text(),
                     candidates[place].at("tokens_per_s_per_user").text());
  };
  front.erase(std::unique(front.begin(), front.end(),
                          [&](std::size_t a, std::size_t b) { return point(a) == point(b); }),
              front.end());
  std::string order = plan.at("ranked_by").text();
  std::ranges::replace(order, '_', ' ');
  if (const std::size_t gpu = order.find("gpu"); gpu != std::string::npos) {
    order.replace(gpu, 3, "GPU");
  }
  return "\n" + banner("Ranked by " + order, '-') + candidates_table(candidates, top) +
         and_more(candidates.size()) + seeds_text(candidates) +
         (has_inadmissible ? "Those marked ! have a cost that is not admissible: 'orrery run' "
                             "shows which steps were refused.\n"
                           : "") +
         "\n" + banner("Pareto front: tok/s/GPU against tok/s/user", '-') +
         candidates_table(candidates, front);
}

/// A `detail`, less the figures that follow its cause.
std::string gist_of(const std::string& detail) {
  return detail.substr(0, std::min(detail.find(';'), detail.find(": ", detail.find(": ") + 1)));
}

/// Candidates that are ruled out for the same cause share a line.
std::string ruled_out_text(const Node& ruled_out) {
  std::vector<std::pair<const Node*, std::size_t>> groups;
  std::map<std::string, std::size_t> group_of;
  for (const Node& candidate : ruled_out.children()) {
    const auto entry = group_of.try_emplace(gist_of(candidate.at("detail").text()), groups.size());
    if (entry.second) {
      groups.emplace_back(&candidate, 0);
    } else {
      ++groups[entry.first->second].second;
    }
  }
  std::string text;
  for (std::size_t group = 0; group < std::min(most_plan_rows, groups.size()); ++group) {
    const auto [first, others] = groups[group];
    text += fmt::format("{}{}\n  {}\n", candidate_name(*first),
                        others > 0 ? ", and " + counted(others, "other") : "",
                        first->at("detail").text());
  }
  return text.empty()
             ? ""
             : "\n" + banner(fmt::format("Ruled out: {}", ruled_out.children().size()), '-') +
                   text + and_more(groups.size());
}

std::string pool_comments(const Node& pool) {
  std::string text =
      fmt::format("# Pool {}: {} on {} x {}.\n", in_quotes(pool.at("name").text()),
                  counted(as_integer(pool.at("replicas")).value(), "replica"),
                  pool.at("gpus_per_replica").text(), printable(pool.at("machine").text()));
  for (const Node& note : pool.at("notes").children()) {
    // A note may quote a user's file, and what followed a line break would be a command.
    text += "# " + boost::replace_all_copy(note.text(), "\n", "\n# ") + "\n";
  }
  return text;
}

std::string winner_text(const Node& plan) {
  const Node& best = plan.at("candidates").children()[0];
  std::string text = "\n" + banner("Winner", '-');
  for (const Node& value : best.at("set").children()) {
    text += printable(value.key()) + ": " + flow_text(value) + "\n";
  }
  text += fmt::format("At {} {}, {:.1f}% of {} requests meet the SLO. P90 TTFT is {} ms{}.\n",
                      brief_number(best.at("max_rate")), rate_unit(best),
                      100 * as_number(best.at("slo_attainment")).value(),
                      best.at("requests").text(), brief_number(best.at("p90_ttft_ms")),
                      best.at("p90_tpot_ms").is_null()
                          ? ""
                          : ", and P90 TPOT " + brief_number(best.at("p90_tpot_ms")) + " ms");
  for (const Node& failure : best.at("failures").children()) {
    text += fmt::format("It fails {} of them as {}, which is within the SLO's allowance.\n",
                        failure.text(), failure.key());
  }
  if (best.at("limited_by").text() == "throughput") {
    text += "With more, its queues grow without end, though a short run may still meet the SLO.\n";
  } else if (best.at("limited_by").text() == "trace_length") {
    text += "It may sustain more, but the trace is too short to show it. Give a longer one.\n";
  }
  for (const Node& pool : plan.at("winner").at("pools").children()) {
    text += "\n" + pool_comments(pool) + pool.at("command").text() + "\n";
  }
  return text;
}

}  // namespace

std::string plan_answer(const Node& plan) {
  std::string target;
  if (!plan.at("target_rate").is_null()) {
    target = fmt::format(
        "{:g} {}", as_number(plan.at("target_rate")).value(),
        plan.at("winner").is_null() ? "a second" : rate_unit(plan.at("candidates").children()[0]));
  } else if (!plan.at("target_speedup").is_null()) {
    target = fmt::format("the trace at {:g} times its rate",
                         as_number(plan.at("target_speedup")).value());
  }
  const std::string so_far =
      is_true(plan.at("complete")) ? "" : "Of the candidates searched so far: ";
  if (plan.at("winner").is_null()) {
    return so_far + (target.empty() ? "No candidate meets the SLO."
                                    : "No candidate serves " + target + " within the SLO.");
  }
  const Node& best = plan.at("candidates").children()[0];
  std::map<std::string, std::int64_t> gpus_by_machine;
  for (const Node& pool : plan.at("winner").at("pools").children()) {
    gpus_by_machine[pool.at("machine").text()] +=
        as_integer(pool.at("replicas")).value() * as_integer(pool.at("gpus_per_replica")).value();
  }
  std::string gpus;
  for (const auto& [machine, count] : gpus_by_machine) {
    gpus += fmt::format("{}{} x {}", gpus.empty() ? "" : " and ", count, printable(machine));
  }
  std::string most = brief_number(best.at("max_rate")) + " " + rate_unit(best);
  if (!best.at("max_speedup").is_null()) {
    most += fmt::format(" ({} times the trace's rate)", brief_number(best.at("max_speedup")));
  }
  const std::string model = printable(plan.at("winner").at("model").text());
  const Node& cost = best.at("cost_per_million_output_tokens");
  if (!target.empty()) {
    return fmt::format("{}{} needs {} for {}, and on those sustains up to {} within the SLO.",
                       so_far, model, gpus, target, most);
  }
  return fmt::format(
      "{}{} does best on {}, where it sustains {} within the SLO: {}.", so_far, model, gpus, most,
      cost.is_null() ? brief_number(best.at("goodput_per_gpu")) + " requests/s for each GPU"
                     : "a million output tokens cost " + brief_number(cost));
}

std::string plan_text(const Node& plan) {
  const bool has_winner = !plan.at("winner").is_null();
  const std::size_t left = plan.at("not_searched").children().size();
  return banner("Plan", '=') + plan_answer(plan) + "\n" + trace_outline_text(plan.at("trace")) +
         (left > 0 ? "Not searched: " + counted(left, "candidate") + ".\n" : "") +
         (has_winner ? winner_text(plan) + ranking_text(plan) : "") +
         ruled_out_text(plan.at("ruled_out"));
}

std::string serve_script(const Node& winner, const std::optional<std::string>& checkpoint) {
  const std::vector<Node>& pools = winner.at("pools").children();
  const bool takes_pool = pools.size() > 1;
  std::string text = fmt::format(
      "#!/bin/sh\n# Starts one replica{}. Other arguments go to the server.\n"
      "# The plan has a {} router in front of the replicas.\nset -eu\n",
      takes_pool ? " of the pool that the first argument names" : "",
      printable(winner.at("router_policy").text()));
  if (checkpoint) {
    text += fmt::format(
        "# The checkpoint is found from this script's folder or, if either has moved, in MODEL.\n"
        "case $0 in (*/*) here=${{0%/*}} ;; (*) here=. ;; esac\n"
        "checkpoint=$(CDPATH='' cd -P -- \"$here\"/{} 2>/dev/null && pwd) || checkpoint=''\n",
        shell_word(*checkpoint));
  }
  text += takes_pool ? "pool=${1:?name a pool}\nshift\ncase $pool in\n" : "";
  for (const Node& pool : pools) {
    const Node& command = pool.at("command");
    std::string start = command.is_null() ? "exit 1" : "exec " + command.text() + R"( "$@")";
    if (checkpoint) {
      boost::replace_first(start, " " + shell_word(*checkpoint) + " ",
                           R"( "${checkpoint:-$MODEL}" )");
    }
    text += pool_comments(pool) +
            (takes_pool ? "(" + shell_word(pool.at("name").text()) + ") " + start + " ;;" : start) +
            "\n";
  }
  return text + (takes_pool ? "(*) echo \"there is no pool $pool\" >&2; exit 1 ;;\nesac\n" : "");
}

}  // namespace orrery
