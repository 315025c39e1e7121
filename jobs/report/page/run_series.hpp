#pragma once

#include <array>
#include <vector>

#include "lp/results/results_lp.hpp"

namespace orrery {

/// Sums over equal spans of time from 0. The spans double in length to stay few.
template <class Sums>
class SpanSums {
 public:
  Sums& at(Time time) {
    while (time.ns() / span_ns_ >= most_spans) {
      widen();
    }
    const auto index = static_cast<std::size_t>(time.ns() / span_ns_);
    sums_.resize(std::max(sums_.size(), index + 1));
    return sums_[index];
  }

  void widen() {
    std::vector<Sums> wider((sums_.size() + 1) / 2);
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      wider[i / 2].add(sums_[i]);
    }
    sums_ = std::move(wider);
    span_ns_ *= 2;
  }

  const std::vector<Sums>& sums() const { return sums_; }
  double span_s() const { return Time::from_ns(span_ns_).seconds(); }

 private:
  static constexpr std::int64_t most_spans = 128;

  /// It doubles to whole seconds.
  std::int64_t span_ns_ = 1'000'000'000 / 64;
  std::vector<Sums> sums_;
};

/// A run over time, in memory that grows with neither its length nor its requests.
class RunSeries {
 public:
  void add(const RequestRecord& record, bool meets_slo);
  void add(const Scrape& scrape);

  /// Both are maps of equally long lists, one of which is `time_s`.
  Node requests(Time end) const;
  Node engines() const;

 private:
  struct RequestSums {
    double sent = 0;
    double completed = 0;
    double failed = 0;
    double attempts = 0;
    /// Of those that were sent in the span.
    double within_slo = 0;
    double first_tokens = 0;
    double ttft_ms = 0;
    double max_ttft_ms = 0;
    /// The replicas' parts of the TTFT, and then that of earlier attempts.
    std::array<double, ttft_part::count + 1> parts_ms{};

    void add(const RequestSums& other);
  };

  struct ScrapeSums {
    double scrapes = 0;
    double time_s = 0;
    double running = 0;
    double waiting = 0;
    double used_blocks = 0;
    double usable_blocks = 0;
    double max_kv_use = 0;

    void add(const ScrapeSums& other);
  };

  SpanSums<RequestSums> requests_;
  SpanSums<ScrapeSums> scrapes_;
  std::size_t request_count_ = 0;
};

}  // namespace orrery
