#include "lp/distribution.hpp"

#include <cmath>
#include <numeric>

namespace orrery {
namespace {

constexpr double ns_per_ms = 1e6;

}  // namespace

Distribution::Distribution(const Moments& moments, const std::vector<Bucket>& buckets)
    : moments_(moments) {
  add_buckets(buckets);
}

void Distribution::add_buckets(std::span<const Bucket> buckets) {
  for (const Bucket& bucket : buckets) {
    count_of(bucket.index) += bucket.count;
  }
}

void Distribution::add_page(std::uint32_t page) {
  pages_.resize(std::max<std::size_t>(pages_.size(), page + 1));
  pages_[page].resize(page_size);
}

void Distribution::add_each(std::span<const std::int64_t> samples_ns, std::uint64_t times) {
  if (samples_ns.empty()) {
    return;
  }
  // In a copy, which no count can alias, the sums stay in registers.
  Moments moments = moments_;
  moments.origin = moments.count == 0 ? Time::from_ns(samples_ns[0]) : moments.origin;
  moments.count += times * samples_ns.size();
  // Samples that follow each other are mostly in one page, which is then looked up once.
  for (auto next = samples_ns.begin(); next != samples_ns.end();) {
    const std::uint32_t bucket = bucket_of(Time::from_ns(*next));
    std::uint64_t* const page = &keeper().count_of(bucket) - bucket % page_size;
    const int shift = shift_of(Time::from_ns(*next));
    const std::uint64_t first = (*next >> shift) - bucket % page_size;
    for (; next != samples_ns.end() && (*next >> shift) - first < page_size; ++next) {
      page[(*next >> shift) - first] += times;
      moments.spread_by(Time::from_ns(*next), times);
    }
  }
  moments_ = moments;
}

void Distribution::merge(Distribution other) {
  const Moments& added = other.moments_;
  if (moments_.count == 0) {
    moments_.origin = added.origin;
  }
  const auto shift = static_cast<double>(added.origin.ns() - moments_.origin.ns());
  const auto count = static_cast<double>(added.count);
  moments_.count += added.count;
  moments_.sum_ns += added.sum_ns + shift * count;
  moments_.sum_ns_squared += added.sum_ns_squared + shift * (2 * added.sum_ns + shift * count);
  moments_.min = std::min(moments_.min, added.min);
  moments_.max = std::max(moments_.max, added.max);
  if (pages_.empty()) {
    pages_ = std::move(other.pages_);
    return;
  }
  for (std::uint32_t page = 0; page < other.pages_.size(); ++page) {
    if (!other.pages_[page].empty()) {
      add_page(page);
      std::ranges::transform(pages_[page], other.pages_[page], pages_[page].begin(), std::plus());
    }
  }
}

std::vector<Distribution::Bucket> Distribution::buckets() const {
  std::vector<Bucket> filled;
  filled.reserve(page_size * std::ranges::count(pages_, page_size, std::ranges::size));
  for (std::uint32_t page = 0; page < pages_.size(); ++page) {
    for (std::uint32_t slot = 0; slot < pages_[page].size(); ++slot) {
      if (pages_[page][slot] > 0) {
        filled.push_back({page * page_size + slot, pages_[page][slot]});
      }
    }
  }
  return filled;
}

void Distribution::count_by_bound(std::span<const Time> bounds,
                                  std::span<std::int64_t> counts) const {
  std::uint32_t next = 0;
  for (std::size_t index = 0; index <= bounds.size(); ++index) {
    const std::uint32_t end = bucket_of(index < bounds.size() ? bounds[index] : moments_.max) + 1;
    while (next < end) {
      const std::uint32_t page = next >> page_bits;
      const std::uint32_t length = std::min(end, (page + 1) * page_size) - next;
      if (page < pages_.size() && !pages_[page].empty()) {
        const auto first = pages_[page].begin() + next % page_size;
        counts[index] += static_cast<std::int64_t>(std::reduce(first, first + length));
      }
      next += length;
    }
  }
}

std::optional<double> Distribution::mean_ms() const {
  if (moments_.count == 0) {
    return std::nullopt;
  }
  const double mean_distance = moments_.sum_ns / static_cast<double>(moments_.count);
  return (static_cast<double>(moments_.origin.ns()) + mean_distance) / ns_per_ms;
}

std::optional<double> Distribution::std_ms() const {
  if (moments_.count == 0) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(moments_.count);
  const double mean_distance = moments_.sum_ns / count;
  const double variance = moments_.sum_ns_squared / count - mean_distance * mean_distance;
  return std::sqrt(std::max(0.0, variance)) / ns_per_ms;
}

std::optional<double> Distribution::percentile_ms(double percent) const {
  // After a host is lost, the buckets may hold samples whose moments went with it.
  std::uint64_t count = 0;
  for (const std::vector<std::uint64_t>& page : pages_) {
    count += std::reduce(page.begin(), page.end());
  }
  if (count == 0 || moments_.count == 0) {
    return std::nullopt;
  }
  const double position = percent / 100 * static_cast<double>(count - 1);
  const auto rank = static_cast<std::uint64_t>(position);
  const double below = sample_ns(rank, count);
  return (below + (position - static_cast<double>(rank)) * (sample_ns(rank + 1, count) - below)) /
         ns_per_ms;
}

/// The sample with `rank` others below it: exact at both ends, else the middle of its bucket.
double Distribution::sample_ns(std::uint64_t rank, std::uint64_t count) const {
  const auto min = static_cast<double>(moments_.min.ns());
  const auto max = static_cast<double>(moments_.max.ns());
  if (rank == 0 || rank + 1 >= count) {
    return rank == 0 ? min : max;
  }
  std::uint32_t index = 0;
  for (std::uint32_t page = 0; page < pages_.size(); ++page) {
    const std::vector<std::uint64_t>& counts = pages_[page];
    std::uint32_t slot = 0;
    for (; slot < counts.size() && rank >= counts[slot]; ++slot) {
      rank -= counts[slot];
    }
    if (slot < counts.size()) {
      index = page * page_size + slot;
      break;
    }
  }
  const int shift = std::max(0, static_cast<int>(index >> page_bits) - 1);
  const double width = std::ldexp(1, shift);
  return std::clamp((index - page_size * shift) * width + (width - 1) / 2, min, max);
}

}  // namespace orrery
