#include <malloc.h>

#include <cstdlib>

#include "orrery/main.hpp"

int main(int argc, char** argv) {
  // By default the heap grows a page at a time, and every large frame is mapped and unmapped.
  constexpr int stride_bytes = 4 << 20;
  mallopt(M_TOP_PAD, stride_bytes);
  mallopt(M_MMAP_THRESHOLD, 4 * stride_bytes);
  // It would also give the memory of each trial of a plan back, for the next to fault in again.
  mallopt(M_TRIM_THRESHOLD, 16 * stride_bytes);
  // hwloc's plugins find devices, which Orrery does not need, and take milliseconds to load.
  setenv("HWLOC_PLUGINS_PATH", "", 0);
  return orrery::sdk::main(argc, argv, {});
}
