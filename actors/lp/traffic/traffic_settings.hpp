#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/fields.hpp"
#include "clock/time.hpp"
#include "lp/runtime/random.hpp"
#include "lp/traffic/trace/time_doubts.hpp"

namespace orrery {

/// The most turns of a generated conversation.
constexpr std::int64_t max_turns = 10'000;

/// An instant cannot be split, so all of its requests are in memory together.
constexpr std::int64_t max_requests_at_once = 5'000'000;

Problem too_many_at_once();

/// How many tokens a generated prompt or answer has, or how many turns a conversation.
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
  std::shared_ptr<const std::vector<TraceRow>> kept_rows;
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

/// The `traffic:` section, checked.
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
  Time think_time;

  /// For a progress bar: the most requests that will be sent, where that is known.
  std::optional<std::int64_t> expected_requests;

  bool has_format(TraceFormat format) const {
    return trace && trace->survey.traits.format == format;
  }
  bool has_conversations() const {
    return turns || has_format(TraceFormat::bailian) || has_format(TraceFormat::weka) ||
           (trace && trace->survey.traits.has_sessions);
  }
  bool has_timed_trace() const { return trace && trace->survey.traits.has_arrivals; }
  /// Whether arrivals have times of their own, whatever the cluster does.
  bool is_open_loop() const;
  bool waits_for_replies() const { return concurrency || has_conversations(); }
  /// How many requests are sure to be sent at time 0.
  std::int64_t first_burst() const;
};

std::span<const Key> traffic_keys();
/// Those of a length that is written as a map.
std::span<const Key> traffic_length_keys();
std::span<const Key> traffic_column_keys();

/// Checks the section, and the whole trace if there is one, so that nothing fails mid-run.
/// A relative path starts at `base_folder`. The result is usable only if no problem was added.
/// `default_rate` is for a trace of lengths alone, if the section gives it no arrivals.
TrafficSettings read_traffic(const Node& traffic, const std::string& base_folder,
                             Problems& problems, Problems& warnings,
                             std::optional<double> default_rate = {});

/// The section with its defaults filled in. Reading it back gives the same demands.
Node to_node(const TrafficSettings& settings);

}  // namespace orrery
