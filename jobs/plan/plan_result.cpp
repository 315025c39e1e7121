#include "jobs/plan/plan_result.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cluster/launch/serve_command.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/plan/changing_rate.hpp"
#include "jobs/plan/frontier/frontier.hpp"
#include "jobs/plan/layout_name.hpp"
#include "jobs/plan/model_error.hpp"
#include "jobs/report/plan_json.hpp"
#include "spec/model/hugging_face_ids.hpp"

namespace orrery {
namespace {

/// Drops the noise that multiplying two short decimals leaves.
double tidy(double value) {
  return as_number(Node::plain(fmt::format("{:.10g}", value))).value();
}

std::vector<sdk::KeyValue> settings_of(const Candidate& candidate) {
  Choice choice = candidate.choice;
  if (candidate.search.terms.most_scale > 1 && !candidate.exclusion && candidate.finding) {
    const Node sized = candidate.topology_found();
    for (const Node& pool : sized.at("engines").children()) {
      for (const char* key : {"replicas", "autoscale"}) {
        if (pool.find(key) != nullptr) {
          choice.push_back({{"engines", pool.key(), key}, pool.at(key)});
        }
      }
    }
  }
  Node set = Node::map();
  for (const Setting& setting : choice) {
    // A pool's key goes inside a whole `engines` section, which then says it all.
    const bool is_inside = setting.path[0] == "engines" && set.find("engines") != nullptr;
    if (is_inside) {
      override_key(set, setting.path, setting.value);
    } else {
      set.set(setting.dotted_key(), setting.value);
    }
  }
  return key_values_of(set);
}

std::string layout_of(const Candidate& candidate) {
  return layout_name(candidate.finding         ? candidate.topology_found()
                     : candidate.pools.empty() ? candidate.written
                                               : candidate.search.topology);
}

std::optional<double> cost_per_million_tokens(const std::optional<double>& per_hour,
                                              double tokens_per_s) {
  return per_hour ? std::optional(tidy(*per_hour / 3600 / tokens_per_s * 1e6)) : std::nullopt;
}

double max_rate_at(const Candidate& candidate, double load) {
  return candidate.is_sped_up() ? tidy(load * candidate.search.terms.requests_per_load) : load;
}

/// With the topology's own seed first. Empty for one that is not a leader.
std::vector<double> loads_of(const Candidate& candidate) {
  std::vector<double> loads = candidate.loads_by_seed;
  loads.insert(loads.begin(), loads.empty() ? 0 : 1, candidate.finding->order.load);
  return loads;
}

std::vector<double> merits_at(const Plan& plan, std::size_t place) {
  const Candidate& candidate = plan.candidates[plan.ranking[place]];
  std::vector<double> merits = loads_of(candidate);
  for (double& merit : merits) {
    merit *= plan.standings[place].merit / candidate.finding->order.load;
  }
  return merits;
}

sdk::RankedCandidate ranked_candidate(const Plan& plan, std::size_t place) {
  const Candidate& candidate = plan.candidates[plan.ranking[place]];
  const Standing& standing = plan.standings[place];
  const Finding& finding = *candidate.finding;
  const Trial& trial = finding.trial;
  const SearchTerms& terms = candidate.search.terms;
  const auto whole =
      candidate.traffic->changing ? std::optional(whole_traffic_of(candidate)) : std::nullopt;
  const double load = whole ? terms.target.value() : finding.order.load;
  // What its requests took, in all.
  const double gpu_s = whole ? 3600 * whole->gpu_hours
                             : standing.gpus * static_cast<double>(trial.requests) /
                                   (load * terms.requests_per_load);
  const auto tokens = static_cast<double>(trial.figures.output_tokens);
  const bool counts_conversations = !candidate.is_sped_up() && terms.requests_per_load > 1;
  sdk::RankedCandidate ranked{
      .set = settings_of(candidate),
      .gpus = candidate.gpus(),
      .max_rate = max_rate_at(candidate, load),
      .rate_unit = counts_conversations ? "conversations/s" : "requests/s",
      .max_speedup = candidate.is_sped_up() && !whole ? std::optional(load) : std::nullopt,
      .limited_by = finding.limit,
      .requests = trial.requests,
      .figures = trial.figures,
      .goodput_per_gpu = tidy(static_cast<double>(trial.requests - failed_in(trial)) / gpu_s),
      .output_throughput_per_gpu = tidy(tokens / gpu_s),
      .layout = layout_of(candidate),
      .machine = candidate.machine(),
      .whole_traffic = whole};
  if (standing.tokens_per_s_per_user > 0) {
    ranked.tokens_per_s_per_user = tidy(standing.tokens_per_s_per_user);
  }
  if (const std::optional<double> at_most = candidate.cost_per_hour()) {
    // A fleet that scales has a mean.
    const double gpus =
        whole ? gpu_s * trial.figures.output_throughput.value() / tokens : standing.gpus;
    ranked.cost_per_hour = tidy(whole ? whole->cost.value() / whole->gpu_hours * gpus : *at_most);
    ranked.cost_per_million_output_tokens =
        cost_per_million_tokens(ranked.cost_per_hour, gpus * tokens / gpu_s);
  }
  for (const double by_seed : loads_of(candidate)) {
    ranked.max_rate_by_seed.push_back(max_rate_at(candidate, by_seed));
  }
  if (place > 0 && !candidate.loads_by_seed.empty()) {
    ranked.ties_with_winner = !is_clear_lead(merits_at(plan, 0), merits_at(plan, place));
  }
  return ranked;
}

std::vector<sdk::RankedCandidate> ranked_candidates(const Plan& plan) {
  std::vector<sdk::RankedCandidate> ranked;
  std::vector<FrontPoint> points;
  for (std::size_t place = 0; place < plan.ranking.size(); ++place) {
    const sdk::RankedCandidate& candidate = ranked.emplace_back(ranked_candidate(plan, place));
    points.push_back(
        {candidate.output_throughput_per_gpu, candidate.tokens_per_s_per_user.value_or(0)});
  }
  const std::vector<bool> front = pareto_front(points);
  for (std::size_t place = 0; place < ranked.size(); ++place) {
    ranked[place].on_pareto_front = front[place];
  }
  return ranked;
}

sdk::FrontierPoint frontier_point(const Candidate& simulated, const ClusterOptions& options) {
  const Trial& trial = simulated.finding.value().trial;
  const auto [throughput, speed] = front_point_of(simulated);
  const std::optional<double> per_hour = simulated.cost_per_hour();
  sdk::FrontierPoint point{
      .machine = simulated.machine(),
      .layout = layout_of(simulated),
      .set = settings_of(simulated),
      .gpus = simulated.gpus(),
      .concurrency = as_integer(simulated.search.topology.at("traffic").at("concurrency")).value(),
      .tokens_per_s_per_user = speed,
      .output_throughput_per_gpu = throughput,
      .cost_per_hour = per_hour ? std::optional(tidy(*per_hour)) : std::nullopt,
      .cost_per_million_output_tokens =
          cost_per_million_tokens(per_hour, trial.figures.output_throughput.value()),
      .requests = trial.requests,
      .figures = trial.figures};
  add_model_error(simulated, options, point);
  return point;
}

/// The file or folder that a `model` or `machine` names, if there is one.
std::optional<std::filesystem::path> file_named_by(const Node& reference) {
  std::error_code is_absent;
  const auto path = std::filesystem::canonical(
      std::filesystem::path(base_folder_of(reference)) / reference.text(), is_absent);
  return is_absent || !reference.is_scalar() ? std::nullopt : std::optional(path);
}

std::optional<std::string> checkpoint_of(const Node& model) {
  const auto path = file_named_by(model);
  if (!path || std::filesystem::is_directory(*path)) {
    return path;
  }
  // In a Hugging Face cache config.json is a link, and its own folder is the checkpoint.
  const std::filesystem::path named = std::filesystem::path(base_folder_of(model)) / model.text();
  return named.filename() == "config.json"
             ? std::optional(std::filesystem::canonical(named.parent_path()).string())
             : std::nullopt;
}

const char* ranking_name(const Plan& plan) {
  const PlanGoal& goal = plan.goal;
  if (goal.frontier) {
    return "frontier";
  }
  if (plan.example().traffic->changing) {
    return goal.prices_per_gpu_hour.empty() ? "gpu_hours" : "cost";
  }
  if (goal.prices_per_gpu_hour.empty()) {
    return goal.has_target() ? "gpus" : "goodput_per_gpu";
  }
  return goal.has_target() ? "cost_per_hour" : "cost_per_million_output_tokens";
}

}  // namespace

std::optional<std::string> winner_checkpoint(const Plan& plan) {
  return plan.winner() != nullptr ? checkpoint_of(plan.winner()->written.at("model"))
                                  : std::nullopt;
}

sdk::Winner winner_of(const Plan& plan, const ClusterOptions& options,
                      const std::optional<std::string>& checkpoint) {
  const Candidate& winner = *plan.winner();
  const Cluster cluster(winner.topology_found().erase("traffic"), for_one_thread(options));
  const Deployment& deployment = cluster.deployment();
  const Node* slo = winner.search.topology.find("slo");
  sdk::Winner result{deployment.model.name, key_values_of(slo != nullptr ? *slo : Node::map()),
                     cluster.topology().router_policy};
  for (const Pool& pool : deployment.pools) {
    const Node* own = value_at(winner.written, {"engines", pool.name, "model"});
    const Node& model = own != nullptr ? *own : winner.written.at("model");
    const bool is_id = !file_named_by(model) && is_hugging_face_id(model.text());
    const ServeCommand command = serve_command(pool, pool.model,
                                               is_id            ? std::optional(model.text())
                                               : own == nullptr ? checkpoint
                                                                : std::nullopt);
    result.pools.push_back({pool.name, pool.machine.name, pool.replicas, pool.settings.gpus(),
                            command.line.empty() ? std::nullopt : std::optional(command.line),
                            command.notes});
  }
  return result;
}

sdk::PlanResult plan_result(const Plan& plan, const ClusterOptions& options,
                            const std::optional<std::string>& checkpoint) {
  sdk::PlanResult result{.complete = plan.is_complete,
                         .ranked_by = ranking_name(plan),
                         .goal = plan.goal,
                         .trace = plan.example().traffic->trace,
                         .candidates = ranked_candidates(plan),
                         .layouts_estimated = plan.layouts_estimated,
                         .points_simulated = plan.points_simulated};
  for (const Candidate& point : plan.frontier) {
    result.frontier.push_back(frontier_point(point, options));
  }
  add_model_error(plan, options, result.candidates);
  if (plan.winner() != nullptr) {
    result.winner = winner_of(plan, options, checkpoint);
  }
  for (const Candidate& candidate : plan.candidates) {
    if (const auto& exclusion = candidate.exclusion) {
      result.ruled_out.push_back(
          {settings_of(candidate), exclusion->reason, exclusion->detail, layout_of(candidate)});
    } else if (!candidate.finding && !plan.goal.frontier) {
      result.not_searched.push_back(settings_of(candidate));
    }
  }
  return result;
}

Node winner_topology(const Plan& plan) {
  const Candidate& winner = *plan.winner();
  Node topology = winner.topology_found();
  std::vector<std::vector<std::string>> paths{{"model"}, {"machine"}};
  for (const std::string& pool : pool_names(topology)) {
    paths.push_back({"engines", pool, "machine"});
    paths.push_back({"engines", pool, "model"});
  }
  for (const std::vector<std::string>& path : paths) {
    const Node* reference = value_at(winner.written, path);
    if (reference != nullptr && reference->is_scalar() && !file_named_by(*reference)) {
      override_key(topology, path, *reference);
    }
  }
  return topology;
}

}  // namespace orrery
