#include "jobs/report/plan_json.hpp"

#include "base/json.hpp"
#include "base/node_of.hpp"
#include "build_info.hpp"
#include "jobs/report/plan_words.hpp"
#include "lp/traffic/trace/trace_outline.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {
namespace {

constexpr int plan_schema_version = 1;

/// What candidates and the frontier's points both have of their run.
Node with_run_figures(Node node, const sdk::TrialFigures& figures) {
  return node.set("failures", map_of(figures.failures))
      .set("slo_attainment", figures.slo_attainment)
      .set("slo_attainment_by_class", map_of(figures.slo_attainment_by_class))
      .set("mean_ttft_ms", figures.mean_ttft_ms)
      .set("median_ttft_ms", figures.median_ttft_ms)
      .set("p90_ttft_ms", figures.p90_ttft_ms)
      .set("p99_ttft_ms", figures.p99_ttft_ms)
      .set("mean_tpot_ms", figures.mean_tpot_ms)
      .set("p90_tpot_ms", figures.p90_tpot_ms)
      .set("p99_tpot_ms", figures.p99_tpot_ms)
      .set("admissible", figures.admissible);
}

Node point_node(const sdk::FrontierPoint& point) {
  return Node::map(
      {{"machine", point.machine},
       {"layout", point.layout},
       {"set", to_node(point.set)},
       {"gpus", point.gpus},
       {"concurrency", point.concurrency},
       {"requests", point.requests},
       {"tokens_per_s_per_user", point.tokens_per_s_per_user},
       {"output_throughput_per_gpu", point.output_throughput_per_gpu},
       {"tokens_per_s_per_user_range", to_node(point.tokens_per_s_per_user_range)},
       {"output_throughput_per_gpu_range", to_node(point.output_throughput_per_gpu_range)},
       {"cost_per_hour", point.cost_per_hour},
       {"cost_per_million_output_tokens", point.cost_per_million_output_tokens}});
}

/// With what every item has after its own keys.
template <class Item>
Node items_node(const std::vector<Item>& items, Node (*own_keys)(const Item&)) {
  const std::vector<std::string> settings = plan_words::distinct_settings_of(items);
  return list_of(items, [&](const Item& item) {
    return with_run_figures(own_keys(item).set("settings", settings[&item - items.data()]),
                            item.figures)
        .set("expected_range", to_node(item.expected_range))
        .set("evidence", to_node(item.evidence));
  });
}

Node ranked_node(const sdk::RankedCandidate& candidate) {
  constexpr std::array limit_names{"slo", "throughput", "trace_length"};
  const std::optional<sdk::WholeTraffic>& whole = candidate.whole_traffic;
  const std::vector<double>& rates = candidate.max_rate_by_seed;
  return Node::map({{"layout", candidate.layout},
                    {"machine", candidate.machine},
                    {"set", to_node(candidate.set)},
                    {"gpus", candidate.gpus},
                    {"max_rate", candidate.max_rate},
                    {"rate_unit", candidate.rate_unit},
                    {"max_speedup", candidate.max_speedup},
                    {"limited_by", limit_names.at(static_cast<std::size_t>(candidate.limited_by))},
                    {"requests", candidate.requests},
                    {"goodput_per_gpu", candidate.goodput_per_gpu},
                    {"output_throughput_per_gpu", candidate.output_throughput_per_gpu},
                    {"tokens_per_s_per_user", candidate.tokens_per_s_per_user},
                    {"cost_per_hour", candidate.cost_per_hour},
                    {"cost_per_million_output_tokens", candidate.cost_per_million_output_tokens},
                    {"autoscales", whole && whole->autoscales},
                    {"gpu_hours", whole ? Node(whole->gpu_hours) : Node()},
                    {"cost", whole ? Node(whole->cost) : Node()},
                    {"gpus_for_peak", whole ? Node(whole->gpus_for_peak) : Node()},
                    {"max_rate_by_seed", rates.empty() ? Node() : list_of(rates)},
                    {"ties_with_winner", candidate.ties_with_winner},
                    {"on_pareto_front", candidate.on_pareto_front},
                    {"max_rate_range", to_node(candidate.max_rate_range)}});
}

Node winner_node(const sdk::Winner& winner) {
  const auto pool_node = [](const sdk::WinnerPool& pool) {
    return Node::map({{"name", pool.name},
                      {"machine", pool.machine},
                      {"replicas", pool.replicas},
                      {"gpus_per_replica", pool.gpus_per_replica},
                      {"command", pool.command},
                      {"notes", list_of(pool.notes)}});
  };
  return Node::map({{"model", winner.model},
                    {"slo", to_node(winner.slo)},
                    {"router_policy", winner.router_policy},
                    {"pools", list_of(winner.pools, pool_node)}});
}

}  // namespace

Node to_node(const sdk::PlanResult& plan) {
  const auto ruled_out_node = [](const sdk::RuledOutCandidate& candidate) {
    return Node::map({{"layout", candidate.layout},
                      {"set", to_node(candidate.set)},
                      {"settings", plan_words::settings_text(candidate.set)},
                      {"reason", candidate.reason},
                      {"detail", candidate.detail}});
  };
  const auto not_searched_node = [](const std::vector<sdk::KeyValue>& set) {
    return Node::map({{"set", to_node(set)}});
  };
  return Node::map({{"schema_version", plan_schema_version},
                    {"complete", plan.complete},
                    {"orrery_version", build_info::version},
                    {"ranked_by", plan.ranked_by},
                    {"target_rate", plan.goal.target_rate},
                    {"target_speedup", plan.goal.target_speedup},
                    {"winner", plan.winner ? winner_node(*plan.winner) : Node()},
                    {"trace", to_node(plan.trace)},
                    {"candidates", items_node(plan.candidates, ranked_node)},
                    {"frontier", items_node(plan.frontier, point_node)},
                    {"layouts_estimated", plan.layouts_estimated},
                    {"points_simulated", plan.points_simulated},
                    {"ruled_out", list_of(plan.ruled_out, ruled_out_node)},
                    {"not_searched", list_of(plan.not_searched, not_searched_node)},
                    {"answer", plan.answer}});
}

sdk::Winner read_winner(const Node& winner) {
  sdk::Winner stored{.model = winner.at("model").text(),
                     .router_policy = winner.at("router_policy").text()};
  for (const Node& pool : winner.at("pools").children()) {
    const Node& command = pool.at("command");
    stored.pools.push_back({pool.at("name").text(), pool.at("machine").text(),
                            as_integer(pool.at("replicas")).value(),
                            as_integer(pool.at("gpus_per_replica")).value(),
                            command.is_null() ? std::nullopt : std::optional(command.text())});
    for (const Node& note : pool.at("notes").children()) {
      stored.pools.back().notes.push_back(note.text());
    }
  }
  return stored;
}

std::vector<sdk::KeyValue> key_values_of(const Node& map) {
  std::vector<sdk::KeyValue> values;
  for (const Node& value : map.children()) {
    std::string text = value.text();
    if (!value.is_scalar()) {
      text = to_json(value);
      text.pop_back();  // The line break.
    }
    values.push_back({value.key(), text, std::make_shared<const Node>(value)});
  }
  return values;
}

Node to_node(const std::vector<sdk::KeyValue>& values) {
  Node map = Node::map();
  for (const auto& [key, value, tree] : values) {
    map.append(tree ? *tree : Node(value), key);
  }
  return map;
}

}  // namespace orrery
