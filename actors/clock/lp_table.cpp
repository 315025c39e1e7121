#include "clock/lp_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/table.hpp"

namespace orrery {

std::string format_lp_table(const std::vector<LpStatus>& table) {
  std::size_t name_width = 6;
  for (const LpStatus& lp : table) {
    name_width = std::max(name_width, lp.name.size());
  }
  std::vector<TableRow> rows{{"LP", "state", "clock", "target", "next", "bound", "set by", "host"}};
  for (const LpStatus& lp : table) {
    rows.push_back({lp.name, lp.state, seconds_text(lp.clock), seconds_text(lp.target),
                    seconds_text(lp.next), seconds_text(lp.bound),
                    lp.bounded_by.empty() ? "-" : lp.bounded_by, lp.host});
  }
  const TableColumn name{TableColumn::left, name_width};
  const TableColumn time{TableColumn::right, 17, 1};
  return table_text({name, {TableColumn::left, 7}, time, time, time, time, name, {}}, rows);
}

std::string lps_by_host(const std::vector<LpStatus>& lps) {
  constexpr std::size_t most_names = 16;
  std::map<std::string, std::vector<std::string>> names_by_host;
  for (const LpStatus& lp : lps) {
    names_by_host[lp.host].push_back(lp.name);
  }
  std::string text;
  for (const auto& [host, names] : names_by_host) {
    text += fmt::format("{}host {} (", text.empty() ? "" : " and ", host);
    for (std::size_t i = 0; i < std::min(names.size(), most_names); ++i) {
      text += (i == 0 ? "" : ", ") + names[i];
    }
    text +=
        names.size() > most_names ? fmt::format(" and {} more)", names.size() - most_names) : ")";
  }
  return text;
}

std::string running_lps(std::vector<LpStatus> table) {
  std::erase_if(table, [](const LpStatus& lp) { return lp.state != "running"; });
  return lps_by_host(table);
}

}  // namespace orrery
