#include "spec/stack/engine_month.hpp"

#include <cctype>

#include "spec/registry.hpp"

namespace orrery {
namespace {

/// The longest listed version that this one begins with decides, so 0.5.9.post1 is 0.5.9.
std::optional<std::string> month_of_release(std::string_view engine, std::string_view version) {
  static const Node releases = shipped_document("configs/releases.yaml");
  version.remove_prefix(version.starts_with('v') ? 1 : 0);
  for (std::size_t length = version.size(); length > 0; --length) {
    const bool ends_a_number =
        length == version.size() || std::isdigit(static_cast<unsigned char>(version[length])) == 0;
    if (const Node* month = releases.at(engine).find(version.substr(0, length));
        month != nullptr && ends_a_number) {
      return month->text();
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> month_number(std::string_view month) {
  if (month.size() != 7 || month[4] != '-') {
    return std::nullopt;
  }
  const auto year = as_integer(Node(month.substr(0, 4)));
  const auto in_year = as_integer(Node(month.substr(5)));
  if (!year || !in_year || *in_year < 1 || *in_year > 12) {
    return std::nullopt;
  }
  return *year * 12 + *in_year;
}

std::string resolve_engine_month(const Fields& pool, std::string_view engine,
                                 std::string_view preset_release) {
  const std::optional<std::string> given = pool.text("engine_month");
  if (given && !month_number(*given)) {
    pool.refuse("engine_month", "cannot be " + in_quotes(*given),
                "Write a year and a month, such as 2026-05.");
  }
  const std::string usual = month_of_release(engine, preset_release).value_or("");
  return given.value_or(
      month_of_release(engine, pool.text("engine_version").value_or("")).value_or(usual));
}

}  // namespace orrery
