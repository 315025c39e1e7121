#include "jobs/report/page/run_page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cluster/served_models.hpp"
#include "jobs/report/page/page.hpp"
#include "jobs/report/page/texts.hpp"
#include "jobs/report/run_text.hpp"

namespace orrery {
namespace {

constexpr int steps_of_a_curve = 120;

/// The share of the samples up to each of some times, spread geometrically over their range.
Node cumulative_curve(const Distribution& samples) {
  const Distribution::Moments& moments = samples.moments();
  std::vector<Time> bounds;
  if (moments.count > 0) {
    const auto least_ns = static_cast<double>(std::max<std::int64_t>(moments.min.ns(), 1000));
    const double ratio = std::max(static_cast<double>(moments.max.ns()) / least_ns, 1.0);
    bounds.push_back(moments.min);
    for (int step = 1; step < steps_of_a_curve && ratio > 1; ++step) {
      const double ns = least_ns * std::pow(ratio, static_cast<double>(step) / steps_of_a_curve);
      bounds.push_back(Time::from_ns(static_cast<std::int64_t>(ns)));
    }
    bounds.push_back(moments.max);
  }
  std::vector<std::int64_t> counts(bounds.size() + 1);
  samples.count_by_bound(bounds, counts);
  Node times_ms = Node::list();
  Node shares = Node::list();
  std::int64_t within = 0;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    within += counts[i];
    times_ms.append(plotted(1e3 * bounds[i].seconds()));
    shares.append(plotted(static_cast<double>(within) / static_cast<double>(moments.count)));
  }
  return Node::map({{"ms", times_ms}, {"share", shares}});
}

Node bounds_of(const Slo& slo) {
  const auto ms = [](const std::optional<Time>& bound) {
    return bound ? Node(static_cast<double>(bound->ns()) / 1e6) : Node();
  };
  return Node::map({{"ttft_ms", ms(slo.ttft)},
                    {"tpot_ms", ms(slo.tpot)},
                    {"e2el_ms", ms(slo.e2el)},
                    {"attainment", slo.attainment}});
}

Node pools_of(const Deployment& deployment) {
  Node pools = Node::list();
  for (const Pool& pool : deployment.pools) {
    pools.append(Node::map({{"name", pool.name},
                            {"machine", pool.machine.name},
                            {"gpus", pool.replicas * pool.gpus()}}));
  }
  return pools;
}

}  // namespace

void RunPage::add(const RequestRecord& record) {
  series_.add(record);
  const Time wait = record.ending.request.cap_wait;
  over_ttft_ += slo_.ttft && record.ttft && *record.ttft + wait > *slo_.ttft ? 1 : 0;
  over_tpot_ += slo_.tpot && record.tpot > slo_.tpot ? 1 : 0;
  over_e2el_ += slo_.e2el && record.e2el && *record.e2el + wait > *slo_.e2el ? 1 : 0;
}

std::string RunPage::html(const RunResult& result, const Node& summary) const {
  const Topology& topology = cluster_.topology();
  const Deployment& deployment = cluster_.deployment();
  const ResultsReport& results = result.results;
  return page_of(
      page_text::run_script,
      question_of(topology.model, to_node(*topology.traffic))
          .set("slo", topology.slo ? bounds_of(slo_) : Node())
          .set("model", fmt::format("{}", fmt::join(served_model_names(deployment.pools), " and ")))
          .set("pools", pools_of(deployment))
          .set("deployment", deployment_text(topology, deployment))
          .set("summary", summary)
          .set("over_bound",
               Node::map({{"ttft", over_ttft_}, {"tpot", over_tpot_}, {"e2el", over_e2el_}}))
          .set("curves", Node::map({{"ttft", cumulative_curve(results.ttft)},
                                    {"tpot", cumulative_curve(results.tpot)},
                                    {"e2el", cumulative_curve(results.e2el)},
                                    {"itl", cumulative_curve(result.engines.itl.measured())}}))
          .set("requests", series_.requests(results.last_ending_at))
          .set("engines", series_.engines()));
}

}  // namespace orrery
