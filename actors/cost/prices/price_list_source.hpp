#pragma once

#include <memory>

#include "cost/ladder.hpp"
#include "cost/prices/list_prices.hpp"

namespace orrery {

/// A price list as a source on the ladder. Its terms are named `exact` or `interpolated`, and
/// those that it leaves to a law are named after that law. To interpolate is not to decline.
class PriceListSource : public Backend {
 public:
  /// `laws` is the rest of the ladder, and `law` the one that answers there. With a `mismatch`
  /// between the list and the pool, every step is declined for that reason.
  PriceListSource(std::shared_ptr<const ListPrices> prices, std::optional<std::string> mismatch,
                  std::shared_ptr<const Ladder> laws, const StepLaw& law);

  Answer price(const BatchView& batch) const override;

  /// The provenance of its terms, before the ladder adds the source and the refusals.
  static Provenance exact();
  static Provenance interpolated();

 private:
  std::shared_ptr<const ListPrices> prices_;
  std::optional<std::string> mismatch_;
  std::shared_ptr<const Ladder> laws_;
  StepLaw law_;
};

}  // namespace orrery
