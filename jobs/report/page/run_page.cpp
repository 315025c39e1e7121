#include "jobs/report/page/run_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/served_models.hpp"
#include "cluster/summary.hpp"
#include "jobs/report/page/fleet_series.hpp"
#include "jobs/report/page/page.hpp"
#include "jobs/report/page/texts.hpp"
#include "jobs/report/run_text.hpp"

namespace orrery {
namespace {

constexpr int steps_of_a_curve = 120;
/// More lines than this cannot be told apart.
constexpr std::size_t most_plotted_classes = 5;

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

Node curves_of(const ResultsReport& results, const Distribution& itl) {
  return Node::map({{"ttft", cumulative_curve(results.ttft)},
                    {"tpot", cumulative_curve(results.tpot)},
                    {"e2el", cumulative_curve(results.e2el)},
                    {"itl", cumulative_curve(itl)}});
}

Node bounds_of(const std::optional<Slo>& slo) {
  if (!slo) {
    return {};
  }
  const auto ms = [](const std::optional<Time>& bound) {
    return bound ? Node(static_cast<double>(bound->ns()) / 1e6) : Node();
  };
  return Node::map({{"ttft_ms", ms(slo->ttft)},
                    {"tpot_ms", ms(slo->tpot)},
                    {"e2el_ms", ms(slo->e2el)},
                    {"attainment", slo->attainment}});
}

}  // namespace

void RunPage::add(const RequestRecord& record) {
  const Request& request = record.ending.request;
  const Slo slo = slos_[request.traffic_class].value_or(Slo{});
  const bool meets_slo = meets(slo, record);
  series_.add(record, meets_slo);
  if (!class_series_.empty()) {
    class_series_[request.traffic_class].add(record, meets_slo);
  }
  if (!request.is_warmup) {
    over_ttft_ += slo.ttft && record.ttft && *record.ttft + request.cap_wait > *slo.ttft ? 1 : 0;
    over_tpot_ += slo.tpot && record.tpot > slo.tpot ? 1 : 0;
    over_e2el_ += slo.e2el && record.e2el && *record.e2el + request.cap_wait > *slo.e2el ? 1 : 0;
  }
}

Node RunPage::classes_of(const RunResult& result) const {
  std::vector<std::size_t> by_size(class_series_.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](std::size_t index) {
    return ended_count(result.results.of_class(index));
  });
  by_size.resize(std::min(by_size.size(), most_plotted_classes));

  TokenGaps itl = result.engines.itl;
  Node classes = Node::list();
  for (std::size_t index = 0;
       index < slos_.size() && !cluster_.topology().class_name(index).empty(); ++index) {
    Node each = Node::map(
        {{"name", cluster_.topology().class_name(index)}, {"slo", bounds_of(slos_[index])}});
    if (std::ranges::count(by_size, index) > 0) {
      const Node all = class_series_[index].requests(result.results.last_ending_at);
      Node spans = Node::map();
      for (const char* const key : {"time_s", "sent_per_s", "within_slo", "mean_ttft_ms"}) {
        spans.set(key, all.at(key));
      }
      each.set("requests", spans)
          .set("curves", curves_of(result.results.of_class(index), itl.of(cohort_of_class(index))));
    }
    classes.append(each);
  }
  return classes;
}

std::string RunPage::html(const RunResult& result, const Node& summary) const {
  const Topology& topology = cluster_.topology();
  const Deployment& deployment = cluster_.deployment();
  const Time end = result.results.last_ending_at;
  return page_of(
      page_text::run_script,
      question_of(topology.model, topology.traffic ? to_node(*topology.traffic) : Node::map())
          .set("slo", slos_.size() == 1 ? bounds_of(slos_[0]) : Node())
          .set("model", deployment.model.name)
          .set("pools", pools_over_time(cluster_, result))
          .set("incidents", incidents_of(deployment, end))
          .set("deployment", deployment_text(topology, deployment))
          .set("summary", summary)
          .set("warmup_s", topology.warmup().seconds())
          .set("end_s", end.seconds())
          .set("over_bound",
               Node::map({{"ttft", over_ttft_}, {"tpot", over_tpot_}, {"e2el", over_e2el_}}))
          .set("curves", curves_of(result.results, result.engines.itl.measured()))
          .set("classes", classes_of(result))
          .set("requests", series_.requests(end))
          .set("engines", series_.engines()));
}

}  // namespace orrery
