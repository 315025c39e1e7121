#include "jobs/plan/plan_document.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "build_info.hpp"
#include "cluster/summary.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/plan/serve_command.hpp"

namespace orrery {
namespace {

constexpr int plan_schema_version = 1;

/// Drops the noise that multiplying two short decimals leaves.
double tidy(double value) {
  return as_number(Node::plain(fmt::format("{:.10g}", value))).value();
}

Node settings_of(const Candidate& candidate) {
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
  return set;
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

Node ranked_candidate(const Plan& plan, std::size_t place) {
  constexpr std::array limit_names{"slo", "throughput", "trace_length"};
  const Candidate& candidate = plan.candidates[plan.ranking[place]];
  const Standing& standing = plan.standings[place];
  const Finding& finding = *candidate.finding;
  const TrialFigures& figures = finding.trial.figures;
  const double request_rate = finding.order.load * candidate.search.terms.requests_per_load;
  const double tokens_per_s = request_rate * static_cast<double>(figures.output_tokens) /
                              static_cast<double>(finding.trial.requests);
  const double served_share = 1 - static_cast<double>(failed_in(finding.trial)) /
                                      static_cast<double>(finding.trial.requests);
  const bool counts_conversations = !candidate.is_sped_up() && request_rate > finding.order.load;
  const bool is_priced = candidate.cost_per_hour.has_value();
  const double cost_per_hour =
      candidate.cost_per_hour.value_or(0) * static_cast<double>(finding.order.scale);
  Node node = Node::map({
      {"set", settings_of(candidate)},
      {"gpus", candidate.gpus * finding.order.scale},
      {"max_rate", rate_at(candidate, finding.order.load)},
      {"rate_unit", counts_conversations ? "conversations/s" : "requests/s"},
      {"max_speedup", candidate.is_sped_up() ? Node(finding.order.load) : Node()},
      {"limited_by", limit_names.at(static_cast<std::size_t>(finding.limit))},
      {"requests", finding.trial.requests},
      {"failures", failures_node(figures.failures)},
      {"goodput_per_gpu", tidy(request_rate * served_share / standing.gpus)},
      {"output_throughput_per_gpu", tidy(tokens_per_s / standing.gpus)},
      {"tokens_per_s_per_user",
       standing.tokens_per_s_per_user > 0 ? Node(tidy(standing.tokens_per_s_per_user)) : Node()},
      {"cost_per_hour", is_priced ? Node(tidy(cost_per_hour)) : Node()},
      {"cost_per_million_output_tokens",
       is_priced ? Node(tidy(cost_per_hour / 3600 / tokens_per_s * 1e6)) : Node()},
      {"slo_attainment", figures.slo_attainment},
      {"median_ttft_ms", figures.median_ttft_ms},
      {"p90_ttft_ms", figures.p90_ttft_ms},
      {"p99_ttft_ms", figures.p99_ttft_ms},
      {"mean_tpot_ms", figures.mean_tpot_ms},
      {"p90_tpot_ms", figures.p90_tpot_ms},
      {"p99_tpot_ms", figures.p99_tpot_ms},
      {"admissible", figures.admissible},
  });
  Node rates;
  Node is_tied;
  if (!candidate.loads_by_seed.empty()) {
    rates = Node::list();
    for (const double load : loads_of(candidate)) {
      rates.append(rate_at(candidate, load));
    }
    is_tied = place == 0 ? Node() : !is_clear_lead(merits_at(plan, 0), merits_at(plan, place));
  }
  return node.set("max_rate_by_seed", rates).set("ties_with_winner", is_tied);
}

Node ranked_candidates(const Plan& plan) {
  std::vector<Node> nodes;
  std::vector<FrontPoint> points;
  for (std::size_t place = 0; place < plan.ranking.size(); ++place) {
    const Node& node = nodes.emplace_back(ranked_candidate(plan, place));
    points.push_back({as_number(node.at("output_throughput_per_gpu")).value(),
                      as_number(node.at("tokens_per_s_per_user")).value_or(0)});
  }
  const std::vector<bool> front = pareto_front(points);
  Node list = Node::list();
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    list.append(nodes[place].set("on_pareto_front", front[place]));
  }
  return list;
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

Node winner_pools(const Plan& plan, const ClusterOptions& options,
                  const std::optional<std::string>& checkpoint) {
  const Candidate& winner = *plan.winner();
  const Cluster cluster(
      topology_for(winner.search.topology, winner.finding->order).erase("traffic"),
      for_one_thread(options));
  const Deployment& deployment = cluster.deployment();
  Node pools = Node::list();
  for (const Pool& pool : deployment.pools) {
    const ServeCommand command = serve_command(pool, deployment.model, checkpoint);
    Node notes = Node::list();
    for (const std::string& note : command.notes) {
      notes.append(note);
    }
    pools.append(Node::map({{"name", pool.name},
                            {"machine", pool.machine.name},
                            {"replicas", pool.replicas},
                            {"gpus_per_replica", pool.settings.gpus()},
                            {"command", command.line.empty() ? Node() : Node(command.line)},
                            {"notes", notes}}));
  }
  return Node::map({{"model", deployment.model.name},
                    {"slo", winner.search.topology.at("slo")},
                    {"router_policy", cluster.topology().router_policy},
                    {"pools", pools}});
}

Node plan_document(const Plan& plan, const ClusterOptions& options,
                   const std::optional<std::string>& checkpoint) {
  Node ruled_out = Node::list();
  Node not_searched = Node::list();
  for (const Candidate& candidate : plan.candidates) {
    Node node = Node::map({{"set", settings_of(candidate)}});
    if (const auto& exclusion = candidate.exclusion) {
      ruled_out.append(node.set("reason", exclusion->reason).set("detail", exclusion->detail));
    } else if (!candidate.finding) {
      not_searched.append(node);
    }
  }
  return Node::map(
      {{"schema_version", plan_schema_version},
       {"complete", plan.is_complete},
       {"orrery_version", build_info::version},
       {"ranked_by", ranking_name(plan.goal)},
       {"target_rate", plan.goal.target_rate},
       {"target_speedup", plan.goal.target_speedup},
       {"winner", plan.winner() != nullptr ? winner_pools(plan, options, checkpoint) : Node()},
       {"trace",
        to_node((plan.winner() != nullptr ? *plan.winner() : plan.candidates.at(0)).trace)},
       {"candidates", ranked_candidates(plan)},
       {"ruled_out", ruled_out},
       {"not_searched", not_searched}});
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
