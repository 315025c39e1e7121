#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>
#include <optional>

namespace orrery {

/// These tables use the low bits of a hash. Those of the ids that one replica sees can all be
/// equal.
struct IdHash {
  std::size_t operator()(std::uint64_t id) const {
    return __builtin_bswap64(id * 0x9e37'79b9'7f4a'7c15);
  }
};

/// For what is looked up for every request. It allocates nothing for an entry, so any change can
/// move the other entries.
template <class Value>
using IdMap = tsl::robin_map<std::uint64_t, Value, IdHash>;
using IdSet = tsl::robin_set<std::uint64_t, IdHash>;

/// Removes an entry, and returns its value if there was one.
template <class Value>
std::optional<Value> extract(IdMap<Value>& map, std::uint64_t id) {
  const auto found = map.find(id);
  if (found == map.end()) {
    return std::nullopt;
  }
  std::optional<Value> value = std::move(found.value());
  // To erase by position would also search for the next entry, through a table that may be empty.
  map.erase(id);
  return value;
}

}  // namespace orrery
