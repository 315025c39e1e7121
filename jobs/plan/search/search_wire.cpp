#include "jobs/plan/search/search_wire.hpp"

#include <array>

#include "base/node_of.hpp"

namespace orrery {
namespace {

std::int64_t integer_at(const Node& map, std::string_view key) {
  return as_integer(map.at(key)).value();
}

/// The figures that may be absent, in the order in which a node sends them.
constexpr std::array optional_figures{
    &TrialFigures::slo_attainment, &TrialFigures::median_ttft_ms,   &TrialFigures::p90_ttft_ms,
    &TrialFigures::p99_ttft_ms,    &TrialFigures::mean_tpot_ms,     &TrialFigures::p90_tpot_ms,
    &TrialFigures::p99_tpot_ms,    &TrialFigures::p90_e2el_ms,      &TrialFigures::mean_ttft_ms,
    &TrialFigures::mean_e2el_ms,   &TrialFigures::output_throughput};

Node figures_node(const TrialFigures& figures) {
  Node values = Node::list();
  for (const auto figure : optional_figures) {
    values.append(figures.*figure);
  }
  return Node::map({{"values", values},
                    {"input_tokens", figures.input_tokens},
                    {"output_tokens", figures.output_tokens},
                    {"failures", map_of(figures.failures)},
                    {"gpu_hours", map_of(figures.gpu_hours_by_pool)},
                    {"classes", map_of(figures.slo_attainment_by_class)},
                    {"admissible", figures.admissible}});
}

TrialFigures read_trial_figures(const Node& node) {
  TrialFigures figures{.output_tokens = integer_at(node, "output_tokens"),
                       .admissible = as_boolean(node.at("admissible")).value(),
                       .input_tokens = integer_at(node, "input_tokens")};
  for (std::size_t index = 0; index < optional_figures.size(); ++index) {
    figures.*optional_figures[index] = as_number(node.at("values").children().at(index));
  }
  for (const Node& count : node.at("failures").children()) {
    figures.failures.emplace_back(count.key(), as_integer(count).value());
  }
  for (const Node& pool : node.at("gpu_hours").children()) {
    figures.gpu_hours_by_pool.emplace_back(pool.key(), as_number(pool).value());
  }
  for (const Node& each : node.at("classes").children()) {
    figures.slo_attainment_by_class.emplace_back(each.key(), as_number(each).value());
  }
  return figures;
}

Node order_node(const TrialOrder& order) {
  const auto size_node = [](const PoolSize& size) {
    return Node::map({{"replicas", size.replicas},
                      {"target", size.target_outstanding},
                      {"min", size.min_replicas},
                      {"first", size.first_replicas}});
  };
  return Node::map({{"load", order.load},
                    {"requests", order.requests},
                    {"scale", order.scale},
                    {"pools", list_of(order.pools, size_node)}});
}

TrialOrder read_order(const Node& node) {
  TrialOrder order{number_at(node, "load"), integer_at(node, "requests"),
                   integer_at(node, "scale")};
  for (const Node& size : node.at("pools").children()) {
    order.pools.push_back({integer_at(size, "replicas"), number_at(size, "target"),
                           integer_at(size, "min"), integer_at(size, "first")});
  }
  return order;
}

}  // namespace

Node to_node(const LoadSearch& search) {
  const SearchTerms& terms = search.terms;
  const auto pool_node = [](const SearchTerms::Pool& pool) {
    return Node::map({{"replicas", pool.replicas}, {"gpus", pool.gpus_per_replica}});
  };
  return Node::map({{"topology", search.topology},
                    {"requests_per_load", terms.requests_per_load},
                    {"can_lengthen", terms.can_lengthen},
                    {"pools", list_of(terms.pools, pool_node)},
                    {"target", terms.target},
                    {"most_scale", terms.most_scale},
                    {"hint", terms.hint ? order_node(*terms.hint) : Node()},
                    {"sizes_pools_apart", terms.sizes_pools_apart},
                    {"aim", static_cast<int>(terms.aim)}});
}

LoadSearch read_load_search(const Node& node) {
  const Node& hint = node.at("hint");
  std::vector<SearchTerms::Pool> pools;
  for (const Node& pool : node.at("pools").children()) {
    pools.push_back({integer_at(pool, "replicas"), integer_at(pool, "gpus")});
  }
  return {node.at("topology"),
          {number_at(node, "requests_per_load"), as_boolean(node.at("can_lengthen")).value(), pools,
           as_number(node.at("target")), integer_at(node, "most_scale"),
           hint.is_null() ? std::nullopt : std::optional(read_order(hint)),
           as_boolean(node.at("sizes_pools_apart")).value(),
           static_cast<SearchTerms::Aim>(integer_at(node, "aim"))}};
}

Node to_node(const Finding& finding) {
  return Node::map({{"passes", finding.passes},
                    {"order", order_node(finding.order)},
                    {"requests", finding.trial.requests},
                    {"figures", figures_node(finding.trial.figures)},
                    {"limit", static_cast<int>(finding.limit)}});
}

Finding read_finding(const Node& node) {
  return {
      as_boolean(node.at("passes")).value(),
      read_order(node.at("order")),
      {.requests = integer_at(node, "requests"), .figures = read_trial_figures(node.at("figures"))},
      static_cast<LoadLimit>(integer_at(node, "limit"))};
}

}  // namespace orrery
