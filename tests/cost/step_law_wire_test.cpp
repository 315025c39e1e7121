#include "cost/step_law_wire.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <numeric>

#include "schema/wire.hpp"

namespace orrery::test {
namespace {

TEST_CASE("every coefficient of a law has a field of its own in the schema") {
  // As bits, 1, 2, 3 and so on are valid both as counts and as (tiny) times.
  std::array<std::uint64_t, sizeof(StepLaw) / sizeof(std::uint64_t)> numbered{};
  std::iota(numbered.begin(), numbered.end(), 1);
  const Frame frame = encode<wire::StepLaw>(
      [&](wire::StepLaw::Builder out) { to_wire(std::bit_cast<StepLaw>(numbered), out); });
  const StepLaw received = from_wire(Decoded<wire::StepLaw>(frame).root());
  CHECK(std::bit_cast<decltype(numbered)>(received) == numbered);
}

}  // namespace
}  // namespace orrery::test
