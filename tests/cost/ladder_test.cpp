#include "cost/ladder.hpp"

#include <doctest/doctest.h>

#include <stdexcept>
#include <type_traits>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cost/cost_mix.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

Provenance roofline(Refusals refusals = {}) {
  return {Species::analytical, "roofline", "", std::move(refusals)};
}

StepCost cost_of(std::initializer_list<std::pair<const char*, double>> parts) {
  std::vector<CostTerm> terms;
  for (const auto& [name, seconds] : parts) {
    terms.push_back({name, seconds, roofline()});
  }
  return StepCost(terms);
}

/// Gives one answer to every batch, and counts how often it was asked.
class Scripted : public Backend {
 public:
  explicit Scripted(Answer answer, int* asked = nullptr)
      : answer_(std::move(answer)), asked_(asked) {}

  Answer price(const BatchView& /*batch*/) const override {
    if (asked_ != nullptr) {
      ++*asked_;
    }
    return answer_;
  }

 private:
  Answer answer_;
  int* asked_;
};

void script(Ladder& ladder, const char* name, Answer answer) {
  ladder.add(name, std::make_unique<Scripted>(std::move(answer)));
}

std::unique_ptr<Ladder> ladder_of(std::initializer_list<std::pair<const char*, Answer>> sources) {
  auto ladder = std::make_unique<Ladder>();
  for (const auto& [name, answer] : sources) {
    script(*ladder, name, answer);
  }
  return ladder;
}

std::string way_through(const Ladder& ladder) {
  return describe(ladder.require_price({}).terms().front().provenance);
}

CostTally tally_of(std::int64_t clean_ns, std::int64_t refused_ns) {
  CostTally tally{.steps_by_path = {3, 1}, .ns_by_path = {clean_ns, refused_ns}};
  tally.ns_by_term[term::mlp] = clean_ns;
  tally.ns_by_term[term::host] = refused_ns;
  return tally;
}

CostMix mix_of(const CostTally& tally, const char* reason = "too long") {
  const std::vector<Provenance> paths{{Species::measured, ""},
                                      roofline({{"list", reason}, {"fit", "none"}})};
  CostMix mix;
  mix.add(tally, paths);
  return mix;
}

TEST_CASE("a step's cost cannot be in an invalid state") {
  static_assert(!std::is_default_constructible_v<StepCost>);
  static_assert(!std::is_default_constructible_v<CostTerm>);
  static_assert(!std::is_constructible_v<StepCost, double>);
  using Limits = std::numeric_limits<double>;
  CHECK_THROWS_AS(cost_of({}), std::invalid_argument);
  CHECK_THROWS_AS(cost_of({{"mlp", 1}, {"host", 1}, {"mlp", 2}}), std::invalid_argument);
  CHECK_THROWS_AS(cost_of({{" ", 1}}), std::invalid_argument);
  for (const double seconds : {-1e-30, Limits::infinity(), Limits::quiet_NaN()}) {
    CHECK_THROWS_AS(cost_of({{"mlp", seconds}}), std::invalid_argument);
  }
  CHECK_THROWS_AS(cost_of({{"a", Limits::max()}, {"b", Limits::max()}}), std::invalid_argument);
  CHECK_THROWS_AS(StepCost({{"mlp", 0, roofline({{"list", "unpriced"}})}}), std::invalid_argument);
  CHECK(cost_of({{"mlp", 0}}).total_s() == 0);
}

TEST_CASE("a total is the left fold of its terms, rounded once") {
  CHECK(cost_of({{"a", 0.1}, {"b", 0.2}, {"c", 0.3}}).total_s() == 0.6000000000000001);
  CHECK(cost_of({{"c", 0.3}, {"b", 0.2}, {"a", 0.1}}).total_s() == 0.6);
  CHECK(cost_of({{"a", 1.4e-9}, {"b", 1.4e-9}}).duration_ns() == 3);
  CHECK(cost_of({{"a", 1.6e-9}, {"b", 1.6e-9}}).duration_ns() == 3);
  CHECK(cost_of({{"a", 1e-12}}).duration_ns() == 1);
  CHECK(cost_of({{"a", 1e300}}).duration_ns() == std::numeric_limits<std::int64_t>::max());
}

TEST_CASE("a refusal needs a source and a reason") {
  CHECK_THROWS_AS(Refusal("", "why"), std::invalid_argument);
  CHECK_THROWS_AS(Refusal("who", " \t"), std::invalid_argument);
  CHECK_THROWS_AS(ladder_of({{"mute", Decline{}}})->price({}), std::invalid_argument);
  CHECK_THROWS_AS(ladder_of({{" ", Decline{"no"}}}), std::invalid_argument);
  CHECK_THROWS_AS(ladder_of({{"a", Decline{"no"}}, {"a", Decline{"no"}}}), std::invalid_argument);
}

