#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "clock/time.hpp"

namespace orrery {

/// Durations, in memory that does not grow with their number. The mean and the deviation come
/// from the samples themselves; percentiles come from buckets, and are within 0.05%.
class Distribution {
 public:
  /// Sums are of distances from the first sample, so that a small spread keeps its digits.
  struct Moments {
    std::uint64_t count = 0;
    Time origin;
    double sum_ns = 0;
    double sum_ns_squared = 0;
    Time min = Time::infinity();
    Time max;

    void add(Time sample, std::uint64_t times) {
      origin = count == 0 ? sample : origin;
      count += times;
      spread_by(sample, times);
    }
    /// The same for samples that are counted already.
    void spread_by(Time sample, std::uint64_t times) {
      const auto distance = static_cast<double>(sample.ns() - origin.ns());
      const double weighted = distance * static_cast<double>(static_cast<std::int64_t>(times));
      sum_ns += weighted;
      sum_ns_squared += weighted * distance;
      min = std::min(min, sample);
      max = std::max(max, sample);
    }
  };
  struct Bucket {
    std::uint32_t index = 0;
    std::uint64_t count = 0;

    bool operator==(const Bucket&) const = default;
  };

  Distribution() = default;
  Distribution(const Moments& moments, const std::vector<Bucket>& buckets);

  /// Adds `times` equal samples; there must be at least one.
  void add(Time sample, std::uint64_t times = 1) {
    moments_.add(sample, times);
    keeper().count_of(bucket_of(sample)) += times;
  }
  /// The same for each in turn.
  void add_each(std::span<const std::int64_t> samples_ns, std::uint64_t times);
  void merge(Distribution other);
  /// Counts add up alike in any order, but moments do not. So a distribution can give its buckets
  /// away early, and be merged with only its moments.
  void add_buckets(std::span<const Bucket> buckets);
  /// Gives the buckets of later samples to `keeper`, which must outlive it.
  void count_in(Distribution* keeper) { keeper_ = keeper; }

  const Moments& moments() const { return moments_; }
  /// Those that are not empty, in order.
  std::vector<Bucket> buckets() const;

  /// Adds to each count the samples up to its bound and above the one before. Bounds ascend, and
  /// the count after the last bound is of the rest.
  void count_by_bound(std::span<const Time> bounds, std::span<std::int64_t> counts) const;

  // With no samples there is no statistic.
  std::optional<double> mean_ms() const;
  /// The population form.
  std::optional<double> std_ms() const;
  /// Interpolates linearly between samples. `percent` is from 0 to 100.
  std::optional<double> percentile_ms(double percent) const;

 private:
  /// Each doubling is cut into 2^10 buckets, which are allocated together on first use.
  static constexpr int page_bits = 10;
  static constexpr std::uint32_t page_size = 1U << page_bits;

  /// The sample's bucket is 2^shift nanoseconds wide.
  static int shift_of(Time sample) {
    const auto ns = static_cast<std::uint64_t>(sample.ns());
    return static_cast<int>(std::bit_width(ns | page_size)) - page_bits - 1;
  }
  static std::uint32_t bucket_of(Time sample) {
    const auto ns = static_cast<std::uint64_t>(sample.ns());
    const int shift = shift_of(sample);
    return static_cast<std::uint32_t>((std::uint64_t{page_size} * shift) + (ns >> shift));
  }

  Distribution& keeper() { return keeper_ != nullptr ? *keeper_ : *this; }

  std::uint64_t& count_of(std::uint32_t bucket) {
    const std::uint32_t page = bucket >> page_bits;
    if (page >= pages_.size() || pages_[page].empty()) {
      add_page(page);
    }
    return pages_[page][bucket % page_size];
  }

  void add_page(std::uint32_t page);
  double sample_ns(std::uint64_t rank, std::uint64_t count) const;

  Moments moments_;
  Distribution* keeper_ = nullptr;
  std::vector<std::vector<std::uint64_t>> pages_;
};

}  // namespace orrery
