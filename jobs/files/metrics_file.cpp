#include "jobs/files/metrics_file.hpp"

#include <fmt/core.h>

#include "jobs/files/vllm_metrics.hpp"

namespace orrery {
namespace {

/// Prometheus keeps no finer time.
std::int64_t milliseconds_of(Time time) {
  return time.ns() / 1'000'000;
}

/// By name, so that the order does not depend on when a pool was attached.
std::map<std::string, ReplicaSeries> series_of(
    const std::map<LpId, std::vector<MetricsFile::Point>>& points_by_replica,
    const Cluster& cluster) {
  const Network& network = cluster.network();
  const Deployment& deployment = cluster.deployment();
  std::map<std::string, ReplicaSeries> all;
  for (const auto& [replica, points] : points_by_replica) {
    ReplicaSeries& series = all[network.name(replica)];
    series.pool = &*std::ranges::find(
        deployment.pools, network.classes()[network.class_of(replica)].name, &Pool::name);
    for (const MetricsFile::Point& point : points) {
      const std::int64_t ms = milliseconds_of(point.at);
      series.points.push_back(
          {fmt::format(" {}.{:03}\n", ms / 1000, ms % 1000), &point.counts, point.sample.get()});
    }
  }
  return all;
}

}  // namespace

ScrapeCadences MetricsFile::cadences(Time length) const {
  return scrape_cadences(cluster_.topology(), std::ssize(points_), length);
}

void MetricsFile::thin_out(const ScrapeCadences& cadences, Time now) {
  periods_ = {cadences.counts.period_at(now), cadences.histograms.period_at(now)};
  for (auto& [replica, points] : points_) {
    std::erase_if(points, [&](const Point& old) { return old.at.ns() % periods_.first.ns() != 0; });
    for (Point& point : points) {
      if (point.at.ns() % periods_.second.ns() != 0) {
        point.sample.reset();
      }
    }
  }
}

void MetricsFile::add(const Scrape& scrape) {
  for (const Scrape::Target& target : scrape.targets) {
    points_.try_emplace(target.replica);
  }
  const Time now = scrape.at;
  const ScrapeCadences finest = cadences(max_simulated_time);
  if (periods_ != std::pair(finest.counts.period_at(now), finest.histograms.period_at(now))) {
    thin_out(finest, now);
  }
  if (finest.counts.keeps(now, now)) {
    const bool has_histograms = finest.histograms.keeps(now, now);
    for (const auto& [replica, sample] : scrape.targets) {
      points_[replica].push_back({now, sample->counts, has_histograms ? sample : nullptr});
    }
  }
}

Problems MetricsFile::write(const Scrape& last, OutputFile& file) {
  for (const Scrape::Target& target : last.targets) {
    points_.try_emplace(target.replica);
  }
  thin_out(cadences(last.at), last.at);
  for (auto& [replica, points] : points_) {
    std::erase_if(points, [&](const Point& point) {
      return milliseconds_of(point.at) >= milliseconds_of(last.at);
    });
  }
  for (const auto& [replica, sample] : last.targets) {
    points_[replica].push_back({last.at, sample->counts, sample});
  }
  write_vllm_metrics(series_of(points_, cluster_), MetricsFormat::open_metrics,
                     [&](std::string_view text) { file.write(text); });
  file.write("# EOF\n");
  if (cluster_.topology().metrics_interval.value_or(periods_.first) == periods_.first) {
    return {};
  }
  return {{{},
           "metrics.prom has a scrape only every " + duration_text(periods_.first.ns()) +
               ", as metrics.interval asks for more than can be kept"}};
}

}  // namespace orrery
