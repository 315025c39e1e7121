#include "jobs/files/metrics_file.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <numeric>

namespace orrery {
namespace {

/// Prometheus keeps no finer time.
std::int64_t milliseconds_of(Time time) {
  return time.ns() / 1'000'000;
}

std::string label_value(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  boost::replace_all(text, "\n", "\\n");
  return '"' + text + '"';
}

std::int64_t observations_of(const Histogram& values) {
  return std::reduce(values.counts.begin(), values.counts.end());
}

/// One replica's samples.
struct ReplicaSeries {
  struct Point {
    /// The end of each of its lines.
    std::string stamp;
    const EngineCounts* counts = nullptr;
    /// Null at a scrape without histograms.
    const EngineSample* sample = nullptr;
  };

  const Pool* pool = nullptr;
  std::string labels;
  std::vector<Point> points;
};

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
    series.labels = fmt::format("engine={},model_name={}", label_value(network.name(replica)),
                                label_value(series.pool->served_model_name));
    for (const MetricsFile::Point& point : points) {
      const std::int64_t ms = milliseconds_of(point.at);
      series.points.push_back(
          {fmt::format(" {}.{:03}\n", ms / 1000, ms % 1000), &point.counts, point.sample.get()});
    }
  }
  return all;
}

class OpenMetricsWriter {
 public:
  OpenMetricsWriter(std::map<std::string, ReplicaSeries> series, OutputFile& file)
      : series_(std::move(series)), file_(file) {}

  template <class Read>
  void gauge(std::string_view name, std::string_view help, Read read) {
    family(name, "gauge", help, [&](const ReplicaSeries& series) {
      values(fmt::format("vllm:{}{{{}}} ", name, series.labels), series, read);
    });
  }

  template <class Read>
  void counter(std::string_view name, std::string_view help, Read read,
               std::string_view more_labels = "") {
    family(name, "counter", help, [&](const ReplicaSeries& series) {
      values(fmt::format("vllm:{}_total{{{}{}}} ", name, series.labels, more_labels), series, read);
    });
  }
  void total(std::string_view name, std::string_view help, std::int64_t EngineTotals::*field) {
    counter(name, help, [&](const EngineCounts& counts) { return counts.totals.*field; });
  }

  void cache_settings() {
    family("cache_config_info", "gauge", "How the KV cache is set up.", [&](const auto& series) {
      const EngineSettings& settings = series.pool->settings;
      values(fmt::format("vllm:cache_config_info{{{},block_size=\"{}\",enable_prefix_caching=\"{}\""
                         ",num_gpu_blocks=\"{}\"}} ",
                         series.labels, settings.block_size,
                         settings.enable_prefix_caching ? "True" : "False",
                         series.pool->memory.kv_blocks),
             series, [](const EngineCounts& /*counts*/) { return 1; });
    });
  }

  void distribution(std::string_view name, std::string_view help, histogram::Index index) {
    const bool is_length = index == histogram::prompt_tokens || index == histogram::output_tokens;
    family(name, "histogram", help, [&](const ReplicaSeries& series) {
      std::span<const double> bounds = histogram::bounds(index);
      while (is_length &&
             bounds.back() > static_cast<double>(series.pool->settings.max_model_len)) {
        bounds = bounds.first(bounds.size() - 1);
      }
      buckets(name, series, bounds,
              [&](const EngineSample& sample) { return sample.histograms[index]; });
    });
  }

  void choices_per_request() {
    family("request_params_n", "histogram", "Completions that a request asked for.",
           [&](const ReplicaSeries& series) {
             buckets("request_params_n", series, std::array<double, 5>{1, 2, 5, 10, 20},
                     [](const EngineSample& sample) {
                       const std::int64_t ended =
                           observations_of(sample.histograms[histogram::e2el]);
                       return Histogram{{ended}, static_cast<double>(ended)};
                     });
           });
  }

 private:
  void family(std::string_view name, std::string_view type, std::string_view help,
              const std::function<void(const ReplicaSeries&)>& write_series) {
    file_.write(fmt::format("# HELP vllm:{0} {1}\n# TYPE vllm:{0} {2}\n", name, help, type));
    for (const auto& [replica, series] : series_) {
      text_.clear();
      write_series(series);
      file_.write({text_.data(), text_.size()});
    }
  }