TEST_CASE("the ladder takes the first answer and stamps every term") {
  const auto ladder = ladder_of({{"price_list", Decline{"unpriced leaf"}},
                                 {"nearest_key", Decline{"outside the range"}},
                                 {"analytic_law", cost_of({{"mlp", 2}, {"host", 1}})}});
  int asked_below = 0;
  ladder->add("below", std::make_unique<Scripted>(cost_of({{"mlp", 9}}), &asked_below));
  const StepCost cost = ladder->require_price({});
  CHECK(cost.total_s() == 3);
  CHECK(asked_below == 0);
  for (const CostTerm& part : cost.terms()) {
    CHECK(describe(part.provenance) ==
          "refused(price_list: unpriced leaf; nearest_key: outside the range) -> analytical "
          "(roofline) via analytic_law");
  }
  CHECK(way_through(*ladder_of({{"law", cost_of({{"mlp", 1}})}})) ==
        "analytical (roofline) via law");
  CHECK(describe(Provenance(Species::extrapolated, "")) == "extrapolated");
}

TEST_CASE("a source may be a ladder") {
  const auto outer = ladder_of({{"first", Decline{"a"}}});
  SUBCASE("its answer is named by both, with the outer refusals first") {
    outer->add("list", ladder_of({{"exact", Decline{"b"}}, {"near", cost_of({{"mlp", 1}})}}));
    CHECK(way_through(*outer) ==
          "refused(first: a; exact: b) -> analytical (roofline) via list/near");
  }
  SUBCASE("if it is exhausted, its sources' refusals join the list") {
    outer->add("list", ladder_of({{"exact", Decline{"b"}}, {"near", Decline{"c"}}}));
    script(*outer, "law", cost_of({{"mlp", 1}}));
    CHECK(way_through(*outer) ==
          "refused(first: a; exact: b; near: c) -> analytical (roofline) via law");
  }
  SUBCASE("if it names no source, the refusal is its own") {
    outer->add("list", ladder_of({}));
    script(*outer, "law", cost_of({{"mlp", 1}}));
    CHECK(way_through(*outer) ==
          "refused(first: a; list: it has no sources) -> analytical (roofline) via law");
  }
}

TEST_CASE("a zero answer counts as declining only below a refusal") {
  const StepCost zero = cost_of({{"mlp", 0}});
  const StepCost one = cost_of({{"mlp", 1}});
  CHECK(ladder_of({{"fit", zero}, {"law", one}})->require_price({}).total_s() == 0);
  const std::string declined =
      "refused(list: a; fit: priced mlp at zero) -> analytical (roofline) via law";
  for (const StepCost& answer : {zero, cost_of({{"host", 1}, {"mlp", 0}})}) {
    CHECK(way_through(*ladder_of({{"list", Decline{"a"}}, {"fit", answer}, {"law", one}})) ==
          declined);
  }
  const auto nested = ladder_of({{"list", Decline{"a"}}});
  nested->add("fit", ladder_of({{"inner", zero}}));
  script(*nested, "law", one);
  CHECK(way_through(*nested) == declined);
}

TEST_CASE("if nobody answers, the error lists every refusal") {
  const auto ladder = ladder_of({{"first", Decline{"a"}}});
  ladder->add("list", ladder_of({{"exact", Decline{"b"}}, {"near", Decline{"c"}}}));
  script(*ladder, "law", cost_of({{"mlp", 0}}));
  CHECK_CONTAINS(refusal_of([&] { ladder->require_price({}); }),
                 "first: a; exact: b; near: c; law: priced mlp at zero");
}

TEST_CASE("the mix counts steps, seconds and refusals over pools") {
  CostMix mix = mix_of(tally_of(3'000'000'000, 1'000'000'000));
  mix.add(mix_of(tally_of(1'000'000'000, 3'000'000'000), "too wide"));
  const Node expected = parse_document(R"(
steps: 8
refused_steps: 2
seconds: 8
seconds_by_species: {analytical: 4, measured: 4}
seconds_by_term: {mlp: 4, host: 4}
refused_step_fraction: 0.25
refused_second_fraction: 0.5
refusals:
  - {source: list, reason: too long, count: 1}
  - {source: fit, reason: none, count: 2}
  - {source: list, reason: too wide, count: 1}
admissible: false)",
                                       "expected.yaml");
  CHECK(to_json(to_node(summary_of(mix))) == to_json(expected));
}

TEST_CASE("a run is admissible with up to 5% of its seconds refused") {
  CHECK(mix_of(tally_of(9500, 500)).admissible());
  CHECK_FALSE(mix_of(tally_of(9499, 501)).admissible());
}

TEST_CASE("an empty run has no fractions, and a run of free steps none of seconds") {
  const Node empty = to_node(summary_of(mix_of({})));
  CHECK(empty.at("refused_step_fraction").is_null());
  CHECK(empty.at("refused_second_fraction").is_null());
  CHECK(empty.at("refusals").children().empty());
  CHECK(empty.at("admissible").text() == "true");
  const CostMix free_steps = mix_of(tally_of(0, 0));
  CHECK(free_steps.refused_step_fraction() == 0.25);
  CHECK_FALSE(free_steps.refused_second_fraction().has_value());
}

}  // namespace
}  // namespace orrery::test
