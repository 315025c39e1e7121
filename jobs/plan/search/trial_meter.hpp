#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "lp/results/results_lp.hpp"

namespace orrery {

/// Watches a run's requests end, for the signs of a cluster that does not keep up.
class TrialMeter {
 public:
  /// `span_s` is how long new requests, or new conversations, keep coming.
  explicit TrialMeter(double span_s, const Slo& slo = {}) : span_s_(span_s), slo_(slo) {}

  /// In order of ending.
  void add(const RequestRecord& record);

  /// A stay lasts from a conversation's first request to its last token.
  double mean_stay_s() const;
  /// By how much a replica's shortest TTFT in the last fifth of the span exceeds its shortest at
  /// any time, at the worst replica. It is near 0 for one that keeps up, since that empties its
  /// queue now and then, however bursty its load is.
  double backlog_s() const;
  /// Whether the SLO holds in steady state, with the warm-up and the drain left out. True if no
  /// request was sent in between.
  bool meets_slo_when_steady() const;

 private:
  struct ShortestWaits {
    Time ever = Time::infinity();
    Time late = Time::infinity();
  };

  struct Slice {
    std::int64_t requests = 0;
    std::int64_t met = 0;
  };

  double span_s_;
  Slo slo_;
  /// Of the span, by when a request was sent.
  std::array<Slice, 256> slices_{};
  std::vector<ShortestWaits> waits_by_replica_;
  std::unordered_map<std::uint64_t, Time> last_ending_by_conversation_;
  double stays_s_ = 0;
  std::int64_t stays_ = 0;
};

}  // namespace orrery
