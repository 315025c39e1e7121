#include "jobs/plan/job.hpp"

#include "cluster/summary.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/plan/trial_meter.hpp"

namespace orrery {
namespace {

struct JobStopped : std::exception {};

std::int64_t integer_at(const Node& map, std::string_view key) {
  return as_integer(map.at(key)).value();
}

Node figures_of(const Node& summary) {
  Node figures = Node::map();
  for (const char* const key :
       {"slo_attainment", "median_ttft_ms", "p90_ttft_ms", "p99_ttft_ms", "mean_tpot_ms",
        "p90_tpot_ms", "p99_tpot_ms", "p90_e2el_ms", "total_output_tokens", "failures"}) {
    figures.set(key, summary.at(key));
  }
  return figures.set("admissible", summary.at("cost").at("admissible"));
}

Trial run_trial(const Job& job, const TrialOrder& order, const ClusterOptions& options,
                const std::atomic<bool>& stop) {
  Cluster cluster(topology_for(job.topology, order), options);
  const TrafficSettings& traffic = *cluster.topology().traffic;
  const double span_s = static_cast<double>(traffic.expected_requests.value_or(INT64_MAX)) /
                        (order.load * job.terms.requests_per_load);
  TrialMeter meter(traffic.duration ? std::min(span_s, traffic.duration->seconds()) : span_s,
                   cluster.topology().slo.value());
  RunOptions run_options;
  run_options.lps.on_request = [&](const RequestRecord& record) { meter.add(record); };
  run_options.keep_going = [&] { return !stop; };
  const RunResult result = cluster.run(run_options);
  if (stop) {
    throw JobStopped();
  }
  const Node summary = make_summary(cluster.topology(), cluster.deployment(), result);
  return {integer_at(summary, "completed") + integer_at(summary, "failed"),
          as_boolean(summary.at("slo_met")).value_or(false) &&
              (!job.terms.can_lengthen || meter.meets_slo_when_steady()),
          number_at(summary, "duration"),
          number_at(summary, "mean_e2el_ms") / 1000,
          meter.mean_stay_s(),
          meter.backlog_s(),
          figures_of(summary)};
}

Node order_node(const TrialOrder& order) {
  return Node::map({{"load", order.load}, {"requests", order.requests}, {"scale", order.scale}});
}

TrialOrder read_order(const Node& node) {
  return {number_at(node, "load"), integer_at(node, "requests"), integer_at(node, "scale")};
}

}  // namespace

Node topology_for(Node topology, const TrialOrder& order) {
  Node traffic = topology.at("traffic");
  traffic.set(traffic.find("rate") != nullptr ? "rate" : "speedup", order.load);
  if (order.requests > 0) {
    // A trace that is cut short stays so.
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

std::optional<Finding> run_job(const Job& job, const ClusterOptions& options,
                               const std::atomic<bool>& stop) {
  try {
    return find_highest_load(
        job.terms, [&](const TrialOrder& order) { return run_trial(job, order, options, stop); });
  } catch (const JobStopped&) {
    return std::nullopt;
  }
}

Node to_node(const Job& job) {
  const SearchTerms& terms = job.terms;
  return Node::map({{"topology", job.topology},
                    {"requests_per_load", terms.requests_per_load},
                    {"can_lengthen", terms.can_lengthen},
                    {"replicas", terms.replicas},
                    {"target", terms.target},
                    {"most_scale", terms.most_scale},
                    {"hint", terms.hint ? order_node(*terms.hint) : Node()}});
}

Job read_job(const Node& node) {
  const Node& hint = node.at("hint");
  return {
      node.at("topology"),
      {number_at(node, "requests_per_load"), as_boolean(node.at("can_lengthen")).value(),
       integer_at(node, "replicas"), as_number(node.at("target")), integer_at(node, "most_scale"),
       hint.is_null() ? std::nullopt : std::optional(read_order(hint))}};
}

Node to_node(const Finding& finding) {
  return Node::map({{"passes", finding.passes},
                    {"order", order_node(finding.order)},
                    {"requests", finding.trial.requests},
                    {"figures", finding.trial.figures},
                    {"limit", static_cast<int>(finding.limit)}});
}

Finding read_finding(const Node& node) {
  return {as_boolean(node.at("passes")).value(),
          read_order(node.at("order")),
          {.requests = integer_at(node, "requests"), .figures = node.at("figures")},
          static_cast<LoadLimit>(integer_at(node, "limit"))};
}

}  // namespace orrery
