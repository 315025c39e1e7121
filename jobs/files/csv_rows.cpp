#include "jobs/files/csv_rows.hpp"

#include <csv.h>
#include <fmt/compile.h>

#include "base/quotient.hpp"
#include "cluster/summary.hpp"

namespace orrery {
namespace {

constexpr std::size_t in_seconds = 9;
constexpr std::size_t in_ms = 6;

}  // namespace

std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@") == 0) {
    text.insert(text.begin(), '\'');
  }
  if (text.find_first_of(",;\" \r\n") == std::string::npos) {
    return text;
  }
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

const std::string& CsvRows::name_cell(LpId lp) {
  for (auto next = static_cast<LpId>(name_cells_.size()); next <= lp; ++next) {
    name_cells_.push_back(text_cell(cluster_.network().name(next)) + ",");
  }
  return name_cells_[lp];
}

void CsvRows::add_cell(std::int64_t value) {
  fmt::format_to(fmt::appender(row_), FMT_COMPILE("{}"), value);
  row_.push_back(',');
}

void CsvRows::add_cell(const std::optional<Time>& time, std::size_t decimals) {
  if (time && !time->is_finite()) {
    row_.append(std::string_view("inf"));
  } else if (time) {
    const std::int64_t unit_ns = decimals == in_ms ? 1'000'000 : 1'000'000'000;
    const std::int64_t whole = quotient(time->ns(), unit_ns);
    // A leading 1 keeps the fraction's zeros, and then makes way for the point.
    fmt::format_to(fmt::appender(row_), FMT_COMPILE("{}{}"), whole,
                   time->ns() - (whole - 1) * unit_ns);
    row_[row_.size() - decimals - 1] = '.';
  }
  row_.push_back(',');
}

std::string_view CsvRows::end_row(std::string_view last_cell) {
  row_.append(last_cell);
  row_.push_back('\n');
  return {row_.data(), row_.size()};
}

std::string_view CsvRows::row(const RequestRecord& record) {
  const RequestProgress& ending = record.ending;
  row_.clear();
  add_cell(static_cast<std::int64_t>(ending.request.id));
  add_cell(ending.request.sent_at, in_seconds);
  row_.append(name_cell(record.replica));
  add_cell(ending.request.input_tokens);
  add_cell(ending.request.output_tokens);
  add_cell(ending.cached_tokens);
  add_cell(record.e2el ? std::optional(ending.queue_time) : std::nullopt, in_ms);
  add_cell(record.ttft, in_ms);
  add_cell(record.tpot, in_ms);
  add_cell(record.e2el, in_ms);
  add_cell(ending.preemptions);
  row_.append(outcome_name(ending.outcome));
  while (class_cells_.size() <= ending.request.traffic_class) {
    class_cells_.push_back("," + text_cell(cluster_.topology().class_name(class_cells_.size())) +
                           ",");
  }
  row_.append(class_cells_[ending.request.traffic_class]);
  if (ending.request.conversation > 0) {
    add_cell(static_cast<std::int64_t>(ending.request.conversation));
  } else {
    row_.push_back(',');
  }
  add_cell(std::int64_t{ending.request.turn} + 1);
  return end_row(fmt::format_int(record.attempts).c_str());
}

std::string_view CsvRows::row(const Grant& grant) {
  row_.clear();
  row_.append(name_cell(grant.lp));
  add_cell(grant.time, in_seconds);
  add_cell(grant.until, in_seconds);
  add_cell(grant.horizon, in_seconds);
  add_cell(static_cast<std::int64_t>(grant.released));
  return end_row(grant.is_recovery ? "recovery" : "rule");
}

}  // namespace orrery
