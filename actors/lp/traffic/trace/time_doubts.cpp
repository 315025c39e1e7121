#include "lp/traffic/trace/time_doubts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/node.hpp"

namespace orrery {
namespace {

constexpr std::int64_t one_second_ns = 1'000'000'000;
constexpr std::int64_t one_minute_ns = 60 * one_second_ns;

/// Whether a count of seconds is a Unix time of this century.
bool is_unix_time(double seconds) {
  return seconds >= 1e9 && seconds < 4.2e9;
}

/// Such times were logged. Times that count from 0 may be made up, with bursts on purpose.
bool is_wall_clock(const TimePattern& pattern, const TraceTraits& traits) {
  return !traits.time_unit || is_unix_time(static_cast<double>(pattern.earliest_ns) / 1e9);
}

/// Whether the numbers look like seconds, though Mooncake's keys mean milliseconds. GuideLLM
/// writes seconds under the same keys: as real numbers, and mostly with no hash ids.
bool may_be_seconds(const TimePattern& pattern, const TraceTraits& traits, double mean_gap) {
  if (is_unix_time(static_cast<double>(pattern.earliest_ns) / 1e6)) {
    return true;
  }
  constexpr double longest_usual_gap_s = 100;
  if (!traits.has_hash_ids && !traits.has_sessions) {
    return traits.has_real_times || mean_gap < longest_usual_gap_s;
  }
  // Mooncake itself logs whole milliseconds.
  const bool has_fractions = pattern.divisor_ns % 1'000'000 != 0;
  if (has_fractions && pattern.times > 2 && mean_gap < longest_usual_gap_s &&
      !traits.has_stated_hash_size) {
    return true;
  }
  // Otherwise it takes a load that few fleets could serve.
  constexpr double most_usual_tokens_per_ms = 500;
  return (has_fractions || mean_gap < 2) && pattern.times >= 10 &&
         pattern.mean_input_tokens >= 512 &&
         pattern.mean_input_tokens / mean_gap > most_usual_tokens_per_ms;
}

/// Whether the numbers look like counts of a finer unit: whole, not round, and minutes apart.
bool may_be_finer(const TimePattern& pattern, const TraceTraits& traits, double unit_ns,
                  double mean_gap_s) {
  if (traits.format == TraceFormat::mooncake && mean_gap_s > 86'400) {
    return true;
  }
  if (traits.format == TraceFormat::burstgpt ||
      (traits.format == TraceFormat::mooncake && traits.has_hash_ids)) {
    return false;
  }
  const double divisor = static_cast<double>(pattern.divisor_ns) / unit_ns;
  return divisor == std::floor(divisor) && divisor < 10 && pattern.times >= 10 && mean_gap_s >= 100;
}

}  // namespace

TimePattern pattern_of(std::vector<std::int64_t> times_ns, const TraceTraits& traits) {
  if (times_ns.empty()) {
    return {};
  }
  if (!std::ranges::is_sorted(times_ns)) {
    std::ranges::sort(times_ns);
  }
  TimePattern pattern{.times = std::ssize(times_ns),
                      .distinct_times = 1,
                      .earliest_ns = times_ns.front(),
                      .span_ns = times_ns.back() - times_ns.front(),
                      .divisor_ns = std::abs(times_ns.front()),
                      .tick_ns = times_ns.back() - times_ns.front()};
  for (std::size_t i = 1; i < times_ns.size(); ++i) {
    if (const std::int64_t gap_ns = times_ns[i] - times_ns[i - 1]; gap_ns > 0) {
      ++pattern.distinct_times;
      pattern.tick_ns = std::min(pattern.tick_ns, gap_ns);
      if (pattern.divisor_ns == 0 || gap_ns % pattern.divisor_ns != 0) {
        pattern.divisor_ns = std::gcd(pattern.divisor_ns, gap_ns);
      }
    }
  }
  std::int64_t written_ns = 0;
  if (traits.last_digit_s > 1.0) {
    written_ns = std::llround(std::min(*traits.last_digit_s, 1e9)) * one_second_ns;
  } else if (is_wall_clock(pattern, traits) && pattern.divisor_ns % one_second_ns == 0) {
    written_ns = pattern.divisor_ns % one_minute_ns == 0 ? one_minute_ns : one_second_ns;
  }
  // Unix times that a spreadsheet cut to a few digits, and that were then written out in full.
  if (!(traits.last_digit_s > 1.0) && traits.time_unit && is_wall_clock(pattern, traits)) {
    for (std::int64_t round_ns = 1000 * one_second_ns;
         round_ns <= 100'000 * one_second_ns && pattern.divisor_ns % round_ns == 0;
         round_ns *= 10) {
      written_ns = std::max(written_ns, round_ns);
    }
  }
  pattern.is_tick_written = written_ns > one_second_ns;
  // The least gap between a few groups says little.
  if (written_ns > 0 && pattern.distinct_times < 4) {
    pattern.tick_ns = written_ns;
  }
  return pattern;
}

std::optional<Problem> doubt_about_unit(const TimePattern& pattern, const TraceTraits& traits) {
  if (!traits.time_unit || pattern.span_ns == 0 || is_wall_clock(pattern, traits)) {
    return std::nullopt;
  }
  const double unit_ns = std::pow(10.0, static_cast<int>(*traits.time_unit));
  const double mean_gap_ns =
      static_cast<double>(pattern.span_ns) / static_cast<double>(pattern.times - 1);
  const bool is_coarser = traits.format == TraceFormat::mooncake &&
                          may_be_seconds(pattern, traits, mean_gap_ns / unit_ns);
  if (!is_coarser && !may_be_finer(pattern, traits, unit_ns, mean_gap_ns / 1e9)) {
    return std::nullopt;
  }
  return Problem{
      {},
      fmt::format("the unit of the times is in doubt: in {}, as the format has them, {} requests "
                  "would span {:g} s, but they may be in {}",
                  unit_name(*traits.time_unit), pattern.times,
                  static_cast<double>(pattern.span_ns) / 1e9,
                  is_coarser ? "seconds, as GuideLLM writes them" : "a finer unit"),
      "Set traffic.time_unit (--time-unit) to s, ms, us or ns."};
}

std::optional<Problem> doubt_about_precision(const TimePattern& pattern,
                                             const TraceTraits& traits) {
  // Mooncake logged in batches of about 3 s, and BurstGPT to the second.
  const std::int64_t least_tick_ns = traits.format == TraceFormat::mooncake   ? 5 * one_second_ns
                                     : traits.format == TraceFormat::burstgpt ? 2 * one_second_ns
                                                                              : one_second_ns;
  const bool has_bursts = pattern.is_tick_written
                              ? pattern.times > pattern.distinct_times
                              : pattern.times >= 2 * pattern.distinct_times &&
                                    pattern.times >= (is_wall_clock(pattern, traits) ? 10 : 50);
  if (pattern.tick_ns < least_tick_ns || !has_bursts) {
    return std::nullopt;
  }
  return Problem{
      {},
      fmt::format("the times seem to have lost their precision: they look rounded to {}, and {} "
                  "requests share {} of them",
                  duration_text(pattern.tick_ns), pattern.times, pattern.distinct_times),
      "Export the trace again with exact times, or set traffic.coarse_times (--coarse-times): "
      "'spread' scatters each group over its tick, and 'keep' sends it as one burst."};
}

}  // namespace orrery
