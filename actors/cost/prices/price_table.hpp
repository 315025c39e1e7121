#pragma once

#include <array>
#include <optional>
#include <vector>

#include "spec/price_list.hpp"

namespace orrery {

/// Times at points of up to four axes, which need not form a grid. It never extrapolates, and a
/// look-up allocates nothing.
class PriceTable {
 public:
  using Key = std::array<double, max_price_keys>;
  struct Point {
    Key key{};
    double seconds = 0;
  };
  struct Price {
    double seconds = 0;
    /// Whether the key is one of the points.
    bool is_exact = false;
  };

  PriceTable() = default;
  /// The keys must differ.
  PriceTable(std::size_t axes, std::vector<Point> points);

  bool empty() const { return seconds_.empty(); }
  /// The least and the greatest value on each axis.
  const Key& lowest() const { return lowest_; }
  const Key& highest() const { return highest_; }
  double least_s() const { return least_s_; }
  /// The values on the first axis, ascending.
  const std::vector<double>& first_axis() const { return levels_[0].values; }

  /// Along each axis in turn: the line between the nearest values on either side that can
  /// themselves price the remaining axes. Nothing if a side has none.
  std::optional<Price> find(const Key& key) const;

 private:
  /// One axis of a tree. The children of value i are from `children[i]` to `children[i + 1]`.
  struct Level {
    std::vector<double> values;
    std::vector<std::size_t> children;
  };

  void add(const Key& key, double seconds);
  template <std::size_t axis>
  std::optional<Price> find_among(std::size_t first, std::size_t last, const Key& key) const;

  std::size_t axes_ = 0;
  std::array<Level, max_price_keys> levels_;
  /// For each value of the last level.
  std::vector<double> seconds_;
  Key lowest_{};
  Key highest_{};
  double least_s_ = 0;
};

/// In order of key, with each key once, at the median of its times.
std::vector<PriceRow> median_rows(std::vector<PriceRow> rows);

}  // namespace orrery
