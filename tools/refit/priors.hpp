#pragma once

#include <span>
#include <string_view>

#include "tools/refit/table_builder.hpp"

namespace orrery::refit {

/// What is believed of one kernel constant on any machine, before its tables.
struct Prior {
  Stage stage = Stage::products;
  std::string_view path;
  double value = 0;
  /// How far the stage's tables may move it, as the deviation of its logarithm. Zero if they
  /// cannot.
  double spread = 0;
};

std::span<const Prior> priors();

}  // namespace orrery::refit
