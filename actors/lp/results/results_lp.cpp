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

}  // namespace

bool meets(const Slo& slo, const RequestRecord& record) {
  return meets_after(record.ending.request.cap_wait, slo, record);
}

ResultsLp::ResultsLp(const Slo& slo, ResultSinks sinks, const std::optional<Cadence>& pushes)
    : slo_(slo), sinks_(std::move(sinks)) {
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
  if (const auto* sample = std::get_if<SampleRef>(&message.payload)) {
    return exporter_.value().on_push(message.stamp.sender, *sample);
  }
  if (const auto* slices = std::get_if<Slices>(&message.payload)) {
    return sinks_.on_slices(message.stamp.sender, *slices);
  }
  RequestRecord record{std::get<RequestProgress>(message.payload), message.stamp.sender,
                       message.stamp.arrival};
  ++report_.count_by_outcome[static_cast<std::size_t>(record.ending.outcome)];
  report_.last_ending_at = record.ended_at;
  if (const Time wait = record.ending.request.cap_wait; wait > Time()) {
    report_.cap_wait.add(wait);
  }
  if (record.ending.outcome == Outcome::completed) {
    count_completed(record);
  }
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

void ResultsLp::count_completed(RequestRecord& record) {
  const Request& request = record.ending.request;
  report_.input_tokens += request.input_tokens;
  report_.output_tokens += request.output_tokens;
  record.ttft = record.ending.first_token_at - request.sent_at;
  record.e2el = record.ended_at - request.sent_at;
  report_.ttft.add(*record.ttft);
  for (std::size_t part = 0; part < ttft_part::count; ++part) {
    report_.ttft_part_sums_ns[part] += static_cast<double>(record.ending.ttft_parts[part].ns());
  }
  report_.e2el.add(*record.e2el);
  if (const std::int64_t gaps = request.output_tokens - 1; gaps > 0) {
    record.tpot = Time::from_ns(quotient((*record.e2el - *record.ttft).ns() + gaps / 2, gaps));
    report_.tpot.add(*record.tpot);
  }
  if (meets(slo_, record)) {
    ++report_.met_slo;
  } else if (meets_after(Time(), slo_, record)) {
    ++report_.missed_by_cap_wait;
  }
}

}  // namespace orrery
