#include "jobs/files/vllm_metrics.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <numeric>

namespace orrery {
namespace {

std::string label_value(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  boost::replace_all(text, "\n", "\\n");
  return '"' + text + '"';
}

std::int64_t observations_of(const Histogram& values) {
  return std::reduce(values.counts.begin(), values.counts.end());
}

class MetricsWriter {
 public:
  MetricsWriter(const std::map<std::string, ReplicaSeries>& series, MetricsFormat format,
                const std::function<void(std::string_view)>& write)
      : series_(series), format_(format), write_(write) {}

  template <class Read>
  void gauge(std::string_view name, std::string_view help, Read read) {
    family(name, "gauge", help, [&](const ReplicaSeries& series) {
      values(fmt::format("vllm:{}{{{}}} ", name, labels_), series, read);
    });
  }

  template <class Read>
  void counter(std::string_view name, std::string_view help, Read read,
               std::string_view more_labels = "") {
    family(std::string(name) + (format_ == MetricsFormat::prometheus ? "_total" : ""), "counter",
           help, [&](const ReplicaSeries& series) {
             values(fmt::format("vllm:{}_total{{{}{}}} ", name, labels_, more_labels), series,
                    read);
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
                         labels_, settings.block_size,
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
    write_(fmt::format("# HELP vllm:{0} {1}\n# TYPE vllm:{0} {2}\n", name, help, type));
    for (const auto& [replica, series] : series_) {
      labels_ = fmt::format("engine={},model_name={}", label_value(replica),
                            label_value(series.pool->served_model_name));
      text_.clear();
      write_series(series);
      write_({text_.data(), text_.size()});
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
      return fmt::format("vllm:{}_{}{{{}{}}} ", name, part, labels_, more_labels);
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

  const std::map<std::string, ReplicaSeries>& series_;
  MetricsFormat format_;
  const std::function<void(std::string_view)>& write_;
  /// Of the replica that is being written.
  std::string labels_;
  fmt::memory_buffer text_;
};

void write_counts(MetricsWriter& out) {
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

void write_distributions(MetricsWriter& out) {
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

void write_vllm_metrics(const std::map<std::string, ReplicaSeries>& replicas, MetricsFormat format,
                        const std::function<void(std::string_view)>& write) {
  MetricsWriter out(replicas, format, write);
  write_counts(out);
  write_distributions(out);
}

}  // namespace orrery
