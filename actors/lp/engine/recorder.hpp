#pragma once

#include "lp/distribution.hpp"
#include "lp/engine/ranks.hpp"
#include "lp/telemetry.hpp"

namespace orrery {

/// Keeps a replica's histograms, and the slices of its timeline until they are sent.
class Recorder {
 public:
  explicit Recorder(bool keeps_slices) : keeps_slices_(keeps_slices) {}

  void first_token(const Request& request, Time at);
  void step(Time start, Time end, const Ranks::Work& work);
  /// Steps that only decode, one after the other.
  void steady_steps(Time start, std::span<const std::int64_t> durations_ns, std::int64_t requests);
  /// The request is done here, and is about to be retired.
  void finish(const Sequence& sequence, Time now);
  /// The replica is lost, with its requests and the rest of its steps.
  void cut_short(Time now);
  void add(const Slice& slice);

  /// Without the gaps between tokens.
  EngineSample sample(Time now, const EngineCounts& counts) const {
    return {now, counts, histograms_};
  }
  /// Those that are over.
  Slices take_slices(Time now);

 private:
  void observe(histogram::Index index, double value, std::int64_t times = 1);

  bool keeps_slices_;
  std::array<Histogram, histogram::count> histograms_;
  Slices slices_;
};

/// Counts KV that has come in. `recorder` may be null.
void add_transfer(const Slice& transfer, EngineTotals& totals, Recorder* recorder);

/// Adds gaps between tokens to a sample. One within 0.1% above a bound may count as under it.
void add_token_gaps(const TokenGaps& gaps, EngineSample& sample);

}  // namespace orrery
