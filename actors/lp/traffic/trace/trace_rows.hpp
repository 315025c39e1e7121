#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {

/// `csv` and `json` are files whose columns the user has named. `orrery serve` writes `recorded`.
enum class TraceFormat { azure, vidur, burstgpt, csv, mooncake, bailian, weka, json, recorded };

constexpr bool is_csv(TraceFormat format) {
  return format <= TraceFormat::csv;
}

/// Its value is how many decimal places a nanosecond is below it.
enum class TimeUnit { ns = 0, us = 3, ms = 6, s = 9 };

/// Which column or key is which. An empty length has its usual name; an empty time is none.
struct TraceColumns {
  std::string time;
  std::string input_tokens;
  std::string output_tokens;
};

/// What a row may say besides its time and its lengths.
namespace label {
enum Index : std::uint8_t {
  priority,
  traffic_class,
  model,
  adapter,
  conversation,
  timeout,
  replica,
  count
};
constexpr std::array<Index, count> all{priority,     traffic_class, model,  adapter,
                                       conversation, timeout,       replica};
/// As keys of `traffic.columns`.
constexpr std::array<std::string_view, count> names{"priority",     "class",   "model",  "adapter",
                                                    "conversation", "timeout", "replica"};
}  // namespace label

/// In place of a label's column: it is not read.
constexpr std::string_view no_column = "none";

/// A class, a model, an adapter or a replica, and the line that first has it.
struct TraceName {
  std::string text;
  int line = 0;
};

/// What the user says about a trace, in place of what its format implies.
struct TraceHints {
  std::optional<std::int64_t> hash_block_size;
  std::optional<TimeUnit> time_unit;
  std::optional<TraceColumns> columns;
  /// Empty for a label's usual column.
  std::array<std::string, label::count> label_columns;
  /// Many logs name models and adapters that the fleet does not tell apart, so these two have a
  /// usual column only where it does.
  bool finds_models = false;
  bool finds_adapters = false;
  /// False for the trace of one class.
  bool finds_classes = true;
};

/// What a reader has seen of a trace, apart from its rows.
struct TraceTraits {
  TraceFormat format = TraceFormat::csv;
  /// Whether it says when requests, or conversations, arrive.
  bool has_arrivals = true;
  /// What its numbers of time were read as. Absent if it has none.
  std::optional<TimeUnit> time_unit;
  /// JSON: whether a time is written as a real number, such as `30.0`.
  bool has_real_times = false;
  /// CSV: what the last digit of the most exact time counts, as 10,000 s in `1.70016E+09`.
  std::optional<double> last_digit_s;
  bool has_hash_ids = false;
  /// Whether the user has said what an id stands for, and so knows the format that it is in.
  bool has_stated_hash_size = false;
  /// Whether rows are turns, by AIPerf's `session_id`.
  bool has_sessions = false;
  std::vector<std::string> unused_columns;
  /// Whether some row has the label.
  std::array<bool, label::count> has_label{};
  /// What the numbers in its rows' Labels stand for.
  std::array<std::vector<TraceName>, label::count> names;

  /// Keeps the first few dozen names, each once.
  void note_unused(std::string_view column);
};

struct TraceRow {
  /// On the trace's own clock. Below 2^62 in size, so that any two can be subtracted.
  std::int64_t time_ns = 0;
  /// Its time is not yet set.
  Demand demand;
  /// False for a row that gives none, such as a turn that takes the time of the turn before.
  bool has_own_time = true;

  bool operator==(const TraceRow&) const = default;
};

/// The sound rows of a trace, in file order. Throws the faults of the others at the end.
class TraceRows {
 public:
  virtual ~TraceRows() = default;
  virtual std::optional<TraceRow> next() = 0;
  /// Where the last row began.
  virtual Location where() const = 0;

  /// The format is known from the start, and the rest once all rows are read.
  const TraceTraits& traits() const { return traits_; }

 protected:
  TraceTraits traits_;
};

std::string_view unit_name(TimeUnit unit);
/// The unit that ends a column's name, as in `arrival_ms` or `Time (s)`.
std::optional<TimeUnit> unit_in_name(std::string_view column);
/// Whether a class, a model or an adapter may be called so.
bool is_printable_name(std::string_view name);
/// The unit of a time column that the user has named: the one given, or the one that ends the
/// column's name. Throws InputError, at `where`, if there is neither.
TimeUnit unit_of_named_column(const TraceHints& hints, const Location& where);

}  // namespace orrery
