#include "jobs/plan/search/load_search.hpp"

#include "base/node_of.hpp"
#include "cluster/summary.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/plan/search/trial_meter.hpp"

namespace orrery {
namespace {

struct SearchStopped : std::exception {};

std::int64_t integer_at(const Node& map, std::string_view key) {
  return as_integer(map.at(key)).value();
}

TrialFigures figures_of(const Topology& topology, const RunResult& run) {
  const ResultsReport& results = run.results;
  return {.slo_attainment = slo_attainment(topology, run),
          .median_ttft_ms = results.ttft.percentile_ms(50),
          .p90_ttft_ms = results.ttft.percentile_ms(90),
          .p99_ttft_ms = results.ttft.percentile_ms(99),
          .mean_tpot_ms = results.tpot.mean_ms(),
          .p90_tpot_ms = results.tpot.percentile_ms(90),
          .p99_tpot_ms = results.tpot.percentile_ms(99),
          .p90_e2el_ms = results.e2el.percentile_ms(90),
          .output_tokens = results.output_tokens,
          .failures = failures_of(results),
          .admissible = run.cost.admissible(),
          .mean_ttft_ms = results.ttft.mean_ms(),
          .mean_e2el_ms = results.e2el.mean_ms(),
          .input_tokens = results.input_tokens};
}

Trial run_trial(const LoadSearch& search, const TrialOrder& order, const ClusterOptions& options,
                const std::atomic<bool>& stop) {
  Cluster cluster(topology_for(search.topology, order), options);
  const TrafficSettings& traffic = cluster.topology().traffic->sources.at(0).settings;
  const double span_s = static_cast<double>(traffic.expected_requests.value_or(INT64_MAX)) /
                        (order.load * search.terms.requests_per_load);
  TrialMeter meter(traffic.duration ? std::min(span_s, traffic.duration->seconds()) : span_s,
                   cluster.topology().slo.value());
  RunOptions run_options;
  run_options.lps.on_request = [&](const RequestRecord& record) { meter.add(record); };
  run_options.keep_going = [&] { return !stop; };
  const RunResult result = cluster.run(run_options);
  if (stop) {
    throw SearchStopped();
  }
  const TrialFigures figures = figures_of(cluster.topology(), result);
  return {.requests = ended_count(result.results),
          .meets_slo = figures.slo_attainment >= cluster.topology().slo->attainment &&
                       (!search.terms.can_lengthen || meter.meets_slo_when_steady()),
          .duration_s = result.results.last_ending_at.seconds(),
          .mean_e2el_s = result.results.e2el.mean_ms().value_or(0) / 1000,
          .mean_stay_s = meter.mean_stay_s(),
          .backlog_s = meter.backlog_s(),
          .figures = figures};
}

/// The figures that may be absent, in the order in which a node sends them.
constexpr std::array optional_figures{&TrialFigures::slo_attainment, &TrialFigures::median_ttft_ms,
                                      &TrialFigures::p90_ttft_ms,    &TrialFigures::p99_ttft_ms,
                                      &TrialFigures::mean_tpot_ms,   &TrialFigures::p90_tpot_ms,
                                      &TrialFigures::p99_tpot_ms,    &TrialFigures::p90_e2el_ms,
                                      &TrialFigures::mean_ttft_ms,   &TrialFigures::mean_e2el_ms};

Node figures_node(const TrialFigures& figures) {
  Node values = Node::list();
  for (const auto figure : optional_figures) {
    values.append(figures.*figure);
  }
  return Node::map({{"values", values},
                    {"input_tokens", figures.input_tokens},
                    {"output_tokens", figures.output_tokens},
                    {"failures", map_of(figures.failures)},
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
  return figures;
}

Node order_node(const TrialOrder& order) {
  return Node::map({{"load", order.load}, {"requests", order.requests}, {"scale", order.scale}});
}

TrialOrder read_order(const Node& node) {
  return {as_number(node.at("load")).value(), integer_at(node, "requests"),
          integer_at(node, "scale")};
}

}  // namespace

Node topology_for(Node topology, const TrialOrder& order) {
  Node traffic = topology.at("traffic");
  traffic.set(traffic.find("rate") != nullptr ? "rate" : "speedup", order.load);
  if (order.requests > 0) {
    // If the user has limited a trace to its first requests, a trial uses no more of it.
    const Node* written = traffic.find("trace") != nullptr ? traffic.find("requests") : nullptr;
    traffic.set("requests", written != nullptr ? std::min(order.requests, *as_integer(*written))
                                               : order.requests);
    traffic.erase("duration");
  }
  Node pools = Node::map();
  for (Node pool : topology.at("engines").children()) {
    pools.set(pool.key(), pool.set("replicas", integer_at(pool, "replicas") * order.scale));
  }
  return topology.set("traffic", traffic).set("engines", pools);
}

std::optional<Finding> run_search(const LoadSearch& search, const ClusterOptions& options,
                                  const std::atomic<bool>& stop) {
  try {
    return find_highest_load(search.terms, [&](const TrialOrder& order) {
      return run_trial(search, order, options, stop);
    });
  } catch (const SearchStopped&) {
    return std::nullopt;
  }
}

Node to_node(const LoadSearch& search) {
  const SearchTerms& terms = search.terms;
  return Node::map({{"topology", search.topology},
                    {"requests_per_load", terms.requests_per_load},
                    {"can_lengthen", terms.can_lengthen},
                    {"replicas", terms.replicas},
                    {"target", terms.target},
                    {"most_scale", terms.most_scale},
                    {"hint", terms.hint ? order_node(*terms.hint) : Node()}});
}

LoadSearch read_load_search(const Node& node) {
  const Node& hint = node.at("hint");
  return {
      node.at("topology"),
      {as_number(node.at("requests_per_load")).value(), as_boolean(node.at("can_lengthen")).value(),
       integer_at(node, "replicas"), as_number(node.at("target")), integer_at(node, "most_scale"),
       hint.is_null() ? std::nullopt : std::optional(read_order(hint))}};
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
