#include "jobs/report/page/run_series.hpp"

#include <algorithm>

#include "jobs/report/page/page.hpp"

namespace orrery {
namespace {

/// With fewer requests in a span, a rate is mostly noise.
constexpr std::size_t least_requests_per_span = 20;
constexpr std::size_t spans_of_a_small_run = 16;

Node plotted_ratio(double part, double whole) {
  return whole > 0 ? plotted(part / whole) : Node();
}

/// A list for each name, from rows that have a value for each.
Node columns_of(std::initializer_list<const char*> names,
                const std::vector<std::vector<Node>>& rows) {
  Node columns = Node::map();
  for (const char* const name : names) {
    Node column = Node::list();
    for (const std::vector<Node>& row : rows) {
      column.append(row[columns.children().size()]);
    }
    columns.set(name, column);
  }
  return columns;
}

}  // namespace

void RunSeries::RequestSums::add(const RequestSums& other) {
  sent += other.sent;
  completed += other.completed;
  failed += other.failed;
  attempts += other.attempts;
  within_slo += other.within_slo;
  std::ranges::transform(parts_ms, other.parts_ms, parts_ms.begin(), std::plus());
  first_tokens += other.first_tokens;
  ttft_ms += other.ttft_ms;
  max_ttft_ms = std::max(max_ttft_ms, other.max_ttft_ms);
}

void RunSeries::ScrapeSums::add(const ScrapeSums& other) {
  scrapes += other.scrapes;
  time_s += other.time_s;
  running += other.running;
  waiting += other.waiting;
  used_blocks += other.used_blocks;
  usable_blocks += other.usable_blocks;
  max_kv_use = std::max(max_kv_use, other.max_kv_use);
}

void RunSeries::add(const RequestRecord& record, bool meets_slo) {
  ++request_count_;
  const RequestProgress& ending = record.ending;
  RequestSums& at_end = requests_.at(record.ended_at);
  ++(ending.outcome == Outcome::completed ? at_end.completed : at_end.failed);
  // Of the attempts, only the first and the last have known times.
  for (std::int64_t retry = 1; retry < record.attempts; ++retry) {
    const Time wait = Time::from_ns(ending.request.retry_wait.ns() / (record.attempts - 1) * retry);
    ++requests_.at(ending.request.sent_at + wait).attempts;
  }
  RequestSums own{.sent = 1, .attempts = 1, .within_slo = meets_slo ? 1.0 : 0.0};
  if (record.ttft) {
    own.first_tokens = 1;
    own.ttft_ms = own.max_ttft_ms = 1e3 * record.ttft->seconds();
    std::ranges::transform(ending.ttft_parts, own.parts_ms.begin(),
                           [](Time part) { return 1e3 * part.seconds(); });
    own.parts_ms.back() = 1e3 * ending.request.retry_wait.seconds();
  }
  requests_.at(ending.request.sent_at).add(own);
}

void RunSeries::add(const Scrape& scrape) {
  ScrapeSums& sums = scrapes_.at(scrape.at);
  sums.add({.scrapes = 1, .time_s = scrape.at.seconds()});
  for (const Scrape::Target& target : scrape.targets) {
    const EngineCounts& counts = target.sample->counts;
    const auto used = static_cast<double>(counts.used_blocks);
    // A replica that is off looks like an idle one, and would dilute the mean.
    const auto usable = static_cast<double>(used > 0 ? counts.usable_blocks : 0);
    sums.add({.running = static_cast<double>(counts.running),
              .waiting = static_cast<double>(counts.waiting),
              .used_blocks = used,
              .usable_blocks = usable,
              .max_kv_use = used / std::max(usable, 1.0)});
  }
}

Node RunSeries::requests(Time end) const {
  SpanSums<RequestSums> spans = requests_;
  if (request_count_ > 0) {
    spans.at(end);  // A class may end before the run does.
  }
  while (spans.sums().size() >
         std::max(spans_of_a_small_run, request_count_ / least_requests_per_span)) {
    spans.widen();
  }
  std::vector<RequestSums> sums = spans.sums();
  // The last span is cut short by the end, and a sliver of one would show a wild rate.
  if (sums.size() > 1 && end.seconds() / spans.span_s() < static_cast<double>(sums.size()) - 0.5) {
    sums[sums.size() - 2].add(sums.back());
    sums.pop_back();
  }
  std::vector<std::vector<Node>> rows;
  for (const RequestSums& span : sums) {
    const double start_s = static_cast<double>(rows.size()) * spans.span_s();
    const double length_s = &span == &sums.back() ? end.seconds() - start_s : spans.span_s();
    std::vector<Node> row{plotted(start_s + length_s / 2),
                          plotted(length_s),
                          plotted_ratio(span.sent, length_s),
                          plotted_ratio(span.completed, length_s),
                          plotted_ratio(span.ttft_ms, span.first_tokens),
                          span.first_tokens > 0 ? plotted(span.max_ttft_ms) : Node(),
                          plotted_ratio(span.failed, length_s),
                          plotted_ratio(span.attempts, length_s),
                          plotted_ratio(span.within_slo, span.sent)};
    for (const double part_ms : span.parts_ms) {
      row.push_back(plotted_ratio(part_ms, span.first_tokens));
    }
    rows.push_back(std::move(row));
  }
  return columns_of({"time_s", "length_s", "sent_per_s", "completed_per_s", "mean_ttft_ms",
                     "max_ttft_ms", "failed_per_s", "attempts_per_s", "within_slo", "front_end",
                     "queue", "prefill", "kv_transfer", "decode_queue", "earlier_attempts"},
                    rows);
}

Node RunSeries::engines() const {
  std::vector<std::vector<Node>> rows;
  for (const ScrapeSums& span : scrapes_.sums()) {
    if (span.scrapes > 0) {
      rows.push_back({plotted(span.time_s / span.scrapes), plotted(span.running / span.scrapes),
                      plotted(span.waiting / span.scrapes),
                      plotted(span.used_blocks / std::max(span.usable_blocks, 1.0)),
                      plotted(span.max_kv_use)});
    }
  }
  return columns_of({"time_s", "running", "waiting", "mean_kv_use", "max_kv_use"}, rows);
}

}  // namespace orrery
