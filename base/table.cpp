#include "base/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery {

std::string table_text(std::vector<TableColumn> columns, const std::vector<TableRow>& rows) {
  for (const TableRow& cells : rows) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      columns.at(index).least_width = std::max(columns.at(index).least_width, cells[index].size());
    }
  }
  std::string text;
  for (const TableRow& cells : rows) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const auto [align, width, gap] = columns[index];
      text.append(index == 0 ? 0 : gap, ' ');
      text += align == TableColumn::right ? fmt::format("{:>{}}", cells[index], width)
              : index + 1 < cells.size()  ? fmt::format("{:<{}}", cells[index], width)
                                          : cells[index];
    }
    text += '\n';
  }
  return text;
}

}  // namespace orrery
