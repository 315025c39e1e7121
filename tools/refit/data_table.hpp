#pragma once

#include <memory>
#include <sstream>

#include "base/csv_table.hpp"

namespace orrery::refit {

/// A CSV file of the data folder, gzipped or not, read by the names of its columns.
class DataTable {
 public:
  /// `columns` are separated by spaces, and must outlive the table. Throws InputError.
  DataTable(const std::string& path, std::string_view columns);

  bool next_row() { return table_->next_row(); }
  std::string_view text(std::string_view column) const { return table_->text(index_of(column)); }
  /// Nothing for an empty cell. Any other that is not a number of zero or more is a fault.
  std::optional<double> number(std::string_view column);
  /// Zero for an empty cell.
  std::int64_t count(std::string_view column);

 private:
  std::size_t index_of(std::string_view column) const;

  CsvFormat format_{"a table of measurements"};
  std::istringstream text_;
  std::unique_ptr<CsvTable> table_;
};

}  // namespace orrery::refit