  void line(const std::string& head, auto value, const ReplicaSeries::Point& point) {
    text_.append(head);
    fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), value);
    text_.append(point.stamp);
  }

  /// `read` takes the counts, which every scrape has, or else the whole sample.
  template <class Read>
  void values(const std::string& head, const ReplicaSeries& series, Read read) {
    for (const ReplicaSeries::Point& point : series.points) {
      if constexpr (std::invocable<Read, const EngineCounts&>) {
        line(head, read(*point.counts), point);
      } else if (point.sample != nullptr) {
        line(head, read(*point.sample), point);
      }
    }
  }

  void buckets(std::string_view name, const ReplicaSeries& series, std::span<const double> bounds,
               const std::function<Histogram(const EngineSample&)>& read) {
    const auto head = [&](std::string_view part, const std::string& more_labels) {
      return fmt::format("vllm:{}_{}{{{}{}}} ", name, part, series.labels, more_labels);
    };
    std::vector<std::string> heads;
    for (const double bound : bounds) {
      heads.push_back(head("bucket", fmt::format(",le=\"{:#}\"", bound)));
    }
    const std::array whole{head("bucket", ",le=\"+Inf\""), head("count", ""), head("sum", "")};
    for (const ReplicaSeries::Point& point : series.points) {
      if (point.sample == nullptr) {
        continue;
      }
      const Histogram observed = read(*point.sample);
      std::int64_t so_far = 0;
      for (std::size_t bucket = 0; bucket < heads.size(); ++bucket) {
        line(heads[bucket], so_far += observed.counts[bucket], point);
      }
      line(whole[0], observations_of(observed), point);
      line(whole[1], observations_of(observed), point);
      line(whole[2], observed.sum, point);
    }
  }

  std::map<std::string, ReplicaSeries> series_;
  OutputFile& file_;
  fmt::memory_buffer text_;
};

void write_counts(OpenMetricsWriter& out) {
  out.gauge("num_requests_running", "Requests that have a seat in the batch.",
            [](const EngineCounts& counts) { return counts.running; });
  out.gauge("num_requests_waiting", "Requests in the scheduler's queue.",
            [](const EngineCounts& counts) { return counts.waiting; });
  out.gauge("kv_cache_usage_perc", "The share of KV blocks that requests hold, from 0 to 1.",
            [](const EngineCounts& counts) {
              return static_cast<double>(counts.used_blocks) /
                     static_cast<double>(std::max<std::int64_t>(1, counts.usable_blocks));
            });
  out.cache_settings();
  out.total("prompt_tokens", "Prompt tokens, cached or not.", &EngineTotals::prompt_tokens);
  out.total("generation_tokens", "Output tokens.", &EngineTotals::generated_tokens);
  out.total("num_preemptions", "Times that a request lost its blocks.", &EngineTotals::preemptions);
  out.total("prefix_cache_queries", "Tokens looked up.", &EngineTotals::queried_tokens);
  out.total("prefix_cache_hits", "Tokens found.", &EngineTotals::hit_tokens);
  out.counter(
      "request_success", "Requests that got all their tokens.",
      [](const EngineSample& sample) {
        return observations_of(sample.histograms[histogram::e2el]);
      },
      ",finished_reason=\"length\"");
}

void write_distributions(OpenMetricsWriter& out) {
  using enum histogram::Index;
  out.distribution("time_to_first_token_seconds", "From the send to the first token.", ttft);
  out.distribution("inter_token_latency_seconds", "Between a request's outputs.", itl);
  out.distribution("request_time_per_output_token_seconds", "A request's mean gap.", tpot);
  out.distribution("e2e_request_latency_seconds", "From the send to the last token.", e2el);
  out.distribution("request_queue_time_seconds", "Until first scheduled.", queue);
  out.distribution("request_prefill_time_seconds", "From then to the first token.", prefill);
  out.distribution("request_decode_time_seconds", "From the first token to the last.", decode);
  out.distribution("request_inference_time_seconds", "Prefill and decode together.", inference);
  out.distribution("request_prompt_tokens", "A request's prompt.", prompt_tokens);
  out.distribution("request_generation_tokens", "A request's output.", output_tokens);
  out.distribution("request_max_num_generation_tokens", "Its longest output.", output_tokens);
  out.distribution("request_params_max_tokens", "The output that it asked for.", output_tokens);
  out.distribution("iteration_tokens_total", "Tokens in a step.", step_tokens);
  out.choices_per_request();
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
  OpenMetricsWriter out(series_of(points_, cluster_), file);
  write_counts(out);
  write_distributions(out);
  file.write("# EOF\n");
  if (cluster_.topology().metrics_interval.value_or(periods_.first) == periods_.first) {
    return {};
  }
  return {{{},
           "metrics.prom has a scrape only every " + duration_text(periods_.first.ns()) +
               ", as metrics.interval asks for more than can be kept"}};
}

}  // namespace orrery
