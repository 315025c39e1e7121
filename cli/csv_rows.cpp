#include "cli/csv_rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include "cluster/summary.hpp"

namespace orrery {
namespace {

constexpr std::size_t in_seconds = 9;
constexpr std::size_t in_ms = 6;

/// A user's text as a cell that neither breaks the row nor runs as a spreadsheet's formula.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@") == 0) {
    text.insert(text.begin(), '\'');
  }
  if (text.find_first_of(",;\" ") == std::string::npos) {
    return text;
  }
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace

const std::string& CsvRows::name_cell(LpId lp) {
  for (auto next = static_cast<LpId>(name_cells_.size()); next <= lp; ++next) {
    name_cells_.push_back(text_cell(book_.latest().network.name(next)) + ",");
  }
  return name_cells_[lp];
}

void CsvRows::add_cell(std::int64_t value) {
  const fmt::format_int digits(value);
  row_.append(digits.data(), digits.size()).push_back(',');
}

void CsvRows::add_cell(const std::optional<Time>& time, std::size_t decimals) {
  if (time && !time->is_finite()) {
    row_ += "inf";
  } else if (time) {
    const fmt::format_int digits(time->ns());
    row_.append(decimals + 1 - std::min(decimals + 1, digits.size()), '0');
    row_.append(digits.data(), digits.size());
    row_.insert(row_.size() - decimals, 1, '.');
  }
  row_.push_back(',');
}

std::string_view CsvRows::row(const RequestRecord& record) {
  const Ending& ending = record.ending;
  row_.clear();
  add_cell(static_cast<std::int64_t>(ending.request.id));
  add_cell(ending.request.sent_at, in_seconds);
  row_ += name_cell(record.replica);
  add_cell(ending.request.input_tokens);
  add_cell(ending.request.output_tokens);
  add_cell(ending.cached_tokens);
  add_cell(record.e2el ? std::optional(ending.queue_time) : std::nullopt, in_ms);
  add_cell(record.ttft, in_ms);
  add_cell(record.tpot, in_ms);
  add_cell(record.e2el, in_ms);
  add_cell(ending.preemptions);
  return row_.append(outcome_name(ending.outcome)).append("\n");
}

std::string_view CsvRows::row(const Grant& grant) {
  row_ = name_cell(grant.lp);
  add_cell(grant.time, in_seconds);
  add_cell(grant.until, in_seconds);
  add_cell(grant.horizon, in_seconds);
  add_cell(static_cast<std::int64_t>(grant.released));
  return row_.append(grant.is_recovery ? "recovery\n" : "rule\n");
}

}  // namespace orrery
