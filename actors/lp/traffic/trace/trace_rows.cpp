#include "lp/traffic/trace/trace_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace orrery {

void TraceTraits::note_unused(std::string_view column) {
  constexpr std::size_t most_names = 40;
  if (unused_columns.size() < most_names && std::ranges::count(unused_columns, column) == 0) {
    unused_columns.emplace_back(column);
  }
}

std::string_view unit_name(TimeUnit unit) {
  constexpr std::array<std::string_view, 4> names{"ns", "us", "ms", "s"};
  return names.at(static_cast<std::size_t>(unit) / 3);
}

std::optional<TimeUnit> unit_in_name(std::string_view column) {
  std::string name(column.substr(0, column.find_last_not_of(")]") + 1));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  const std::string last_word = name.substr(name.find_last_of("_-. ([") + 1);
  for (const auto& [word, unit] : {std::pair("ns", TimeUnit::ns),
                                   {"us", TimeUnit::us},
                                   {"ms", TimeUnit::ms},
                                   {"s", TimeUnit::s},
                                   {"sec", TimeUnit::s},
                                   {"seconds", TimeUnit::s}}) {
    if (last_word == word) {
      return unit;
    }
  }
  return std::nullopt;
}

bool is_printable_name(std::string_view name) {
  return !name.empty() && name != "<<" && name.size() <= 200 &&
         std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

TimeUnit unit_of_named_column(const TraceHints& hints, const Location& where) {
  const std::string& column = hints.columns.value().time;
  if (const auto unit = hints.time_unit ? hints.time_unit : unit_in_name(column)) {
    return *unit;
  }
  throw InputError(where, fmt::format("the unit of the times in {} is unknown", in_quotes(column)),
                   "Set traffic.time_unit (--time-unit) to s, ms, us or ns.");
}

}  // namespace orrery
