#pragma once

#include <string>
#include <vector>

namespace orrery {

struct TableColumn {
  enum Align { left, right };

  Align align = left;
  /// The column grows beyond this to hold its longest cell.
  std::size_t least_width = 0;
  /// Spaces between it and the column before.
  std::size_t gap = 2;
};

using TableRow = std::vector<std::string>;

/// A line for each row. A row may have fewer cells than there are columns.
std::string table_text(std::vector<TableColumn> columns, const std::vector<TableRow>& rows);

}  // namespace orrery
