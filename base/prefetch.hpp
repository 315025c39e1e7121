#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace orrery {

// Among thousands of LPs, one's state has left the processor's cache by its next turn. Asked for
// all at once, it takes little longer to come back than one line of it would. No result changes.

inline void prefetch_bytes(const void* first, std::size_t bytes) {
  constexpr std::size_t line_bytes = 64;
  for (std::size_t offset = 0; offset < bytes; offset += line_bytes) {
    __builtin_prefetch(static_cast<const char*>(first) + offset);
  }
  if (bytes > 1) {  // Unless they begin with a line, they can reach into one more.
    __builtin_prefetch(static_cast<const char*>(first) + bytes - 1);
  }
  asm volatile("");  // GCC would drop a call that does nothing else.
}

template <class Object>
void prefetch_object(const Object& object) {
  prefetch_bytes(&object, sizeof object);
}

/// Where an LP's next turn will look, noted at the end of the last. To find that out later would
/// be to wait for one pointer after another.
class Footprint {
 public:
  void clear() { count_ = 0; }

  void add_bytes(const void* first, std::size_t bytes) {
    if (count_ < firsts_.size()) {
      firsts_[count_] = first;
      sizes_[count_++] = static_cast<std::uint16_t>(bytes);
    }
  }
  template <class Object>
  void add(const Object& object) {
    add_bytes(&object, sizeof object);
  }
  /// The start of an object, up to one of its members.
  template <class Member>
  void add_until(const void* object, const Member& member) {
    add_bytes(object, reinterpret_cast<const char*>(&member) - static_cast<const char*>(object));
  }
  /// The first of its items, or the room for one.
  template <class Items>
  void add_items(const Items& items, std::size_t most_bytes = 256) {
    add_bytes(items.data(), std::min((items.size() + 1) * sizeof *items.data(), most_bytes));
  }

  /// Only the first call after they were noted has anything to do.
  void prefetch() {
    for (std::size_t index = 0; index < count_; ++index) {
      prefetch_bytes(firsts_[index], sizes_[index]);
    }
    clear();
  }

 private:
  std::size_t count_ = 0;
  std::array<std::uint16_t, 32> sizes_{};
  std::array<const void*, 32> firsts_{};
};

}  // namespace orrery
