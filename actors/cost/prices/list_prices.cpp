#include "cost/prices/list_prices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace orrery {
namespace {

/// The operators whose tables have one key.
constexpr std::array<std::pair<listed::Index, term::Index>, 7> listed_operators{{
    {listed::elementwise, term::elementwise},
    {listed::attention_projection, term::attention_projection},
    {listed::mlp, term::mlp},
    {listed::experts, term::experts},
    {listed::all_reduce, term::all_reduce},
    {listed::lm_head, term::lm_head},
    {listed::sampling, term::sampling},
}};

bool has_context(KeyedBy keyed_by) {
  return keyed_by == KeyedBy::decodes || keyed_by == KeyedBy::decodes_and_prefill;
}

/// Tables are looked up by mean context, so that interpolating between two batch sizes compares
/// requests of the same length.
PriceTable lookup_of(const ListedTable& table, KeyedBy keyed_by) {
  const std::size_t axes = key_columns(keyed_by).size();
  std::vector<PriceTable::Point> points;
  for (const PriceRow& row : table.rows) {
    PriceTable::Point point{.seconds = row.seconds};
    std::copy(row.keys.begin(), row.keys.end(), point.key.begin());
    point.key[axes - 1] /= has_context(keyed_by) ? point.key[0] : 1;
    points.push_back(point);
  }
  return {axes, std::move(points)};
}

PriceTable::Key prefill_key(const PrefillChunk& chunk) {
  return {static_cast<double>(chunk.new_tokens), static_cast<double>(chunk.cached_tokens)};
}

PriceTable::Key decode_key(const BatchView& batch) {
  const auto decodes = static_cast<double>(batch.decode_requests);
  return {decodes, static_cast<double>(batch.decode_context_tokens) / decodes};
}

PriceTable::Key mixed_key(const BatchView& batch, const PriceTable::Key& prefill) {
  const PriceTable::Key decode = decode_key(batch);
  return {decode[0], prefill[0], prefill[1], decode[1]};
}

void set_term(ListedStep& step, term::Index index, const PriceTable::Price& price) {
  step.seconds[index] = price.seconds;
  step.origins[index] =
      price.is_exact ? ListedStep::Origin::exact : ListedStep::Origin::interpolated;
}

}  // namespace

ListPrices::ListPrices(ListedTables tables)
    : tables_(std::move(tables)), holds_whole_steps_(orrery::holds_whole_steps(tables_)) {
  for (std::size_t index = 0; index < listed::count; ++index) {
    lookups_[index] = lookup_of(tables_[index], listed::kinds[index].keyed_by);
  }
}

ListedStep ListPrices::price(const StepLaw& law, const BatchView& batch) const {
  const ByTerm<double> by_law = law.seconds(batch);
  ListedStep step{holds_whole_steps_ ? ByTerm<double>{} : by_law};
  const auto gap =
      holds_whole_steps_ ? price_whole_step(batch, step) : price_operators(law, batch, step);
  return gap ? ListedStep{by_law, {}, gap} : step;
}

ListPrices::Price ListPrices::find(listed::Index table, const PriceTable::Key& key) const {
  Price price = lookups_[table].find(key);
  if (price && tables_[table].is_interpolated) {
    price->is_exact = false;
  }
  return price;
}

std::optional<listed::Index> ListPrices::price_whole_step(const BatchView& batch,
                                                          ListedStep& step) const {
  PriceTable::Key prefill{};
  for (const PrefillChunk& chunk : batch.prefills) {
    prefill[0] += static_cast<double>(chunk.new_tokens);
    prefill[1] += static_cast<double>(chunk.cached_tokens);
  }
  const auto [table, key] = batch.decode_requests == 0 ? std::pair(listed::step_prefill, prefill)
                            : batch.prefills.empty()
                                ? std::pair(listed::step_decode, decode_key(batch))
                                : std::pair(listed::step_mixed, mixed_key(batch, prefill));
  const Price price = find(table, key);
  if (!price) {
    return table;
  }
  set_term(step, term::whole_step, *price);
  return std::nullopt;
}

