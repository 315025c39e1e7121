#pragma once

namespace orrery {

/// Two doubles on which one instruction works. Each gets the bits that it would get alone.
using DoublePair = double __attribute__((vector_size(2 * sizeof(double))));

}  // namespace orrery
