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
  /// `slos` are by class.
  explicit TrialMeter(double span_s, const std::vector<std::optional<Slo>>& slos = {Slo()});

  /// In order of ending.
  void add(const RequestRecord& record);

  /// A stay lasts from a conversation's first request to its last token.
  double mean_stay_s() const;
  /// By how much a replica's shortest TTFT in the last fifth of the span exceeds its shortest at
  /// any time, at the worst replica. It is near 0 for one that keeps up, since that empties its
  /// queue now and then, however bursty its load is.
  double backlog_s() const;
  /// Whether each class's SLO holds in steady state, with the warm-up and the drain left out. True
  /// if no request was sent in between.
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

  static constexpr std::size_t slice_count = 256;

  struct ClassSlices {
    std::optional<Slo> slo;
    /// Of the span, by when a request was sent.
    std::array<Slice, slice_count> slices{};
  };

  double span_s_;
  std::vector<ClassSlices> classes_;
  std::vector<ShortestWaits> waits_by_replica_;
  std::unordered_map<std::uint64_t, Time> last_ending_by_conversation_;
  double stays_s_ = 0;
  std::int64_t stays_ = 0;
};

}  // namespace orrery
