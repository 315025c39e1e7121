#pragma once

#include <functional>
#include <optional>

#include "lp/results/exporter.hpp"

namespace orrery {

/// Inclusive bounds on each request's latencies.
struct Slo {
  std::optional<Time> ttft;
  std::optional<Time> tpot;
  std::optional<Time> e2el;
  /// The share of all requests that must meet every bound.
  double attainment = 0.9;
};

/// A request's ending as its client saw it. A latency that it does not have is absent.
struct RequestRecord {
  RequestProgress ending;
  LpId replica = 0;
  Time ended_at;
  std::optional<Time> ttft;
  std::optional<Time> tpot;
  std::optional<Time> e2el;
};

/// Whether the request was completed within every bound. Its wait for the cap on concurrency
/// adds to its TTFT and its E2EL here, since its user waited that long too.
bool meets(const Slo& slo, const RequestRecord& record);

/// Where results go as they come in. Any may be empty.
struct ResultSinks {
  std::function<void(const RequestRecord&)> on_request;
  std::function<void(const Scrape&)> on_scrape;
  std::function<void(LpId, const Slices&)> on_slices;
};

/// Takes endings in time order, keeps their statistics, and passes each on, as it does the
/// replicas' metrics, which come at `pushes`, and their slices.
class ResultsLp : public Lp {
 public:
  ResultsLp(const Slo& slo, ResultSinks sinks, const std::optional<Cadence>& pushes = {});

  void start(Context& context) override;
  void on_timer(TimerId timer, Context& context) override { exporter_->on_timer(timer, context); }
  void on_message(const Message& message, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override { return std::move(report_); }

 private:
  void count_completed(RequestRecord& record);

  Slo slo_;
  ResultSinks sinks_;
  std::optional<Exporter> exporter_;
  ResultsReport report_;
};

}  // namespace orrery
