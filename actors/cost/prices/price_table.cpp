#include "cost/prices/price_table.hpp"

#include <algorithm>

namespace orrery {
namespace {

/// How many values on one side are tried. It keeps interpolation local, and a miss quick.
constexpr std::size_t most_neighbours = 8;

}  // namespace

PriceTable::PriceTable(std::size_t axes, std::vector<Point> points) : axes_(axes) {
  std::sort(points.begin(), points.end(),
            [](const Point& left, const Point& right) { return left.key < right.key; });
  for (const Point& point : points) {
    add(point.key, point.seconds);
  }
  for (std::size_t axis = 0; axis + 1 < axes_; ++axis) {
    levels_[axis].children.push_back(levels_[axis + 1].values.size());
  }
}

void PriceTable::add(const Key& key, double seconds) {
  const bool is_first = empty();
  bool branches = is_first;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    Level& level = levels_[axis];
    const bool is_last = axis + 1 == axes_;
    branches = branches || is_last || level.values.back() != key[axis];
    if (branches) {
      level.values.push_back(key[axis]);
    }
    if (branches && !is_last) {
      level.children.push_back(levels_[axis + 1].values.size());
    }
    lowest_[axis] = is_first ? key[axis] : std::min(lowest_[axis], key[axis]);
    highest_[axis] = std::max(highest_[axis], key[axis]);
  }
  least_s_ = is_first ? seconds : std::min(least_s_, seconds);
  seconds_.push_back(seconds);
}

template <std::size_t axis>
std::optional<PriceTable::Price> PriceTable::find_among(std::size_t first, std::size_t last,
                                                        const Key& key) const {
  const Level& level = levels_[axis];
  const auto under = [&](std::size_t index) -> std::optional<Price> {
    if constexpr (axis + 1 < max_price_keys) {
      if (axis + 1 < axes_) {
        return find_among<axis + 1>(level.children[index], level.children[index + 1], key);
      }
    }
    return Price{seconds_[index], true};
  };
  const double* values = level.values.data();
  std::size_t below = std::lower_bound(values + first, values + last, key[axis]) - values;
  std::size_t above = below;
  if (above < last && values[above] == key[axis]) {
    if (const auto price = under(above++)) {
      return price;
    }
  }
  std::optional<Price> low;
  for (std::size_t tried = 0; !low && below > first && tried < most_neighbours; ++tried) {
    low = under(--below);
  }
  for (std::size_t tried = 0; low && above < last && tried < most_neighbours; ++tried, ++above) {
    if (const auto high = under(above)) {
      const double share = (key[axis] - values[below]) / (values[above] - values[below]);
      return Price{low->seconds + share * (high->seconds - low->seconds), false};
    }
  }
  return std::nullopt;
}

std::optional<PriceTable::Price> PriceTable::find(const Key& key) const {
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    if (key[axis] < lowest_[axis] || key[axis] > highest_[axis]) {
      return std::nullopt;
    }
  }
  return find_among<0>(0, levels_[0].values.size(), key);
}

std::vector<PriceRow> median_rows(std::vector<PriceRow> rows) {
  std::sort(rows.begin(), rows.end(), [](const PriceRow& left, const PriceRow& right) {
    return left.keys != right.keys ? left.keys < right.keys : left.seconds < right.seconds;
  });
  std::vector<PriceRow> medians;
  for (std::size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && rows[last].keys == rows[first].keys) {
      ++last;
    }
    medians.push_back(
        {rows[first].keys,
         (rows[(first + last - 1) / 2].seconds + rows[(first + last) / 2].seconds) / 2});
  }
  return medians;
}

}  // namespace orrery
