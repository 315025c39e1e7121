#include <doctest/doctest.h>

#include "base/invariant.hpp"
#include "clock/clock_wire.hpp"
#include "cost/cost_wire.hpp"
#include "schema/wire.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/deployment.hpp"

namespace orrery::test {

TEST_CASE("each fuzz target takes its sound seeds, and refuses the others") {
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector<FuzzSeed> seeds = target.seeds();
    CHECK_MESSAGE(seeds.size() >= 3, target.name);
    for (const FuzzSeed& seed : seeds) {
      CAPTURE(seed.name);
      CHECK(target.accepts(seed.bytes) == seed.is_sound);
    }
  }
}

TEST_CASE("a plan whose law would give negative times is refused as it is decoded") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "max_num_seqs: 4");
  const auto decode_with = [&](double first_coefficient) {
    const Frame frame = encode<wire::PricePlan>([&](wire::PricePlan::Builder out) {
      to_wire(*plan, out);
      out.getLaw().getModel().getElementwise().setFixedS(first_coefficient);
    });
    return from_wire(Decoded<wire::PricePlan>(frame).root()).law().elementwise.fixed_s;
  };
  CHECK(decode_with(0.5) == 0.5);
  CHECK(decode_with(-0.0) == 0);
  CHECK_THROWS_AS(decode_with(-1e160), std::invalid_argument);
}

TEST_CASE("a membership whose distances would overflow, or take minutes, is refused") {
  const auto decode_with = [](unsigned classes, std::int64_t lookahead_ns) {
    const Frame frame = encode<wire::Membership>([&](wire::Membership::Builder out) {
      out.initClasses(classes);
      out.initChannels(1)[0].setLookahead(lookahead_ns);
    });
    return from_wire(Decoded<wire::Membership>(frame).root()).distances(0, 0);
  };
  CHECK(decode_with(2, 5) == Time::from_ns(5));
  CHECK_THROWS_AS(decode_with(2, -5), InvariantError);
  CHECK_THROWS_AS(decode_with(5000, 5), InvariantError);
}

}  // namespace orrery::test