std::optional<listed::Index> ListPrices::price_operators(const StepLaw& law, const BatchView& batch,
                                                         ListedStep& step) const {
  const auto tokens = static_cast<double>(law.padded_tokens(batch));
  const double requests =
      static_cast<double>(batch.decode_requests) + static_cast<double>(batch.prefills.size());
  for (const auto& [table, index] : listed_operators) {
    const bool is_left_to_law =
        tables_[table].from_law || (table == listed::all_reduce && lookups_[table].empty());
    if (step.seconds[index] == 0 || is_left_to_law) {
      continue;
    }
    const Price price =
        find(table, {listed::kinds[table].keyed_by == KeyedBy::tokens ? tokens : requests});
    if (!price) {
      return table;
    }
    set_term(step, index, *price);
  }
  if (const auto gap = price_prefills(batch, step)) {
    return gap;
  }
  if (const auto gap = price_decodes(batch, step)) {
    return gap;
  }
  step.seconds[term::host] = law.decode_law(batch).host_s(
      std::accumulate(step.seconds.begin(), step.seconds.begin() + term::host, 0.0));
  return std::nullopt;
}

ListPrices::Price ListPrices::chunk_price(const PrefillChunk& chunk) const {
  const PriceTable& table = lookups_[listed::attention_prefill];
  const PriceTable::Key key = prefill_key(chunk);
  if (chunk.cached_tokens == 0 || table.highest()[1] > 0) {
    return find(listed::attention_prefill, key);
  }
  // Only whole prompts were timed. The chunk has its share of such a prompt's pairs of tokens.
  const double whole = key[0] + key[1];
  const Price prompt = table.find({whole});
  const double share = key[0] * (whole + key[1]) / (whole * whole);
  return prompt ? Price({table.least_s() + share * (prompt->seconds - table.least_s()), false})
                : std::nullopt;
}

std::optional<listed::Index> ListPrices::price_prefills(const BatchView& batch,
                                                        ListedStep& step) const {
  if (batch.prefills.empty() || tables_[listed::attention_prefill].from_law) {
    return std::nullopt;
  }
  // The chunks share one kernel, so its fixed cost, the table's least time, counts once.
  double counted_s = 0;
  PriceTable::Price sum{0, batch.prefills.size() == 1};
  for (const PrefillChunk& chunk : batch.prefills) {
    const Price price = chunk_price(chunk);
    if (!price) {
      return listed::attention_prefill;
    }
    sum = {sum.seconds + std::max(0.0, price->seconds - counted_s),
           sum.is_exact && price->is_exact};
    counted_s = lookups_[listed::attention_prefill].least_s();
  }
  set_term(step, term::attention_prefill, sum);
  return std::nullopt;
}

std::optional<listed::Index> ListPrices::price_decodes(const BatchView& batch,
                                                       ListedStep& step) const {
  if (batch.decode_requests == 0 || tables_[listed::attention_decode].from_law) {
    return std::nullopt;
  }
  if (batch.prefills.empty() || lookups_[listed::attention_mixed].empty()) {
    const Price price = find(listed::attention_decode, decode_key(batch));
    if (!price) {
      return listed::attention_decode;
    }
    set_term(step, term::attention_decode, *price);
    return std::nullopt;
  }
  // One kernel serves both, and is often slower than two. Decodes cost what they add to it.
  const PrefillChunk& largest =
      *std::ranges::max_element(batch.prefills, {}, &PrefillChunk::new_tokens);
  const Price both = find(listed::attention_mixed, mixed_key(batch, prefill_key(largest)));
  const Price alone = chunk_price(largest);
  if (!both || !alone) {
    return listed::attention_mixed;
  }
  set_term(step, term::attention_decode,
           {std::max(0.0, both->seconds - alone->seconds),
            both->is_exact && alone->is_exact && batch.prefills.size() == 1});
  return std::nullopt;
}

std::string ListPrices::reason_for(listed::Index gap) const {
  const listed::Kind& kind = listed::kinds[gap];
  const PriceTable& table = lookups_[gap];
  if (table.empty()) {
    return fmt::format("it has no table for {}", kind.name);
  }
  std::vector<std::string> ranges;
  for (const std::string_view column : key_columns(kind.keyed_by)) {
    const std::size_t axis = ranges.size();
    ranges.push_back(fmt::format("{} {:.0f} to {:.0f}",
                                 column == "decode_context_tokens" ? "mean context" : column,
                                 table.lowest()[axis], table.highest()[axis]));
  }
  return fmt::format("the step is outside what was measured of {} ({})", kind.name,
                     fmt::join(ranges, ", "));
}

}  // namespace orrery
