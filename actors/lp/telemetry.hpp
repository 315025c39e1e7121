#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "clock/network.hpp"
#include "lp/cadence.hpp"
#include "lp/engine_counts.hpp"

namespace orrery {

/// What replicas tell the results about themselves. It changes no request's result.
struct Telemetry {
  /// When they push their metrics.
  std::optional<Cadence> pushes;
  bool sends_slices = false;
  /// Only the pushes at these ticks have histograms, which are most of a sample.
  Cadence full_pushes;
  /// For each pool with an autoscaler, the number of its first replica that is off at the start.
  /// From that one on, a replica pushes nothing until it has been started.
  std::map<std::string, std::int64_t> first_spares;
};

/// The histograms of an engine. Times are in seconds.
namespace histogram {

enum Index : std::uint8_t {
  ttft,
  itl,
  tpot,
  e2el,
  queue,
  prefill,
  decode,
  inference,
  prompt_tokens,
  output_tokens,
  step_tokens,
  count,
};

/// vLLM's inclusive upper bounds, without +Inf.
std::span<const double> bounds(Index index);

}  // namespace histogram

struct Histogram {
  /// Not cumulative. The one after the last bound counts the rest.
  std::array<std::int64_t, 23> counts{};
  double sum = 0;
};

/// A replica's metrics at one time.
struct EngineSample {
  Time at;
  EngineCounts counts;
  std::array<Histogram, histogram::count> histograms;
};

/// Shared, because it is large and never changes.
using SampleRef = std::shared_ptr<const EngineSample>;

/// The metrics of every replica that was there at one time.
struct Scrape {
  struct Target {
    LpId replica = 0;
    SampleRef sample;
  };

  Time at;
  std::vector<Target> targets;
};

/// A stretch of an LP's work, for a timeline.
struct Slice {
  enum class Kind : std::uint8_t { step, stage, transfer };

  Kind kind = Kind::step;
  Time start;
  Time end;
  /// Those that a step prefills, or that a transfer moves.
  std::int64_t tokens = 0;
  /// The count of requests that a step decodes, or the id of the one that a transfer is for.
  std::uint64_t requests = 0;
};

using Slices = std::vector<Slice>;

}  // namespace orrery
