#include "jobs/report/page/run_series.hpp"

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

void RunSeries::add(const RequestRecord& record) {
  ++request_count_;
  const double ttft_ms = 1e3 * record.ttft.value_or(Time()).seconds();
  requests_.at(record.ended_at).completed += record.ending.outcome == Outcome::completed ? 1 : 0;
  requests_.at(record.ending.request.sent_at)
      .add({.sent = 1,
            .first_tokens = record.ttft ? 1.0 : 0.0,
            .ttft_ms = ttft_ms,
            .max_ttft_ms = ttft_ms});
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
    rows.push_back({plotted(start_s + length_s / 2), plotted(length_s),
                    plotted_ratio(span.sent, length_s), plotted_ratio(span.completed, length_s),
                    plotted_ratio(span.ttft_ms, span.first_tokens),
                    span.first_tokens > 0 ? plotted(span.max_ttft_ms) : Node()});
  }
  return columns_of(
      {"time_s", "length_s", "sent_per_s", "completed_per_s", "mean_ttft_ms", "max_ttft_ms"}, rows);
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
