#pragma once

#include <functional>
#include <set>
#include <string>

#include "base/node.hpp"

namespace orrery {

constexpr std::size_t max_json_bytes = std::size_t{1} << 30;
/// In one top-level value, not counting what is skipped.
constexpr std::size_t max_json_values = 5'000'000;

/// Reads the JSON that programs write, such as a benchmark's result. Such a file may be far larger
/// than `read_document` allows, may hold several values in a row, and may have Python's `NaN` and
/// `Infinity`, which are read as 0 and 1e308. An object's keys come sorted, and of a repeated
/// key the last value counts.
struct JsonReader {
  /// Whether to keep what is under this key of an outermost object. The rest takes no memory.
  std::function<bool(const std::string&)> keeps;
  /// Gets each top-level value, located at its first line. The values inside have no location.
  std::function<void(const Node&)> on_value;
  /// For a file that is not JSON, and for one that has more than `max_json_bytes`.
  std::string remedy;
  std::string remedy_for_size;
  /// What is under one of these keys is left out too, at any depth.
  std::set<std::string> drops;

  /// Both throw InputError.
  void read(const std::string& path) const;
  void parse(std::string json, const std::string& file) const;
};

}  // namespace orrery
