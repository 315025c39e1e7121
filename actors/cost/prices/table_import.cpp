#include "cost/prices/table_import.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery {

PriceTable table_of_rows(std::size_t axes, std::vector<PriceRow> rows) {
  std::vector<PriceTable::Point> points;
  for (const PriceRow& row : median_rows(std::move(rows))) {
    points.push_back({.seconds = row.seconds});
    std::copy(row.keys.begin(), row.keys.end(), points.back().key.begin());
  }
  return {axes, std::move(points)};
}

ListedTable summed(const std::vector<OperatorCalls>& operators, const std::vector<double>& sizes) {
  ListedTable table;
  for (const double size : sizes) {
    PriceTable::Price sum{0, true};
    const auto add = [&](const OperatorCalls& calls) {
      const auto price = calls.count == 0 ? PriceTable::Price{0, true} : calls.price(size);
      if (price) {
        sum = {sum.seconds + static_cast<double>(calls.count) * price->seconds,
               sum.is_exact && price->is_exact};
      }
      return price.has_value();
    };
    if (size >= 1 && std::all_of(operators.begin(), operators.end(), add) && sum.seconds > 0) {
      table.rows.push_back({{static_cast<std::int64_t>(size)}, sum.seconds});
      table.is_interpolated = table.is_interpolated || !sum.is_exact;
    }
  }
  return table;
}

void add_by_kind_of_step(ListedTables& tables, listed::Index first, const TimingCounts& counts,
                         double seconds) {
  const auto [decodes, added, cached, context] =
      std::array{counts[0], counts[1], counts[2], counts[3]};
  if (decodes > 0 && added > 0) {
    tables[first + 2].rows.push_back({{decodes, added, cached, context}, seconds});
  } else if (decodes > 0) {
    tables[first + 1].rows.push_back({{decodes, context}, seconds});
  } else if (added > 0) {
    tables[first].rows.push_back({{added, cached}, seconds});
  }
}

std::vector<PriceRow> TableImport::rows(TimingKind kind, const std::string& label,
                                        const std::vector<std::int64_t>& fixed) const {
  std::vector<PriceRow> found;
  for (const Timing& timing : timings_) {
    if (timing.kind == kind && timing.label == label &&
        std::equal(fixed.begin(), fixed.end(), timing.counts.begin())) {
      found.push_back({.seconds = timing.seconds});
      std::copy_n(timing.counts.begin() + std::ssize(fixed),
                  std::min(max_price_keys, timing.counts.size() - fixed.size()),
                  found.back().keys.begin());
    }
  }
  return found;
}

bool TableImport::require(TimingKind kind, std::string_view file) {
  const bool is_there = std::ranges::count(timings_, kind, &Timing::kind) > 0;
  if (!is_there) {
    problems_.push_back({{},
                         fmt::format("{} cannot be imported without {}", out_.source, file),
                         "Name every file of the set, or their folder."});
  }
  return is_there;
}

void TableImport::set(listed::Index index, const ListedTable& table) {
  out_.tables[index] = table;
  if (table.rows.empty()) {
    out_.tables[index].from_law = true;
    out_.warnings.push_back(
        {{},
         fmt::format("{} is left to the law: the files do not cover its shape and type",
                     listed::kinds[index].name)});
  }
}

void TableImport::add_attention(const TimingCounts& counts, double layer_s) {
  if (model_.layers_of_kind("full_attention") == model_.layers) {
    add_by_kind_of_step(out_.tables, listed::attention_prefill, counts,
                        static_cast<double>(model_.layers) * layer_s);
  }
}

void TableImport::finish_attention() {
  for (const listed::Index index : {listed::attention_prefill, listed::attention_decode}) {
    set(index, out_.tables[index]);
    if (out_.tables[index].from_law) {
      out_.tables[listed::attention_mixed] = {};
    }
  }
}

}  // namespace orrery
