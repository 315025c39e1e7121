#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace orrery {

// Among thousands of LPs, one's state has left the processor's cache by its next turn. Asked for
// all at once, it takes little longer to come back than one line of it would. No result changes.

inline void prefetch_bytes(const void* first, std::size_t bytes) {
  constexpr std::size_t line_bytes = 64;
  for (std::size_t offset = 0; offset < bytes; offset += line_bytes) {
    __builtin_prefetch(static_cast<const char*>(first) + offset);
  }
  asm volatile("");  // GCC would drop a call that does nothing else.
}

template <class Object>
void prefetch_object(const Object& object) {
  prefetch_bytes(&object, sizeof object);
}

/// The first of its items, or the room for one.
template <class Item>
void prefetch_items(const std::vector<Item>& items) {
  constexpr std::size_t most_bytes = 384;
  prefetch_bytes(items.data(), std::min((items.size() + 1) * sizeof(Item), most_bytes));
}

}  // namespace orrery
