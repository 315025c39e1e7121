#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "lp/results/exporter.hpp"
#include "lp/results/slo.hpp"

namespace orrery {

/// A request's ending as its client saw it. A latency that it does not have is absent.
struct RequestRecord {
  RequestProgress ending;
  LpId replica = 0;
  Time ended_at;
  std::optional<Time> ttft;
  std::optional<Time> tpot;
  std::optional<Time> e2el;
  /// With the retries of the client and of the router. `ending` is that of the last.
  std::int64_t attempts = 1;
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

/// Takes endings in time order, keeps their statistics, and passes on a record for each request, as
/// it does the replicas' metrics, which come at `pushes`, and their slices.
class ResultsLp : public Lp {
 public:
  /// `slos` has an entry for each class.
  ResultsLp(std::vector<std::optional<Slo>> slos, ResultSinks sinks,
            const std::optional<Cadence>& pushes = {});

  void start(Context& context) override;
  void on_timer(TimerId timer, Context& context) override { exporter_->on_timer(timer, context); }
  void on_message(const Message& message, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override { return std::move(report_); }

 private:
  /// A request that its client has sent more than once.
  struct Retried {
    std::int64_t endings = 0;
    std::int64_t attempts = 0;
    std::optional<RequestRecord> last;
  };

  void on_ending(RequestRecord record);
  /// If the client gave up first, that is how and when the attempt ended.
  void see_as_its_client(RequestRecord& record);
  void conclude(RequestRecord& record);
  /// Calls `in_report` with each report that counts the request.
  template <class Count>
  void count(const Request& request, const Count& in_report);

  std::vector<std::optional<Slo>> slos_;
  ResultSinks sinks_;
  std::optional<Exporter> exporter_;
  ResultsReport report_;
  /// Until their endings come.
  std::unordered_map<AttemptId, Time> given_up_at_;
  /// By id.
  std::unordered_map<std::uint64_t, Retried> retried_;
};

}  // namespace orrery
