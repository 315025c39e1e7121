#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace orrery {

/// While it lasts, glibc serves this thread's next 2 MiB from one huge page, if Linux has any.
/// To fault in 512 small pages takes about 2% of a short run. A long run gains nothing from more.
/// It has no effect unless large blocks come from the heap, as cli/orrery.cpp arranges.
class HugePage {
 public:
  /// It takes a large block from the thread's heap, marks a part of that, and gives it back.
  HugePage() : gap_(std::malloc(3 * page_bytes)) {
    if (gap_ != nullptr) {
      const std::size_t gap_bytes =
          page_bytes - reinterpret_cast<std::uintptr_t>(gap_) % page_bytes;
      madvise(static_cast<char*>(gap_) + gap_bytes, page_bytes, MADV_HUGEPAGE);
      if (void* const shrunk = std::realloc(gap_, gap_bytes)) {
        gap_ = shrunk;
      }
    }
  }
  ~HugePage() { std::free(gap_); }
  HugePage(const HugePage&) = delete;
  HugePage& operator=(const HugePage&) = delete;

 private:
  static constexpr std::size_t page_bytes = 2 << 20;

  /// The block's start, up to the huge page. It is kept so that nothing is put there.
  void* gap_;
};

}  // namespace orrery
