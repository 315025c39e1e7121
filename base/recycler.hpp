#pragma once

#include <array>
#include <memory>

namespace orrery {

/// An allocator for the nodes of a list. Each thread keeps some that were freed, and hands out the
/// latest first: that one is still in the processor's cache. glibc keeps only seven of a size.
/// Such a list must end before its thread does, so it may not be static.
template <class Item>
class Recycler {
 public:
  using value_type = Item;

  Recycler() = default;
  template <class Other>
  Recycler(const Recycler<Other>& /*other*/) {}

  Item* allocate(std::size_t count) {
    Spares& own = spares();
    return count == 1 && own.count > 0 ? own.items[--own.count] : Heap().allocate(count);
  }
  void deallocate(Item* item, std::size_t count) {
    if (Spares& own = spares(); count == 1 && own.count < own.room) {
      own.items[own.count++] = item;
    } else {
      Heap().deallocate(item, count);
    }
  }
  bool operator==(const Recycler&) const = default;

 private:
  using Heap = std::allocator<Item>;

  struct Spares {
    ~Spares() {
      while (count > 0) {
        Heap().deallocate(items[--count], 1);
      }
    }

    std::array<Item*, 256> items{};
    std::size_t count = 0;
#ifdef __SANITIZE_ADDRESS__
    static constexpr std::size_t room = 0;  // It must see each node freed, to catch a later use.
#else
    static constexpr std::size_t room = std::tuple_size_v<decltype(items)>;
#endif
  };

  static Spares& spares() {
    static thread_local Spares own;
    return own;
  }
};

}  // namespace orrery
