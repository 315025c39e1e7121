#include "cost/prices/price_list_source.hpp"

namespace orrery {

PriceListSource::PriceListSource(std::shared_ptr<const ListPrices> prices,
                                 std::optional<std::string> mismatch,
                                 std::shared_ptr<const Ladder> laws, const StepLaw& law)
    : prices_(std::move(prices)),
      mismatch_(std::move(mismatch)),
      laws_(std::move(laws)),
      law_(law) {}

Provenance PriceListSource::exact() {
  return {Species::measured, "", "exact"};
}

Provenance PriceListSource::interpolated() {
  return {Species::interpolated, "", "interpolated"};
}

Answer PriceListSource::price(const BatchView& batch) const {
  if (mismatch_) {
    return Decline{*mismatch_};
  }
  const Answer by_law = laws_->price(batch);
  if (!std::holds_alternative<StepCost>(by_law)) {
    return Decline{"it needs a law for what it does not hold"};
  }
  const ListedStep step = prices_->price(law_, batch);
  if (step.gap) {
    return Decline{prices_->reason_for(*step.gap)};
  }
  const std::array by_origin{std::get<StepCost>(by_law).terms().front().provenance, exact(),
                             interpolated()};
  std::vector<CostTerm> terms;
  for (std::size_t index = 0; index < term::count; ++index) {
    if (step.seconds[index] > 0) {
      terms.push_back({std::string(term::names[index]), step.seconds[index],
                       by_origin[static_cast<std::size_t>(step.origins[index])]});
    }
  }
  return StepCost(std::move(terms));
}

}  // namespace orrery
