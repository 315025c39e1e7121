#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace orrery {

/// A min-heap whose items are small indices, so that any item can be given a new key or removed.
template <class Key>
class IndexedHeap {
 public:
  struct Entry {
    Key key;
    std::uint32_t item = 0;
  };

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  const Entry& top() const { return entries_.front(); }

  /// The children of the top. The entry with the second least key is among them.
  std::span<const Entry> runners_up() const {
    return std::span(entries_)
        .first(std::min<std::size_t>(size(), 1 + fan_out))
        .subspan(empty() ? 0 : 1);
  }

  /// The least entry of any other item, or null.
  const Entry* top_except(std::uint32_t item) const {
    if (empty() || top().item != item) {
      return empty() ? nullptr : &top();
    }
    return entries_.size() == 1 ? nullptr : &entries_[least_child(0)];
  }

  /// Adds the item, or changes its key.
  void put(std::uint32_t item, Key key) {
    if (item >= positions_.size()) {
      positions_.resize(item + 1, absent);
    }
    if (positions_[item] == absent) {
      positions_[item] = static_cast<std::uint32_t>(entries_.size());
      entries_.emplace_back();
    }
    settle(positions_[item], {key, item});
  }

  /// Removes the item if it is there.
  void erase(std::uint32_t item) {
    const std::uint32_t position = item < positions_.size() ? positions_[item] : absent;
    if (position == absent) {
      return;
    }
    positions_[item] = absent;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (position < entries_.size()) {
      settle(position, last);
    }
  }

 private:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  /// Four children fit in a cache line, and make the heap half as deep as two would.
  static constexpr std::uint32_t fan_out = 4;

  std::uint32_t least_child(std::uint32_t parent) const {
    const auto last = static_cast<std::uint32_t>(entries_.size() - 1);
    const std::uint32_t first = fan_out * parent + 1;
    // Arithmetic picks the lesser child, because a branch on the keys is often mispredicted.
    const auto lesser = [&](std::uint32_t a, std::uint32_t b) {
      return a + (b - a) * static_cast<std::uint32_t>(entries_[b].key < entries_[a].key);
    };
    return first + 3 <= last ? lesser(lesser(first, first + 1), lesser(first + 2, first + 3))
                             : lesser(lesser(first, std::min(first + 1, last)), last);
  }

  void place(std::uint32_t position, const Entry& entry) {
    entries_[position] = entry;
    positions_[entry.item] = position;
  }

  /// Moves the hole at `position` up or down to where `entry` belongs, and fills it.
  void settle(std::uint32_t position, const Entry& entry) {
    while (position > 0 && entry.key < entries_[(position - 1) / fan_out].key) {
      place(position, entries_[(position - 1) / fan_out]);
      position = (position - 1) / fan_out;
    }
    while (fan_out * position + 1 < entries_.size()) {
      const std::uint32_t child = least_child(position);
      if (!(entries_[child].key < entry.key)) {
        break;
      }
      place(position, entries_[child]);
      position = child;
    }
    place(position, entry);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace orrery
