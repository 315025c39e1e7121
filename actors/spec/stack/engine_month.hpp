#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/fields.hpp"

namespace orrery {

/// Counts the months up to one that is written as `2026-05`. Empty for other text.
std::optional<std::int64_t> month_number(std::string_view month);

/// The pool's `engine_month`; or else the month in which its `engine_version` came out, by
/// configs/releases.yaml; or else that of the preset's release. Refuses text that is no month.
std::string resolve_engine_month(const Fields& pool, std::string_view engine,
                                 std::string_view preset_release);

}  // namespace orrery
