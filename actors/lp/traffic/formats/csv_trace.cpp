#include "lp/traffic/formats/csv_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/csv_table.hpp"
#include "lp/traffic/formats/timestamp.hpp"
#include "lp/traffic/trace/labels.hpp"

namespace orrery {
namespace {

enum Column : std::size_t { time_column, input_column, output_column };

/// September 2001, in nanoseconds since 1970.
constexpr std::int64_t earliest_unix_time_ns = 1'000'000'000'000'000'000;

/// In the order of TraceFormat.
std::vector<CsvFormat> trace_formats(const std::optional<TraceColumns>& named) {
  std::vector<CsvFormat> known{
      {"Azure", {{"TIMESTAMP"}, {"ContextTokens"}, {"GeneratedTokens"}}},
      {"Vidur", {{"arrived_at"}, {"num_prefill_tokens"}, {"num_decode_tokens"}}},
      {"BurstGPT", {{"Timestamp"}, {"Request tokens"}, {"Response tokens"}}},
  };
  if (!named) {
    return known;
  }
  CsvFormat own{"traffic.columns", {{named->time}, {named->input_tokens}, {named->output_tokens}}};
  for (const std::size_t column : {input_column, output_column}) {
    if (own.columns[column].front().empty()) {
      own.columns[column] = {column == input_column ? "input_tokens" : "output_tokens"};
      for (const CsvFormat& format : known) {
        own.columns[column].push_back(format.columns[column].front());
      }
    }
  }
  if (named->time.empty()) {
    own.columns.erase(own.columns.begin());
  }
  return {own};
}

class CsvTrace : public TraceRows {
 public:
  CsvTrace(std::istream& in, const std::string& file, TraceHints hints)
      : hints_(std::move(hints)),
        table_(in, file, trace_formats(hints_.columns),
               " Or say in traffic.columns which are its time, input_tokens and output_tokens; a "
               "file of lengths alone needs no time.") {
    traits_.format = hints_.columns ? TraceFormat::csv : static_cast<TraceFormat>(table_.format());
    traits_.has_arrivals = !hints_.columns || !hints_.columns->time.empty();
    for (const label::Index index : label::all) {
      if (const auto column = table_.want(labels_.columns_of(index))) {
        label_columns_.emplace_back(index, *column);
      }
    }
    for (const std::string& heading : table_.other_headings()) {
      traits_.note_unused(heading);
    }
  }

  std::optional<TraceRow> next() override {
    const std::size_t missing = traits_.has_arrivals ? 0 : 1;
    std::optional<TraceRow> row;
    while (!row && table_.next_row()) {
      const auto time_ns = traits_.has_arrivals ? read_time() : 0;
      const auto input_tokens = table_.count(input_column - missing, max_token_count);
      const auto output_tokens = table_.count(output_column - missing, max_token_count);
      if (time_ns && input_tokens && output_tokens) {
        row.emplace().time_ns = *time_ns;
        row->has_own_time = traits_.has_arrivals;
        row->demand.input_tokens = *input_tokens;
        row->demand.output_tokens = *output_tokens;
        read_labels(row->demand);
      }
    }
    return row;
  }

  Location where() const override { return table_.where(); }

 private:
  void read_labels(Demand& demand) {
    for (const auto& [index, column] : label_columns_) {
      const std::string_view cell = table_.text(column);
      if (cell.empty()) {
        continue;
      }
      if (auto remedy = labels_.read(index, table_.heading(column), cell, table_.line(), demand)) {
        table_.refuse(column, fmt::format("cannot be a request's {}", label::names[index]),
                      std::move(*remedy));
      } else if ((index == label::priority || index == label::timeout) && parse_decimal(cell)) {
        table_.decimal(column);  // It notices a mark that may group thousands.
      }
    }
  }

  std::optional<std::int64_t> read_time() {
    const std::string_view text = table_.text(time_column);
    if (const auto stamp = dates_.read(text)) {
      return of_kind(stamp->has_zone ? "a date with a time zone" : "a date without a time zone",
                     stamp->ns);
    }
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    if (!parse_decimal(text)) {
      if (std::ranges::none_of(text, is_digit)) {
        return refuse("is not a time", "Give the row a time, or remove it if it is not a request.");
      }
      if (traits_.format == TraceFormat::azure ||
          text.find_first_of(":/-", 1) != std::string_view::npos) {
        return refuse("is not an ISO 8601 date and time",
                      "Write the year first, as in 2023-11-16 18:15:46.68: in other orders, "
                      "day and month are ambiguous.");
      }
    }
    return read_number();
  }

  std::optional<std::int64_t> read_number() {
    const auto number = table_.decimal(time_column);
    if (!number) {
      return std::nullopt;
    }
    if (!traits_.time_unit) {
      traits_.time_unit = hints_.columns ? unit_of_named_column(hints_, where())
                                         : hints_.time_unit.value_or(TimeUnit::s);
    }
    const int unit_digits = static_cast<int>(*traits_.time_unit);
    const auto time_ns = number->scaled(unit_digits);
    if (!time_ns) {
      return refuse(fmt::format("is too large for a time in {}", unit_name(*traits_.time_unit)),
                    "Set traffic.time_unit (--time-unit) to the column's unit.");
    }
    // Azure's times are dates, which a spreadsheet may have turned into counts of days.
    if (traits_.format == TraceFormat::azure && !hints_.time_unit &&
        *time_ns < earliest_unix_time_ns) {
      return refuse("is neither a date nor Unix time, so its unit is ambiguous",
                    "Write dates, as in 2023-11-16 18:15:46.68, or set traffic.time_unit.");
    }
    const std::int64_t place =
        unit_digits - 9 + number->exponent.value_or(0) - std::ssize(number->fraction);
    if (place < finest_place_) {
      finest_place_ = place;
      traits_.last_digit_s = std::pow(10.0, place);
    }
    return of_kind("a number", *time_ns);
  }

  /// Times of different kinds cannot be compared.
  std::optional<std::int64_t> of_kind(std::string_view kind, std::int64_t time_ns) {
    if (first_kind_.empty()) {
      first_kind_ = kind;
      first_line_ = where().line;
    }
    if (kind != first_kind_) {
      return refuse(fmt::format("is {}, but line {} has {}", kind, first_line_, first_kind_),
                    "Write every time in the same way.");
    }
    return time_ns;
  }

  std::nullopt_t refuse(std::string_view cause, std::string remedy) {
    table_.refuse(time_column, cause, std::move(remedy));
    return std::nullopt;
  }

  TraceHints hints_;
  CsvTable table_;
  LabelReader labels_{hints_, traits_};
  std::vector<std::pair<label::Index, std::size_t>> label_columns_;
  TimestampReader dates_;
  /// The power of ten, in seconds, of `last_digit_s`.
  std::int64_t finest_place_ = std::numeric_limits<std::int64_t>::max();
  std::string_view first_kind_;
  int first_line_ = 0;
};

}  // namespace

std::unique_ptr<TraceRows> read_csv_trace(std::istream& in, const std::string& file,
                                          const TraceHints& hints) {
  return std::make_unique<CsvTrace>(in, file, hints);
}

}  // namespace orrery
