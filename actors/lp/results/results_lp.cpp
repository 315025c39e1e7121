#include "lp/results/results_lp.hpp"

#include <numeric>

#include "base/quotient.hpp"

namespace orrery {
namespace {

bool within(const std::optional<Time>& latency, const std::optional<Time>& bound, Time wait = {}) {
  return !latency || !bound || *latency + wait <= *bound;
}

bool meets_after(Time wait, const Slo& slo, const RequestRecord& record) {
  // Where no other bound would see the wait, the output tokens share it.
  const std::int64_t gaps = std::max<std::int64_t>(1, record.ending.request.output_tokens - 1);
  const Time wait_per_token = slo.ttft || slo.e2el ? Time() : Time::from_ns(wait.ns() / gaps);
  return record.ending.outcome == Outcome::completed && within(record.ttft, slo.ttft, wait) &&
         within(record.tpot, slo.tpot, wait_per_token) && within(record.e2el, slo.e2el, wait);
}

void add_latencies(RequestRecord& record) {
  const Request& request = record.ending.request;
  record.ttft = record.ending.first_token_at - request.sent_at;
  record.e2el = record.ended_at - request.sent_at;
  if (const std::int64_t gaps = request.output_tokens - 1; gaps > 0) {
    record.tpot = Time::from_ns(quotient((*record.e2el - *record.ttft).ns() + gaps / 2, gaps));
  }
}

bool is_retried(const RequestProgress& ending) {
  return ending.request.has_retries_left && is_worth_retrying(ending.outcome);
}

void count_attempt(const RequestProgress& ending, ResultsReport& report) {
  const auto retries_after = [&](Outcome outcome) -> std::int64_t& {
    return report.retries_by_outcome[static_cast<std::size_t>(outcome)];
  };
  retries_after(Outcome::replica_lost) += ending.request.retries;
  retries_after(ending.outcome) += is_retried(ending) ? 1 : 0;
  if (ending.outcome == Outcome::timed_out) {
    report.wasted_input_tokens +=
        std::max<std::int64_t>(0, ending.prefilled_tokens - ending.cached_tokens);
    report.wasted_output_tokens += ending.generated_tokens;
  }
}

void count_request(const RequestRecord& record, const std::optional<Slo>& slo,
                   ResultsReport& report) {
  const Request& request = record.ending.request;
  ++report.count_by_outcome[static_cast<std::size_t>(record.ending.outcome)];
  if (request.cap_wait > Time()) {
    report.cap_wait.add(request.cap_wait);
  }
  if (record.ending.outcome != Outcome::completed) {
    return;
  }
  report.input_tokens += request.input_tokens;
  report.output_tokens += request.output_tokens;
  report.ttft.add(*record.ttft);
  for (std::size_t part = 0; part < ttft_part::count; ++part) {
    report.ttft_part_sums_ns[part] += static_cast<double>(record.ending.ttft_parts[part].ns());
  }
  report.retry_wait_sum_ns += static_cast<double>(request.retry_wait.ns());
  report.e2el.add(*record.e2el);
  if (record.tpot) {
    report.tpot.add(*record.tpot);
  }
  if (slo && meets(*slo, record)) {
    ++report.met_slo;
  } else if (slo && meets_after(Time(), *slo, record)) {
    ++report.missed_by_cap_wait;
  }
}

}  // namespace

bool meets(const Slo& slo, const RequestRecord& record) {
  return meets_after(record.ending.request.cap_wait, slo, record);
}

ResultsLp::ResultsLp(std::vector<std::optional<Slo>> slos, ResultSinks sinks,
                     const std::optional<Cadence>& pushes)
    : slos_(std::move(slos)), sinks_(std::move(sinks)) {
  report_.classes.resize(slos_.size() > 1 ? slos_.size() : 0);
  if (pushes) {
    exporter_.emplace(*pushes, sinks_.on_scrape);
  }
}

void ResultsLp::start(Context& context) {
  if (exporter_) {
    exporter_->start(context);
  }
}

void ResultsLp::on_message(const Message& message, Context& /*context*/) {
  if (const auto* ending = std::get_if<RequestProgress>(&message.payload)) {
    on_ending({*ending, message.stamp.sender, message.stamp.arrival});
  } else if (const auto* sample = std::get_if<SampleRef>(&message.payload)) {
    exporter_.value().on_push(message.stamp.sender, *sample);
  } else if (const auto* slices = std::get_if<Slices>(&message.payload)) {
    sinks_.on_slices(message.stamp.sender, *slices);
  } else {
    given_up_at_[std::get<Abort>(message.payload).attempt] = message.stamp.arrival;
  }
}

template <class Count>
void ResultsLp::count(const Request& request, const Count& in_report) {
  if (!request.is_warmup) {
    in_report(report_);
    if (!report_.classes.empty()) {
      in_report(report_.classes.at(request.traffic_class));
    }
  }
}

void ResultsLp::on_ending(RequestRecord record) {
  RequestProgress& ending = record.ending;
  const Request& request = ending.request;
  if (!given_up_at_.empty()) {
    see_as_its_client(record);
  }
  record.attempts = 1 + request.retries;
  count(request, [&](ResultsReport& report) { count_attempt(ending, report); });
  const bool is_last = !is_retried(ending);
  if (is_last && request.client_retries == 0) {
    return conclude(record);
  }
  // An attempt that was given up may end after the next one has.
  const std::uint64_t id = request.id;
  Retried& retried = retried_[id];
  ++retried.endings;
  retried.attempts += record.attempts;
  if (is_last) {
    retried.last = std::move(record);
  }
  if (retried.last && retried.endings > retried.last->ending.request.client_retries) {
    retried.last->attempts = retried.attempts;
    conclude(*retried.last);
    retried_.erase(id);
  }
}

void ResultsLp::see_as_its_client(RequestRecord& record) {
  RequestProgress& ending = record.ending;
  const auto given_up = given_up_at_.extract(ending.request.client_attempt_id());
  if (!given_up) {
    return;
  }
  if (ending.outcome == Outcome::completed) {  // The answer came too late.
    ending.prefilled_tokens = static_cast<std::int32_t>(ending.request.input_tokens);
    ending.generated_tokens = static_cast<std::int32_t>(ending.request.output_tokens);
  }
  ending.outcome = Outcome::timed_out;
  record.ended_at = given_up.mapped();
}

void ResultsLp::conclude(RequestRecord& record) {
  const Request& request = record.ending.request;
  if (record.ending.outcome == Outcome::completed) {
    add_latencies(record);
  }
  report_.last_ending_at = std::max(report_.last_ending_at, record.ended_at);
  report_.warmup_requests += request.is_warmup ? 1 : 0;
  count(request, [&](ResultsReport& report) {
    count_request(record, slos_.at(request.traffic_class), report);
  });
  if (sinks_.on_request) {
    sinks_.on_request(record);
  }
}

Inspection ResultsLp::inspect(Time /*settled_until*/) {
  const auto& counts = report_.count_by_outcome;
  return {Node::map({{"completed", counts[0]},
                     {"failed", std::reduce(counts.begin() + 1, counts.end())},
                     {"mean_ttft_ms", report_.ttft.mean_ms()},
                     {"mean_tpot_ms", report_.tpot.mean_ms()}})};
}

}  // namespace orrery
