#pragma once

#include <optional>
#include <string>

#include "cost/law/step_law.hpp"
#include "cost/prices/price_table.hpp"

namespace orrery {

/// A step as a price list prices it.
struct ListedStep {
  enum class Origin : std::uint8_t { law, exact, interpolated };

  ByTerm<double> seconds{};
  ByTerm<Origin> origins{};
  /// The first table that is missing or does not cover the step. The times are then the law's.
  std::optional<listed::Index> gap;
};

/// A price list's tables, ready to price steps with no allocation, string or virtual call.
/// The ladder and the plan both price through this, so they agree to the last bit.
class ListPrices {
 public:
  explicit ListPrices(ListedTables tables);

  /// `law` says which work the step does, and prices what the list leaves to it.
  ListedStep price(const StepLaw& law, const BatchView& batch) const;

  /// Why a step with this gap is declined.
  std::string reason_for(listed::Index gap) const;
  const ListedTables& tables() const { return tables_; }
  bool holds_whole_steps() const { return holds_whole_steps_; }

 private:
  using Price = std::optional<PriceTable::Price>;

  Price find(listed::Index table, const PriceTable::Key& key) const;
  Price chunk_price(const PrefillChunk& chunk) const;
  std::optional<listed::Index> price_whole_step(const BatchView& batch, ListedStep& step) const;
  std::optional<listed::Index> price_operators(const StepLaw& law, const BatchView& batch,
                                               ListedStep& step) const;
  std::optional<listed::Index> price_prefills(const BatchView& batch, ListedStep& step) const;
  std::optional<listed::Index> price_decodes(const BatchView& batch, ListedStep& step) const;

  ListedTables tables_;
  bool holds_whole_steps_;
  std::array<PriceTable, listed::count> lookups_;
};

}  // namespace orrery
