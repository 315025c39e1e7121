#include "jobs/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/topology/resolved_topology.hpp"
#include "jobs/flag_values.hpp"
#include "jobs/plan/plan.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/sweep/comparison.hpp"
#include "jobs/sweep/figures.hpp"
#include "jobs/sweep/sweep_report.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_sweep_runs = 20'000;

std::vector<Choice> sweep_choices(const Node& topology, std::size_t seeds) {
  const bool has_search = value_at(topology, {"search"}) != nullptr;
  std::vector<Choice> choices =
      combinations(has_search ? read_search(topology, SearchFor::sweep) : std::vector<Dimension>());
  if (choices.size() * seeds > most_sweep_runs) {
    throw InputError({"--seeds"},
                     fmt::format("{} seeds for each of {} combinations are more than {} runs",
                                 seeds, choices.size(), most_sweep_runs),
                     "Use fewer seeds, or search fewer values.");
  }
  return choices;
}

/// Resolves the rows of a sweep, so that every mistake is found before anything runs.
class SweepRows {
 public:
  SweepRows(const Node& topology, JobContext& job)
      : base_(Node(topology).erase("search").erase("hosts")), job_(job) {}

  /// Throws InputError for a mistake. A row that is well written but cannot run is only refused.
  void add(const Choice& choice) {
    Node set = Node::map();
    for (const Setting& setting : choice) {
      set.set(setting.dotted_key(), setting.value);
    }
    sdk::SweepRow& row =
        rows.emplace_back(sdk::SweepRow{row_label(rows.size()), key_values_of(set)});
    const Cluster cluster(with_choice(base_, choice), for_one_thread(job_.cluster_options()));
    job_.warn(those_not_in(warnings_, cluster.warnings()));
    std::ranges::copy(figure_names(cluster.topology()), std::inserter(figures_, figures_.end()));
    if (Problems problems; !collect(problems, [&] { cluster.check_runnable(); })) {
      row.refused = problems[0].cause + ". " + problems[0].remedy;
      those_not_in(refusals_, problems);
      return;
    }
    topologies.push_back(resolved_topology(cluster.topology(), cluster.deployment()));
  }

  /// Throws InputError if there is nothing to run, or no such figure.
  void check(const std::vector<std::string>& figures) const {
    Problems problems = topologies.empty() ? refusals_ : Problems();
    for (const std::string& name : figures) {
      if (!figures_.contains(name)) {
        problems.push_back({{"--figure"},
                            "there is no figure " + in_quotes(name),
                            suggest(name, {figures_.begin(), figures_.end()})});
      }
    }
    throw_if_any(problems);
  }

  std::vector<sdk::SweepRow> rows;
  /// Of the rows that are not refused.
  std::vector<Node> topologies;

 private:
  /// Also adds them to `known`. Most rows have the same problems.
  static Problems those_not_in(Problems& known, Problems problems) {
    std::erase_if(problems, [&](const Problem& one) { return std::ranges::count(known, one) > 0; });
    known.insert(known.end(), problems.begin(), problems.end());
    return problems;
  }

  Node base_;
  JobContext& job_;
  std::set<std::string> figures_;
  Problems warnings_;
  Problems refusals_;
};

std::vector<Node> run_on_hosts(const std::vector<Node>& topologies, const Hosts& hosts,
                               const ClusterOptions& options, JobContext& job) {
  std::set<std::string> traces;
  std::vector<Node> tasks;
  for (const Node& topology : topologies) {
    traces.merge(traces_of(topology));
    tasks.push_back(Node::map({{"kind", "run"}, {"topology", topology}}));
  }
  const PlanWatch watch = watch_for(job);
  DistributedSearch workers(hosts, options, traces, watch);
  std::vector<Node> figures;
  for (const std::optional<Node>& of_run : workers.run_tasks(tasks, "runs")) {
    if (!of_run) {
      throw CancelledError("interrupted before every run was done");
    }
    figures.push_back(*of_run);
  }
  return figures;
}

/// `runs` has the figures for each seed.
sdk::Named<sdk::SweptFigure> figures_of_every_seed(std::span<const Node> runs) {
  sdk::Named<sdk::SweptFigure> figures;
  for (const Node& named : runs.front().children()) {
    sdk::SweptFigure figure;
    for (const Node& run : runs) {
      if (const std::optional<double> value = as_number(run.at(named.key()))) {
        figure.by_seed.push_back(*value);
      }
    }
    if (figure.by_seed.size() == runs.size()) {
      figures.emplace_back(named.key(), figure);
    }
  }
  return figures;
}

}  // namespace

sdk::SweepResult jobs::sweep(const sdk::SweepRequest& request, JobContext& job,
                             const SweepRunner& runner) {
  const std::size_t seeds = seeds_in(std::to_string(request.seeds));
  const Node topology = with_search_flags(topology_document(request.topology), request.search);
  const ClusterOptions options = job.cluster_options(request.control);
  const Hosts hosts = runner ? Hosts() : plan_hosts(topology, options);
  const std::vector<Choice> choices = sweep_choices(topology, seeds);
  SweepRows rows(topology, job);
  for (const Choice& choice : choices) {
    job.go_on_or_throw(progress_in("rows checked", rows.rows.size(), choices.size()));
    rows.add(choice);
  }
  rows.check(request.figures);

  sdk::SweepResult result{.rows = std::move(rows.rows)};
  const std::uint64_t first_seed = as_integer(rows.topologies.front().at("seed")).value();
  for (std::uint64_t further = 0; further < seeds; ++further) {
    result.seeds.push_back(static_cast<std::int64_t>((first_seed + further) & INT64_MAX));
  }
  std::vector<Node> runs;
  for (const Node& resolved : rows.topologies) {
    for (const std::int64_t seed : result.seeds) {
      runs.push_back(Node(resolved).set("seed", seed));
    }
  }
  const std::vector<Node> figures = runner ? runner(runs) : run_on_hosts(runs, hosts, options, job);

  std::span<const Node> left = figures;
  for (sdk::SweepRow& row : result.rows) {
    if (!row.refused) {
      row.figures = figures_of_every_seed(left.first(seeds));
      left = left.subspan(seeds);
    }
  }
  compare_rows(result, request.figures);
  for (sdk::SweepRow& row : result.rows) {
    row.answer = row_answer(row, result);
  }
  result.warnings = job.take_warnings();
  result.text = sweep_text(result);
  return result;
}

}  // namespace orrery
