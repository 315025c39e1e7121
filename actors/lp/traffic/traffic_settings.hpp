#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "base/fields.hpp"
#include "clock/time.hpp"
#include "lp/runtime/random.hpp"
#include "lp/traffic/rate_curve.hpp"
#include "lp/traffic/trace/time_doubts.hpp"

namespace orrery {

/// The most turns of a generated conversation.
constexpr std::int64_t max_turns = 10'000;

/// An instant cannot be split, so all of its requests are in memory together.
constexpr std::int64_t max_requests_at_once = 5'000'000;

Problem too_many_at_once();

/// How many tokens a generated prompt or answer has, how many turns a conversation, or how many
/// nanoseconds a pause.
struct Lengths {
  enum class Kind { uniform, log_normal };

  Kind kind = Kind::uniform;
  /// Uniform: inclusive bounds, which are equal for a fixed length.
  std::int64_t min = 1;
  std::int64_t max = 1;
  /// Log-normal: the mean, and the standard deviation over the mean.
  double mean = 1;
  double cv = 0;
};

class KeptRows;

/// What the reader of a topology must know of rows, in the numbers of their Labels.
struct RowKind {
  std::uint8_t traffic_class = 0;
  std::uint8_t model = 0;
  bool has_adapter = false;

  auto operator<=>(const RowKind&) const = default;
};

/// What a first pass learns about a trace, so that the second can stream it in time order.
struct TraceSurvey {
  TraceTraits traits;
  TimePattern pattern;
  /// Requests. A Weka trace has no more than this to tell.
  std::int64_t rows = 0;
  /// The earliest and latest times, on the trace's own clock.
  std::int64_t earliest_ns = 0;
  std::int64_t latest_ns = 0;
  /// The furthest that a row lies behind one above it: 0 for a sorted file.
  std::int64_t disorder_ns = 0;
  /// The longest time from a conversation's first row to its last.
  std::int64_t longest_chat_ns = 0;
  /// Null unless they are few enough to keep, which saves reading them again.
  std::shared_ptr<const KeptRows> kept_rows;
  std::set<RowKind> kinds;
};

enum class CoarseTimes { keep, spread };

struct TraceSettings {
  /// Absolute.
  std::string path;
  std::string digest;
  double speedup = 1;
  TraceHints hints;
  std::optional<CoarseTimes> coarse_times;
  TraceSurvey survey;

  /// The tick over which requests that share a time are spread, or 0. On the trace's own clock.
  std::int64_t spread_ns() const {
    return coarse_times == CoarseTimes::spread
               ? std::min(survey.pattern.tick_ns, max_simulated_time.ns())
               : 0;
  }
  std::int64_t span_ns() const {
    return std::min(survey.latest_ns - survey.earliest_ns, INT64_MAX - spread_ns()) + spread_ns();
  }
};

/// Which requests one source sends, and when.
struct TrafficSettings {
  /// Without a trace, requests are generated.
  std::optional<TraceSettings> trace;

  /// The run ends at whichever of these two comes first.
  std::optional<std::int64_t> requests;
  /// Nothing is sent after this time.
  std::optional<Time> duration;
  /// The most requests in flight, or conversations under way.
  std::optional<std::int64_t> concurrency;

  /// Requests or conversations per second, maybe infinite. Without it, all are due at time 0.
  std::optional<double> rate;
  /// Empty unless the rate changes. `rate` is then its mean.
  RateCurve rate_curve;
  double burstiness = 1;
  /// What `rehearse_arrivals` found, which spares the workload that work.
  std::optional<double> sum_of_gaps;
  Lengths input_tokens;
  Lengths output_tokens;
  /// Each first prompt begins with one of `prefixes` shared texts of this length.
  std::int64_t prefix_tokens = 0;
  std::int64_t prefixes = 1;
  /// Absent if every request stands alone.
  std::optional<Lengths> turns;
  Lengths think_time_ns{.min = 0, .max = 0};

  /// For a progress bar: the most requests that will be sent, where that is known.
  std::optional<std::int64_t> expected_requests;

  bool has_format(TraceFormat format) const {
    return trace && trace->survey.traits.format == format;
  }
  bool has_label(label::Index index) const {
    return trace && trace->survey.traits.has_label[index];
  }
  bool has_conversations() const {
    return turns || has_label(label::conversation) || has_format(TraceFormat::bailian) ||
           has_format(TraceFormat::weka) || (trace && trace->survey.traits.has_sessions);
  }
  bool has_timed_trace() const { return trace && trace->survey.traits.has_arrivals; }
  /// Whether arrivals have times of their own, whatever the cluster does.
  bool is_open_loop() const;
  bool waits_for_replies() const { return concurrency || has_conversations(); }
  /// Whether the cap on concurrency can hold a request past a time of its own.
  bool can_hold_back() const { return concurrency && is_open_loop(); }
  /// How many requests are sure to be sent at time 0.
  std::int64_t first_burst() const;
};

struct SourceOptions {
  /// Where the path of a trace starts.
  std::string base_folder;
  /// What is known of a trace besides the source's own keys.
  TraceHints hints;
  /// For a trace of lengths alone, if it is given no arrivals.
  std::optional<double> default_rate;
};

std::span<const Key> traffic_source_keys();
/// Those of a length that is written as a map.
std::span<const Key> traffic_length_keys();
std::span<const Key> traffic_pause_keys();
std::span<const Key> traffic_column_keys();

/// Whether one of those keys has an effect on a source, which may have a trace and other keys.
bool suits_source(std::string_view key, bool has_trace,
                  const std::function<bool(std::string_view)>& has_key);

/// Reads those keys, and checks the whole trace if there is one.
TrafficSettings read_source(const Fields& fields, const SourceOptions& options, Problems& problems,
                            Problems& warnings);

/// Those keys with their defaults filled in. Reading it back gives the same demands.
Node to_node(const TrafficSettings& settings);

}  // namespace orrery
