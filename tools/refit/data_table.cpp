#include "tools/refit/data_table.hpp"

#include <algorithm>

#include "base/unpacked_file.hpp"

namespace orrery::refit {

DataTable::DataTable(const std::string& path, std::string_view columns)
    : text_(read_unpacked(path)) {
  for (std::size_t start = 0; start < columns.size();) {
    const std::size_t end = std::min(columns.find(' ', start), columns.size());
    format_.columns.push_back({columns.substr(start, end - start)});
    start = end + 1;
  }
  table_ = std::make_unique<CsvTable>(text_, path, std::span(&format_, 1));
}

std::size_t DataTable::index_of(std::string_view column) const {
  for (std::size_t index = 0; index < format_.columns.size(); ++index) {
    if (format_.columns[index].front() == column) {
      return index;
    }
  }
  throw std::logic_error("the column " + std::string(column) + " was not asked for");
}

std::optional<double> DataTable::number(std::string_view column) {
  const std::size_t index = index_of(column);
  const auto decimal = table_->text(index).empty() ? std::nullopt : table_->decimal(index);
  if (!decimal) {
    return std::nullopt;
  }
  const std::int64_t billionths = decimal->scaled(9).value_or(-1);
  if (billionths < 0) {
    table_->refuse(index, "is negative or too large", "Write a number from 0 to 4e9.");
    return std::nullopt;
  }
  return static_cast<double>(billionths) / 1e9;
}

std::int64_t DataTable::count(std::string_view column) {
  const std::size_t index = index_of(column);
  return table_->text(index).empty() ? 0 : table_->count(index, 1 << 30).value_or(0);
}

}  // namespace orrery::refit
