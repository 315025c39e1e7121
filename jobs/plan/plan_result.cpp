#include "jobs/plan/plan_result.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cluster/launch/serve_command.hpp"
#include "cluster/topology/overrides.hpp"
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
  Node set = Node::map();
  for (const Setting& setting : candidate.choice) {
    set.set(setting.dotted_key(), setting.value);
  }
  if (candidate.search.terms.most_scale > 1 && !candidate.exclusion && candidate.finding) {
    const Node sized = topology_for(candidate.search.topology, candidate.finding->order);
    for (const Node& pool : sized.at("engines").children()) {
      set.set("engines." + pool.key() + ".replicas", pool.at("replicas"));
    }
  }
  return key_values_of(set);
}

double rate_at(const Candidate& candidate, double load) {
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
  const double request_rate = finding.order.load * candidate.search.terms.requests_per_load;
  const double tokens_per_s = request_rate * static_cast<double>(trial.figures.output_tokens) /
                              static_cast<double>(trial.requests);
  const double served_share =
      1 - static_cast<double>(failed_in(trial)) / static_cast<double>(trial.requests);
  const bool counts_conversations = !candidate.is_sped_up() && request_rate > finding.order.load;
  sdk::RankedCandidate ranked{
      .set = settings_of(candidate),
      .gpus = candidate.gpus * finding.order.scale,
      .max_rate = rate_at(candidate, finding.order.load),
      .rate_unit = counts_conversations ? "conversations/s" : "requests/s",
      .max_speedup = candidate.is_sped_up() ? std::optional(finding.order.load) : std::nullopt,
      .limited_by = finding.limit,
      .requests = trial.requests,
      .figures = trial.figures,
      .goodput_per_gpu = tidy(request_rate * served_share / standing.gpus),
      .output_throughput_per_gpu = tidy(tokens_per_s / standing.gpus)};
  if (standing.tokens_per_s_per_user > 0) {
    ranked.tokens_per_s_per_user = tidy(standing.tokens_per_s_per_user);
  }
  if (candidate.cost_per_hour) {
    const double per_hour = *candidate.cost_per_hour * static_cast<double>(finding.order.scale);
    ranked.cost_per_hour = tidy(per_hour);
    ranked.cost_per_million_output_tokens = tidy(per_hour / 3600 / tokens_per_s * 1e6);
  }
  for (const double load : loads_of(candidate)) {
    ranked.max_rate_by_seed.push_back(rate_at(candidate, load));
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

const char* ranking_name(const PlanGoal& goal) {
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
  const Cluster cluster(
      topology_for(winner.search.topology, winner.finding->order).erase("traffic"),
      for_one_thread(options));
  const Deployment& deployment = cluster.deployment();
  sdk::Winner result{deployment.model.name, key_values_of(winner.search.topology.at("slo")),
                     cluster.topology().router_policy};
  const Node& model = winner.written.at("model");
  const bool is_id = !file_named_by(model) && is_hugging_face_id(model.text());
  for (const Pool& pool : deployment.pools) {
    const ServeCommand command =
        serve_command(pool, pool.model, is_id ? std::optional(model.text()) : checkpoint);
    result.pools.push_back({pool.name, pool.machine.name, pool.replicas, pool.settings.gpus(),
                            command.line.empty() ? std::nullopt : std::optional(command.line),
                            command.notes});
  }
  return result;
}

sdk::PlanResult plan_result(const Plan& plan, const ClusterOptions& options,
                            const std::optional<std::string>& checkpoint) {
  sdk::PlanResult result{
      .complete = plan.is_complete,
      .ranked_by = ranking_name(plan.goal),
      .goal = plan.goal,
      .trace = (plan.winner() != nullptr ? *plan.winner() : plan.candidates.at(0)).trace,
      .candidates = ranked_candidates(plan)};
  add_model_error(plan, options, result.candidates);
  if (plan.winner() != nullptr) {
    result.winner = winner_of(plan, options, checkpoint);
  }
  for (const Candidate& candidate : plan.candidates) {
    if (const auto& exclusion = candidate.exclusion) {
      result.ruled_out.push_back({settings_of(candidate), exclusion->reason, exclusion->detail});
    } else if (!candidate.finding) {
      result.not_searched.push_back(settings_of(candidate));
    }
  }
  return result;
}

Node winner_topology(const Plan& plan) {
  const Candidate& winner = *plan.winner();
  Node topology = topology_for(winner.search.topology, winner.finding->order);
  std::vector<std::vector<std::string>> paths{{"model"}, {"machine"}};
  for (const std::string& pool : pool_names(topology)) {
    paths.push_back({"engines", pool, "machine"});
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
