#include "lp/runtime/random.hpp"

#include <xxhash.h>

namespace orrery {

Random::Random(std::uint64_t seed, std::string_view name)
    : state_(XXH64(name.data(), name.size(), seed)) {}

}  // namespace orrery
